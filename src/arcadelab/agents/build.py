"""Settings -> an SB3 algorithm. The settings have been through `with_network_chosen`."""

import inspect
import warnings
from pkgutil import resolve_name
from typing import Any, Literal

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3.common.noise import NormalActionNoise, OrnsteinUhlenbeckActionNoise
from stable_baselines3.common.torch_layers import CombinedExtractor
from stable_baselines3.common.utils import get_device
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv

from arcadelab.agents.bodies import Body, CnnBody, MlpBody, SetBody, has_native_bfloat16
from arcadelab.agents.classes import as_arguments, parameters_of
from arcadelab.agents.encoders import GridBody, OwnBody, PartsBody
from arcadelab.agents.hand_written import Rule
from arcadelab.agents.motion import MotionBody
from arcadelab.agents.needs import Network
from arcadelab.agents.normalizing import normalized
from arcadelab.agents.optimizer import FusedAdam, trained_by
from arcadelab.agents.replay.buffer import Replay
from arcadelab.agents.settings import AgentSettings
from arcadelab.agents.stock import adapted
from arcadelab.agents.stock_settings import ClassSettings, RuleSettings
from arcadelab.agents.task import Task

_BODIES = {
    **{"mlp": MlpBody, "set": SetBody, "small-cnn": CnnBody, "nature-cnn": CnnBody},
    **{"motion-cnn": MotionBody, "grid-cnn": GridBody, "parts": PartsBody},
}
_OF_GRIDS = ("grid-cnn", "parts")
_NOISES = {"normal": NormalActionNoise, "ornstein-uhlenbeck": OrnsteinUhlenbeckActionNoise}


def _body_kwargs(network: Network) -> dict[str, Any]:
    body, arguments = _BODIES.get(network.body, OwnBody), dict(network.body_arguments)
    if body is OwnBody:
        arguments["extractor_class"] = extractor = resolve_name(network.body)
        arguments["extractor_kwargs"] = as_arguments(arguments["extractor_kwargs"], extractor)
    kwargs = {
        "features_extractor_class": body,
        "features_extractor_kwargs": arguments,
        "net_arch": [],  # the body has the dense layers
        **as_arguments(network.head_arguments),
    }
    if body is not CnnBody:
        kwargs["normalize_images"] = False  # the body scales them
    if network.adam_options is not None:
        kwargs |= {"optimizer_class": FusedAdam, "optimizer_kwargs": network.adam_options}
    return kwargs


def _policy_name(algorithm: Any, task: Task, has_our_body: bool) -> str:
    names = list(algorithm.policy_aliases)
    wanted = "Cnn" if task.has_images and not has_our_body else "Mlp"
    return str(next((name for name in names if name.startswith(wanted)), names[0] if names else "MlpPolicy"))


def _takes_a_policy(algorithm: type) -> bool:
    """A class that chooses its own begins with `env`."""
    return next(iter(inspect.signature(algorithm).parameters), "env") != "env"


def _arguments(settings: Any, task: Task, algorithm: type) -> dict[str, Any]:
    own = as_arguments(getattr(settings, "kwargs", {}), algorithm)
    arguments: dict[str, Any] = settings.algorithm_arguments(task) | own
    network = settings.network_on(task)
    if network:
        arguments["policy_kwargs"] = _body_kwargs(network) | own.get("policy_kwargs", {})
    if noise := getattr(settings, "noise_type", None):
        zeros = np.zeros(task.action_space.shape or ())
        arguments["action_noise"] = _NOISES[noise](zeros, zeros + settings.noise_std)
    if _takes_a_policy(algorithm) and "policy" not in arguments:
        policy = getattr(settings, "policy", None) or _policy_name(algorithm, task, network is not None)
        arguments |= as_arguments({"policy": policy})
    if str(arguments.get("policy")).startswith("MultiInput"):
        _read_parts_from_the_flat_vector(arguments, task)
    return arguments


