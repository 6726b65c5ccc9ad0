"""The settings that agents share, with the values that hold where no recipe gives another. Imports no torch."""

from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, field_validator

from arcadelab.agents.classes import is_reference, references_in
from arcadelab.agents.needs import Footprint, Network
from arcadelab.agents.schedules import LearningRate
from arcadelab.agents.task import Task
from arcadelab.errors import suggest
from arcadelab.settings import UNSTORED_DEFAULT, Fraction, Positive, Settings

Width = Annotated[int, Field(ge=1, le=2**14)]
Batch = Annotated[int, Field(ge=1, le=2**20)]
Environments = Annotated[int, Field(ge=1, le=2**14)]

OWN_NETWORK = "own"  # whatever the class's policy builds
GAME_AIDS = {"root_rewards": ("reward_transform", "sqrt"), "lives_as_episodes": ("episode_per_life", True)}
_DENSE_LAYERS = {
    **{"mlp": (128, 128), "set": (128, 128), "small-cnn": (256,), "nature-cnn": (512,)},
    **{"motion-cnn": (256,), "grid-cnn": (128,), "parts": (128,)},
}
_FASTER_ON_THE_CPU = ("mlp", "set", "grid-cnn")
_OF_CNN_BODY = ("small-cnn", "nature-cnn")
_HEAD_KEYS = {"share_features_extractor", "dueling", "n_quantiles", "lstm_hidden_size"}
_OPTIMIZER_KEYS = {"learning_rate_schedule", "learning_rate_hold", "adam_epsilon", "weight_decay"}
_NOT_ARGUMENTS = {*_OPTIMIZER_KEYS, "noise_type", "noise_std"}


def _known_network(name: str) -> str:
    known = ["auto", *_DENSE_LAYERS, OWN_NETWORK]
    if is_reference(name.strip()):
        return name.strip()
    if name.strip().casefold() not in known:
        choices = f"Choose from: {', '.join(known)}, or write module:Class"
        raise ValueError(f"'{name[:60]}' is unknown. {suggest(name, known, choices)}")
    return name.strip().casefold()


class AgentSettings(Settings):
    # "module:class" of the SB3 algorithm. Fields that are not about the network go to its constructor by name.
    algorithm: ClassVar[str]
    stock: ClassVar[str | None] = None  # the class that RL Zoo trains under this agent's name
    actions: ClassVar[str] = "any"  # or "discrete" or "continuous"
    learns: ClassVar[bool] = False

    if TYPE_CHECKING:  # a setting of each learner, and a constant of the others

        @property
        def n_envs(self) -> int: ...

    @property
    def class_name(self) -> str:
        return self.algorithm

    def code(self) -> list[str]:
        """Each `module:Name` that building the agent imports."""
        return []

    def argument(self, name: str, otherwise: Any = None) -> Any:
        """The value that the algorithm gets."""
        return getattr(self, name, otherwise)

    def first_update_step(self) -> int:
        """Agent steps before learning begins."""
        return 0

    def with_network_chosen(self, task: Task) -> Self:
        """Replace `auto` and defaults that depend on the game, so that a run records the network it really had."""
        return self

    def ignored_on(self, task: Task) -> dict[str, str]:
        """As `ignored`, with the keys that have no effect on this game."""
        return self.ignored()

    def misfit(self, task: Task) -> tuple[str, str] | None:
        """The key that keeps this agent from this game, and why, or None."""
        reason = task.misfit(self.actions)
        return ("agent", reason) if reason else None

    def sb3_device(self) -> str:
        return "cpu"

    def game_changes(self) -> dict[str, Any]:
        """The settings of a pixel game that it learns under, which leave the game's course and score as they are."""
        return {}

    def wants_bfloat16(self) -> bool:
        return False

    def algorithm_arguments(self, task: Task) -> dict[str, Any]:
        """For the constructor of `algorithm`, apart from the network, the device and the seed."""
        return {}

    def network_on(self, task: Task) -> Network | None:
        return None

    def footprint(self) -> Footprint:
        return Footprint()


class RandomSettings(AgentSettings):
    algorithm = "arcadelab.agents.random_agent:RandomAgent"
    n_envs: ClassVar[int] = 1

    masked: Annotated[bool | None, UNSTORED_DEFAULT] = None
    """Draw only legal moves. Default: wherever the game has action masks."""

    def with_network_chosen(self, task: Task) -> Self:
        return self.model_copy(update={"masked": (task.has_masks and self.masked is not False) or None})

    def ignored_on(self, task: Task) -> dict[str, str]:
        return {} if task.has_masks else {"masked": "a game with action masks"}


