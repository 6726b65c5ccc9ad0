"""What the Q-learners with a replay share: our replay, priorities and exploration inside SB3's off-policy loop."""

from typing import Any, ClassVar

import numpy as np
import torch
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.type_aliases import ReplayBufferSamples, RolloutReturn, TrainFreq
from stable_baselines3.common.utils import obs_as_tensor

from arcadelab.agents.augmentation import check_shift
from arcadelab.agents.classes import is_from_a_library
from arcadelab.agents.exploration import EpsilonGreedy
from arcadelab.agents.fast_path import Compiling, FastPath
from arcadelab.agents.optimizer import descend
from arcadelab.agents.replay.buffer import Replay
from arcadelab.agents.resumable import Resumable
from arcadelab.agents.stock import within_budget
from arcadelab.agents.updates import Update


class ReplayLearner(EpsilonGreedy, Compiling, OffPolicyAlgorithm):
    """Goes before the SB3 class among the bases. A `replay_buffer_class` of the caller's own is left alone."""

    replay_buffer: Any
    channels_per_frame: int | None
    max_grad_norm: Any
    max_shift: int
    prioritized: bool
    priority_alpha: float
    priority_beta: float
    replay_class: ClassVar[type[Replay]] = Replay

    def _replay_options(self) -> dict[str, Any]:
        return {
            "n_steps": self.n_steps,
            "gamma": self.gamma,
            "priority_alpha": self.priority_alpha if self.prioritized else None,
            "channels_per_frame": self.channels_per_frame,
            "seed": None if self.seed is None else [self.seed, 1],
            **self.replay_buffer_kwargs,
        }

    def _setup_model(self) -> None:
        check_shift(self.max_shift, self.observation_space)
        if self.replay_buffer_class is None:
            self._setup_model_with_our_replay()
        elif self.prioritized or self.max_shift:
            raise ValueError("prioritized replay and max_shift need the built-in buffer; leave replay_buffer_class out")
        else:
            super()._setup_model()
        self._setup_exploration()

    def _setup_model_with_our_replay(self) -> None:
        self.optimize_memory_usage = False  # ours always stores an observation once
        options = self._replay_options()
        self.replay_buffer = self.replay_class(
            self.buffer_size, self.observation_space, self.action_space, self.device, self.n_envs, **options
        )
        # SB3 would otherwise set up an n-step buffer of its own, or refuse one for dict observations.
        n_steps = self.n_steps
        self.n_steps = 1
        super()._setup_model()
        self.n_steps = n_steps
        self.replay_buffer_class = None

    def _setup_learn(
        self,
        total_timesteps: int,
        callback: Any = None,
        reset_num_timesteps: bool = True,
        tb_log_name: str = "run",
        progress_bar: bool = False,
    ) -> Any:
        if isinstance(self.replay_buffer, Replay) and (reset_num_timesteps or self._last_obs is None):
            self.replay_buffer.cut_episodes()
        return super()._setup_learn(total_timesteps, callback, reset_num_timesteps, tb_log_name, progress_bar)

    def collect_rollouts(
        self, env: Any, callback: Any, train_freq: TrainFreq, *args: Any, **kwargs: Any
    ) -> RolloutReturn:
        return super().collect_rollouts(env, callback, within_budget(train_freq, self), *args, **kwargs)

    def fast_path(self) -> FastPath | None:
        # SB3's updates use the agent's own names for the networks, such as `q_net_target`, which may be given others.
        are_the_policys = all(vars(self).get(name, each) is each for name, each in self.policy._modules.items())
        return super().fast_path() if are_the_policys and type(self.replay_buffer) is self.replay_class else None

    def _log_updates(self, losses: list[float]) -> None:
        self._n_updates += len(losses)
        self.logger.record("train/n_updates", self._n_updates, exclude="tensorboard")
        self.logger.record("train/loss", sum(losses) / len(losses))

    def can_be_saved(self) -> bool:
        return isinstance(self.replay_buffer, Replay)

    def _on_step(self) -> None:
        super()._on_step()
        self._update_epsilon()

    def _sample_action(
        self, learning_starts: int, action_noise: Any = None, n_envs: int = 1
    ) -> tuple[np.ndarray, np.ndarray]:
        if self.num_timesteps >= learning_starts:
            actions = self._explorer.explore_in_runs(self._greedy_actions(self._last_obs), self.exploration_rate)
        elif self.longest_random_run > 1:
            actions = self._explorer.explore_in_runs(np.zeros(n_envs, np.int64), 1.0)
        else:
            actions = self._explorer.random_actions(n_envs)
        return actions, actions

    def _greedy_actions(self, observations: Any) -> np.ndarray:
        if fast := self.fast_path():
            greedy: np.ndarray = fast.policy.q_values(observations).argmax(axis=1)
            return greedy
        with torch.no_grad():
            return self.policy._predict(obs_as_tensor(observations, self.device)).cpu().numpy()

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"replay": self.replay_buffer.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self.replay_buffer.load_state_dict(state["replay"])


class TargetLearner(ReplayLearner):
    """It learns from single transitions, with a target network."""

    _plain_state = (*Resumable._plain_state, "_n_calls")

    def _replay_options(self) -> dict[str, Any]:
        return {"max_shift": self.max_shift} | super()._replay_options()

    def _update(self, batch: ReplayBufferSamples, weights: torch.Tensor | None) -> Update:
        raise NotImplementedError

    def _update_compiled(
        self, fast: FastPath, batch: ReplayBufferSamples, weights: np.ndarray | None
    ) -> tuple[float, np.ndarray]:
        """As `_update`. It writes the gradients, and returns the loss and the errors."""
        raise NotImplementedError

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        self._update_learning_rate(self.policy.optimizer)
        fast = self.fast_path() if is_from_a_library(type(self)._update) else None
        self._log_updates([self._learn_from_a_batch(batch_size, fast) for _ in range(gradient_steps)])

    def _learn_from_a_batch(self, batch_size: int, fast: FastPath | None) -> float:
        replay, env, weights = self.replay_buffer, self._vec_normalize_env, None
        if self.prioritized:
            beta = 1 - (1 - self.priority_beta) * self._current_progress_remaining
            draw = replay.draw_by_priority if fast else replay.sample_by_priority
            batch, slots, weights = draw(batch_size, beta, env)
        else:
            batch = (replay.draw if fast else replay.sample)(batch_size, env)
        if fast:
            loss, errors = self._update_compiled(fast, batch, weights)
            fast.descent.step(self.max_grad_norm)
        else:
            self.policy.set_training_mode(True)
            update = self._update(batch, weights)
            descend(self.policy.optimizer, update.gradients, self.max_grad_norm)
            loss, errors = update.loss.item(), update.errors.flatten().cpu().numpy()
        if self.prioritized:
            replay.update_priorities(slots, errors)
        return loss
