"""The recorded studies, by name."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from arcadelab.report.contests import Contest, contests_of
from arcadelab.report.styles import Style, assign_styles
from arcadelab.report.wording import listed
from arcadelab.results.reading import Results, read_results
from arcadelab.results.run import Run

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "results/reference"

GAMES = {"space-survival": "Space Survival", "flappy-bird": "Flappy Bird", "frogger": "Frogger", "mario": "Mario 1-1"}
COMPARISONS = [f"compare-{game}" for game in GAMES]
CLAIM_STUDIES = ["space-original", "space-claims", "space-ablation", "forgetting", "pixel-claims", "pixels-original"]
RECORD_STUDIES = sorted(path.stem for path in ROOT.glob("experiments/record-*.yaml"))
OTHER_MARIO_STUDIES = ["mario-dueling-ddqn", "mario-no-flag-bonus"]
PLANNED = [*COMPARISONS, "generality", *RECORD_STUDIES, *CLAIM_STUDIES, *OTHER_MARIO_STUDIES, "long-5m", "long-40m"]


def is_recorded(study: str) -> bool:
    return (REFERENCE / study).is_dir()


@cache
def results(*studies: str) -> Results:
    return read_results([REFERENCE / study for study in studies])


@cache
def contests(*studies: str) -> list[Contest]:
    found = contests_of(results(*studies))
    for contest in found:
        for learner in contest.learners:
            learner.style = _styles()[learner.name]
    return found


@cache
def _styles() -> dict[str, Style]:
    """An agent looks the same in every study's figures."""
    recorded = (contest for study in filter(is_recorded, PLANNED) for contest in contests_of(results(study)))
    return assign_styles([[learner.name for learner in contest.learners] for contest in recorded])


def side_by_side(contest: Contest) -> Contest:
    """Without the reused runs. The machine's speed drifts, so costs compare only among runs that took turns on it."""
    own = [
        replace(each, runs=[run for run in each.runs if not run.record.context.reused_from])
        for each in contest.contenders
    ]
    return Contest(contest.title, [each for each in own if each.runs])


def processors(runs: Iterable[Run]) -> str:
    """What the runs trained on. Native bfloat16 tells apart processors that a virtual machine gives one name."""
    used = {(run.record.hardware["cpu"], run.record.hardware["native_bfloat16"]) for run in runs}
    return listed([f"{cpu} {'with' if native else 'without'} native bfloat16" for cpu, native in sorted(used)])
