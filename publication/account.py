"""The report's account of what we found. Its words are in account.txt, and its figures come from the runs."""

from collections.abc import Iterator
from pathlib import Path

from jinja2 import StrictUndefined, Template

from arcadelab.report.blocks import Block, Fold, Paragraph
from arcadelab.report.wording import listed, percent, spell, whole
from arcadelab.stats.contenders import Contender
from arcadelab.stats.intervals import mean_interval
from publication import claim_studies, originals
from publication.records import RECORDS
from publication.studies import comparisons, side_by_side

_STEPS_ON_MARIOS_CLOCK = 1990  # it runs out after 1,998 to 2,005, depending on the wait at the start


def _first_validation(each: Contender) -> str:
    """The score after a tenth of the budget."""
    return spell(mean_interval(each.per_run(lambda run: run.validation().y[1])), whole)


def _stalled(each: Contender) -> str:
    return percent(each.mean_of(lambda run: (run.test_games["length"] > _STEPS_ON_MARIOS_CLOCK).mean()))


def _while_exploring(each: Contender) -> str:
    """The reward of the training games in the last tenth of training."""
    rewards = [run.training_curves["reward"].y for run in each.finished]
    return spell(mean_interval([y[-len(y) // 10 :].mean() for y in rewards]))


def account() -> Iterator[Block]:
    (space,) = comparisons("compare-space-survival")
    (flappy,) = comparisons("compare-flappy-bird")
    (frogger,) = comparisons("compare-frogger")
    (mario,) = comparisons("compare-mario")
    (mario_replay,) = comparisons("mario-dueling-ddqn")
    (no_bonus,) = comparisons("mario-no-flag-bonus")
    forgetting = {each.title: each for each in comparisons("forgetting")}
    on_one_processor = forgetting["space-survival"].by_processor["AMD EPYC with native bfloat16"]
    figures = {
        "space": {each.name: each for each in space.contenders},
        "timed": {each.name: each for each in side_by_side(space).contenders},
        "flappy": {each.name: each for each in flappy.contenders},
        "frogger": {each.name: each for each in frogger.contenders},
        "mario": {each.name: each for each in mario.contenders},
        "write_up": claim_studies.learners("space-claims"),
        "pixel": claim_studies.learners("pixel-claims"),
        "replay": {game: claim_studies.by_replay_size(each.learners) for game, each in forgetting.items()},
        "replay_on_one_processor": claim_studies.by_replay_size(on_one_processor),
        "original": {pair.title: pair.contenders for study in originals.THEIR_AGENT for pair in originals.pairs(study)},
        "exact": {each.claim.measure: each.judgement.measured for each in claim_studies.judged("space-original")},
        "record": {record.game: record for record in RECORDS},
        "mario_replay": mario_replay.learners[0],
        "no_bonus": no_bonus.learners[0],
        "won": lambda each: percent(each.success.value),
        "worst": lambda each: percent(each.test_means("success").min()),
        "stalled": _stalled,
        "score": lambda each: spell(each.score, whole),
        "figure": lambda measured: spell(measured, whole),
        "fine_score": lambda each: spell(each.score),
        "exploring": _while_exploring,
        "scoring": lambda each: percent(each.mean_of(lambda run: (run.test_games["score"] > 0).mean())),
        "seeds": lambda each: listed([whole(score) for score in sorted(each.scores)]),
        "seconds": lambda each: whole(each.cost("cpu_seconds").value),
        "minutes": lambda each: whole(each.cost("cpu_seconds").value / 60),
        "megabytes": lambda each: whole(each.cost("peak_rss_mb").value),
        "early": _first_validation,
    }
    template = Template(Path(__file__).with_name("account.txt").read_text("utf-8"), undefined=StrictUndefined)
    for part in template.render(figures).split("\n\n"):
        text = " ".join(part.split())
        yield Fold(text.removeprefix("# ")) if text.startswith("# ") else Paragraph(text)
