"""Where the numbers come from, and what went wrong on the way."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from arcadelab.report.blocks import Block, Bullets, Code, Column, Heading, Paragraph, Section, Table
from arcadelab.report.tables import MOST_ROWS_UNFOLDED
from arcadelab.report.wording import counted, listed, setting, whole
from arcadelab.results.reading import Results
from arcadelab.results.run import Run
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.contenders import Contender

LONGEST_ERROR = 300
_HARDWARE = {"cpu": "{}", "cores": "{}-core", "memory_gb": "{} GB", "system": "{}", "device": "trained on {}"}
_BFLOAT16: dict[object, str] = {True: " with native bfloat16", False: " without native bfloat16"}


def provenance(results: Results, comparisons: Sequence[Comparison]) -> Section:
    runs = results.each
    blocks: list[Block] = []
    if commands := sorted({run.record.context.command for run in runs} - {""}):
        blocks += [Paragraph("To repeat these runs:"), Code("\n".join(commands))]
    facts = [f"{text} ({counted(count, 'run')})." for text, count in _machines(runs)]
    if len({run.processor for run in runs if not run.is_baseline}) > 1:
        facts.append("The runs trained on different hardware. Costs are compared only within one kind of processor.")
    if inexact := sum(not run.record.resumed_exactly for run in runs):
        facts.append(f"{counted(inexact, 'run')} resumed at fresh episodes, so a repeat will not match bit for bit.")
    for study, count in sorted(Counter(run.record.context.reused_from for run in runs).items()):
        if study:
            facts.append(f"{counted(count, 'run')} came from {study}, with the same settings and seed.")
    blocks += [Bullets(facts), *_absent_runs(runs)]
    if results.problems:
        blocks += [Heading("Damaged or missing files"), Bullets(results.problems)]
    if results.others:
        blocks += [Heading("Runs that are kept, and count in no table"), Bullets(results.others)]
    blocks += [table for comparison in comparisons for table in _settings(comparison)]
    return Section("Provenance", blocks, folded=True)


def _machines(runs: Sequence[Run]) -> list[tuple[str, int]]:
    def hardware(run: Run) -> str:
        known = run.record.hardware
        text = ", ".join(form.format(known[key]) for key, form in _HARDWARE.items() if key in known)
        return text + _BFLOAT16.get(known.get("native_bfloat16"), "")

    def versions(run: Run) -> str:
        return ", ".join(f"{name} {version}" for name, version in sorted(run.record.versions.items()))

    return [
        (f"{title}: {text or 'not recorded'}", count)
        for title, describe in (("Hardware", hardware), ("Versions", versions))
        for text, count in sorted(Counter(map(describe, runs)).items())
    ]


def _absent_runs(runs: Sequence[Run]) -> Iterator[Table]:
    if rows := [run for run in runs if run.status != "finished"]:
        columns = [
            Column("Game", [run.game for run in rows]),
            Column("Agent", [run.agent for run in rows]),
            Column("Seed", [run.record.seed for run in rows], str),
            Column("Steps", [run.record.steps for run in rows], whole),
            Column("State", [_state(run) for run in rows]),
        ]
        note = "These count in no table. If an agent's worst runs are the ones that fail, its mean flatters it."
        yield Table("absent-runs", "Failed and unfinished runs", columns, note, len(rows) > MOST_ROWS_UNFOLDED)


def _state(run: Run) -> str:
    if run.status == "failed" and run.record.error:
        return f"failed: {run.record.error.strip()[-LONGEST_ERROR:]}"
    return "unfinished" if run.status == "running" else run.status


def _resolved(contender: Contender) -> dict[str, Any]:
    setup = contender.setup
    return {
        "agent": setup.agent.kind,
        **setup.agent.settings,
        "game.game": setup.game.kind,
        **{f"game.{key}": value for key, value in setup.game.settings.items()},
        **{f"budget.{key}": value for key, value in setup.budget.items()},
        **{f"evaluation.{key}": value for key, value in setup.evaluation.items()},
        "tuning trials": setup.tuning_trials,
    }


def _settings(comparison: Comparison) -> Iterator[Table]:
    resolved = {each.name: _resolved(each) for each in comparison.learners if each.setup.is_ours}
    rows = []
    for key in sorted(set().union(*resolved.values())):
        holders: dict[str, list[str]] = {}
        for name, values in resolved.items():
            if key in values:
                holders.setdefault(setting(values[key]), []).append(name)
        sizes = {value: len(names) for value, names in holders.items()}
        commonest = max(sizes, key=sizes.__getitem__)
        if sizes[commonest] == len(resolved) or all(names == [value] for value, names in holders.items()):
            continue
        if sum(sizes.values()) == len(resolved) and sizes[commonest] > max(2, len(resolved) / 2):
            del holders[commonest]
            holders[commonest] = ["the rest"]
        rows.append((key, "; ".join(f"{value} for {listed(names, len(names))}" for value, names in holders.items())))
    if rows:
        columns = [Column("Setting", [key for key, _ in rows]), Column("Values", [values for _, values in rows])]
        yield Table(f"settings-{comparison.title}", f"Settings that differ on {comparison.title}", columns, folded=True)
