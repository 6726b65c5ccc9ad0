"""One run from its last checkpoint to its end. A study's run, a search's trial and a cluster's job are all this."""

import sys
import traceback
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gymnasium as gym
import torch

from arcadelab import machine
from arcadelab.agents.bodies import has_native_bfloat16
from arcadelab.agents.build import build_agent, count_parameters, precision_used
from arcadelab.agents.players import has_own_predict, player_of
from arcadelab.agents.weights import save_model
from arcadelab.envs.batch import GameBatch
from arcadelab.envs.compiling import warm_up
from arcadelab.envs.outside.blame import where_raised
from arcadelab.envs.vec_env import GameVecEnv
from arcadelab.errors import InputError, is_disk_full
from arcadelab.results.checkpoints import Checkpoints
from arcadelab.results.files import EVALUATIONS, MODEL, MONITOR, PROGRESS, RECORD, WORKER_LOG, atomic_write
from arcadelab.results.identity import in_words
from arcadelab.results.logs import RunLogs
from arcadelab.results.record import RunRecord, read_record
from arcadelab.study.agent_sources import agent_edits_since
from arcadelab.study.code_digests import SCRIPT
from arcadelab.study.job import Job, Outcome
from arcadelab.study.origins import load_origin
from arcadelab.study.probe import task_of
from arcadelab.study.sources import edits_since
from arcadelab.training.evaluation import Evaluator
from arcadelab.training.loop import Diverged, Paused, Stopped, Training
from arcadelab.training.pilot import Paced, Pilot
from arcadelab.training.recorder import Recorder
from arcadelab.training.seeds import seed_globals, training_seed
from arcadelab.training.stored_spaces import space_to_json
from arcadelab.training.testing import Test, film, play_test, test_again


def carry_out(job: Job, should_stop: Callable[[], bool] = lambda: False) -> Outcome:
    """`should_stop` is called at every step. The caller holds the run's folder."""

    def stop_if_asked() -> None:
        if should_stop():
            raise Stopped

    try:
        if edits := edits_since(job.record, job.game.settings) + agent_edits_since(job.record, job.agent.settings):
            raise InputError(f"since this command began, or on this machine, {in_words(edits)}. Run it again.")
        vars(sys.modules[SCRIPT]).update(job.agent.from_script)
        if job.game.spec is not None:
            gym.registry.setdefault(job.game.spec.id, job.game.spec)
        if job.budget.lacks_steps:
            with TemporaryDirectory() as scratch:
                pilot = replace(job, folder=Path(scratch))
                with closing(_Run(pilot, should_stop, stop_if_asked)) as run:
                    run.complete()
        elif job.test and (job.folder / RECORD).exists() and read_record(job.folder).status == "finished":
            test_again(job, stop_if_asked, should_stop)
        else:
            with closing(_Run(job, should_stop, stop_if_asked)) as run:
                run.complete()
    except Paced as paced:
        return Outcome("timed", steps=paced.steps)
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
    line = f", in {place}" if (place := where_raised(error)) else ""
    return f"{type(error).__name__}: {str(error).strip()[:300]}{line} (the traceback is in the run's {WORKER_LOG})"


class _Run:
    def __init__(self, job: Job, should_stop: Callable[[], bool], stop_if_asked: Callable[[], None]) -> None:
        self._job, self._should_stop = job, should_stop
        settings, seed = job.agent.settings, training_seed(job.seed)
        seed_globals(seed)
        batch = job.game.changed(settings.game_changes()).make_batch(settings.n_envs)
        self._env = GameVecEnv(batch)
        task = task_of(batch, job.game.settings)
        self._agent = build_agent(settings, task, self._env, seed, job.budget.steps)
        if job.agent.origin:
            load_origin(job.agent, self._agent, task)
        self._evaluator = Evaluator(job.game, job.evaluation, getattr(self._agent, "gamma", 1.0), stop_if_asked)
        self._checkpoints = Checkpoints(job.folder)
        warm_up(job.game.kind, batch)  # also, a game has extras once it has begun
        batch.while_replaying(should_stop)  # which shows that the run is alive
        logs, record = RunLogs(job.folder, list(batch.extras(0))), _described(job, batch, self._agent)
        state = self._checkpoints.load(lambda state: Recorder.can_continue(state["journal"], record, logs))
        self._recorder = Recorder(job.folder, record, logs, state and state["journal"])
        self._training: Training | None = None
        if settings.learns:
            parts = (self._agent, self._env, self._evaluator, self._recorder, self._checkpoints)
            self._training = (Pilot if job.budget.lacks_steps else Training)(job, *parts, should_stop)
            if state:
                self._training.restore(state)
        self._recorder.write_record(durable=True)

    def complete(self) -> None:
        job, recorder = self._job, self._recorder
        if self._training:
            self._training.run()
            if job.options.keep_replay:
                self._training.checkpoint()
        with recorder.costs.evaluating():
            test = self._test() if job.test else None
            with atomic_write(job.folder / MODEL) as file:
                save_model(self._agent, file)
            peak = recorder.costs.totals()["peak_rss_mb"]  # drawing is no cost of the agent
            tested = {"acting": test.acting, "video": film(job, test, self._should_stop)} if test else {}
            recorder.sync()
        sizes = {name: (job.folder / name).stat().st_size for name in (EVALUATIONS, MONITOR, PROGRESS, MODEL)}
        recorder.write_record(durable=True, status="finished", peak_rss_mb=peak, file_sizes=sizes, **tested)
        if not job.options.keep_replay:
            self._checkpoints.drop()

    def _test(self) -> Test:
        # A run that began under `deterministic: false` may have played its last validation with noise.
        last_validation = None if self._recorder.record.resumed_at else self._recorder.record.latest_score
        player = player_of(self._agent, self._job.agent.settings)
        try:
            test = play_test(self._job, self._evaluator, player, last_validation)
        except Stopped:
            if self._training:
                self._training.checkpoint()
            raise
        for phase, rows in test.rows.items():
            self._recorder.add_evaluation(phase, getattr(self._agent, "num_timesteps", 0), rows)
        return test

    def close(self) -> None:
        self._evaluator.close()
        self._env.close()


def _described(job: Job, batch: GameBatch, agent: Any) -> RunRecord:
    device = getattr(agent, "device", torch.device("cpu"))
    hardware = machine.hardware() | {"device": torch.cuda.get_device_name(device) if device.type == "cuda" else "cpu"}
    policy: dict[str, Any] = {
        "observation_space": space_to_json(batch.raw_observation_space),
        "action_space": space_to_json(batch.action_space),
        "first_action": batch.first_action,
        "layout": task_of(batch, job.game.settings).layout,
    }
    if channels := job.game.settings.channels_per_frame():
        policy["channels_per_frame"] = channels
    if has_own_predict(agent):
        policy["own_predict"] = True
    facts = {
        "parameters": count_parameters(getattr(agent, "policy", None)),
        "policy": policy,
        "versions": machine.versions() | batch.provenance(),
        "hardware": hardware | {"native_bfloat16": has_native_bfloat16(device)},
    }
    return job.record.model_copy(update=facts).run_in(precision_used(job.agent.settings))
