"""The recorded searches."""

from functools import cache

import numpy as np

from arcadelab.report.blocks import Block, Code, Column, Fold, Section, Table
from arcadelab.report.tuning.confirmations import Confirmation, read_confirmations, trial_name
from arcadelab.report.wording import percent, setting, spell, whole
from arcadelab.results.searches import RECIPE_TRIAL, TrialRecord
from arcadelab.stats.contenders import Contender
from arcadelab.stats.intervals import NO_ESTIMATE
from publication.studies import REFERENCE, processors
from publication.words import words

FROM_THE_WRITE_UP = ("four-settings", "pruning-none", "pruning-halving")


@cache
def confirmations(search: str) -> list[Confirmation]:
    return read_confirmations(REFERENCE / search)


def section() -> Section:
    names = ("pixel-agents", "space-agents", "space-layer-norm", *FROM_THE_WRITE_UP)
    searches = [confirmations(search)[0] for search in names]
    blocks: list[Block] = [*words("pixel search"), _every_agent("pixel-agents", "plain Flappy Bird")]
    blocks += [*words("space search"), _every_agent("space-agents", "Space Survival")]
    blocks.append(Fold("The winners' settings, LayerNorm, pruning, and the commands"))
    blocks += [_winners("pixel-agents"), _winners("space-agents"), *words("layer norm"), _layer_norm()]
    blocks += [*words("pruning"), _from_the_write_up()]
    blocks.append(Code("\n".join(each.search.command for each in searches)))
    return Section("Does tuning help?", blocks)


def winner(confirmation: Confirmation) -> Contender:
    return confirmation.contenders[_winning_trial(confirmation).number]


def without_and_with_layer_norm() -> dict[str, tuple[Contender, Contender]]:
    """The two searches' winners, for each agent that has no LayerNorm of its own."""
    normed = {each.agent.name: winner(each) for each in confirmations("space-layer-norm")}
    adopted = {each.agent.name: winner(each) for each in confirmations("space-agents")}
    return {name: (each, normed[name]) for name, each in adopted.items() if not each.setup.agent.settings["layer_norm"]}


def _winning_trial(confirmation: Confirmation) -> TrialRecord:
    assert confirmation.agent.winner is not None
    return confirmation.agent.trials[confirmation.agent.winner]


def _cpu_seconds(confirmation: Confirmation) -> float:
    return sum(trial.cpu_seconds for trial in confirmation.agent.trials)


def _steps(confirmation: Confirmation) -> int:
    return sum(trial.curve[-1][0] for trial in confirmation.agent.trials)


def _winning_settings(confirmation: Confirmation) -> str:
    trial = _winning_trial(confirmation)
    values = ", ".join(f"{key} {setting(value)}" for key, value in trial.settings.items())
    return f"{trial_name(trial.number)}: {values}"


def _winners(search: str) -> Table:
    rows = confirmations(search)
    columns = [
        Column("Agent", [each.agent.name for each in rows]),
        Column("Winner", [_winning_settings(each) for each in rows]),
    ]
    return Table(f"{search}-winners", f"The winners of {search}", columns)


def _layer_norm() -> Table:
    pairs = without_and_with_layer_norm()
    plain, normed = zip(*pairs.values(), strict=True)
    columns = [
        Column("Agent", list(pairs)),
        Column("Without", [each.score for each in plain], whole),
        Column("With", [each.score for each in normed], whole),
    ]
    note = f"Test scores of each search's winner, with 95% intervals over {plain[0].seeds} fresh seeds."
    return Table("layer-norm", "The Space Survival search, without and with LayerNorm", columns, note)


def _from_the_write_up() -> Table:
    rows = [confirmations(search)[0] for search in FROM_THE_WRITE_UP]
    tuned, unpruned, pruned = rows
    columns = [
        Column("Search", FROM_THE_WRITE_UP),
        Column("Sampler, pruner", [f"{each.search.sampler}, {each.search.pruner}" for each in rows]),
        Column("CPU of the trials (s)", [_cpu_seconds(each) for each in rows], whole),
        Column("Winner", [_winning_settings(each) for each in rows]),
        Column("Its score", [winner(each).score for each in rows], whole),
    ]
    start = tuned.contenders[RECIPE_TRIAL]
    note = (
        f"Each trial trains for {whole(tuned.search.steps)} steps on Space Survival. "
        f"The write-up's values score {spell(start.score, whole)} over {start.seeds} seeds. The two random searches "
        f"try the same {len(pruned.agent.trials)} trials. Pruning finds the same winner in "
        f"{percent(_cpu_seconds(pruned) / _cpu_seconds(unpruned))} of the CPU time and "
        f"{percent(_steps(pruned) / _steps(unpruned))} of the steps. That is one search, and no guarantee. CPU times "
        "leave out the confirmation and the start of each run. Timed on one core: "
        f"{processors(map(winner, rows))}."
    )
    return Table("write-up", "Four settings, from the write-up's values", columns, note)


def _every_agent(search: str, game: str) -> Table:
    rows = confirmations(search)
    leads = [each.against_recipe.get(_winning_trial(each).number) for each in rows]
    columns = [
        Column("Agent", [each.agent.name for each in rows]),
        Column("Before", [each.contenders[RECIPE_TRIAL].score.value for each in rows]),
        Column("Winner", [lead.first.score.value if lead else np.nan for lead in leads]),
        Column("The winner's lead", [lead.difference if lead else NO_ESTIMATE for lead in leads]),
    ]
    note = (
        f"Each agent has {len(rows[0].agent.trials)} trials of {whole(rows[0].search.steps)} steps. Scores are on the "
        f"test games of {winner(rows[0]).seeds} fresh seeds, with 95% intervals. A dash means that no trial won."
    )
    return Table(search, f"The same search for each agent, on {game}", columns, note)
