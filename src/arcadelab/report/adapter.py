"""Stored runs as the plain data that `stats` takes."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from arcadelab.groups import grouped
from arcadelab.report.grouping import comparisons_among
from arcadelab.report.outside import outside_contenders
from arcadelab.report.wording import natural_order
from arcadelab.results.files import safe_name
from arcadelab.results.logs import PROGRESS_COLUMNS
from arcadelab.results.outside.runs import OutsideRun
from arcadelab.results.reading import Results
from arcadelab.results.run import Run
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.contenders import Contender
from arcadelab.stats.intervals import Floats
from arcadelab.stats.runs import LOGGED, Columns, RunData, TrainingLogs
from arcadelab.stats.setups import Listing, OutsideScore, Rule, Setup

_CRITIC_LOSS = "train/critic_loss"
_COSTS = ("steps", "parameters", "cpu_seconds", "peak_rss_mb")
_OF_VALIDATIONS = ("step", "cpu_seconds", "score", "success", "predicted_value", "discounted_return")
_NOT_OF_TEST_GAMES = ("step", "cpu_seconds", "episode", "predicted_value", "discounted_return")


def comparisons_of(results: Results | None, outside: Sequence[Sequence[OutsideRun]] = ()) -> list[Comparison]:
    ours = contenders_of(results) if results else []
    comparisons = comparisons_among([*ours, *outside_contenders(outside, ours)])
    gone = results.missing if results else ()
    missing = Counter(PurePosixPath(folder).parent.parent.name for folder in gone)  # by the game's folder
    for comparison in comparisons:
        games = {safe_name(names_in_study(each)[0]) for each in comparison.contenders if each.setup.is_ours}
        comparison.missing_runs = sum(missing[game] for game in games)
    return comparisons


def contenders_of(results: Results) -> list[Contender]:
    groups = grouped(results.each, lambda run: (run.game, run.agent))
    groups.sort(key=lambda runs: (natural_order(runs[0].game), natural_order(runs[0].agent)))
    contenders = []
    for runs in groups:
        first = runs[0]
        data = [run_data(run) for run in runs]
        contenders.append(Contender(first.game, first.agent, first.agent, data, first.is_baseline))
    return contenders


def stored(run: RunData) -> Run:
    assert isinstance(run.origin, Run)
    return run.origin


def names_in_study(contender: Contender) -> tuple[str, str]:
    """Its game's and its agent's, without the labels that merging adds."""
    record = stored(contender.runs[0]).record
    return record.game.name, record.agent.name


def processor_name(run: Run) -> str:
    """Native bfloat16 tells apart processors that a virtual machine gives one name."""
    cpu, device, native_bfloat16 = run.processor
    name = str(cpu or "an unrecorded processor")
    if native_bfloat16 is not None:
        name += " with native bfloat16" if native_bfloat16 else " without native bfloat16"
    if run.record.origin and run.record.origin.processor != run.processor:
        name += ", after training on another"
    return name if device in (None, "cpu") else f"{device} beside {name}"


def run_data(run: Run) -> RunData:
    frame = run.evaluations
    phases = frame["phase"].to_numpy()
    numbers = {name: column.to_numpy(dtype=float) for name, column in frame.items() if column.dtype.kind in "fiub"}
    costs = {name: getattr(run.record, name) for name in _COSTS}
    if earlier := run.record.origin:  # a run that goes on from another has also cost what that one did
        costs |= {"steps": costs["steps"] + earlier.steps, "cpu_seconds": costs["cpu_seconds"] + earlier.cpu_seconds}
        numbers |= {
            "step": numbers["step"] + earlier.steps,
            "cpu_seconds": numbers["cpu_seconds"] + earlier.cpu_seconds,
        }
    is_test = phases == "test"
    test_games = {name: column[is_test] for name, column in numbers.items() if name not in _NOT_OF_TEST_GAMES}
    return RunData(
        seed=run.record.seed,
        score=float(test_games["score"].mean()) if run.status == "finished" else np.nan,
        status=run.status,
        test_games=test_games,
        validations=_validations(numbers, np.flatnonzero(phases == "validation")),
        costs=costs,
        processor=processor_name(run),
        setup=_setup(run),
        load_logs=partial(_logs, run),
        origin=run,
    )


def _validations(numbers: Columns, rows: np.ndarray) -> Columns:
    rows = rows[np.lexsort((numbers["episode"][rows], numbers["step"][rows]))]
    _, validation, sizes = np.unique(numbers["step"][rows], return_inverse=True, return_counts=True)
    games = sizes.max(initial=1)
    whole = rows[sizes[validation] == games]  # a live run may have written part of one
    return {name: numbers[name][whole].reshape(-1, games) for name in _OF_VALIDATIONS}


def _logs(run: Run) -> TrainingLogs:
    log, monitor = run.read_progress(), run.read_training()
    critic_loss = log["train/value_loss"].fillna(log.get(_CRITIC_LOSS, np.nan))
    progress = {
        "step": _floats(log["time/total_timesteps"]) + (run.record.origin.steps if run.record.origin else 0),
        "episode": _floats(log["time/episodes"]),
        "reward": _floats(log["rollout/ep_rew_mean"]),
        "length": _floats(log["rollout/ep_len_mean"]),
        "loss": _floats(critic_loss.fillna(log["train/loss"])),  # a critic's loss compares with DQN's
        "epsilon": _floats(log["rollout/exploration_rate"]),
    }
    own = log.drop(columns=[*PROGRESS_COLUMNS, _CRITIC_LOSS], errors="ignore").select_dtypes("number")
    progress |= {f"{LOGGED}{key}": _floats(column) for key, column in own.items()}
    if monitor.empty:  # an export leaves it out, so the running means stand in for the games
        return TrainingLogs(progress, progress)
    games = {
        "episode": np.arange(1.0, len(monitor) + 1),
        "reward": _floats(monitor["r"]),
        "length": _floats(monitor["l"]),
    }
    return TrainingLogs(games, progress)


def _floats(column: pd.Series) -> Floats:
    return column.to_numpy(dtype=float)


def _setup(run: Run) -> Setup:
    record, context, settle = run.record, run.record.context, run.membership.settle
    lowest, highest = context.score_range
    return Setup(
        game=Listing(record.game.kind, context.game_entry, record.game.settings, context.varied_game),
        agent=Listing(record.agent.kind, context.agent_entry, record.agent.settings, context.varied_agent),
        rules=run.rules,
        training_aids=context.training_aids,
        budget={record.budget.unit: record.budget.amount},
        evaluation=record.evaluation,
        protocol=run.protocol,
        acting=record.acting,
        score_range=(-np.inf if lowest is None else lowest, np.inf if highest is None else highest),
        rule=Rule(settle.max_seeds, settle.margin, str(run.study_folder)) if settle else None,
        verdict_seen_at=run.verdict_seen_at,
        earlier_steps=record.origin.steps if record.origin else 0,
        tuning_trials=context.tuning_trials,
        trained_in=context.reused_from or context.study,
        target_score=context.target_score,
        published=[OutsideScore(each.label, each.score, each.source) for each in context.published],
    )
