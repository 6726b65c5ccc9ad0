"""A study -> its runs, with all bad input refused before any training."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from arcadelab.agents.registry import AGENTS
from arcadelab.errors import InputError, suggest
from arcadelab.paths import user_path
from arcadelab.results.claims import Claim
from arcadelab.results.files import run_folder, safe_name
from arcadelab.results.record import Context, PublishedScore, RunRecord
from arcadelab.study.agent_entries import Contender, agent_terms, resolve_contenders
from arcadelab.study.budgets import BUDGET_KEYS
from arcadelab.study.claim_entries import resolve_claims
from arcadelab.study.entries import Entry, read_entry
from arcadelab.study.game_entries import Game, resolve_games
from arcadelab.study.job import Job
from arcadelab.study.layers import Layers
from arcadelab.study.library import STUDIES, find
from arcadelab.study.memory import estimate_mb
from arcadelab.study.overrides import SOURCE, Overrides
from arcadelab.study.probe import Probe, probe
from arcadelab.study.schema import MOST_RUNS, Evaluation, Options, Study
from arcadelab.study.yaml_files import plain_mapping, read_mapping

# `--set` gives these to each game and agent, so that it also outranks an entry's own.
_SET_ELSEWHERE = {*BUDGET_KEYS, "evaluation"}


@dataclass(frozen=True)
class Plan:
    study: Study
    out: Path
    jobs: list[Job]
    claims: Sequence[Claim] = ()


def make_plan(
    study: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    overrides: Sequence[str] = (),
    *,
    source: str = "the study",
    command: str = "",
) -> Plan:
    """`study` is a path, a name, or a file's contents, which errors then call `source`."""
    settable, folder = Overrides(overrides), Path()
    if isinstance(study, Mapping):
        values = {"name": "study"} | plain_mapping(study, source)
    else:
        path = find(STUDIES, study)
        values, source, folder = {"name": path.stem} | read_mapping(path), str(path), path.parent
        flags = [part for text in overrides for part in (SOURCE, text)]
        command = command or shlex.join(["arcadelab", "run", str(study), *flags])
    _refuse_misplaced_keys(values, source)
    from_above = settable.take([""], Study.model_fields.keys() - _SET_ELSEWHERE)
    checked = Layers(source, values).under(SOURCE, from_above).validate(Study)
    games, agents = (
        _entries(getattr(checked, key), key[:-1], SOURCE if key in from_above else source)
        for key in ("games", "agents")
    )
    runs = sum(entry.size for entry in games) * sum(entry.size for entry in agents) * len(checked.seeds)
    _refuse_too_many(runs, source)
    out = user_path(out) if out else Path("results", safe_name(checked.name))
    resolved = [game for entry in games for game in resolve_games(entry, checked, source, folder, settable)]
    _refuse_namesakes(resolved)
    if "games" not in from_above:
        _refuse_unknown_games(agents, resolved)
    templates = [job for game in resolved for job in _jobs_of(game, agents, checked, settable, command)]
    settable.refuse_leftovers()
    if not templates:
        raise InputError(f"{source}: games: no agent runs on any of these. Check the agents' own `games`.")
    reshaping = {"games", "agents", *(key for entry in (*games, *agents) for key in entry.vary)}
    claims = resolve_claims(checked.claims, templates, source, may_be_absent=settable.sets_any(reshaping))
    own_seeds = {} if "seeds" in from_above else {game.name: game.terms.seeds for game in resolved}
    seeds = [own_seeds.get(job.record.game.name) or checked.seeds for job in templates]
    _refuse_too_many(sum(map(len, seeds)), source)
    # Seed by seed, so that a study stopped halfway has something on every agent.
    turns = (zip(templates, turn, strict=True) for turn in zip_longest(*seeds))
    jobs = [_seeded(job, out, seed) for turn in turns for job, seed in turn if seed is not None]
    return Plan(checked, out, jobs, claims)


def _refuse_too_many(runs: int, source: str) -> None:
    if runs > MOST_RUNS:
        shown = f"{runs:,}" if runs < 10**12 else "over a trillion"
        raise InputError(f"{source}: makes {shown} runs, over the limit of {MOST_RUNS:,}. Shorten vary or seeds.")


def _refuse_misplaced_keys(values: dict[str, Any], source: str) -> None:
    for key in values.keys() & {"trials", "space"}:
        raise InputError(f"{source}: {key}: this looks like a search. Use `arcadelab tune`.")
    for key in values.keys() - Study.model_fields.keys():
        if key in Evaluation.model_fields:
            raise InputError(f"{source}: {key}: belongs under evaluation. Move it there.")
        if any(key in agent.settings.model_fields for agent in AGENTS.values()):
            raise InputError(f"{source}: {key}: is an agent's setting. Put it in its entry under agents.")


def _entries(raws: list[Any], side: str, source: str) -> list[Entry]:
    return [read_entry(raw, side, f"{source}: {side} {number}") for number, raw in enumerate(raws, 1)]


def _refuse_namesakes(entries: Iterable[Game | Contender]) -> None:
    seen = set()  # in lower case, since many file systems know no other
    for entry in entries:
        if entry.name.casefold() in seen:
            raise InputError(f"{entry.source}: name: '{entry.name}' is used twice. Give this entry its own name.")
        seen.add(entry.name.casefold())


def _refuse_unknown_games(agents: list[Entry], games: list[Game]) -> None:
    names = {game.entry_name.casefold() for game in games}
    for entry in agents:
        for name in agent_terms(entry, {})[0].games or ():
            if name.casefold() not in names:
                raise InputError(f"{entry.source}: games: '{name}' is not in this study. {suggest(name, names)}")


def _plays(entry: Entry, game: Game) -> bool:
    names = agent_terms(entry, {})[0].games
    return names is None or game.entry_name.casefold() in map(str.casefold, names)


def _jobs_of(game: Game, agents: list[Entry], study: Study, overrides: Overrides, command: str) -> list[Job]:
    entries = [entry for entry in agents if _plays(entry, game)]
    found = probe(game)
    game = replace(game, settings=found.settings)
    contenders = [each for entry in entries for each in resolve_contenders(entry, game, found.task, overrides)]
    _refuse_namesakes(contenders)
    return [_job(game, contender, found, study, command) for contender in contenders]


def _job(game: Game, contender: Contender, found: Probe, study: Study, command: str) -> Job:
    context = Context(
        study=study.name,
        command=command,
        target_score=game.terms.target_score,
        published=[PublishedScore(**each.model_dump()) for each in game.terms.published],
        training_aids=sorted(game.settings.training_aids),
        game_entry=game.entry_name,
        agent_entry=contender.entry_name,
        varied_game=game.varied,
        varied_agent=contender.varied,
        tuning_trials=contender.tuning_trials,
    )
    record = RunRecord(
        game=game.stored(),
        agent=contender.stored(),
        seed=0,
        budget=contender.budget,
        evaluation=game.evaluation.model_dump(),
        context=context,
    )
    options = Options(**study.model_dump(include=set(Options.model_fields)))
    memory = estimate_mb(contender.settings, found, contender.budget)
    return Job(Path(), record, game.settings, contender.settings, game.evaluation, options, memory, found.spec)


def _seeded(job: Job, out: Path, seed: int) -> Job:
    folder = run_folder(out, job.record.game.name, job.record.agent.name, seed)
    return replace(job, folder=folder, record=job.record.model_copy(update={"seed": seed}))
