"""Holding SB3's own loops to a budget, and saving what they need in order to go on. Their updates stay their own."""

from functools import cache
from typing import Any, Self

import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.buffers import NStepReplayBuffer, ReplayBuffer
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.save_util import recursive_getattr
from stable_baselines3.common.type_aliases import TrainFreq, TrainFrequencyUnit

from arcadelab.agents.resumable import Budgeted, Resumable

_REPLAY_ARRAYS = ("observations", "next_observations", "actions", "rewards", "dones", "timeouts")


class WithStateDependentNoise(Resumable):
    """SB3 draws gSDE's noise just before a rollout starts, and so just before a checkpoint is written."""

    _stream_before_rollout: np.ndarray | None = None
    _stream_to_restore: np.ndarray | None = None

    def _before_rollout(self) -> None:
        if self._stream_to_restore is not None:
            torch.set_rng_state(torch.tensor(self._stream_to_restore))
            self._stream_to_restore = None
        if self.use_sde:
            self._stream_before_rollout = torch.get_rng_state().numpy()

    def can_be_saved(self) -> bool:
        return not (self.use_sde and self.device.type == "cuda")

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"stream_before_rollout": self._stream_before_rollout}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self._stream_to_restore = state.get("stream_before_rollout")


class OnPolicy(WithStateDependentNoise, OnPolicyAlgorithm):
    """Goes before the SB3 class among the bases."""

    def _rollout_length(self, wanted: int) -> int:
        # SB3 rounds a budget up to whole rollouts, which would give these agents more steps than the others.
        length = min(wanted, max(1, self.vector_steps_left()))
        transitions = length * self.n_envs
        batch = getattr(self, "batch_size", None) or transitions + 1
        # A batch of one has no spread to normalize, and most of these classes would turn NaN.
        return length + 1 if length < wanted and transitions % batch == 1 else length

    def collect_rollouts(self, env: Any, callback: Any, rollout_buffer: Any, n_rollout_steps: int, *more: Any) -> bool:
        self._before_rollout()
        self.n_steps = rollout_buffer.buffer_size = self._rollout_length(n_rollout_steps)
        if hasattr(rollout_buffer, "hidden_state_shape"):
            rollout_buffer.hidden_state_shape = (self.n_steps, *rollout_buffer.hidden_state_shape[1:])
        return super().collect_rollouts(env, callback, rollout_buffer, self.n_steps, *more)

    def learn(self, *args: Any, **kwargs: Any) -> Self:
        whole = self.n_steps
        try:
            return super().learn(*args, **kwargs)
        finally:
            self.n_steps = whole

    def state_dict(self) -> dict[str, Any]:
        state = super().state_dict()
        if memory := getattr(self, "_last_lstm_states", None):
            state["memory"] = [[part.cpu().numpy() for part in side] for side in memory]
        return state

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        for side, saved in zip(getattr(self, "_last_lstm_states", ()), state.get("memory", ()), strict=True):
            for part, array in zip(side, saved, strict=True):
                part.copy_(torch.tensor(array))


class OffPolicy(WithStateDependentNoise, OffPolicyAlgorithm):
    """Goes before the SB3 class among the bases."""

    replay_buffer: Any
    _noise_to_restore: list[np.ndarray] | None = None

    def collect_rollouts(self, env: Any, callback: Any, train_freq: TrainFreq, *args: Any, **kwargs: Any) -> Any:
        self._before_rollout()
        if self._noise_to_restore:  # `learn` has just reset it
            for noise, previous in zip(self._noises_with_memory(), self._noise_to_restore, strict=True):
                noise.noise_prev = previous
            self._noise_to_restore = None
        return super().collect_rollouts(env, callback, within_budget(train_freq, self), *args, **kwargs)

    def _noises_with_memory(self) -> list[Any]:
        noises = getattr(self.action_noise, "noises", [self.action_noise])
        return [noise for noise in noises if hasattr(noise, "noise_prev")]

    def _torch_variables(self) -> dict[str, torch.Tensor]:
        return {name: recursive_getattr(self, name) for name in self._get_torch_save_params()[1]}

    def can_be_saved(self) -> bool:
        return super().can_be_saved() and type(self.replay_buffer) in (ReplayBuffer, NStepReplayBuffer)

    def state_dict(self) -> dict[str, Any]:
        replay = self.replay_buffer
        rows = replay.size() + 1  # with optimize_memory_usage, the next observation is in the following row
        return super().state_dict() | {
            "replay": {name: getattr(replay, name)[:rows] for name in _REPLAY_ARRAYS if hasattr(replay, name)},
            "replay_place": [replay.pos, replay.full],
            "variables": {name: each.detach().cpu().numpy() for name, each in self._torch_variables().items()},
            "exploration": {
                name: getattr(self, name) for name in ("_n_calls", "exploration_rate") if hasattr(self, name)
            },
            "action_stream": self.action_space.np_random.bit_generator.state,
            "noise": [noise.noise_prev for noise in self._noises_with_memory()],
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        for name, rows in state["replay"].items():
            getattr(self.replay_buffer, name)[: len(rows)] = rows
        self.replay_buffer.pos, self.replay_buffer.full = state["replay_place"]
        for name, variable in self._torch_variables().items():
            variable.data.copy_(torch.tensor(state["variables"][name]))
        vars(self).update(state["exploration"])
        self.action_space.np_random.bit_generator.state = state["action_stream"]
        self._noise_to_restore = state["noise"]


def within_budget(train_freq: TrainFreq, agent: Budgeted) -> TrainFreq:
    """SB3 rounds a budget up to a multiple of `train_freq`."""
    if train_freq.unit == TrainFrequencyUnit.STEP and 0 < agent.vector_steps_left() < train_freq.frequency:
        return TrainFreq(agent.vector_steps_left(), train_freq.unit)
    return train_freq


@cache
def adapted(algorithm: type[BaseAlgorithm]) -> type[BaseAlgorithm]:
    """Any SB3 algorithm, with what a study needs of it."""
    if issubclass(algorithm, Budgeted):
        return algorithm
    loops = {OnPolicyAlgorithm: OnPolicy, OffPolicyAlgorithm: OffPolicy}
    first = next((ours for loop, ours in loops.items() if issubclass(algorithm, loop)), Budgeted)
    return type(algorithm.__name__, (first, algorithm), {"__module__": __name__})