def _read_parts_from_the_flat_vector(arguments: dict[str, Any], task: Task) -> None:
    options = dict(arguments.get("policy_kwargs", {}))
    if not issubclass(extractor := options.get("features_extractor_class", CombinedExtractor), Body):
        inner = {"extractor_class": extractor, "extractor_kwargs": options.get("features_extractor_kwargs")}
        options |= {"features_extractor_class": OwnBody, "features_extractor_kwargs": inner | {"parts": task.parts}}
    arguments |= {"policy": arguments["policy"].replace("MultiInput", "Mlp"), "policy_kwargs": options}


def build_agent(settings: AgentSettings, task: Task, env: VecEnv, seed: int | None, steps: int | None = None) -> Any:
    """An SB3 algorithm, or a `Rule`. `steps` is the most that it will train for, where that is known."""
    algorithm = resolve_name(settings.class_name)
    if isinstance(settings, RuleSettings):
        return Rule(algorithm, settings.kwargs, task)
    if wanted := getattr(settings, "normalize", None):
        task = task.normalized(wanted.clip_obs) if wanted.norm_obs else task
        gamma = settings.argument("gamma", 0.99) if wanted.gamma is None else wanted.gamma
        wanted = wanted.model_copy(update={"gamma": gamma})
        env = normalized(env, wanted, task.observation_space, as_in_sb3=isinstance(settings, ClassSettings))
    arguments, needs = _arguments(settings, task, algorithm), settings.footprint()
    if steps is not None and needs.has_plain_replay and task.has_images and needs.replay > steps + 2 * env.num_envs:
        arguments["buffer_size"] = steps + 2 * env.num_envs  # SB3's default for images is over 50 GB
    offered = {"seed": seed, "device": settings.sb3_device()}
    arguments = {name: value for name, value in offered.items() if name in parameters_of(algorithm)} | arguments
    if seed is not None:  # a class may take no seed, or fail to pass it on
        env.seed(seed)
        env.action_space.seed(seed)
    if "policy" not in arguments:
        return adapted(algorithm)(env=env, **arguments)
    agent: Any = adapted(algorithm)(arguments.pop("policy"), env, **arguments)
    if isinstance(replay := getattr(agent, "replay_buffer", None), Replay):
        # A recipe may normalize unasked, and a `train` that samples with no `env` would then learn from raw numbers.
        replay.normalizer = agent.get_vec_normalize_env()
    if getattr(settings, "network", None) in _OF_GRIDS and hasattr(agent.policy, "value_net"):
        # A grid's cells are mostly alike, so SB3's head would give every state one random value of about 1 in size.
        # Where the goal pays less than that, the agent learns to avoid it and wait for the time limit.
        torch.nn.init.zeros_(agent.policy.value_net.weight)
    return agent


class _SpacesOnly(gym.Env[Any, Any]):
    def __init__(self, task: Task) -> None:
        self.observation_space, self.action_space = task.observation_space, task.action_space


def build_without_a_game(settings: AgentSettings, task: Task) -> Any:
    """An untrained agent on the CPU, to check or to load weights into. It leaves torch's random stream alone."""
    env = DummyVecEnv([lambda: _SpacesOnly(task)] * min(settings.n_envs, 2))
    small = {"device": "cpu"} | ({"buffer_size": 2} if "buffer_size" in type(settings).model_fields else {})
    with torch.random.fork_rng(devices=[]), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # they are about sizes that a run does not have
        return build_agent(settings.model_copy(update=small) if settings.learns else settings, task, env, None, 0)


def precision_used(settings: AgentSettings) -> Literal["bfloat16", "float32"] | None:
    """What the body really computes in on this machine."""
    if not settings.learns:
        return None
    if settings.wants_bfloat16() and has_native_bfloat16(get_device(settings.sb3_device())):
        return "bfloat16"
    return "float32"


def count_parameters(policy: Any) -> int:
    """Those that learn, so without a target network's."""
    if not isinstance(policy, torch.nn.Module):
        return 0
    optimizers: list[Any] = [each.optimizer for each in policy.modules() if hasattr(each, "optimizer")]
    trained = {each for optimizer in optimizers for each in trained_by(optimizer)} or set(policy.parameters())
    return sum(parameter.numel() for parameter in trained)
