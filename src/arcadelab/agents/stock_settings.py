"""The settings of SB3's and sb3-contrib's other algorithms, and of a class that the study names."""

from pkgutil import resolve_name
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field

from arcadelab.agents.classes import defaults_of, parameters_of, takes_masks
from arcadelab.agents.needs import Footprint, Network
from arcadelab.agents.rollout_settings import PPOSettings, RolloutSettings
from arcadelab.agents.settings import (
    OWN_NETWORK,
    Batch,
    CodeSettings,
    Environments,
    LearnerSettings,
    TrainedSettings,
    Width,
)
from arcadelab.agents.task import SMALLEST_IMAGE, Task
from arcadelab.masks import choice_counts
from arcadelab.settings import UNSTORED_DEFAULT, Count, Natural, NonNegative, Positive, Settings

_ACTIVATIONS = {"relu": "torch.nn:ReLU", "tanh": "torch.nn:Tanh"}
_OF_OUR_BODIES = ("net_arch", "activation", "layer_norm", "scale_inputs")
_NO_MASKS = "it needs a game with action masks. Give the environment a method action_masks(), or use ppo."


def _with_layers_after_the_action(network: Network) -> Network:
    """A critic of continuous actions joins them to the features, so the dense layers have to follow that."""
    body = network.body_arguments
    head = {"net_arch": list(body["net_arch"]), "activation_fn": _ACTIVATIONS[body["activation"]]}
    return network._replace(body_arguments=body | {"net_arch": ()}, head_arguments=network.head_arguments | head)


class NoiseSettings(Settings):
    noise_type: Annotated[Literal["normal", "ornstein-uhlenbeck"] | None, UNSTORED_DEFAULT] = None
    """Noise that is added to continuous actions in training."""
    noise_std: Annotated[Positive, UNSTORED_DEFAULT] = 0.1
    """Its standard deviation, for actions scaled to run from -1 to 1."""

    def ignored(self) -> dict[str, str]:
        return super().ignored() | ({} if self.noise_type else {"noise_std": "a noise_type"})


class ContinuousSettings(NoiseSettings, LearnerSettings):
    actions = "continuous"

    n_envs: Environments = 1
    learning_rate_schedule: Literal["constant", "linear", "cosine"] = "constant"
    buffer_size: Count = 1_000_000
    """Transitions in the replay, over all games."""
    learning_starts: Natural = 1_000
    """Agent steps of random play before the first update."""
    batch_size: Batch = 256
    """Transitions per update."""
    train_freq: Count = 1
    """Vector steps between updates."""
    gradient_steps: Count = 1
    """Updates each time."""
    n_steps: int = Field(default=1, ge=1, le=1000)
    """Rewards summed before the target bootstraps."""

    def ignored(self) -> dict[str, str]:
        return super().ignored() | {"layer_norm": "another agent"}

    def with_network_chosen(self, task: Task) -> Self:
        chosen = super().with_network_chosen(task)
        return chosen.model_copy(update={"layer_norm": False, "net_arch": chosen.net_arch or (128, 128)})

    def network_on(self, task: Task) -> Network:
        return _with_layers_after_the_action(super().network_on(task))

    def first_update_step(self) -> int:
        return int(self.argument("learning_starts"))

    def footprint(self) -> Footprint:
        replay, batch = self.argument("buffer_size"), self.argument("batch_size")
        return super().footprint()._replace(replay=replay, batch=batch, has_plain_replay=True)


class TargetSettings(ContinuousSettings):
    tau: float = Field(default=0.005, gt=0, le=1)
    """How far the target networks move at each update."""


class EntropySettings(Settings):
    ent_coef: Literal["auto"] | NonNegative = "auto"
    """Weight of the entropy bonus. `auto` learns it."""


class SACSettings(EntropySettings, TargetSettings):
    algorithm, stock = "arcadelab.agents.continuous:SAC", "stable_baselines3:SAC"


class TQCSettings(SACSettings):
    algorithm, stock = "arcadelab.agents.continuous:TQC", "sb3_contrib:TQC"

    n_quantiles: int = Field(default=25, ge=1, le=1000)
    """Quantiles per critic."""
    top_quantiles_to_drop_per_net: Natural = 2
    """Against overestimation."""


class TD3Settings(TargetSettings):
    algorithm, stock = "arcadelab.agents.continuous:TD3", "stable_baselines3:TD3"

    noise_type: Literal["normal", "ornstein-uhlenbeck"] | None = "normal"
    policy_delay: Count = 2
    """Updates of the critics for each of the actor."""
    target_policy_noise: NonNegative = 0.2
    """Standard deviation of the noise on the target's action."""


