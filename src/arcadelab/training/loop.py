"""Training one agent to the end of its budget, with its logs, validations and checkpoints."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import torch
from stable_baselines3.common.callbacks import BaseCallback

from arcadelab.agents import normalizing
from arcadelab.agents.checkpointing import StateWatch
from arcadelab.agents.players import player_of
from arcadelab.envs.vec_env import GameVecEnv
from arcadelab.results.checkpoints import Checkpoints
from arcadelab.study.job import Job
from arcadelab.study.schema import DEFAULT_VALIDATIONS
from arcadelab.training.agent_log import AgentLog
from arcadelab.training.evaluation import Evaluator
from arcadelab.training.recorder import Recorder
from arcadelab.training.seeds import game_seeds, global_streams, restore_global_streams

_PROGRESS_ROWS = 100
_WITH_USUAL_LOGS = ("ppo", "a2c", "recurrent-ppo", "maskable-ppo")  # the fixed columns have all that is of use
_NO_STEP_LIMIT = 10**15
_LOSSES = ("train/loss", "train/value_loss", "train/critic_loss")


class Stopped(Exception):
    """The run was asked to stop, and can continue later."""


class Paused(Stopped):
    """The run reached its job's `pause_at`."""


class _OutOfBudget(Exception):
    pass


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
        self._agent_log, self._state_watch = AgentLog(), StateWatch(agent)
        agent.set_logger(self._agent_log)
        self._normalizer = agent.get_vec_normalize_env()
        self._games_over, self._has_rollouts = 0, False
        env.on_game_over = self._on_game_over

    def _spent(self, parts: int) -> int:
        """How many of this many equal parts of the budget are over."""
        return self._budget.parts_spent(parts, steps=self._agent.num_timesteps, episodes=self._games_over)

    def run(self) -> None:
        """Raises Stopped, once there is a checkpoint to continue from, or Diverged."""
        try:
            if not self._spent(1):
                self._learn()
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

    def _learn(self) -> None:
        # A class of the user's is told no more than it must be, since its `learn` may take no more.
        options: dict[str, Any] = {} if self._job.agent.settings.code() else {"log_interval": None}
        if self._recorder.record.resumed_at:  # even at step 0, where the games have begun
            options["reset_num_timesteps"] = False
        steps_left = (self._budget.steps or _NO_STEP_LIMIT) - self._agent.num_timesteps
        with suppress(_OutOfBudget):
            self._agent.learn(steps_left, callback=self, **options)
        self._agent.episodes_finished = self._games_over  # SB3 leaves its loop before counting the last ones

    def _on_game_over(self, episode: dict[str, Any]) -> None:
        self._games_over += 1
        self._recorder.add_episode(self._agent.num_timesteps + self._env.num_envs, episode)

    def _on_step(self) -> bool:
        self._should_stop()  # also shows that the run is alive
        if self._budget.episodes and self._games_over >= self._budget.episodes:
            raise _OutOfBudget  # not every loop heeds a False
        if not self._has_rollouts:  # a loop of the user's own may know only steps
            self._between_rollouts()
        return True

    def _on_rollout_start(self) -> None:
        self._has_rollouts = True
        self._between_rollouts()

    def _between_rollouts(self) -> None:
        self._agent.episodes_finished = self._games_over
        logged, steps = self._agent_log.name_to_value, self._agent.num_timesteps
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
        is_usual = self._job.agent.kind in _WITH_USUAL_LOGS and not self._job.agent.settings.code()
        self._recorder.add_progress(self._agent, self._agent_log.numbers(), keep_all=not is_usual)
        self._agent_log.name_to_count.clear()  # so that `record_mean` starts a new mean
        self._done |= {"rows": self._spent(_PROGRESS_ROWS), "logged_at": self._agent.num_timesteps}

    def _validate(self) -> None:
        self._check_weights()
        with self._recorder.costs.evaluating():
            seeds = game_seeds(self._job.seed, "validation", self._job.evaluation.episodes)
            player = player_of(self._agent, self._job.agent.settings)
            games = self._evaluator.play(player, seeds, noisy=self._job.evaluation.deterministic is False)
            self._recorder.add_evaluation("validation", self._agent.num_timesteps, [game.row for game in games])
        self._done |= {"validations": self._validations_due(), "validated_at": self._agent.num_timesteps}
        self._write_record()

    def _write_record(self) -> None:
        self._recorder.write_record(steps=self._agent.num_timesteps, episodes=self._agent.episodes_finished)

    def _check_weights(self) -> None:
        policy = getattr(self._agent, "policy", None)
        if policy and not all(torch.isfinite(weights).all() for weights in policy.parameters()):
            raise self._diverged()

    def _diverged(self) -> Diverged:
        return Diverged(
            f"the loss turned NaN or infinite by step {self._agent.num_timesteps:,}. "
            "Check that rewards and observations are finite, or lower learning_rate and add --retrain."
        )

    def checkpoint(self) -> None:
        """Where that could not continue the run exactly, there is none, and a stopped run starts again."""
        self._check_weights()
        self._checkpoint_due = time.monotonic() + self._job.options.checkpoint_seconds
        if not (self._state_watch.is_all_saved() and self._has_rollouts):
            self._write_record()
            return
        with self._recorder.costs.checkpointing():
            self._write_record()
            state = {"agent": self._agent.state_dict(), "env": self._env.state_dict(), "streams": global_streams()}
            state |= {"done": self._done, "logged": self._agent_log.numbers()}
            state["counts"] = dict(self._agent_log.name_to_count)
            if self._normalizer:
                state["normalizer"] = normalizing.state_of(self._normalizer)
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
        self._games_over, self._has_rollouts = self._agent.episodes_finished, True
        self._agent_log.name_to_value.update(state["logged"])
        self._agent_log.name_to_count.update(state.get("counts", {}))
        if self._normalizer:
            normalizing.load_state(self._normalizer, state["normalizer"])
        restore_global_streams(state["streams"])
