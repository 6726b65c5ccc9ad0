"""A study -> its runs, with all bad input refused at once, before any training."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from arcadelab.agents.registry import AGENTS
from arcadelab.errors import InputError, Problems, suggest
from arcadelab.paths import user_path
from arcadelab.results.budget import UNITS
from arcadelab.results.files import run_folder, safe_name
from arcadelab.results.record import Context, PublishedScore
from arcadelab.results.stored_claims import Claim, Names
from arcadelab.study.agent_checks import try_out
from arcadelab.study.agent_entries import (
    ResolvedAgent,
    check_without_a_game,
    names_as_written,
    own_keys,
    resolve_agents,
    with_zoo_set,
)
from arcadelab.study.claim_entries import Cast, resolve_claims
from arcadelab.study.entries import Entry, read_entry
from arcadelab.study.game_entries import ResolvedGame, resolve_games
from arcadelab.study.job import Job
from arcadelab.study.layers import Layers
from arcadelab.study.library import STUDIES, find
from arcadelab.study.memory import estimate_mb
from arcadelab.study.opened_games import OpenedGame, open_game
from arcadelab.study.origins import check_origin, with_origin
from arcadelab.study.overrides import SOURCE, Overrides
from arcadelab.study.schema import MOST_RUNS, Evaluation, Options, Settle, Study
from arcadelab.study.yaml_files import plain_mapping, read_mapping
from arcadelab.study.zoo import ZooEntry, zoo_entry

# `--set` gives these to each game and agent, so that it also outranks an entry's own.
_SET_ELSEWHERE = {*UNITS, "evaluation"}


@dataclass(frozen=True)
class Plan:
    study: Study
    out: Path
    jobs: list[Job]
    claims: Sequence[Claim] = ()
    file: Path | None = None  # the study's
    adds_to_its_folder: bool = False  # as `train` does; a study stands for all that counts in its folder


def make_plan(
    study: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    overrides: Sequence[str] = (),
    *,
    source: str = "the study",
    command: str = "",
) -> Plan:
    """`study` is a path, a name, or a file's contents, which errors then call `source`."""
    if isinstance(study, Mapping):
        file, values = None, {"name": "study"} | plain_mapping(study, source)
    else:
        file = find(STUDIES, study)
        values, source = {"name": file.stem} | read_mapping(file), str(file)
        flags = [part for text in overrides for part in (SOURCE, text)]
        command = command or shlex.join(["arcadelab", "run", str(study), *flags])
    planner = _Planner(values, source, file.parent if file else Path(), Overrides(overrides), command)
    templates = planner.templates()
    claims = planner.claims(templates)
    out = user_path(out) if out else Path("results", safe_name(planner.study.name))
    seeds = [planner.seeds_of(job) for job in templates]
    _refuse_too_many(sum(map(len, seeds)), source)
    # Seed by seed, so that a study stopped halfway has something on every agent.
    turns = (zip(templates, turn, strict=True) for turn in zip_longest(*seeds))
    jobs = [planner.seeded(job, out, seed) for turn in turns for job, seed in turn if seed is not None]
    return Plan(planner.study, out, jobs, claims, file)


class _Pairing(NamedTuple):
    entry: Entry  # of an agent
    game: ResolvedGame
    zoo: ZooEntry | None


