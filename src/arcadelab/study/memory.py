"""How much memory a run will need."""

import math

from arcadelab.agents.settings import AgentSettings, LearnerSettings, PQNSettings, ReplaySettings
from arcadelab.results.record import Budget
from arcadelab.study.probe import Probe

_MB = 2**20
_PYTHON_AND_TORCH_MB = 450
_BYTES_PER_TRANSITION = 13  # its reward, action and flags
_BYTES_PER_PRIORITY = 32  # at worst, since the sum tree rounds up to a power of two
_BYTES_PER_FRAME_ADDRESS = 16  # in the observation and in the next one
_LATER_FRAMES_FACTOR = 1.25  # a trained agent sees busier frames than the probe's first few
_COPIES_IN_AN_UPDATE = 8  # of a batch's inputs, as floats, activations and gradients
_BYTES_PER_WEIGHT = 20  # itself, its gradient, Adam's two moments and the target's copy


def estimate_mb(settings: AgentSettings, probe: Probe, budget: Budget) -> float:
    if not isinstance(settings, LearnerSettings):
        return _PYTHON_AND_TORCH_MB
    space = probe.task.observation_space
    numbers = math.prod(space.shape)
    observation = numbers * space.dtype.itemsize
    if isinstance(settings, ReplaySettings):
        each: float = observation
        if probe.bytes_per_frame is not None:
            frames = space.shape[0] // (probe.task.channels_per_frame or 1)
            each = _LATER_FRAMES_FACTOR * probe.bytes_per_frame + frames * _BYTES_PER_FRAME_ADDRESS
        each += _BYTES_PER_TRANSITION + _BYTES_PER_PRIORITY * getattr(settings, "prioritized", False)
        stored, batch = min(settings.buffer_size, budget.steps or math.inf) * each, settings.batch_size
    else:
        rollout = settings.n_envs * getattr(settings, "n_steps", 1)
        stored = 2 * rollout * (observation if isinstance(settings, PQNSettings) else observation + 32)
        batch = min(getattr(settings, "batch_size", rollout), rollout)
    widths = [numbers // 10 if probe.task.has_images else numbers, *(settings.net_arch or ())]
    weights = sum(inputs * outputs for inputs, outputs in zip(widths, widths[1:], strict=False))  # noqa: RUF007
    working = batch * (_COPIES_IN_AN_UPDATE * observation + 8 * sum(widths)) + _BYTES_PER_WEIGHT * weights
    return _PYTHON_AND_TORCH_MB + (stored + working) / _MB
