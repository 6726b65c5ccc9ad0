"""What the `tune` command prints."""

import sys
from collections.abc import Sequence
from pathlib import Path

from arcadelab.cli.progress import watching
from arcadelab.cli.terminal import console, number, printable, table
from arcadelab.report.tuning.confirmations import read_confirmations
from arcadelab.results.files import REPORT
from arcadelab.results.searches import BEST, TRIALS_TABLE
from arcadelab.tuning.folder import survey_search
from arcadelab.tuning.plan import SearchPlan, plan_search
from arcadelab.tuning.sampling import points_left
from arcadelab.tuning.search import Finding, carry_out_search
from arcadelab.workers.runner import Flags


def tune(search: str, out: Path | None, overrides: Sequence[str], flags: Flags, dry_run: bool) -> bool:
    """Returns whether no run failed."""
    plan = plan_search(search, out, overrides)
    if dry_run:
        _print_plan(plan, survey_search(plan, flags.on_edit).trials)
        return True
    with watching() as observer:
        finding = carry_out_search(plan, flags, observer)
    _print_finding(finding, plan.out)
    return not finding.errors


def _print_plan(plan: SearchPlan, trials_so_far: Sequence[int]) -> None:
    search, confirm = plan.search, plan.search.confirm
    for agent, done in zip(plan.agents, trials_so_far, strict=True):
        rows = [[each.name, str(each), str(agent.recipe_point[each.name])] for each in agent.space]
        console().print(table([agent.name, "searched", "recipe"], rows, 3))
        trials = min(search.most_trials, 1 + points_left(agent, [agent.recipe_point]))
        limits = [f"{trials:,} trials"] if search.trials or not search.cpu_seconds else []
        limits += [f"{search.cpu_seconds:,g} CPU seconds"] if search.cpu_seconds else []
        print(f"Budget: {' or '.join(limits)}. Trials so far: {done}.\n")
    print(f"Trials: {plan.steps:,} steps of {plan.game_name}, with seeds {', '.join(map(str, search.seeds))}")
    print(f"Sampler: {search.sampler}. Pruner: {search.chosen_pruner}. Objective: {search.objective} score", end="")
    print(f", against {search.cost}." if search.cost else ".")
    print(f"Confirmation: the recipe and the top {confirm.top}, for {confirm.steps or plan.steps:,} steps", end="")
    seeds = ", ".join(map(str, confirm.seeds)) or f"auto, up to {confirm.settle.max_seeds}"
    print(f", with seeds {seeds}")
    print(f"Memory: up to {max(job.memory_mb for job in plan.extreme_jobs):,.0f} MB a run (estimate)")
    print(f"Output: {plan.out}")


def _print_finding(finding: Finding, out: Path) -> None:
    rows = []
    for confirmation in read_confirmations(out):
        for each in confirmation.agent.candidates:
            if runs := confirmation.contenders.get(each.trial):
                name = runs.name + " (winner)" * (each.trial == confirmation.agent.winner)
                scores = map(number, (confirmation.search_value(each.trial), each.validation, runs.score.value))
                interval = f"{number(runs.score.low)} to {number(runs.score.high)}" if runs.seeds > 1 else ""
                rows.append([confirmation.agent.name, name, *scores, interval, str(runs.seeds)])
    if rows:
        headings = ["agent", "settings", "search value", "fresh validation", "test score", "95% interval", "seeds"]
        console().print("", table(headings, rows), "")
    for verdict in finding.verdicts:
        print(printable(verdict))
    print(f"\nTrials: {out / TRIALS_TABLE}\nReport: {out / REPORT / 'index.html'}")
    if (out / BEST).exists():
        print(f"Winner: {out / BEST}, for `arcadelab run`")
    for error in finding.errors:
        print(f"error: {printable(error)}", file=sys.stderr)
