"""Finding the score among the numbers that a run logged."""

import re

import numpy as np

from arcadelab.errors import InputError, suggest
from arcadelab.results.outside.runs import Floats, OutsideRun, Reading, kind_of, last_tenth

Scalars = dict[str, tuple[Floats, Floats]]  # steps and values, by tag
_SCORE = re.compile(r"rew(ard)?s?(?![a-z])|return|score", re.IGNORECASE)
_NOT_THE_SCORE = re.compile(
    r"(?<![a-z])(std|stddev|var|min|max|best|loss|len|length|time|norm\w*|discounted|intrinsic|clipped)(?![a-z])",
    re.IGNORECASE,
)
_MOST_TAGS_SHOWN = 12


def run_of(scalars: Scalars, tag: str | None, source: str, place: str) -> OutsideRun:
    tag = _checked(tag, scalars, place) if tag else _clear_choice(scalars, place)
    steps, values = scalars[tag]
    if (np.diff(steps) < -0.5 * steps.max()).any():
        raise InputError(f"{place}: the steps of {tag} start again, so this is not one run. Give each its own folder.")
    order = np.argsort(steps, kind="stable")
    steps, values = steps[order], values[order]
    kind = kind_of(tag)
    if kind == "given" and re.search("episode", tag, re.IGNORECASE):
        kind = "training"
    if kind == "training" and not re.search("mean|avg|average", tag, re.IGNORECASE):
        score, stands_for = last_tenth(steps, values), f"the mean of {tag} in the last tenth of its steps"
    else:
        score, stands_for = float(values[-1]), f"the last value of {tag}"
    return OutsideRun(score, Reading(source, kind, stands_for), place, steps=steps, curve=values[:, None])


def score_tags(scalars: Scalars) -> list[str]:
    """Those that may be the score. Evaluations go before training games."""
    tags = sorted(tag for tag in scalars if _SCORE.search(tag) and not _NOT_THE_SCORE.search(tag))
    return [tag for tag in tags if kind_of(tag) == "evaluation"] or tags


def _checked(tag: str, scalars: Scalars, place: str) -> str:
    if tag not in scalars:
        raise InputError(f"{place}: has no tag '{tag}'. {suggest(tag, scalars, f'It has {_listed(sorted(scalars))}.')}")
    return tag


def _clear_choice(scalars: Scalars, place: str) -> str:
    tags = score_tags(scalars)
    if len(tags) != 1:
        cause = "several tags could be the score" if tags else "no tag looks like a score"
        raise InputError(f"{place}: {cause}. Choose one with --tag: {_listed(tags or sorted(scalars))}.")
    return tags[0]


def _listed(tags: list[str]) -> str:
    return ", ".join(tags[:_MOST_TAGS_SHOWN]) + (", ..." if tags[_MOST_TAGS_SHOWN:] else "") or "no numbers"
