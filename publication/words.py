"""The report's words. They are in words.txt, and their figures come from the runs."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template

from arcadelab.report.blocks import Block, Bullets, Fold, Paragraph
from arcadelab.report.wording import percent, spell, time_taken, whole
from arcadelab.stats.contenders import Contender
from arcadelab.stats.intervals import mean_interval
from publication import claim_studies, originals
from publication.studies import comparison_of


def words(part: str) -> list[Block]:
    """What stands under `# part`. There `## Title` opens a fold, and `- ` an item of a list."""
    return [_block(text) for text in _parts()[part].strip().split("\n\n")]


def _block(text: str) -> Block:
    if text.startswith("## "):
        return Fold(text.removeprefix("## "))
    if text.startswith("- "):
        return Bullets([" ".join(item.split()) for item in text.removeprefix("- ").split("\n- ")])
    return Paragraph(" ".join(text.split()))


@cache
def _parts() -> dict[str, str]:
    template = Template(Path(__file__).with_name("words.txt").read_text("utf-8"), undefined=StrictUndefined)
    _, *pieces = re.split(r"^# (.+)$", template.render(_figures()), flags=re.MULTILINE)
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


def _figures() -> dict[str, Any]:
    pairs = [pair for study in originals.THEIR_AGENT for pair in originals.pairs(study)]
    return {
        "compared": lambda study: {each.name: each for each in comparison_of(study).contenders},
        "original": {pair.title: pair.contenders for pair in pairs},
        "learners": claim_studies.learners,
        "score": lambda each: spell(each.score, whole),
        "fine_score": lambda each: spell(each.score),
        "won": lambda each: percent(each.success.value),
        "cpu": lambda each: time_taken(each.cost("cpu_seconds").value),
        "exploring": _while_exploring,
    }


def _while_exploring(each: Contender) -> str:
    """The reward of the training games in the last tenth of training."""
    rewards = [run.training_curves["reward"].y for run in each.finished]
    return spell(mean_interval([y[-len(y) // 10 :].mean() for y in rewards]))
