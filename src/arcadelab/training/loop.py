"""Training one agent to the end of its budget, with its logs, validations and checkpoints."""

import math
import time
from collections.abc import Callable
from typing import Any

import torch
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger

from arcadelab.envs.vec_env import GameVecEnv
from arcadelab.results.checkpoints import Checkpoints
from arcadelab.study.job import Job
from arcadelab.study.schema import DEFAULT_VALIDATIONS
from arcadelab.training.evaluation import Evaluator
from arcadelab.training.recorder import Recorder
from arcadelab.training.seeds import game_seeds, global_streams, restore_global_streams

_PROGRESS_ROWS = 100
_NO_STEP_LIMIT = 10**15
_LOSSES = ("train/loss", "train/value_loss")


class Stopped(Exception):
    """The run was asked to stop, and can continue later."""


class Paused(Stopped):
    """The run reached its job's `pause_at`."""


class Diverged(ArithmeticError):
    pass


class Training(BaseCallback):
    """The start of a rollout is the one moment when agent, games and logs agree, so all but episodes waits for it."""

    def __init__(
        self,
        job: Job,
        agent: Any,
        env: GameVecEnv,
        evaluator: Evaluator,
        recorder: Recorder,
        checkpoints: Checkpoints,
        should_stop: Callable[[], bool],
    ) -> None:
        super().__init__()
        self._job, self._agent, self._env, self._evaluator = job, agent, env, evaluator
        self._recorder, self._checkpoints, self._should_stop = recorder, checkpoints, should_stop
        self._budget = job.budget
        self._done = {"rows": 0, "validations": -1, "logged_at": 0, "validated_at": -1}
        self._checkpoint_due = time.monotonic() + job.options.checkpoint_seconds
        agent.episode_budget = self._budget.episodes
        agent.set_logger(Logger(None, []))

    def _spent(self, parts: int) -> int:
        """How many of this many equal parts of the budget are over."""
        return self._budget.parts_spent(parts, steps=self._agent.num_timesteps, episodes=self._agent.episodes_finished)

    def run(self) -> None:
        """Raises Stopped, once there is a checkpoint to continue from, or Diverged."""
        try:
            if not self._spent(1):
                steps_left = (self._budget.steps or _NO_STEP_LIMIT) - self._agent.num_timesteps
                self._agent.learn(steps_left, self, log_interval=None, reset_num_timesteps=False)
            self._check_weights()
            if self._done["logged_at"] < self._agent.num_timesteps:
                self._log()
            if self._done["validated_at"] < self._agent.num_timesteps:
                self._validate()
        except Stopped:
            self.checkpoint()
            raise
        except FloatingPointError:
            raise self._diverged() from None
        except (RuntimeError, ValueError):
            self._check_weights()  # torch refuses to sample from a policy that has turned NaN
            raise

    def _on_step(self) -> bool:
        self._should_stop()  # also shows that the run is alive
        infos = self.locals["infos"]
        ended = [infos[game]["episode"] for game in self.locals["dones"].nonzero()[0] if "episode" in infos[game]]
        for episode in ended:
            self._recorder.add_episode(self.num_timesteps, episode)
        if self._budget.episodes and self._agent.episodes_finished + len(ended) >= self._budget.episodes:
            self._agent.episodes_finished += len(ended)  # SB3 leaves its loop before counting them
            return False
        return True

    def _on_rollout_start(self) -> None:
        logged, steps = self._agent.logger.name_to_value, self._agent.num_timesteps
        if not all(math.isfinite(logged.get(key, 0.0)) for key in _LOSSES):
            raise self._diverged()
        if self._spent(_PROGRESS_ROWS) > self._done["rows"]:
            self._log()
        if self._validations_due() > self._done["validations"]:
            self._validate()
            if self._job.pause_at is not None and steps >= self._job.pause_at:
                raise Paused
        if self._recorder.record_is_due:
            self._write_record()
        if self._should_stop():
            raise Stopped
        if time.monotonic() >= self._checkpoint_due:
            self.checkpoint()

    def _validations_due(self) -> int:
        every = self._job.evaluation.every
        return int(self._agent.num_timesteps // every) if every else self._spent(DEFAULT_VALIDATIONS)

    def _log(self) -> None:
        self._recorder.add_progress(self._agent)
        self._done |= {"rows": self._spent(_PROGRESS_ROWS), "logged_at": self._agent.num_timesteps}

    def _validate(self) -> None:
        self._check_weights()
        with self._recorder.costs.evaluating():
            seeds = game_seeds(self._job.seed, "validation", self._job.evaluation.episodes)
            games = self._evaluator.play(self._agent.policy, seeds, noisy=self._job.evaluation.deterministic is False)
            self._recorder.add_evaluation("validation", self._agent.num_timesteps, [game.row for game in games])
        self._done |= {"validations": self._validations_due(), "validated_at": self._agent.num_timesteps}
        self._write_record()

    def _write_record(self) -> None:
        self._recorder.write_record(steps=self._agent.num_timesteps, episodes=self._agent.episodes_finished)

    def _check_weights(self) -> None:
        if not all(torch.isfinite(weights).all() for weights in self._agent.policy.parameters()):
            raise self._diverged()

    def _diverged(self) -> Diverged:
        return Diverged(
            f"the loss turned NaN or infinite by step {self._agent.num_timesteps:,}. "
            "Check that rewards and observations are finite, or lower learning_rate and add --retrain."
        )

    def checkpoint(self) -> None:
        self._check_weights()
        with self._recorder.costs.checkpointing():
            self._write_record()
            state = {"agent": self._agent.state_dict(), "env": self._env.state_dict(), "streams": global_streams()}
            state |= {"done": self._done, "logged": dict(self._agent.logger.name_to_value)}
            self._checkpoints.save(state | {"journal": self._recorder.state_dict()})
        self._checkpoint_due = time.monotonic() + self._job.options.checkpoint_seconds

    def restore(self, state: dict[str, Any]) -> None:
        self._agent.load_state_dict(state["agent"])
        record = self._recorder.record
        record.resumed_at = [*record.resumed_at, self._agent.num_timesteps]
        if not self._env.load_state_dict(state["env"]):
            self._agent.restart_episodes()
            record.resumed_exactly = False
        self._done = state["done"]
        self._agent.logger.name_to_value.update(state["logged"])
        restore_global_streams(state["streams"])
