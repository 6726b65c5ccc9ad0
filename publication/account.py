"""The report's opening. Its words are in account.txt, and its figures come from the runs."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from jinja2 import StrictUndefined, Template

from arcadelab.report.blocks import Block, Heading, Paragraph
from arcadelab.report.contenders import Contender
from arcadelab.report.wording import listed, percent, spell, whole
from arcadelab.stats.intervals import mean_interval
from publication import claims, generality, originals
from publication.records import RECORDS
from publication.studies import contests, side_by_side

_STEPS_ON_MARIOS_CLOCK = 1990  # it runs out after 1,998 to 2,005, depending on the wait at the start


def _first_validation(each: Contender) -> str:
    """The score after a tenth of the budget."""
    return spell(mean_interval([history.validation().y[1] for history in each.finished_histories]), whole)


def _stalled(each: Contender) -> str:
    return percent(mean((run.test_games.length > _STEPS_ON_MARIOS_CLOCK).mean() for run in each.finished))


def _while_exploring(each: Contender) -> str:
    """The reward of the training games in the last tenth of training."""
    rewards = [history.training["reward"].y for history in each.finished_histories]
    return spell(mean_interval([y[-len(y) // 10 :].mean() for y in rewards]))


def account() -> Iterator[Block]:
    (space,) = contests("compare-space-survival")
    (flappy,) = contests("compare-flappy-bird")
    (frogger,) = contests("compare-frogger")
    (mario,) = contests("compare-mario")
    (mario_replay,) = contests("mario-dueling-ddqn")
    (no_bonus,) = contests("mario-no-flag-bonus")
    figures = {
        "space": {each.name: each for each in space.contenders},
        "timed": {each.name: each for each in side_by_side(space).contenders},
        "flappy": {each.name: each for each in flappy.contenders},
        "frogger": {each.name: each for each in frogger.contenders},
        "mario": {each.name: each for each in mario.contenders},
        "generality": generality.learners_by_game(),
        "write_up": claims.learners("space-claims"),
        "pixel": claims.learners("pixel-claims"),
        "replay": {contest.title: claims.by_replay_size(contest) for contest in contests("forgetting")},
        "original": {pair.title: pair.contenders for study in originals.THEIR_AGENT for pair in originals.pairs(study)},
        "exact": {each.claim.measure: each.measured for each in claims.findings("space-original")},
        "record": {record.game: record for record in RECORDS},
        "mario_replay": mario_replay.learners[0],
        "no_bonus": no_bonus.learners[0],
        "won": lambda each: percent(each.success.value),
        "worst": lambda each: percent(each.per_run("success").min()),
        "stalled": _stalled,
        "score": lambda each: spell(each.score, whole),
        "figure": lambda measured: spell(measured, whole),
        "fine_score": lambda each: spell(each.score),
        "exploring": _while_exploring,
        "scoring": lambda each: percent(mean((run.test_games.score > 0).mean() for run in each.finished)),
        "seeds": lambda each: listed([whole(score) for score in sorted(each.scores)]),
        "seconds": lambda each: whole(each.mean_cost("cpu_seconds")),
        "minutes": lambda each: whole(each.mean_cost("cpu_seconds") / 60),
        "megabytes": lambda each: whole(each.mean_cost("peak_rss_mb")),
        "early": _first_validation,
    }
    template = Template(Path(__file__).with_name("account.txt").read_text("utf-8"), undefined=StrictUndefined)
    for part in template.render(figures).split("\n\n"):
        text = " ".join(part.split())
        yield Heading(text.removeprefix("# ")) if text.startswith("# ") else Paragraph(text)
