"""How much memory a run will need."""

import math
from itertools import pairwise

from arcadelab.agents.settings import AgentSettings
from arcadelab.results.budget import Budget
from arcadelab.study.probe import Probe

_MB = 2**20
_PYTHON_AND_TORCH_MB = 450
_BYTES_PER_TRANSITION = 13  # its reward, action and flags
_BYTES_PER_ROLLOUT_STEP = 32  # its action, reward, value, advantage and the like
_BYTES_PER_PRIORITY = 32  # at worst, since the sum tree rounds up to a power of two
_BYTES_PER_FRAME_ADDRESS = 16  # in the observation and in the next one
_LATER_FRAMES_FACTOR = 1.25  # a trained agent sees busier frames than the probe's first few
_COPIES_IN_AN_UPDATE = 8  # of a batch's inputs, as floats, activations and gradients
_BYTES_PER_UNIT = 8  # its activation and its gradient
_PIXELS_PER_FEATURE = 10  # about, after the convolutions
_BYTES_PER_WEIGHT = 20  # itself, its gradient, Adam's two moments and the target's copy


def estimate_mb(settings: AgentSettings, probe: Probe, budget: Budget) -> float:
    needs = settings.footprint()
    space = probe.task.observation_space
    numbers = math.prod(space.shape)
    observation = numbers * space.dtype.itemsize

    transitions = min(needs.replay, budget.steps or math.inf)
    replay = transitions * _bytes_per_transition(probe, observation, needs.has_priorities)
    if needs.has_plain_replay:
        replay = transitions * (2 * observation + _BYTES_PER_ROLLOUT_STEP)
    rollout = 2 * needs.rollout * (observation + _BYTES_PER_ROLLOUT_STEP)  # as collected, and flattened

    features = numbers // _PIXELS_PER_FEATURE if probe.task.has_images else numbers
    widths = [features, *needs.widths]
    weights = _BYTES_PER_WEIGHT * sum(inputs * outputs for inputs, outputs in pairwise(widths))
    update = needs.batch * (_COPIES_IN_AN_UPDATE * observation + _BYTES_PER_UNIT * sum(widths))
    return _PYTHON_AND_TORCH_MB + (replay + rollout + weights + update) / _MB


def _bytes_per_transition(probe: Probe, observation: int, has_priorities: bool) -> float:
    size: float = _BYTES_PER_TRANSITION
    if has_priorities:
        size += _BYTES_PER_PRIORITY
    if probe.bytes_per_frame is None:
        return size + observation
    frames = probe.task.observation_space.shape[0] // (probe.task.channels_per_frame or 1)
    return size + _LATER_FRAMES_FACTOR * probe.bytes_per_frame + frames * _BYTES_PER_FRAME_ADDRESS