class _Planner:
    """It goes on past an error for as long as it can, so that the user learns of the others too."""

    def __init__(self, values: dict[str, Any], source: str, folder: Path, overrides: Overrides, command: str) -> None:
        self._values, self._source, self._folder = values, source, folder
        self._overrides, self._command = overrides, command
        self._problems = Problems()
        self._from_above = overrides.take([""], Study.model_fields.keys() - _SET_ELSEWHERE)
        self._games: dict[str, OpenedGame] = {}
        self._sources: dict[Names, str] = {}  # each contender's entry
        self._continued: set[tuple[Names, str]] = set()  # each contender, with the origins that were found to fit it
        self.study = self._checked_study()

    def _checked_study(self) -> Study:
        layers = Layers(self._source, self._values).under(SOURCE, self._from_above)
        for key in self._values.keys() & {"trials", "space"}:
            raise layers.error(key, "this looks like a search. Use `arcadelab tune`.")
        misplaced = {key: place for key in self._values if (place := _right_place(key))}
        for key, place in misplaced.items():
            self._problems.add(layers.error(key, place))
        if settle := self._overrides.take(["settle"], Settle.model_fields):
            written = layers.values.get("settle")
            layers = layers.under(SOURCE, {"settle": (written if isinstance(written, dict) else {}) | settle})
        with self._problems.collected():
            checked = layers.without(misplaced).validate(Study)
            is_unused = "settle" in layers.values and not checked.settling
            if is_unused and (layers.origins.get("settle") == SOURCE or "seeds" not in self._from_above):
                raise layers.error("settle", "would be ignored. It needs seeds: auto.")
            return checked
        study = layers.valid_part(Study)
        if study is None:
            self._problems.raise_any()
        assert study is not None
        return study

    def _entries(self, key: str) -> list[Entry]:
        side, source = key.removesuffix("s"), SOURCE if key in self._from_above else self._source
        entries = []
        for number, raw in enumerate(getattr(self.study, key), 1):
            with self._problems.collected():
                entry = read_entry(raw, side, f"{source}: {side} {number}")
                entries.append(
                    with_zoo_set(entry, self._overrides)
                    if self._overrides.sets_any(["zoo"]) and side == "agent"
                    else entry
                )
        return entries

    def templates(self) -> list[Job]:
        """A job for each contender, still without its seed and folder."""
        game_entries, agent_entries = self._entries("games"), self._entries("agents")
        contenders = sum(entry.size for entry in game_entries) * sum(entry.size for entry in agent_entries)
        _refuse_too_many(contenders * (len(self.study.seeds) or self.study.settle.max_seeds), self._source)
        games: list[ResolvedGame] = []
        for entry in game_entries:
            with self._problems.collected():
                games += list(resolve_games(entry, self.study, self._source, self._folder, self._overrides))
        with self._problems.collected():
            _refuse_namesakes(games)
        jobs = []
        if self._problems:  # opening the games would only delay the message
            for entry in agent_entries:
                with self._problems.collected():
                    check_without_a_game(entry)
        else:
            for entry in agent_entries if "games" not in self._from_above else ():
                with self._problems.collected():
                    _refuse_unknown_games(entry, games)
            jobs = [job for game in games for job in self._jobs_of(game, agent_entries)]
        self._problems.raise_any()  # after an error, a `--set` may be left over only because its entry failed
        self._overrides.refuse_leftovers()
        if not jobs:
            raise InputError(f"{self._source}: games: no agent runs on any of these. Check the agents' own `games`.")
        return jobs

    def _pairings(self, game: ResolvedGame, entries: Sequence[Entry]) -> list[_Pairing]:
        """The entries that play a game, each with the game as it meets it: one of RL Zoo's may wrap it."""
        pairings = []
        for entry in entries:
            with self._problems.collected():
                if _plays(entry, game):
                    file = own_keys(entry, {})[0].zoo
                    zoo = zoo_entry(file, self._folder, game, entry.source) if file else None
                    pairings.append(_Pairing(entry, zoo.applied_to(game) if zoo else game, zoo))
        # A name stands for one game, so all but the plainest are named after their agents. Random play joins it.
        rivals = [each for each in pairings if own_keys(each.entry, {})[0].agent != "random"]
        plainest = min((each.game for each in rivals), key=lambda each: each is not game, default=game)
        for number, each in enumerate(pairings):
            is_apart = each in rivals and each.game.settings != plainest.settings
            name = f"{game.name}-{own_keys(each.entry, {})[0].name}"
            pairings[number] = each._replace(game=replace(each.game, name=name) if is_apart else plainest)
        return pairings

    def _jobs_of(self, game: ResolvedGame, entries: Sequence[Entry]) -> list[Job]:
        pairings = self._pairings(game, entries)
        for name, each in ({pairing.game.name: pairing.game for pairing in pairings} or {game.name: game}).items():
            with self._problems.collected():
                self._games[name] = open_game(each)
        agents: list[tuple[OpenedGame, ResolvedAgent]] = []
        for entry, played, zoo in pairings:
            with self._problems.collected():
                if opened := self._games.get(played.name):
                    resolved = resolve_agents(entry, played, opened.probe.task, self._overrides, zoo)
                    agents += [(opened, _tried(each, opened)) for each in resolved]
        with self._problems.collected():
            _refuse_namesakes(agent for _, agent in agents)
        return [self._job(opened, agent) for opened, agent in agents]

    def _job(self, opened: OpenedGame, agent: ResolvedAgent) -> Job:
        game = opened.resolved
        self._sources[game.name, agent.name] = agent.source
        context = Context(
            study=self.study.name,
            command=self._command,
            target_score=game.entry.target_score,
            published=[PublishedScore(**each.model_dump()) for each in game.entry.published],
            score_range=game.entry.score_range or game.settings.score_range(),
            training_aids=sorted(opened.probe.training_aids),
            game_entry=game.entry_name,
            agent_entry=agent.entry_name,
            varied_game=game.varied,
            varied_agent=agent.varied,
            tuning_trials=agent.tuning_trials,
        )
        options = Options(**self.study.model_dump(include=set(Options.model_fields)))
        memory = estimate_mb(agent.agent.settings, opened.probe, agent.budget)
        return Job(Path(), opened.game, agent.agent, 0, agent.budget, game.evaluation, context, options, memory)

    def seeded(self, template: Job, out: Path, seed: int) -> Job:
        job = replace(template, folder=run_folder(out, *template.names, seed), seed=seed)
        if job.agent.start_from is None:
            return job
        try:
            agent = with_origin(job.agent, seed)
            if agent.origin and (job.names, agent.origin.contender) not in self._continued:
                check_origin(agent, self._games[job.game.name].probe.task)
                self._continued.add((job.names, agent.origin.contender))
        except InputError as error:
            raise InputError(f"{self._sources[job.names]}: start_from: {error}") from None
        return replace(job, agent=agent)

    def claims(self, templates: Sequence[Job]) -> list[Claim]:
        if not self.study.claims:
            return []
        jobs = {job.names: job for job in templates}
        can_be_won = [name for name, game in self._games.items() if game.can_be_won]
        return resolve_claims(self.study.claims, Cast(jobs, self._contenders_as_written(), can_be_won), self._source)

    def _contenders_as_written(self) -> list[Names]:
        """Without `--set`, which may stand in for a part of the file that is faulty or missing."""
        contenders: list[Names] = []
        with suppress(InputError):
            plain = _Planner(self._values, self._source, self._folder, Overrides(), "")
            agent_entries = plain._entries("agents")
            for entry in plain._entries("games"):
                for game in resolve_games(entry, plain.study, self._source, self._folder, Overrides()):
                    pairings = plain._pairings(game, agent_entries)
                    contenders += [(each.game.name, name) for each in pairings for name in names_as_written(each.entry)]
        return contenders

    def seeds_of(self, template: Job) -> Sequence[int]:
        """With `seeds: auto`, all that it may come to need."""
        game = self._games[template.game.name].resolved
        own = None if "seeds" in self._from_above else game.entry.seeds
        if own and self.study.settling:
            raise InputError(f"{game.source}: seeds: the study has seeds: auto, which sets them. Remove it.")
        return own or self.study.seeds or range(self.study.settle.max_seeds)


