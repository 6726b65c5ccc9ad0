"""One run from its last checkpoint to its end. A study's run, a search's trial and a cluster's job are all this."""

import math
import traceback
from collections.abc import Callable
from contextlib import closing
from typing import Any

import gymnasium as gym
import torch

from arcadelab import machine
from arcadelab.agents.bodies import has_native_bfloat16
from arcadelab.agents.build import build_agent, count_parameters
from arcadelab.agents.settings import LearnerSettings
from arcadelab.envs.batch import GameBatch
from arcadelab.envs.compiling import warm_up
from arcadelab.envs.registry import make_batch
from arcadelab.envs.vec_env import GameVecEnv
from arcadelab.errors import InputError, is_disk_full
from arcadelab.results.checkpoints import Checkpoints
from arcadelab.results.files import EVALUATIONS, MODEL, MONITOR, PROGRESS, VIDEO, WORKER_LOG, atomic_write
from arcadelab.results.logs import RunLogs
from arcadelab.results.record import RunRecord, Video
from arcadelab.study.job import Job, Outcome
from arcadelab.study.probe import task_of
from arcadelab.training.evaluation import Evaluator, PlayedGame
from arcadelab.training.loop import Diverged, Paused, Stopped, Training
from arcadelab.training.recorder import Recorder
from arcadelab.training.seeds import game_seeds, own_global_streams, seed_globals, training_seed
from arcadelab.training.stored_spaces import space_to_json
from arcadelab.training.videos import record_median_game

_NOT_IN_THE_MODEL = ["_last_obs", "_last_original_obs", "_last_episode_starts", "_custom_logger"]


def carry_out(job: Job, should_stop: Callable[[], bool] = lambda: False) -> Outcome:
    """`should_stop` is called at every step. The caller holds the run's folder."""
    try:
        with closing(_Run(job, should_stop)) as run:
            run.complete()
    except Stopped as stop:
        return Outcome("paused" if isinstance(stop, Paused) else "stopped")
    except Diverged as error:
        return Outcome("diverged", str(error))
    except Exception as error:
        return Outcome("failed", describe(error))
    return Outcome("finished")


def describe(error: Exception) -> str:
    if is_disk_full(error):
        return "the disk is full. Free some space and run the same command again."
    if isinstance(error, InputError):
        return str(error)
    traceback.print_exc()
    return f"{type(error).__name__}: {str(error).strip()[:300]} (the traceback is in the run's {WORKER_LOG})"


class _Run:
    def __init__(self, job: Job, should_stop: Callable[[], bool]) -> None:
        self._job, self._should_stop = job, should_stop
        self._kind, seed = job.record.game.kind, training_seed(job.record.seed)
        if job.spec is not None:
            gym.registry.setdefault(job.spec.id, job.spec)
        seed_globals(seed)
        self._batch = batch = make_batch(self._kind, job.game, getattr(job.agent, "n_envs", 1))
        self._env = GameVecEnv(batch)
        self._agent: Any = build_agent(job.agent, task_of(batch, job.game), self._env, seed)
        gamma = getattr(job.agent, "gamma", 1.0)
        self._evaluator = Evaluator(self._kind, job.game, job.evaluation, gamma, self._on_evaluation_step)
        self._checkpoints = Checkpoints(job.folder)
        warm_up(self._kind, batch)  # also, a game has extras once it has begun
        batch.while_replaying(should_stop)  # which shows that the run is alive
        logs = RunLogs(job.folder, list(batch.extras(0)))
        state = self._checkpoints.load(lambda state: logs.hold(state["journal"]["positions"]))
        self._recorder = Recorder(job.folder, _described(job, batch, self._agent), logs, state and state["journal"])
        self._training: Training | None = None
        if isinstance(job.agent, LearnerSettings):
            parts = (self._agent, self._env, self._evaluator, self._recorder, self._checkpoints)
            self._training = Training(job, *parts, should_stop)
            if state:
                self._training.restore(state)
        self._recorder.write_record(durable=True)

    def _on_evaluation_step(self) -> None:
        if self._should_stop():
            raise Stopped

    def complete(self) -> None:
        job, recorder = self._job, self._recorder
        if self._training:
            self._training.run()
            if job.options.keep_replay:
                self._training.checkpoint()
        with recorder.costs.evaluating():
            games = self._test() if job.test else []
            with atomic_write(job.folder / MODEL) as file:
                self._agent.save(file, exclude=_NOT_IN_THE_MODEL)
            peak = recorder.costs.totals()["peak_rss_mb"]  # drawing is no cost of the agent
            video = self._record_video(games)
            recorder.sync()
        sizes = {name: (job.folder / name).stat().st_size for name in (EVALUATIONS, MONITOR, PROGRESS, MODEL)}
        recorder.write_record(durable=True, status="finished", video=video, peak_rss_mb=peak, file_sizes=sizes)
        if not job.options.keep_replay:
            self._checkpoints.drop()

    def _test(self) -> list[PlayedGame]:
        seeds = game_seeds(self._job.record.seed, "test", self._job.evaluation.test_episodes)
        filmed_steps = round(self._job.options.video_seconds * self._batch.steps_per_second)
        try:
            games = self._evaluator.play(self._agent.policy, seeds, filmed_steps)
        except Stopped:
            if self._training:
                self._training.checkpoint()
            raise
        if not all(math.isfinite(game.row["score"]) for game in games):
            raise InputError("a test game's score is NaN or infinite. Check the environment's rewards.")
        self._recorder.add_evaluation("test", self._agent.num_timesteps, [game.row for game in games])
        return games

    def _record_video(self, games: list[PlayedGame]) -> Video | None:
        if not (games and games[0].actions):
            return None
        try:
            with own_global_streams(games[0].seed):
                return record_median_game(
                    self._kind, self._job.game, games, self._job.folder / VIDEO, self._should_stop
                )
        except Exception as error:  # a run is worth more than its video
            print(f"No video: {error}")
            return None

    def close(self) -> None:
        self._evaluator.close()
        self._env.close()


def _described(job: Job, batch: GameBatch, agent: Any) -> RunRecord:
    device = agent.device
    hardware = machine.hardware() | {"device": torch.cuda.get_device_name(device) if device.type == "cuda" else "cpu"}
    policy = {
        "observation_space": space_to_json(batch.raw_observation_space),
        "action_space": space_to_json(batch.action_space),
        "first_action": batch.first_action,
        "layout": job.game.layout(),
    }
    facts = {
        "parameters": count_parameters(agent.policy),
        "policy": policy,
        "versions": machine.versions() | batch.provenance(),
        "hardware": hardware | {"native_bfloat16": has_native_bfloat16(device)},
    }
    return job.record.model_copy(update=facts)
