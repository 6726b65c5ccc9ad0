"""The recorded studies, by name."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import takewhile
from pathlib import Path

from arcadelab.report.adapter import comparisons_of, stored
from arcadelab.report.styles import assign_numbers
from arcadelab.report.wording import listed
from arcadelab.results.membership import read_membership
from arcadelab.results.reading import Results, read_results
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.contenders import Contender, processors_of

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "results/reference"

GAMES = {"space-survival": "Space Survival", "flappy-bird": "Flappy Bird", "frogger": "Frogger", "mario": "Mario 1-1"}
COMPARISONS = [f"compare-{game}" for game in GAMES]
CLAIM_STUDIES = ["space-original", "space-claims", "space-ablation", "forgetting", "pixel-claims", "pixels-original"]
RECORD_STUDIES = sorted(path.stem for path in ROOT.glob("experiments/record-*.yaml"))
OTHER_MARIO_STUDIES = ["mario-dueling-ddqn", "mario-no-flag-bonus"]
OTHER_STUDIES = [*OTHER_MARIO_STUDIES, "every-agent-full", "space-recipes", "small-tasks", "long-5m", "long-40m"]
PLAIN_STUDIES = ["one-recipe", "one-recipe-unseen", "one-recipe-transfer"]
PLANNED = [*COMPARISONS, *PLAIN_STUDIES, *RECORD_STUDIES, *CLAIM_STUDIES, *OTHER_STUDIES]


def is_recorded(study: str) -> bool:
    return (REFERENCE / study).is_dir()


def setting_of(study: str) -> str:
    """The comment that opens a study file says how its setting limits the answer."""
    lines = (ROOT / f"experiments/{study}.yaml").read_text("utf-8").splitlines()
    return " ".join(line.removeprefix("# ") for line in takewhile(lambda line: line.startswith("# "), lines))


def is_complete(study: str) -> bool:
    """A long study is recorded as its runs finish. Those of format 1 have no list of runs, and were recorded whole."""
    membership = read_membership(REFERENCE / study)
    return membership.ended if membership else is_recorded(study)


@cache
def results(*studies: str) -> Results:
    return read_results([REFERENCE / study for study in studies])


@cache
def comparisons(*studies: str) -> list[Comparison]:
    found = comparisons_of(results(*studies))
    for comparison in found:
        for learner in comparison.learners:
            learner.number = _numbers()[learner.name]
    return found


@cache
def _numbers() -> dict[str, int]:
    """An agent looks the same in every study's figures."""
    recorded = (comparison for study in filter(is_recorded, PLANNED) for comparison in comparisons_of(results(study)))
    return assign_numbers([[learner.name for learner in comparison.learners] for comparison in recorded])


def side_by_side(comparison: Comparison) -> Comparison:
    """Without the reused runs. The machine's speed drifts, so costs compare only among runs that took turns on it."""
    own = [
        replace(each, runs=[run for run in each.runs if not stored(run).record.context.reused_from])
        for each in comparison.contenders
    ]
    return Comparison(comparison.title, [each for each in own if each.runs])


def processors(contenders: Iterable[Contender]) -> str:
    return listed(processors_of(contenders))
