"""The ways in which a comparison is not on equal terms."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from arcadelab.groups import grouped
from arcadelab.report.wording import counted, listed, setting
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.contenders import Contender
from arcadelab.stats.setups import Setup

BODY_KEYS = ("network", "network_kwargs", "net_arch", "activation", "layer_norm", "scale_inputs", "precision")
# Only some families have these, so they are compared among the agents that do.
HEAD_KEYS = ("dueling", "share_features_extractor", "n_quantiles", "lstm_hidden_size")
# A dueling head is part of what these are, and no advantage that their rivals were denied.
_BY_DEFINITION = {("dueling-ddqn", "dueling"), ("rainbow", "dueling")}
_AGENTS_AIDS = ("root_rewards", "lives_as_episodes", "reward_memory")
_KINDS = {
    "test": "test games",
    "evaluation": "evaluations in training",
    "training": "training games",
    "given": "not stated",
}


def unequal_setups(comparison: Comparison) -> dict[str, str]:
    """For each thing that differs, who had what."""
    ours = [each for each in comparison.contenders if each.setup.is_ours]  # other tools' settings are not known
    # A hand-written rule has no budget and no network to hold equal.
    trained = [each for each in comparison.learners if set(each.setup.budget.values()) != {0}]
    learners = [each for each in trained if each.setup.is_ours]
    aids = sorted({key for learner in learners for key in learner.setup.training_aids})
    found = {
        "budget": unequal_budgets(trained),
        "starting point": _who_had(learners, _start),
        "network": in_words(unequal_networks(learners)),
        "preprocessing or reward": in_words(
            differing(learners, lambda setup: {key: setup.game.settings.get(key) for key in aids})
            | differing(learners, lambda setup: {"normalize": _normalized(setup)})
            | differing(learners, lambda setup: {key: setup.agent.settings.get(key, False) for key in _AGENTS_AIDS})
        ),
        "tuning effort": _who_had(learners, lambda setup: counted(setup.tuning_trials, "trial")),
        "evaluation": in_words(differing(ours, lambda setup: setup.protocol)),
        "kind of score": _who_had(comparison.contenders, lambda setup: _KINDS[setup.kind_of_score]),
    }
    return {topic: text for topic, text in found.items() if text}


def unequal_budgets(learners: Sequence[Contender]) -> str:
    return _who_had(learners, _budget)


def unequal_networks(learners: Sequence[Contender]) -> dict[str, str]:
    learners = [each for each in learners if each.setup.is_ours]
    found = differing(learners, _network)
    with_a_body = [each for each in learners if each.setup.agent.settings.get("network") != "own"]
    found |= differing(with_a_body, lambda setup: {key: setup.agent.settings.get(key) for key in BODY_KEYS[1:]})
    for key in HEAD_KEYS:
        holders = [each for each in learners if key in each.setup.agent.settings]
        holders = [each for each in holders if (each.setup.agent.kind, key) not in _BY_DEFINITION]
        found |= _differing_in(key, holders, lambda setup: setup.agent.settings)
    return found


def differing(contenders: Sequence[Contender], settings: Callable[[Setup], Mapping[str, Any]]) -> dict[str, str]:
    """For each setting that is not the same in all runs, who had which value."""
    found: dict[str, str] = {}
    for key in sorted({key for each in contenders for key in settings(each.setup)}):
        found |= _differing_in(key, contenders, settings)
    return found


def in_words(differences: Mapping[str, str]) -> str:
    return "; ".join(f"{key} is {who_had_what}" for key, who_had_what in differences.items())


def _differing_in(
    key: str, contenders: Sequence[Contender], settings: Callable[[Setup], Mapping[str, Any]]
) -> dict[str, str]:
    def value(setup: Setup) -> str:
        values = settings(setup)
        return setting(values[key]) if key in values else "not set"

    text = _who_had(contenders, value)
    return {key: text} if text else {}


def _who_had(contenders: Sequence[Contender], describe: Callable[[Setup], str]) -> str:
    """Empty if all had the same. Every run counts, since the precision that ran follows the processor."""
    setups = {each: {id(run.setup): run.setup for run in each.finished or each.runs} for each in contenders}
    values = {each: sorted(set(map(describe, own.values()))) for each, own in setups.items()}
    if len(set().union(*values.values())) < 2:
        return ""
    had = {each: own[0] if len(own) == 1 else f"a mix of {listed(own)}" for each, own in values.items()}
    groups = sorted(grouped(contenders, had.__getitem__), key=len)
    names = [listed([contender.name for contender in group]) for group in groups]
    if len(groups) > 1 and len(groups[-1]) > max(2, len(groups[-2])):
        names[-1] = "the rest"
    return ", ".join(f"{had[group[0]]} for {who}" for group, who in zip(groups, names, strict=True))


def _network(setup: Setup) -> dict[str, Any]:
    settings = setup.agent.settings
    found = {"network": settings.get("network"), "policy_kwargs": settings.get("kwargs", {}).get("policy_kwargs")}
    if found["network"] == "own":  # two algorithms need not have the same default
        found["network"] = f"{str(settings.get('agent_class')).rpartition(':')[2]}'s own"
    return found


def _normalized(setup: Setup) -> str:
    wanted = setup.agent.settings.get("normalize") or {}
    parts = [name for name, key in (("observations", "norm_obs"), ("rewards", "norm_reward")) if wanted.get(key)]
    return f"on ({listed(parts)})" if parts else "off"


def _start(setup: Setup) -> str:
    return f"{counted(setup.earlier_steps, 'step')} of earlier training" if setup.earlier_steps else "new weights"


def _budget(setup: Setup) -> str:
    amounts = [
        counted(round(amount), unit.replace("cpu_", "CPU ").removesuffix("s")) for unit, amount in setup.budget.items()
    ]
    return listed(amounts) or "an unknown budget"
