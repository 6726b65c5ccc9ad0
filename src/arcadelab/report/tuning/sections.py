"""The tuning sections of a report: one for each agent of each search."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

from arcadelab.report.adapter import comparisons_of
from arcadelab.report.blocks import Block, Code, Column, Paragraph, Section, Table, Verdict
from arcadelab.report.build import Progress, write_sections
from arcadelab.report.plots.costs import COSTS
from arcadelab.report.sections import sections_of
from arcadelab.report.tuning.confirmations import Confirmation, read_confirmations, trial_name
from arcadelab.report.tuning.plots import confirmation_figure, search_figures
from arcadelab.report.wording import MISSING, counted, listed, setting, whole
from arcadelab.results.reading import Results
from arcadelab.results.searches import AgentTrials, Axis, SearchRecord, TrialOutcome, TrialRecord
from arcadelab.stats.contenders import processors_of
from arcadelab.stats.intervals import NO_ESTIMATE

_OBJECTIVES = {"final": "its last validation score", "mean": "its mean validation score over the curve"}
_NAN = float("nan")


def build_search_report(
    folders: Sequence[Path], results: Results | None, out: Path, progress: Progress | None = None
) -> list[str]:
    """Write the report on these searches, and on `results` if there are any. Returns the verdicts of the searches."""
    searches = [each for each in map(read_confirmations, folders) if each]
    verdicts = [confirmation.verdict for search in searches for confirmation in search]
    opening = Section("Verdicts", [*map(Verdict, verdicts)])
    rest: list[Section] = []
    names = {search[0].search.name for search in searches}
    if results is not None:
        comparisons = comparisons_of(results)
        opening, *rest = sections_of(results, comparisons, verdicts)
        names |= {run.record.context.study for run in results.each} - {""}
    tuning = [section for search in searches for section in tuning_sections(search)]
    write_sections(listed(sorted(names)), [opening, *tuning, *rest], out, progress)
    return verdicts


def tuning_sections(confirmations: Sequence[Confirmation]) -> list[Section]:
    """Of one search, as `read_confirmations` gives it."""
    search = confirmations[0].search
    overview: list[Block] = [Paragraph(_method(search)), _effort(search)]
    overview += [Code(search.command)] if search.command else []
    if len(confirmations) == 1:
        return [Section(f"Tuning {search.name}", [*overview, *_blocks(confirmations[0])])]
    each = [Section(f"Tuning {search.name}: {one.agent.name}", list(_blocks(one))) for one in confirmations]
    return [Section(f"Tuning {search.name}", overview), *each]


def _method(search: SearchRecord) -> str:
    if search.is_raced:
        choice = "raced on fresh seeds, by their test games. The recipe stays the winner unless it is put out."
    else:
        seeds = counted(len(search.confirm_seeds), "fresh seed")
        choice = f"trained again on {seeds}. Their validation games chose the winner. No choice was made on test games."
    return (
        f"Each trial trained on {search.game} for {counted(search.steps, 'step')} with "
        f"{counted(len(search.seeds), 'seed')} (sampler: {search.sampler}, pruner: {search.pruner}). Its search value "
        f"is {_OBJECTIVES[search.objective]}. The best value of a search is partly luck, so the best trials and the "
        f"recipe, which is the untuned settings, {choice}"
    )


def _effort(search: SearchRecord) -> Table:
    agents = search.agents
    counts = [Counter(trial.outcome for trial in agent.trials) for agent in agents]
    columns = [
        Column("Agent", [agent.name for agent in agents]),
        Column("Trials", [len(agent.trials) for agent in agents], whole),
        *(
            Column(outcome.capitalize(), [count[outcome] for count in counts], whole)
            for outcome in get_args(TrialOutcome)
            if any(count[outcome] for count in counts)
        ),
        Column("CPU (s)", [sum(trial.cpu_seconds for trial in agent.trials) for agent in agents]),
    ]
    return Table("effort", "Tuning effort", columns, "CPU time is that of the trials, with their validations.")


def _blocks(confirmation: Confirmation) -> Iterator[Block]:
    search, agent = confirmation.search, confirmation.agent
    yield Verdict(confirmation.verdict)
    if confirmation.contenders:
        yield _confirmation_table(confirmation)
    yield _space_table(agent)
    yield from confirmation_figure(confirmation)
    yield from search_figures(search, agent)
    if agent.front:
        yield Table("front", "Pareto front", _trial_columns(search, agent, agent.front), "As measured in the search.")
    if agent.trials:
        yield Table("trials", "Every trial", _trial_columns(search, agent, agent.trials), folded=True)


def _confirmation_table(confirmation: Confirmation) -> Table:
    agent, gaps = confirmation.agent, confirmation.against_recipe
    rows = [
        (each, confirmation.contenders[each.trial])
        for each in agent.candidates
        if each.trial in confirmation.contenders
    ]
    columns = [
        Column(
            "Settings", [f"{runs.name} (winner)" if each.trial == agent.winner else runs.name for each, runs in rows]
        ),
        Column("Search value", [confirmation.search_value(each.trial) for each, _ in rows]),
        Column("Fresh validation", [_NAN if each.validation is None else each.validation for each, _ in rows]),
        Column("Test score", [runs.score for _, runs in rows]),
        Column("Over the recipe", [gaps[e.trial].difference if e.trial in gaps else NO_ESTIMATE for e, _ in rows]),
        Column("Seeds", [runs.seeds for _, runs in rows], whole),
    ]
    note = "The intervals of the differences are corrected for the number of candidates."
    if len(processors_of(confirmation.contenders.values())) == 1:
        columns.append(Column("CPU (s)", [runs.cost("cpu_seconds").value for _, runs in rows]))
        note += " CPU time is per run."
    return Table("confirmation", "Confirmation on fresh seeds", columns, note)


def _extent(axis: Axis) -> str:
    if axis.choices is not None:
        return ", ".join(map(setting, axis.choices))
    extent = f"{axis.low or 0:g} to {axis.high or 0:g}"
    return f"{extent} (log)" if axis.log else extent


def _cell(trial: TrialRecord, axis: Axis) -> str:
    return setting(trial.settings[axis.name]) if axis.name in trial.settings else MISSING


def _space_table(agent: AgentTrials) -> Table:
    shown = [agent.trials[each.trial] for each in agent.candidates] or agent.trials[:1]
    columns = [
        Column("Setting", [axis.name for axis in agent.space]),
        Column("Searched", [_extent(axis) for axis in agent.space]),
        *(
            Column(trial_name(trial.number).capitalize(), [_cell(trial, axis) for axis in agent.space])
            for trial in shown
        ),
    ]
    return Table("space", "The space and the candidates", columns)


def _trial_columns(search: SearchRecord, agent: AgentTrials, trials: Sequence[TrialRecord]) -> list[Column]:
    columns = [
        Column("Trial", [trial.number for trial in trials], whole),
        Column("Outcome", [trial.outcome for trial in trials]),
        Column("Search value", [_NAN if trial.value is None else trial.value for trial in trials]),
    ]
    if search.cost:
        columns.append(Column(COSTS[search.cost][2], [_NAN if trial.cost is None else trial.cost for trial in trials]))
    columns += [Column(axis.name, [_cell(trial, axis) for trial in trials]) for axis in agent.space]
    if any(trial.reason for trial in trials):
        columns.append(Column("Reason", [trial.reason for trial in trials]))
    return columns