class CodeSettings(AgentSettings):
    agent_class: Annotated[str | None, UNSTORED_DEFAULT] = None
    """The class behind `agent: module:Class` or `zoo`. It is filled in for you."""
    kwargs: Annotated[dict[str, Any], UNSTORED_DEFAULT] = {}  # noqa: RUF012 (pydantic copies defaults)
    """Passed to the class's constructor. They outrank the other settings."""

    @field_validator("kwargs")
    @classmethod
    def _leaves_the_run_its_own(cls, kwargs: dict[str, Any]) -> dict[str, Any]:
        for name in kwargs.keys() & {"env", "seed"} if cls.learns else ():
            raise ValueError(f"each run gives the algorithm its own {name}. Remove it")
        if cls.learns and "device" in kwargs:
            raise ValueError("device is a setting of its own. Move it out of kwargs")
        return kwargs

    @property
    def class_name(self) -> str:
        return self.agent_class or self.algorithm

    def code(self) -> list[str]:
        named = [getattr(self, key, None) for key in ("agent_class", "network")]
        within = references_in({key: getattr(self, key, None) for key in ("kwargs", "network_kwargs", "policy")})
        return [*map(str, filter(is_reference, named)), *within]

    def argument(self, name: str, otherwise: Any = None) -> Any:
        return self.kwargs.get(name, super().argument(name, otherwise))

    def ignored(self) -> dict[str, str]:
        outranked = self.kwargs.keys() & type(self).model_fields.keys()
        return super().ignored() | {key: f"kwargs without {key}" for key in outranked}


class Normalization(Settings):
    """The arguments of SB3's VecNormalize."""

    norm_obs: bool = True
    """Subtract each input's running mean, and divide by its standard deviation. Images are never normalized."""
    norm_reward: bool = True
    """Divide rewards by the running standard deviation of the discounted return."""
    clip_obs: Positive = 10.0
    """Limit on the size of a normalized input."""
    clip_reward: Positive = 10.0
    """Limit on the size of a normalized reward."""
    gamma: Fraction | None = None
    """Discount of that return. Default: the agent's."""


class BodySettings(Settings):
    network: Annotated[str, AfterValidator(_known_network)] = "auto"
    """The body: `mlp`, `set`, `motion-cnn`, `small-cnn`, `nature-cnn`, `grid-cnn`, `parts`, or an SB3 features
    extractor as `module:Class`. `auto` suits the observations. `own` leaves it to a class that the study names."""
    network_kwargs: Annotated[dict[str, Any], UNSTORED_DEFAULT] = {}  # noqa: RUF012
    """Passed to the constructor of `network: module:Class`."""
    net_arch: Annotated[tuple[Width, ...], Field(max_length=32)] | None = None
    """Widths of the body's dense layers. Default: the [network's](agents.md#bodies)."""
    activation: Literal["relu", "tanh"] = "relu"
    """Follows each dense layer."""
    layer_norm: bool = False
    """LayerNorm in each dense layer."""
    scale_inputs: bool = True
    """Bring each input near unit size: pixels, or the numbers of a game that states their scale. A CNN always does."""
    precision: Literal["auto", "bfloat16", "float32"] = "auto"
    """Of the body's arithmetic. `auto` is `bfloat16` for `small-cnn` and `nature-cnn`, if the hardware has it."""


