"""Whether a search's stored trials compare with new ones: by the recipe's identity, and the search's method."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import optuna

from arcadelab.results.identity import Change, Identity, identity_of
from arcadelab.results.migrations import migrated
from arcadelab.results.privacy import scrubbed, shareable
from arcadelab.results.record import RunRecord, parse_record
from arcadelab.results.searches import OPTUNA_LOG
from arcadelab.tuning.agent_search import AgentSearch
from arcadelab.tuning.plan import SearchPlan

# The names of Optuna's user attributes.
_METHOD, _RECIPE, _EDITS = "terms", "recipe", "harmless_edits"
_SIDES = ("game", "agent", "evaluation")


def _method(plan: SearchPlan, agent: AgentSearch) -> dict[str, Any]:
    search = plan.search
    method: dict[str, Any] = {f"space.{each.name}": str(each) for each in agent.space}
    method |= {"steps": plan.steps, "pruner": search.chosen_pruner}
    return method | search.model_dump(mode="json", include={"seeds", "sampler", "prune_after", "objective", "cost"})


def _identity(recipe: RunRecord, method: dict[str, Any]) -> Identity:
    """A trial meets no test games, and its validations are greedy unless noise is asked for."""
    identity = identity_of(recipe).of_training.without(["seed", "budget"])
    acting = {"evaluation.deterministic": recipe.evaluation.get("deterministic") is not False}
    own = {key: value for key, value in method.items() if key.partition(".")[0] not in _SIDES}
    return replace(identity, settings=own | identity.settings | acting)


def _stored_recipe(attributes: dict[str, Any], now: RunRecord) -> RunRecord:
    if _RECIPE in attributes:
        return parse_record(attributes[_RECIPE].encode(), Path(OPTUNA_LOG))
    # Format 1 kept the recipe's settings among those of the method.
    pairs = [(*key.partition(".")[::2], value) for key, value in attributes[_METHOD].items()]
    sides = {side: {key: value for owner, key, value in pairs if owner == side} for side in _SIDES}
    return RunRecord.model_validate(migrated({"format": 1, "seed": now.seed, "budget": now.budget, **sides}))


def changes_since(study: optuna.Study, plan: SearchPlan, agent: AgentSearch) -> list[Change]:
    attributes, recipe = study.user_attrs, agent.recipe.record
    if _METHOD not in attributes:
        return []
    before = _identity(_stored_recipe(attributes, recipe), attributes[_METHOD])
    return _identity(recipe, _method(plan, agent)).changes_since(before)


def adopt(study: optuna.Study, plan: SearchPlan, agent: AgentSearch) -> list[str]:
    """Store the search as it is now, once it has been checked. Returns every edit that was declared harmless."""
    changes = [scrubbed(str(change)) for change in changes_since(study, plan, agent)]
    edits = list(dict.fromkeys([*study.user_attrs.get(_EDITS, ()), *changes]))
    recipe = json.dumps(json.loads(shareable(agent.recipe.record).to_json()))
    for name, value in ((_EDITS, edits), (_RECIPE, recipe), (_METHOD, _method(plan, agent))):
        if study.user_attrs.get(name) != value:
            study.set_user_attr(name, value)
    return edits
