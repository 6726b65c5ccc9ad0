"""The recorded studies, by name."""

from collections.abc import Iterable
from functools import cache
from itertools import takewhile
from pathlib import Path

from arcadelab.report.adapter import comparisons_of
from arcadelab.report.styles import assign_numbers
from arcadelab.report.wording import compact, listed, time_taken
from arcadelab.results.membership import read_membership
from arcadelab.results.reading import Results, read_results
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.contenders import Contender, processors_of
from arcadelab.study.yaml_files import read_mapping

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "results/reference"

GAMES = {"flappy-bird": "Flappy Bird", "frogger": "Frogger", "mario": "Mario 1-1", "space-survival": "Space Survival"}
COMPARISONS = [f"compare-{game}" for game in GAMES]
ALL_COMPARISONS = [*COMPARISONS, "compare-space-cpu"]  # the last is a game's second, so it is not pooled
CLAIM_STUDIES = {
    "space-original": "Space_RL's own recipe",
    "space-claims": "Space_RL's variants and proposals",
    "pixels-original": "DeVries and Friberg's own settings",
    "pixel-claims": "DeVries and Friberg's variants and proposals",
    "forgetting": "Forgetting, and the size of the replay",
    "space-ablation": "The parts of our Space Survival recipe",
}
RECORD_STUDIES = sorted(path.stem for path in ROOT.glob("experiments/record-*.yaml"))
OTHER_STUDIES = ["small-tasks", "long-5m", "long-40m"]
PLAIN_STUDIES = ["one-recipe", "one-recipe-unseen", "one-recipe-transfer"]
PLANNED = [*ALL_COMPARISONS, *PLAIN_STUDIES, *RECORD_STUDIES, *CLAIM_STUDIES, *OTHER_STUDIES]


def is_recorded(study: str) -> bool:
    return (REFERENCE / study).is_dir()


def setting_of(study: str) -> str:
    """The comment that opens a study file says how its setting limits the answer."""
    lines = (ROOT / f"experiments/{study}.yaml").read_text("utf-8").splitlines()
    return " ".join(line.removeprefix("# ") for line in takewhile(lambda line: line.startswith("# "), lines))


def description_of(study: str) -> str:
    return str(read_mapping(ROOT / f"experiments/{study}.yaml")["description"])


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


def comparison_of(study: str) -> Comparison:
    (only,) = comparisons(study)
    return only


def game_of(contender: Contender) -> str:
    return contender.setup.game.kind.removesuffix("-pixels")


def title_of(comparison: Comparison) -> str:
    return GAMES[game_of(comparison.contenders[0])]


def title_and_budget(comparison: Comparison) -> str:
    ((unit, amount),) = comparison.learners[0].setup.budget.items()
    budget = f"{compact(amount)} steps" if unit == "steps" else f"{time_taken(amount)} of CPU"
    return f"{title_of(comparison)}, {budget}"


def processors(contenders: Iterable[Contender]) -> str:
    return listed(processors_of(contenders))