class CrossQSettings(EntropySettings, ContinuousSettings):
    algorithm, stock = "arcadelab.agents.continuous:CrossQ", "sb3_contrib:CrossQ"

    policy_delay: Count = 3
    """Updates of the critics for each of the actor."""

    def optimizer_epsilon(self) -> None:
        return None  # its policy gives Adam the paper's momentum


class TRPOSettings(RolloutSettings):
    algorithm, stock = "arcadelab.agents.actor_critic:TRPO", "sb3_contrib:TRPO"

    learning_rate: Positive = 1e-3
    """The critic's, at the start."""
    batch_size: Batch = 128
    """Transitions per update of the critic."""
    n_critic_updates: Count = 10
    """The critic's passes over each rollout."""
    target_kl: Positive = 0.01
    """How far the policy may move in one update."""
    cg_max_steps: Count = 15
    """Steps of the conjugate gradient."""
    cg_damping: NonNegative = 0.1
    """Added to the diagonal of the Hessian."""

    def with_network_chosen(self, task: Task) -> Self:
        # The conjugate gradient does not converge on second derivatives in bfloat16.
        return super().with_network_chosen(task).model_copy(update={"precision": "float32"})

    def ignored(self) -> dict[str, str]:
        return super().ignored() | {"precision": "another agent"}


class RecurrentPPOSettings(PPOSettings):
    algorithm, stock = "arcadelab.agents.actor_critic:RecurrentPPO", "sb3_contrib:RecurrentPPO"

    lstm_hidden_size: Width = 64
    """Units of the LSTM that follows the body. Actor and critic each have one."""


class MaskablePPOSettings(PPOSettings):
    algorithm, stock = "arcadelab.agents.actor_critic:MaskablePPO", "sb3_contrib:MaskablePPO"

    def misfit(self, task: Task) -> tuple[str, str] | None:
        if choice_counts(task.action_space) is None:
            return "agent", f"it needs discrete actions, and this game's are {task.action_space}. Use ppo."
        return super().misfit(task) or (None if task.has_masks else ("agent", _NO_MASKS))


class ClassSettings(NoiseSettings, TrainedSettings):
    """The class keeps its own defaults, and `kwargs` are all that it is told."""

    n_envs: Environments = 1
    policy: Annotated[str | None, UNSTORED_DEFAULT] = None
    """One of the class's names for a policy, or `module:Class`. Default: the one that suits the observations."""

    def takes(self, argument: str) -> bool:
        return argument in parameters_of(resolve_name(self.class_name))

    def argument(self, name: str, otherwise: Any = None) -> Any:
        return (defaults_of(resolve_name(self.class_name)) | self.kwargs).get(name, otherwise)

    def _network_for(self, task: Task) -> str:
        ours = super()._network_for(task)
        if self.network != "auto" or self.net_arch is not None:
            return ours
        has_chosen = self.policy or "policy" in self.kwargs or "policy_kwargs" in self.kwargs
        has_a_policy = ours == "mlp" or (task.has_images and task.side >= SMALLEST_IMAGE["nature-cnn"])
        return OWN_NETWORK if has_chosen or has_a_policy or not self.takes("policy_kwargs") else ours

    def ignored_on(self, task: Task) -> dict[str, str]:
        unused = super().ignored_on(task)
        if self._network_for(task) == OWN_NETWORK:
            unused |= dict.fromkeys((*_OF_OUR_BODIES, "precision"), "a network of ours, such as network: mlp")
        return unused

    def as_stored(self) -> dict[str, Any]:
        unused = _OF_OUR_BODIES if self.network == OWN_NETWORK else ()
        return {key: value for key, value in super().as_stored().items() if key not in unused}

    def misfit(self, task: Task) -> tuple[str, str] | None:
        if takes_masks(resolve_name(self.class_name)) and not task.has_masks:
            return "agent", _NO_MASKS
        if "episode" in str(self.argument("train_freq")) and self.n_envs > 1:
            return "n_envs", "a train_freq in episodes needs one game at a time. Set n_envs: 1."
        return super().misfit(task)

    def network_on(self, task: Task) -> Network | None:
        if self.network == OWN_NETWORK:
            return None
        network = self._body_on(task)
        has_critics = self.takes("action_noise") and task.action_count is None
        return _with_layers_after_the_action(network) if has_critics else network

    def first_update_step(self) -> int:
        return self._count("learning_starts")

    def _count(self, name: str) -> int:
        value = self.argument(name)
        return int(value) if isinstance(value, int | float) else 0

    def footprint(self) -> Footprint:
        replay = self._count("buffer_size")
        rollout = 0 if replay else self.n_envs * self._count("n_steps")
        return Footprint(self.net_arch or (), self._count("batch_size"), rollout, replay, has_plain_replay=True)


class RuleSettings(CodeSettings):
    """A class with a `predict` method, which does not learn."""

    n_envs: ClassVar[int] = 1
