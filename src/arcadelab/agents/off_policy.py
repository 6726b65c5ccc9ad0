"""What DQN and QR-DQN share: our replay and our exploration inside SB3's off-policy loop."""

from typing import Any

import numpy as np
import torch
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.type_aliases import RolloutReturn, TrainFreq, TrainFrequencyUnit

from arcadelab.agents.exploration import EpsilonGreedy
from arcadelab.agents.replay.buffer import Replay


class ReplayLearner(EpsilonGreedy, OffPolicyAlgorithm):
    """Goes before the SB3 class among the bases. A `replay_buffer_class` of the caller's own is left alone."""

    replay_buffer: Any
    _plain_state = (*EpsilonGreedy._plain_state, "_n_calls")

    def __init__(self, *args: Any, channels_per_frame: int | None = None, **kwargs: Any) -> None:
        self.channels_per_frame = channels_per_frame
        super().__init__(*args, **kwargs)

    def _replay_options(self) -> dict[str, Any]:
        options = {"n_steps": self.n_steps, "gamma": self.gamma, "channels_per_frame": self.channels_per_frame}
        return options | {"seed": None if self.seed is None else [self.seed, 1]} | self.replay_buffer_kwargs

    def _setup_model(self) -> None:
        ours = self.replay_buffer_class is None
        if ours:
            self.optimize_memory_usage = False  # ours always stores an observation once
            self.replay_buffer = Replay(
                *(self.buffer_size, self.observation_space, self.action_space, self.device, self.n_envs),
                **self._replay_options(),
            )
        # SB3 would otherwise set up an n-step buffer of its own, or refuse one for dict observations.
        n_steps, self.n_steps = self.n_steps, 1 if ours else self.n_steps
        super()._setup_model()
        self.n_steps = n_steps
        if ours:
            self.replay_buffer_class = None
        self._setup_exploration()

    def _setup_learn(
        self, total_timesteps: int, callback: Any = None, reset_num_timesteps: bool = True, *args: Any, **kwargs: Any
    ) -> Any:
        if isinstance(self.replay_buffer, Replay) and (reset_num_timesteps or self._last_obs is None):
            self.replay_buffer.cut_episodes()
        return super()._setup_learn(total_timesteps, callback, reset_num_timesteps, *args, **kwargs)

    def collect_rollouts(
        self, env: Any, callback: Any, train_freq: TrainFreq, *args: Any, **kwargs: Any
    ) -> RolloutReturn:
        # SB3 rounds a budget up to a multiple of `train_freq`.
        if train_freq.unit == TrainFrequencyUnit.STEP and 0 < self.vector_steps_left() < train_freq.frequency:
            train_freq = TrainFreq(self.vector_steps_left(), train_freq.unit)
        return super().collect_rollouts(env, callback, train_freq, *args, **kwargs)

    def _on_step(self) -> None:
        super()._on_step()
        self._update_epsilon()

    def _sample_action(
        self, learning_starts: int, action_noise: Any = None, n_envs: int = 1
    ) -> tuple[np.ndarray, np.ndarray]:
        if self.num_timesteps < learning_starts:
            actions = self._random_actions(n_envs)
        else:
            actions = self._explore(self._greedy_actions(self._last_obs))
        return actions, actions

    def _greedy_actions(self, observations: Any) -> np.ndarray:
        with torch.no_grad():
            return self.policy._predict(self._to_tensors(observations)).cpu().numpy()

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"replay": self.replay_buffer.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self.replay_buffer.load_state_dict(state["replay"])
