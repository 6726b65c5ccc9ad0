"""How often a race is right, and what it costs. Prints the tables of docs/settling.md.

python -m benchmarks.racing dopamine-2.5M-steps.csv
python -m benchmarks.racing dopamine-2.5M-steps.csv --adastop PYTHON    # an interpreter that has AdaStop
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from datetime import date
from importlib.metadata import version
from pathlib import Path

import numpy as np

from arcadelab import machine
from arcadelab.stats.intervals import Floats, mean_interval
from arcadelab.stats.race import race, races
from arcadelab.stats.race_claims import race_claim
from benchmarks.interval_coverage import SCORES, _print_table
from benchmarks.racing_draws import drawn, normal_like, raced, read_table, shifted_to_equal
from benchmarks.racing_fixed_seeds import RULES, leaders

Rows = Iterator[list[object]]
AGENTS = (2, 3, 6)
STUDIES = {2: 20_000, 3: 6000, 6: 2000}
MARGINS = (0.6, 1.0, 1.5)  # in standard deviations; false ties are commonest here at 20 seeds


def false_leaders(scores: Floats) -> float:
    """Among studies in which no agent is better than all the others."""
    return float(np.mean(raced(scores).leader >= 0))


def false_ties(shape: str, agents: int, margin: float, studies: int) -> float:
    """One agent is best, and all the others are exactly the margin behind it."""
    found = raced(drawn(shape, [margin] + [0] * (agents - 1), studies=studies), margin)
    return float(np.mean((found.outcome == "tie") & found.left[:, 1:].any(axis=1)))


def _named(scores: Floats) -> list[dict[str, Floats]]:
    return [{str(agent): runs for agent, runs in enumerate(study)} for study in scores]


def _power(table: Floats) -> Rows:
    for max_seeds, repeats in ((5, 100), (10, 100), (20, 500), (40, 30), (100, 15)):
        scores, best = normal_like(table, repeats, max_seeds)
        found = raced(scores)
        wrong = (found.leader >= 0) & (found.leader != best)
        yield [max_seeds, f"{len(best):,}", np.mean(found.leader == best), wrong.mean(), f"{found.used.mean():.2f}"]


def _errors() -> Rows:
    for shape in SCORES:
        equal = [false_leaders(drawn(shape, [0] * agents, studies=STUDIES[agents])) for agents in AGENTS]
        unequal_spreads = false_leaders(drawn(shape, [0, 0], [1, 3], studies=10_000))
        ties = [max(false_ties(shape, agents, margin, 2000) for margin in MARGINS) for agents in AGENTS]
        yield [shape, *equal, unequal_spreads, *ties]


def _other_lengths() -> Rows:
    for max_seeds, studies in ((3, 10_000), (5, 10_000), (10, 10_000), (20, 10_000), (100, 6000), (1000, 1000)):
        behind = 1.5 * np.sqrt(20 / max_seeds)  # near enough to knock out a best agent, far enough to be beaten
        fields = ([0, 0], [0, 0] + [-behind] * 4)
        found = [false_leaders(drawn("normal", means, studies=studies, seeds=max_seeds)) for means in fields]
        yield [max_seeds, f"{studies:,}", *found]


def _other_errors(table: Floats) -> Rows:
    for agents, repeats in zip(AGENTS, (200, 100, 30), strict=True):
        named = raced(shifted_to_equal(table, agents, repeats)).leader >= 0
        by_game = named.reshape(repeats, -1).mean(axis=0)
        found = f"{by_game.mean():.1%} (worst game {by_game.max():.0%})"
        yield [f"A false leader among {agents} agents' real runs, shifted to equal means", found]
    scores = drawn("normal", [0, 0], studies=5000, seeds=40)
    either = (raced(scores[..., :20]).leader >= 0) | (raced(scores).leader >= 0)
    yield ["A false leader of 2, when `max_seeds` goes from 20 to 40 after an unsettled race", either.mean()]
    for agents in AGENTS:
        dropped = ~raced(drawn("normal", [0] * agents, studies=3000)).left
        yield [f"A given one of {agents} equal agents is dropped", dropped.mean()]
    outcomes = [race_claim(runs, above=0).outcome for runs in drawn("normal", [0], studies=2000)[:, 0]]
    yield ["A claim at its bound is supported or contradicted", np.mean(np.array(outcomes) != "not settled")]


def _coverage() -> Rows:
    for shape in ("normal", "moderately skewed"):
        for gap in (0, 1, 3):
            scores = drawn(shape, [gap, 0], studies=2000)
            covered = []
            for runs, found in zip(scores, races(_named(scores), margin=0), strict=True):
                intervals = found.mean("0"), found.difference("0", "1"), mean_interval(runs[0, : found.used["0"]])
                covered.append([each.low <= gap <= each.high for each in intervals])
            yield [shape, gap, *np.mean(covered, axis=0)]


def _fixed_seeds(table: Floats) -> Rows:
    scores, best = normal_like(table, 100, seeds=5)
    cases = (("normal", 1), ("normal", [1, 3]), ("strongly skewed", [1, 3]), ("two-peaked", [1, 3]))
    equal = [drawn(shape, [0, 0], spreads, seeds=5) for shape, spreads in cases] + [shifted_to_equal(table, 2, 100, 5)]
    for name, rule in RULES.items():
        errors = [np.mean(leaders(rule, each) >= 0) for each in equal]
        yield [name, int(np.sum(leaders(rule, table) >= 0)), np.mean(leaders(rule, scores) == best), *errors]


def _speed(table: Floats) -> Rows:
    games = _named(normal_like(table, 17)[0][:1000])
    start = time.process_time()
    races(games, margin=0)
    together = time.process_time()
    for game in games:
        race(game, margin=0)
    yield [f"{together - start:.1f}", f"{time.process_time() - together:.1f}"]


def _against_adastop(table: Floats, python: str) -> Rows:
    def adastop(scores: Floats, alpha: float) -> dict:
        with tempfile.TemporaryDirectory() as folder:
            np.save(path := Path(folder) / "scores.npy", scores)
            script = Path(__file__).with_name("racing_adastop.py")
            return json.loads(subprocess.check_output([python, script, path, str(alpha)]))

    equal, (scores, best) = drawn("normal", [0, 0], studies=600), normal_like(table, 2)
    found = raced(scores)
    yield ["arcadelab", false_leaders(equal), np.mean(found.leader == best), f"{found.used.mean():.1f}"]
    for alpha in (0.05, 0.025):
        error, theirs = np.mean(np.array(adastop(equal, alpha)["leaders"]) >= 0), adastop(scores, alpha)
        name = f"AdaStop {theirs['version']}, alpha {alpha}"
        yield [name, error, np.mean(theirs["leaders"] == best), f"{np.mean(theirs['seeds']):.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("table", type=Path)
    parser.add_argument("--adastop", metavar="PYTHON")
    arguments = parser.parse_args()
    table = read_table(arguments.table)
    print(f"`python -m benchmarks.racing {arguments.table.name}{' --adastop PYTHON' * bool(arguments.adastop)}`\n")
    versions = ", ".join(f"{package} {version(package)}" for package in ("numpy", "scipy"))
    print(f"{date.today()}, {versions}, one thread of {machine.hardware()['cpu']}\n")
    if arguments.adastop:
        header = ["Rule", "False leader, 2 equal agents", "Right leader", "Seeds an agent"]
        _print_table(header, _against_adastop(table, arguments.adastop))
        return
    _print_table(["`max_seeds`", "Studies", "Right leader", "Wrong leader", "Seeds an agent"], _power(table))
    print(f"A race over the table's own runs names {np.sum(raced(table).leader >= 0)} leaders.\n")
    header = ["Scores", "False leader, 2 agents", "3", "6", "2, spreads 1:3", "False tie, 2 agents", "3", "6"]
    _print_table(header, _errors())
    _print_table(["`max_seeds`", "Studies", "False leader, 2 equal agents", "With 4 more behind"], _other_lengths())
    _print_table(["Error", "How often"], _other_errors(table))
    _print_table(
        ["Scores", "Gap", "Mean covered", "Difference covered", "(mean, by an ordinary interval)"], _coverage()
    )
    errors = ["False leader, normal", "Normal, 1:3", "Strongly skewed, 1:3", "Two-peaked, 1:3", "Real runs"]
    _print_table(["Rule", "Leaders of 60", "Right leader", *errors], _fixed_seeds(table))
    _print_table(["CPU seconds for 1,000 games, by `races`", "One by one, by `race`"], _speed(table))


if __name__ == "__main__":
    main()