class TrainedSettings(CodeSettings, BodySettings):
    learns = True

    n_envs: Environments = 8
    """Games played side by side."""
    normalize: Annotated[Normalization | bool, UNSTORED_DEFAULT] = False
    """Keep running statistics of observations and rewards: `true`, or the keys of Normalization."""
    root_rewards: Annotated[bool, UNSTORED_DEFAULT] = False
    """Learn from each reward's signed root, on a pixel game with no `protocol`, wrapper or shaping of its own."""
    lives_as_episodes: Annotated[bool, UNSTORED_DEFAULT] = False
    """End a training episode at each lost life, on a pixel game that sets no `episode_per_life` or `protocol`."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """`auto` uses CUDA for images when there is a GPU. Small networks are faster on the CPU."""

    def game_changes(self) -> dict[str, Any]:
        return {key: value for aid, (key, value) in GAME_AIDS.items() if getattr(self, aid)}

    def _network_for(self, task: Task) -> str:
        return task.fitting_network if self.network == "auto" else self.network

    def with_network_chosen(self, task: Task) -> Self:
        network = self._network_for(task)
        chosen: dict[str, Any] = {"network": network}
        if self.net_arch is None:
            chosen["net_arch"] = _DENSE_LAYERS.get(network, ())
        if self.precision == "auto" or network == OWN_NETWORK:
            chosen["precision"] = "bfloat16" if network in _OF_CNN_BODY else "float32"
        if self.device == "auto" and network not in _DENSE_LAYERS and task.fitting_network in _FASTER_ON_THE_CPU:
            chosen["device"] = "cpu"
        if self.normalize:
            wanted = Normalization() if self.normalize is True else self.normalize
            chosen["normalize"] = wanted.model_copy(update={"norm_obs": wanted.norm_obs and not task.has_images})
        return self.model_copy(update=chosen)

    def ignored_on(self, task: Task) -> dict[str, str]:
        unused, network = self.ignored(), self._network_for(task)
        if network not in ("mlp", "set") or task.input_scale is None:
            unused["scale_inputs"] = "network: mlp or set, and images or the game space-survival"
        if not is_reference(network):
            unused["network_kwargs"] = "network: module:Class"
        return unused

    def misfit(self, task: Task) -> tuple[str, str] | None:
        if problem := super().misfit(task):
            return problem
        reason = task.network_misfit(self.network)
        return ("network", reason) if reason else None

    def sb3_device(self) -> str:
        return "cpu" if self.device == "auto" and self.network in _FASTER_ON_THE_CPU else self.device

    def wants_bfloat16(self) -> bool:
        return self.precision == "bfloat16"

    def _body_on(self, task: Task) -> Network:
        body = self.model_dump(include={"net_arch", "activation", "layer_norm"})
        body["bfloat16"] = self.wants_bfloat16()
        if self.network in _OF_CNN_BODY:
            body["network"] = self.network
        if self.network == "motion-cnn":
            body["channels_per_frame"] = task.channels_per_frame or (1 if task.observation_space.shape[0] % 3 else 3)
        if self.network in ("mlp", "set"):
            body["scale"] = task.input_scale if self.scale_inputs else None
        if self.network == "set" and task.layout:
            body |= {key: task.layout[key] for key in ("objects", "context", "nearest")}
        if self.network == "parts" or is_reference(self.network):
            body["parts"] = task.parts
        if is_reference(self.network):
            body["extractor_kwargs"] = self.network_kwargs
        return Network(self.network, body, {}, None)


class LearnerSettings(TrainedSettings):
    decays_in_the_optimizer: ClassVar[bool] = True

    gamma: Fraction = 0.99
    """Discount per agent step."""
    learning_rate: Positive = 1e-3
    """At the start."""
    learning_rate_schedule: Literal["constant", "linear", "cosine"] = "linear"
    """`linear` and `cosine` fall to zero at the end of the budget."""
    learning_rate_hold: float = Field(default=0.0, ge=0, lt=1)
    """Share of the budget before the rate starts to fall."""
    weight_decay: Annotated[Fraction, UNSTORED_DEFAULT] = 0.0
    """Each update shrinks the weights by this share of the learning rate, as in AdamW."""

    def ignored(self) -> dict[str, str]:
        unused = super().ignored()
        if self.learning_rate_schedule == "constant":
            unused["learning_rate_hold"] = "a learning_rate_schedule that falls"
        if self.optimizer_epsilon() is None:
            unused["weight_decay"] = "use_rms_prop: false" if self.argument("use_rms_prop") else "another agent"
        elif self.decays_in_the_optimizer and self._names_its_own_optimizer():
            unused["weight_decay"] = "kwargs whose policy_kwargs have no optimizer_class or optimizer_kwargs"
        return unused

    def _names_its_own_optimizer(self) -> bool:
        options = self.kwargs.get("policy_kwargs")
        return isinstance(options, dict) and bool(options.keys() & {"optimizer_class", "optimizer_kwargs"})

    def misfit(self, task: Task) -> tuple[str, str] | None:
        if self.network == OWN_NETWORK:
            return "network", "'own' is for a class that the study names. Use auto, or write the agent as module:Class."
        return super().misfit(task)

    def optimizer_epsilon(self) -> float | None:
        """Adam's, or None where the algorithm picks another optimizer."""
        return 1e-8  # torch's default, as in SB3's DQN

    def adam_options(self) -> dict[str, Any] | None:
        if (epsilon := self.optimizer_epsilon()) is None:
            return None
        if not (self.weight_decay and self.decays_in_the_optimizer) or self._names_its_own_optimizer():
            return {"eps": epsilon}
        return {"eps": epsilon, "weight_decay": self.weight_decay, "decoupled_weight_decay": True}

    def algorithm_arguments(self, task: Task) -> dict[str, Any]:
        arguments = self.model_dump(exclude={*TrainedSettings.model_fields, *_HEAD_KEYS, *_NOT_ARGUMENTS})
        rate = LearningRate(self.learning_rate, self.learning_rate_schedule, self.learning_rate_hold)
        return arguments | {"learning_rate": rate}

    def network_on(self, task: Task) -> Network:
        head = self.model_dump(include=_HEAD_KEYS)
        return self._body_on(task)._replace(head_arguments=head, adam_options=self.adam_options())

    def footprint(self) -> Footprint:
        return Footprint(widths=self.net_arch or ())

    def _rollout_footprint(self, n_steps: int, batch_size: int | None = None) -> Footprint:
        rollout = self.n_envs * n_steps
        return Footprint(widths=self.net_arch or (), rollout=rollout, batch=min(batch_size or rollout, rollout))
