"""An agent's weights, to and from the members of an SB3 archive."""

import hashlib
import io
import json
import re
import zipfile
from collections.abc import Mapping
from typing import Any, BinaryIO

import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.save_util import json_to_data, recursive_getattr
from torch import Tensor

from arcadelab.agents.normalizing import PREFIX, freeze_into_policy, load_statistics, statistics_of

Weights = dict[str, Tensor]
POLICY, _VARIABLES, _ATTRIBUTES = "policy.pth", "pytorch_variables.pth", "data"
_NOT_IN_THE_MODEL = ["_last_obs", "_last_original_obs", "_last_episode_starts", "_custom_logger"]
_OF_THIS_PROCESS = ("seed", "n_envs", "policy_class", "observation_space", "action_space")
_BODY = "features_extractor."
_ONLY_FOR_LEARNING = re.compile(r"^offset_net\.|\.(weight|bias)_sigma$")  # of `reward_memory` and `noisy`


def save_model(agent: Any, file: BinaryIO) -> None:
    if not isinstance(agent, BaseAlgorithm):  # a hand-written rule has no weights
        zipfile.ZipFile(file, "w").close()
        return
    freeze_into_policy(agent)
    agent.save(file, exclude=_NOT_IN_THE_MODEL)  # type: ignore[arg-type]


def tensors_in(member: bytes) -> Weights:
    """Nothing but tensors is unpickled."""
    tensors: Weights = torch.load(io.BytesIO(member), map_location="cpu", weights_only=True)
    return tensors


def online_name(name: str, weights: Mapping[str, Any]) -> str:
    """For a weight of a target network, the one that it follows."""
    online = name.replace("_target.", ".", 1)
    return online if online in weights else name


def digest_of(weights: Weights) -> str:
    """Target networks are left out, as they are from an export."""
    digest = hashlib.sha256()
    for name in sorted(name for name in weights if online_name(name, weights) == name):
        digest.update(name.encode() + weights[name].contiguous().flatten().view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()[:16]


def _take_statistics(agent: BaseAlgorithm, weights: Weights) -> Weights:
    """Returns the other weights."""
    statistics = {name.removeprefix(PREFIX): each.numpy() for name, each in weights.items() if name.startswith(PREFIX)}
    env = agent.get_vec_normalize_env()
    if ("observations_mean" in statistics) != (env is not None and "observations_mean" in statistics_of(env)):
        raise ValueError("only one of the two normalizes its observations, so set normalize as that run did")
    if env is not None and statistics:
        load_statistics(env, statistics)
    return {name: each for name, each in weights.items() if not name.startswith(PREFIX)}


def restore(agent: BaseAlgorithm, members: Mapping[str, bytes], *, with_attributes: bool) -> None:
    """`with_attributes` unpickles the archive's data, for a trusted class whose `predict` may need it."""
    modules, variables = agent._get_torch_save_params()
    for name in modules:
        module = recursive_getattr(agent, name)
        if isinstance(module, torch.nn.Module):
            weights = tensors_in(members[f"{name}.pth"])
            module.load_state_dict(_take_statistics(agent, weights) if name == "policy" else weights)
            module.eval()
    if with_attributes:
        for name, saved in tensors_in(members[_VARIABLES]).items() if variables else ():
            recursive_getattr(agent, name).data = saved.data
        attributes = json_to_data(members[_ATTRIBUTES].decode())
        vars(agent).update({name: value for name, value in attributes.items() if name not in _OF_THIS_PROCESS})


def for_playing(members: Mapping[str, bytes], *, has_own_predict: bool) -> dict[str, bytes]:
    """The members that are enough to play, with no folder or credential in them."""
    if has_own_predict:
        attributes = {name: value for name, value in json.loads(members[_ATTRIBUTES]).items() if _is_numbers(value)}
        return {**members, _ATTRIBUTES: json.dumps(attributes).encode()}
    if POLICY not in members:
        return {}
    # The target network becomes a second name for the online one, which torch then stores once.
    weights, file = tensors_in(members[POLICY]), io.BytesIO()
    torch.save({name: weights[online_name(name, weights)] for name in weights}, file)
    return {POLICY: file.getvalue()}


def _is_numbers(value: Any) -> bool:
    if isinstance(value, dict) and ":type:" in value:
        return str(value[":type:"]).startswith("<class 'numpy.")
    parts = value.values() if isinstance(value, dict) else value
    return all(map(_is_numbers, parts)) if isinstance(value, dict | list) else isinstance(value, int | float)


def start_from(agent: BaseAlgorithm, weights: Weights, *, may_renew_head: bool) -> None:
    """Raises ValueError if the networks differ. With `may_renew_head`, layers after the body may stay new."""
    weights = _take_statistics(agent, weights)
    bodies = {name.partition(_BODY)[2]: each for name, each in reversed(weights.items()) if _BODY in name}
    own, taken = agent.policy.state_dict(), {}
    for name, fresh in own.items():
        found = weights.get(online_name(name, own))
        if found is None and _BODY in name:  # another algorithm has the same body under another name
            found = bodies.get(name.partition(_BODY)[2])
        if found is not None and found.shape == fresh.shape:
            taken[name] = found
        elif _ONLY_FOR_LEARNING.search(name):
            continue
        elif _BODY in name or not may_renew_head:
            had = "none" if found is None else f"one of the shape {tuple(found.shape)}"
            raise ValueError(f"this network has a {name} of the shape {tuple(fresh.shape)}, and that run's has {had}")
    if next((name for name, each in own.items() if each.ndim > 1), None) not in taken:
        raise ValueError("the two networks differ in their first layer")
    unused = (
        bodies.keys() - {name.partition(_BODY)[2] for name in own} if may_renew_head else weights.keys() - own.keys()
    )
    if unused := {name for name in unused if not _ONLY_FOR_LEARNING.search(name)}:
        raise ValueError(f"that run's network has a {min(unused)}, and this one has none")
    agent.policy.load_state_dict(own | taken)
