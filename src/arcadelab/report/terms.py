"""The ways in which a comparison is not on equal terms."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from arcadelab.report.contenders import Contender, grouped
from arcadelab.report.contests import Contest
from arcadelab.report.wording import counted, listed, setting

BODY_KEYS = ("network", "net_arch", "scale_inputs")


def unequal_terms(contest: Contest) -> dict[str, str]:
    """For each term that differs, who had what."""
    learners = contest.learners
    aids = sorted({key for learner in learners for key in learner.record.context.training_aids})
    found = {
        "budget": _who_had(learners, _budget),
        "network": differing(learners, lambda each: {key: each.record.agent.settings.get(key) for key in BODY_KEYS}),
        "preprocessing or reward": differing(
            learners, lambda each: {key: each.record.game.settings.get(key) for key in aids}
        ),
        "tuning effort": _who_had(learners, lambda each: counted(each.record.context.tuning_trials, "trial")),
        "evaluation": differing(contest.contenders, lambda each: each.runs[0].protocol),
    }
    return {term: text for term, text in found.items() if text}


def differing(contenders: Sequence[Contender], settings: Callable[[Contender], Mapping[str, Any]]) -> str:
    """Who had which values of the settings that are not the same for all. Empty if there are none."""
    values = {each: {key: setting(value) for key, value in settings(each).items()} for each in contenders}
    keys = [key for key in sorted(set().union(*values.values())) if len({v.get(key) for v in values.values()}) > 1]
    return "; ".join(f"{key} is {_who_had(contenders, _value_of(values, key))}" for key in keys)


def _value_of(values: Mapping[Contender, Mapping[str, str]], key: str) -> Callable[[Contender], str]:
    return lambda contender: values[contender].get(key, "not set")


def _who_had(contenders: Sequence[Contender], describe: Callable[[Contender], str]) -> str:
    groups = sorted(grouped(contenders, describe), key=len)
    if len(groups) < 2:
        return ""
    names = [listed([contender.name for contender in group]) for group in groups]
    if len(groups[-1]) > max(2, len(groups[-2])):
        names[-1] = "the rest"
    return ", ".join(f"{describe(group[0])} for {who}" for group, who in zip(groups, names, strict=True))


def _budget(contender: Contender) -> str:
    budget = contender.record.budget
    return counted(budget.episodes or 0, "episode") if budget.steps is None else counted(budget.steps, "step")
