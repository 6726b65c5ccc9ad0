"""What the commands print: a plan, a study's conclusion, its status, and the built-in names."""

import json
import sys
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arcadelab.agents.registry import AGENTS
from arcadelab.cli.reporting import print_summary
from arcadelab.cli.terminal import console, duration, number, printable, table
from arcadelab.errors import InputError
from arcadelab.results.budget import Budget
from arcadelab.results.files import RECORD, REPORT, SUMMARY
from arcadelab.results.locks import is_locked
from arcadelab.results.membership import contents_of
from arcadelab.results.record import read_record
from arcadelab.results.searches import TRIALS
from arcadelab.results.versioned import NewerFormatError
from arcadelab.study.library import GAME_FILES, SEARCHES, STUDIES, built_in_models, files_of
from arcadelab.study.plan import Plan
from arcadelab.study.yaml_files import read_mapping
from arcadelab.workers.backlog import Backlog

if TYPE_CHECKING:
    from arcadelab.report.claim_table import JudgedClaim
    from arcadelab.running.study import Conclusion


def _print_settings(title: str, values: dict[str, Any], indent: str) -> None:
    print(f"{indent}{title}:")
    for key, value in values.items():
        if key != "name":
            print(f"{indent}  {key}: {json.dumps(value, ensure_ascii=False)}")


def print_plan(plan: Plan, backlog: Backlog) -> None:
    states: dict[tuple[str, str], Counter[str]] = {}
    for item in backlog.items:
        state = "to reuse" if item.is_reused else item.found.state
        states.setdefault((item.job.game.name, item.job.agent.name), Counter())[state] += 1
    firsts = plan.jobs[: len(states)]
    for name, group in groupby(firsts, lambda job: job.record.game.name):
        jobs = list(group)
        _print_settings(name, jobs[0].record.game.model_dump(), "")
        _print_settings("evaluation", jobs[0].record.evaluation, "  ")
        for job in jobs:
            _print_settings(job.agent.name, {"agent": job.agent.kind} | job.agent.settings.in_effect(), "  ")
    rows = []
    for job, (names, counts) in zip(firsts, states.items(), strict=True):
        if plan.study.settling:
            del counts["new"]
        runs = ", ".join(f"{count} {state}" for state, count in counts.items()) or "as needed"
        rows.append([*names, str(job.budget), f"{job.memory_mb:,.0f}", runs])
    print()
    console().print(table(["game", "agent", "budget", "memory MB (estimate)", "runs"], rows))
    if plan.study.settling:
        _print_costs_of_a_race(plan, backlog)
        return
    seeds = map(str, sorted({job.seed for job in plan.jobs}))
    print(f"\nRuns: {len(plan.jobs)}, with seeds {', '.join(seeds)}, in {plan.out}")


def _print_costs_of_a_race(plan: Plan, backlog: Backlog) -> None:
    from arcadelab.running.race_state import RaceState

    race, pending = RaceState(plan), {job.folder for job in backlog.pending}
    for item in backlog.items:
        if item.job.folder not in pending:
            race.add(item.job, failed=False, source=item.source)
    needs = race.needs()
    settle = plan.study.settle
    margin = settle.margin if isinstance(settle.margin, str) else f"{settle.margin:,.10g}"
    print(f"\nSeeds: auto, up to {settle.max_seeds}, with a margin of {margin}, in {plan.out}")
    trained = {item.job.folder for item in backlog.items if item.found.state == "untested"}
    for bound, jobs in (("least", needs.needed), ("most", needs.needed + needs.possible)):
        left = [job for job in jobs if job.folder in pending and job.folder not in trained]
        totals: Counter[str] = Counter()
        for job in left:
            totals[job.budget.unit] += job.budget.amount  # type: ignore[assignment]
        costs = [f"{len(left)} runs", *(str(Budget(**{unit: total})) for unit, total in totals.items() if total)]
        if seconds := race.seconds_for(left):
            costs.append(f"about {duration(seconds)} on one core")
        if to_test := sum(job.folder in trained for job in jobs):
            costs.append(f"and {to_test} to test again")
        print(f"At {bound}: {', '.join(costs)}")


def print_verdicts(conclusion: "Conclusion") -> None:
    print_summary(conclusion.summary, conclusion.verdicts)
    print_claims(conclusion.claims)
    sys.stdout.flush()


def print_conclusion(conclusion: "Conclusion", out: Path) -> None:
    if len(conclusion.summary):
        print(f"\nSummary: {out / SUMMARY}\nReport:  {out / REPORT / 'index.html'}")
    for job, outcome in conclusion.failures:
        print(f"error: {job.label} failed: {outcome.message}", file=sys.stderr)


def print_claims(claims: Sequence["JudgedClaim"]) -> None:
    if claims:
        print("\nClaims:")
    for each in claims:
        print(f"  {printable(each.sentence)}")


def print_status(top: Path) -> None:
    rows, remarks = [], []
    contents = contents_of(top)
    remarks += [
        f"{folder}: {RECORD} is missing. Run the study again to repeat this run." for folder in contents.missing
    ]
    for run in contents.members:
        folder = run.folder
        try:
            record = run.record
        except NewerFormatError:
            raise
        except InputError as error:
            remarks.append(str(error))
            continue
        state: str = record.status
        if state == "running" and not is_locked(folder):
            state = "interrupted"
        if state == "finished" and (damage := run.damage()):
            state = "damaged"
            faults = ", ".join(f"{name} {fault}" for name, fault in damage.items())
            remarks.append(f"{folder}: {faults}. Run the study again to repeat this run.")
        if record.error:
            remarks.append(f"{folder}: {record.error}")
        progress = [f"{record.share_done:.0%}", f"{record.steps:,}", number(record.latest_score)]
        in_a_trial = " (trial)" if TRIALS in folder.relative_to(top).parts[:-3] else ""
        names = [record.game.name, record.agent.name + in_a_trial, str(record.seed), state]
        rows.append([*names, *progress, duration(record.cpu_seconds)])
    if contents.others:
        remarks.append(f"Runs that are kept, but are no part of the study now: {len(contents.others)}.")
    if not rows and not remarks:
        raise InputError(f"{top}: no runs here. Give the output folder of a study.")
    console().print(table(["game", "agent", "seed", "status", "done", "steps", "score", "CPU"], rows, 4))
    print(f"\n{', '.join(f'{count} {state}' for state, count in Counter(row[3] for row in rows).items())}")
    for remark in remarks:
        print(printable(remark))


def _description(path: Path) -> str:
    try:
        return str(read_mapping(path).get("description", ""))
    except InputError as error:
        return str(error)


def _model_description(folder: Path) -> str:
    record = read_record(folder)
    return f"{record.agent.name}, which scores {number(record.latest_score)}: arcadelab watch {folder.name}"


def print_library() -> None:
    sections = {
        title: [(name, _description(path)) for name, path in sorted(files_of(kind).items())]
        for title, kind in (("games", GAME_FILES), ("studies", STUDIES), ("searches", SEARCHES))
    }
    sections["trained models"] = [(name, _model_description(path)) for name, path in built_in_models().items()]
    agents = [(name, entry.description) for name, entry in AGENTS.items()]
    for title, rows in {"games": sections.pop("games"), "agents": agents, **sections}.items():
        if rows:
            console().print(table([title, ""], rows), "")
