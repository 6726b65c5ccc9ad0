"""`start_from`: finding the run that a job goes on from, and giving an agent its weights."""

import pickle
from dataclasses import replace
from pathlib import Path
from typing import Any

from arcadelab.agents.task import Task
from arcadelab.errors import InputError, suggest
from arcadelab.results.files import MODEL, RECORD
from arcadelab.results.identity import identity_of
from arcadelab.results.model import read_weights
from arcadelab.results.record import Origin, RunRecord, read_record
from arcadelab.study.code_digests import digest
from arcadelab.study.job import Agent
from arcadelab.study.library import built_in_models, find_run


def _folder_for(written: str, seed: int) -> Path:
    folder = find_run(written)
    if (folder / RECORD).exists():
        return folder
    seeds = sorted(
        int(path.parent.name[5:]) for path in folder.glob(f"seed-*/{RECORD}") if path.parent.name[5:].isdecimal()
    )
    if not seeds:
        fix = "Give OUT/runs/GAME/AGENT, one finished run in it, or a built-in model"
        raise InputError(f"{written}: holds no run. {suggest(written, built_in_models(), fix)}")
    if seed not in seeds:
        raise InputError(
            f"{written}: has no seed {seed} to start from, only {', '.join(map(str, seeds))}. Use those seeds (with "
            "seeds: auto, lower settle.max_seeds), train more there, or name one run for all seeds to start from."
        )
    return folder / f"seed-{seed}"


def _weights_in(folder: Path) -> dict[str, Any]:
    from arcadelab.agents.weights import tensors_in

    try:
        return tensors_in(read_weights(folder))
    except (pickle.UnpicklingError, RuntimeError, EOFError):
        raise InputError(f"{folder / MODEL}: holds no plain weights. Restore it.") from None


def _origin(record: RunRecord, weights: str) -> Origin:
    identity = identity_of(record.as_asked()).without_sources()
    settings = identity.without(
        [key for key in identity.settings if key.startswith(("evaluation", "seed", "start_from"))]
    )
    earlier = record.origin or Origin(weights="", contender="", processor=record.processor)
    return Origin(
        weights=weights,
        contender=digest(settings.key + earlier.contender),
        steps=record.steps + earlier.steps,
        cpu_seconds=record.cpu_seconds + earlier.cpu_seconds,
        processor=record.processor if record.processor == earlier.processor else None,
    )


def with_origin(agent: Agent, seed: int) -> Agent:
    """Seed n starts from seed n, unless `start_from` names a single run."""
    from arcadelab.agents.weights import digest_of

    assert agent.start_from is not None
    folder = _folder_for(agent.start_from, seed)
    record = read_record(folder)
    if record.status != "finished" or not record.steps:
        raise InputError(f"{folder}: has no trained model. Give a finished run of an agent that learns.")
    return replace(agent, start_from=str(folder), origin=_origin(record, digest_of(_weights_in(folder))))


def load_origin(agent: Agent, built: Any, task: Task) -> None:
    from arcadelab.agents.weights import digest_of, start_from

    assert agent.start_from is not None and agent.origin is not None
    folder = Path(agent.start_from)
    record, weights = read_record(folder), _weights_in(folder)
    if digest_of(weights) != agent.origin.weights:
        raise InputError(f"{folder}: its weights have changed since this command began. Run it again.")
    actions = record.policy["action_space"]
    same_actions = actions.get("n", actions.get("shape")) in (task.action_count, list(task.action_space.shape or ()))
    try:
        start_from(built, weights, may_renew_head=record.agent.kind != agent.kind or not same_actions)
    except ValueError as error:
        raise InputError(
            f"{folder}: cannot be continued: {error}. Use its network settings, and a game with its observations."
        ) from None


def check_origin(agent: Agent, task: Task) -> None:
    from arcadelab.agents.build import build_without_a_game

    load_origin(agent, build_without_a_game(agent.settings, task), task)
