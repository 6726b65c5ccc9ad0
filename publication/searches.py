"""The recorded searches on Space Survival."""

from functools import cache

import numpy as np

from arcadelab.report.blocks import Block, Code, Column, Paragraph, Section, Table
from arcadelab.report.tuning.confirmations import Confirmation, read_confirmations, trial_name
from arcadelab.report.wording import percent, setting, spell, whole
from arcadelab.results.searches import RECIPE_TRIAL, TrialRecord
from arcadelab.stats.contenders import Contender
from arcadelab.stats.intervals import NO_ESTIMATE
from publication.studies import REFERENCE, comparisons, processors

FROM_THE_WRITE_UP = ("four-settings", "pruning-none", "pruning-halving")


@cache
def confirmations(search: str) -> list[Confirmation]:
    return read_confirmations(REFERENCE / search)


def section() -> Section:
    searches = [confirmations(search)[0] for search in (*FROM_THE_WRITE_UP, "every-agent")]
    opening = (
        f"Each trial trains for {whole(searches[0].search.steps)} steps on Space Survival. Scores are on the test "
        "games of each search's confirmation, with 95% intervals over fresh seeds. Timed on one core: "
        f"{processors(map(winner, searches))}."
    )
    adoption = (
        "No winner is a recipe. A winner must also lead at the game's full budget, and there the seven recipes that a "
        "trial outscored already reach 10,000 points, where a game ends. For short runs, take the settings in "
        "results/reference/every-agent/best.yaml. The search says little about a2c, which has barely begun to learn by "
        "the end of a trial."
    )
    commands = Code("\n".join(each.search.command for each in searches))
    blocks: list[Block] = [Paragraph(opening), commands, _from_the_write_up(), _every_agent(), Paragraph(adoption)]
    return Section("Searches", blocks)


def winner(confirmation: Confirmation) -> Contender:
    return confirmation.contenders[_winning_trial(confirmation).number]


def at_full_budget() -> dict[str, float]:
    """Each recipe's last validation score."""
    learners = [each for study in ("every-agent-full", "space-recipes") for each in comparisons(study)[0].learners]
    return {each.agent: each.mean_of(lambda run: run.validation().y[-1]) for each in learners}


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
        f"The write-up's values score {spell(start.score, whole)} over {start.seeds} seeds. The two random searches "
        f"try the same {len(pruned.agent.trials)} trials. Pruning finds the same winner in "
        f"{percent(_cpu_seconds(pruned) / _cpu_seconds(unpruned))} of the CPU time and "
        f"{percent(_steps(pruned) / _steps(unpruned))} of the steps. That is one search, and no guarantee. CPU times "
        "leave out the confirmation and the start of each run."
    )
    return Table("write-up", "Four settings, from the write-up's values", columns, note)


def _every_agent() -> Table:
    rows, full = confirmations("every-agent"), at_full_budget()
    leads = [each.against_recipe.get(_winning_trial(each).number) for each in rows]
    columns = [
        Column("Agent", [each.agent.name for each in rows]),
        Column("Recipe", [each.contenders[RECIPE_TRIAL].score.value for each in rows], whole),
        Column("Winner", [lead.first.score.value if lead else np.nan for lead in leads], whole),
        Column("The winner's lead", [lead.difference if lead else NO_ESTIMATE for lead in leads], whole),
        Column("Recipe at the full budget", [full[each.agent.name] for each in rows], whole),
    ]
    note = (
        f"Each agent has {len(rows[0].agent.trials)} trials, and is confirmed on {winner(rows[0]).seeds} seeds. A dash "
        "means that the recipe won. The last column is the last validation (every-agent-full and space-recipes)."
    )
    return Table("every-agent", "The same search for every agent", columns, note)
