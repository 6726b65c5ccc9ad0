"""Runs from several folders as one set: a run counts once, and a name stands for one game or agent."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from arcadelab.groups import grouped
from arcadelab.results.identity import ORIGIN, TIMED_STEPS, Identity
from arcadelab.results.record import Sources
from arcadelab.results.run import AMOUNTS_OF_EVALUATION, Run

_LONGEST_LABEL = 40
_NOT_OF_A_CONTENDER = ("seed", TIMED_STEPS, *(f"evaluation.{key}" for key in AMOUNTS_OF_EVALUATION))


def merged(runs: Sequence[Run]) -> list[Run]:
    """The order of the runs decides nothing."""
    runs = sorted(runs, key=lambda run: run.folder)
    for same_settings in grouped(runs, lambda run: _game(run).without_sources().key):
        _supply_sources(same_settings)
    for same_contender in grouped(runs, lambda run: _contender(run).key):
        _unite_names(same_contender)
    copies = grouped(runs, lambda run: (run.game, run.agent, _contender(run).key, run.record.seed))
    kept = [max(same_run, key=_completeness) for same_run in copies]
    _keep_apart(kept, "game", _game)
    for same_game in grouped(kept, lambda run: run.game):
        _keep_apart(same_game, "agent", _contender)
    return sorted(kept, key=lambda run: (run.game, run.agent, run.record.seed))


def _game(run: Run) -> Identity:
    return run.identity.of_game


def _contender(run: Run) -> Identity:
    """Random play has no budget to speak of, and one way to act."""
    unused = ("budget", "evaluation.deterministic") if run.is_baseline else ()
    identity = run.identity.without([*_NOT_OF_A_CONTENDER, *unused])
    if origin := run.record.origin:  # each seed begins with weights of its own
        return replace(identity, settings=identity.settings | {ORIGIN: origin.contender})
    return identity


def _completeness(run: Run) -> tuple[Any, ...]:
    amounts = len(run.test_games), run.record.steps, -len(run.problems)
    return run.status == "finished", *amounts, not run.record.context.reused_from, str(run.folder)


def _supply_sources(runs: Sequence[Run]) -> None:
    """Format 1 recorded none. Such runs join the others of their game, unless their scores show another game."""
    versions = grouped((run for run in runs if run.record.sources), lambda run: _game(run).key)
    can_tell = len(versions) < 2
    for folder in grouped((run for run in runs if not run.record.sources), lambda run: run.study_folder):
        same = next((version for version in versions if can_tell and not _disagree(folder, version)), None)
        unknown = Sources(code={"unrecorded": str(len(versions))} if versions else {})
        sources = same[0].record.sources if same else unknown
        for run in folder:
            run.replace_sources(sources or unknown)
        if same:
            same += folder
        else:
            versions.append(folder)


def _disagree(runs: Sequence[Run], others: Sequence[Run]) -> bool:
    """Whether one run has two scores, on a game of the user's and one processor."""
    if ":" not in runs[0].record.game.kind:
        return False

    def scores(side: Sequence[Run]) -> dict[Any, float]:
        finished = (run for run in side if run.status == "finished")
        return {(run.identity.without_sources().key, run.processor): run.test_games["score"].mean() for run in finished}

    ours, theirs = scores(runs), scores(others)
    return any(ours[key] != theirs[key] for key in ours.keys() & theirs.keys())


def _unite_names(runs: Sequence[Run]) -> None:
    """An agent that two studies call by two names must not compete with itself."""
    for same_game in grouped(runs, lambda run: run.game):
        names_by_study = [{run.agent for run in study} for study in grouped(same_game, lambda run: run.study_folder)]
        if all(len(names) == 1 for names in names_by_study):
            name = min(run.agent for run in same_game)
            for run in same_game:
                run.agent = name


def _keep_apart(runs: Sequence[Run], side: str, identity: Callable[[Run], Identity]) -> None:
    """Label the runs whose game or agent shares its name with another."""
    for namesakes in grouped(runs, lambda run: getattr(run, side)):
        variants = grouped(namesakes, lambda run: identity(run).key)
        if len(variants) == 1:
            continue
        firsts = [identity(variant[0]) for variant in variants]
        keys = sorted({change.key for each in firsts for change in each.changes_since(firsts[0])})
        by_study = [min(run.record.context.study for run in variant) for variant in variants]
        by_setting = [_settings_label(each, keys, side) for each in firsts]
        by_folder = [min(run.shown_as for run in variant).partition("/")[0] for variant in variants]
        by_number = [str(number + 1) for number in range(len(variants))]
        labels = next(
            labels
            for labels in (by_study, by_setting, by_folder, by_number)
            if len(set(labels)) == len(variants) and all(0 < len(label) <= _LONGEST_LABEL for label in labels)
        )
        for variant, label in zip(variants, labels, strict=True):
            for run in variant:
                setattr(run, side, f"{getattr(run, side)} ({label})")


def _settings_label(identity: Identity, keys: Sequence[str], side: str) -> str:
    shown = [key for key in keys if key in identity.settings]
    return ", ".join(f"{key.removeprefix(f'{side}.')}={identity.settings[key]}" for key in shown)