def _right_place(key: str) -> str | None:
    """For a key that belongs elsewhere than at the top of a study."""
    if key in Study.model_fields:
        return None
    if key in Evaluation.model_fields:
        return "belongs under evaluation. Move it there."
    if any(key in agent.settings.model_fields for agent in AGENTS.values()):
        return "is an agent's setting. Put it in its entry under agents."
    return None


def _refuse_too_many(runs: int, source: str) -> None:
    if runs > MOST_RUNS:
        shown = f"{runs:,}" if runs < 10**12 else "over a trillion"
        raise InputError(f"{source}: makes {shown} runs, over the limit of {MOST_RUNS:,}. Shorten vary or seeds.")


def _refuse_namesakes(entries: Iterable[ResolvedGame | ResolvedAgent]) -> None:
    seen = set()  # in lower case, since many file systems know no other
    for entry in entries:
        if entry.name.casefold() in seen:
            raise InputError(f"{entry.source}: name: '{entry.name}' is used twice. Give this entry its own name.")
        seen.add(entry.name.casefold())


def _refuse_unknown_games(entry: Entry, games: Sequence[ResolvedGame]) -> None:
    names = {game.entry_name.casefold() for game in games}
    for name in own_keys(entry, {})[0].games or ():
        if name.casefold() not in names:
            raise InputError(f"{entry.source}: games: '{name}' is not in this study. {suggest(name, names)}")


def _plays(entry: Entry, game: ResolvedGame) -> bool:
    names = own_keys(entry, {})[0].games
    return names is None or game.entry_name.casefold() in map(str.casefold, names)


def _tried(agent: ResolvedAgent, opened: OpenedGame) -> ResolvedAgent:
    """Our own settings are checked without torch. What goes beyond them has to be built."""
    settings = agent.agent.settings
    if settings.code() or getattr(settings, "kwargs", None):
        try_out(settings, opened.probe, agent.source)
    return agent
