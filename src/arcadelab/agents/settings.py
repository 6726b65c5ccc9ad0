"""Each agent's settings. The defaults suit small tasks with dense rewards, such as CartPole. Imports no torch."""

from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from arcadelab.settings import Count, Fraction, Natural, NonNegative, Positive, Settings

Width = Annotated[int, Field(ge=1, le=2**14)]
Batch = Annotated[int, Field(ge=1, le=2**20)]
Environments = Annotated[int, Field(ge=1, le=2**14)]


class AgentSettings(Settings):
    # "module:class" of the SB3 algorithm. Fields that are not about the network go to its constructor by name.
    algorithm: ClassVar[str]
    needs_discrete_actions: ClassVar[bool] = False
    learns: ClassVar[bool] = False

    if TYPE_CHECKING:  # a setting of each learner, and a constant of the others

        @property
        def n_envs(self) -> int: ...

    def first_update_step(self) -> int:
        """Agent steps before learning begins."""
        return 0


class RandomSettings(AgentSettings):
    algorithm = "arcadelab.agents.random_agent:RandomAgent"
    n_envs: ClassVar[int] = 1


class BodySettings(Settings):
    network: Literal["auto", "mlp", "set", "small-cnn", "nature-cnn"] = "auto"
    """The body, which every agent puts a linear head on. `auto` is `small-cnn` for images and `mlp` otherwise."""
    net_arch: Annotated[tuple[Width, ...], Field(max_length=32)] | None = None
    """Widths of the body's dense layers. Default: [128, 128]; [256] for `small-cnn`; [512] for `nature-cnn`."""
    activation: Literal["relu", "tanh"] = "relu"
    """Follows each dense layer."""
    layer_norm: bool = False
    """LayerNorm in each dense layer."""
    scale_inputs: bool = True
    """Bring each input near unit size: pixels, or the numbers of a game that states their scale. A CNN always does."""
    precision: Literal["auto", "bfloat16", "float32"] = "auto"
    """Of the body's arithmetic. `auto` is `bfloat16` for a CNN. Hardware without native bfloat16 uses float32."""


class LearnerSettings(AgentSettings, BodySettings):
    learns = True

    n_envs: Environments = 8
    """Games played side by side."""
    gamma: Fraction = 0.99
    """Discount per agent step."""
    learning_rate: Positive = 1e-3
    """At the start."""
    learning_rate_schedule: Literal["constant", "linear", "cosine"] = "linear"
    """`linear` and `cosine` fall to zero at the end of the budget."""
    learning_rate_hold: float = Field(default=0.0, ge=0, lt=1)
    """Share of the budget before the rate starts to fall."""
    max_grad_norm: Positive | None = 10.0
    """Gradients are clipped to this norm; `null` turns clipping off."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """`auto` uses CUDA for a CNN when there is a GPU. Small dense networks are faster on the CPU."""

    def ignored(self) -> dict[str, str]:
        if self.learning_rate_schedule == "constant":
            return {"learning_rate_hold": "a learning_rate_schedule that falls"}
        return {}


class EpsilonGreedySettings(LearnerSettings):
    needs_discrete_actions = True

    epsilon_schedule: Literal["linear", "exponential-step", "exponential-episode", "adaptive"] = "linear"
    """How the chance of a random action falls."""
    exploration_initial_eps: Fraction = 1.0
    """Epsilon at the start."""
    exploration_final_eps: Fraction = 0.02
    """Epsilon's floor."""
    exploration_fraction: float = Field(default=0.2, gt=0, le=1)
    """Share of the budget in which epsilon reaches its floor: `linear`, or exponential without `epsilon_decay`."""
    epsilon_decay: Annotated[float, Field(gt=0, lt=1)] | None = None
    """Factor per agent step, per episode, or for `adaptive` per window that beat the one before (default 0.8)."""
    epsilon_window: Count = 50
    """Episodes that `adaptive` averages over."""
    random_action_weights: tuple[NonNegative, ...] | None = None
    """Relative chance of each action when exploring. Default: equal."""

    @model_validator(mode="after")
    def _epsilon_makes_sense(self) -> Self:
        if self.exploration_final_eps > self.exploration_initial_eps:
            raise ValueError("exploration_final_eps is above exploration_initial_eps; lower it")
        if self.epsilon_schedule != "linear" and self.exploration_final_eps == 0:
            raise ValueError("exploration_final_eps must be above 0 unless epsilon_schedule is linear")
        if self.random_action_weights is not None and not any(self.random_action_weights):
            raise ValueError("random_action_weights needs a weight above 0")
        return self

    def ignored(self) -> dict[str, str]:
        unused = super().ignored()
        if self.epsilon_schedule == "linear":
            unused["epsilon_decay"] = "an exponential or adaptive epsilon_schedule"
        elif self.epsilon_schedule == "adaptive" or self.epsilon_decay is not None:
            unused["exploration_fraction"] = "epsilon_schedule: linear, or an exponential one without epsilon_decay"
        if self.epsilon_schedule != "adaptive":
            unused["epsilon_window"] = "epsilon_schedule: adaptive"
        return unused


class ReplaySettings(EpsilonGreedySettings):
    buffer_size: Count = 100_000
    """Transitions in the replay, over all games."""
    learning_starts: Natural = 1_000
    """Agent steps of random play before the first update."""
    batch_size: Batch = 128
    """Transitions per update."""
    train_freq: Count = 1
    """Vector steps between updates. One vector step is `n_envs` agent steps."""
    gradient_steps: Count = 1
    """Updates each time."""
    n_steps: int = Field(default=3, ge=1, le=1000)
    """Rewards summed before the target bootstraps."""
    target_update_interval: Count = 500
    """Agent steps between updates of the target network."""
    tau: float = Field(default=1.0, gt=0, le=1)
    """How far the target network moves each time: 1 is a hard copy, less is a soft update."""

    def first_update_step(self) -> int:
        return self.learning_starts


class DQNSettings(ReplaySettings):
    algorithm = "arcadelab.agents.dqn:DQN"

    double: bool = False
    """The online network picks the next action and the target network values it."""
    dueling: bool = False
    """The head estimates a state's value and each action's advantage."""
    prioritized: bool = False
    """Replay transitions in proportion to their last error."""
    priority_alpha: Fraction = 0.6
    """Exponent of the priorities; 0 is uniform."""
    priority_beta: Fraction = 0.4
    """Exponent of the importance weights at the start. It rises linearly to 1."""
    loss: Literal["huber", "squared"] = "huber"
    """Of the temporal-difference error."""

    def ignored(self) -> dict[str, str]:
        needs_priorities = () if self.prioritized else ("priority_alpha", "priority_beta")
        return super().ignored() | dict.fromkeys(needs_priorities, "prioritized: true")


class QRDQNSettings(ReplaySettings):
    algorithm = "arcadelab.agents.qrdqn:QRDQN"

    n_quantiles: int = Field(default=16, ge=1, le=1000)
    """Quantiles per action. The loss costs their square."""


class PQNSettings(EpsilonGreedySettings):
    algorithm = "arcadelab.agents.pqn:PQN"

    n_envs: Environments = 16
    layer_norm: bool = True
    n_steps: Batch = 32
    """Vector steps per rollout."""
    batch_size: Batch = 64
    """Transitions per update."""
    n_epochs: Count = 4
    """Passes over each rollout."""
    q_lambda: Fraction = 0.8
    """0 gives one-step targets, 1 the rollout's whole return."""
    dueling: bool = False
    """The head estimates a state's value and each action's advantage."""


class ActorCriticSettings(LearnerSettings):
    activation: Literal["relu", "tanh"] = "tanh"
    max_grad_norm: Positive | None = 0.5
    n_steps: Batch = 128
    """Vector steps per rollout."""
    gae_lambda: Fraction = 0.95
    """Of the advantage estimate."""
    ent_coef: NonNegative = 0.0
    """Weight of the entropy bonus."""
    vf_coef: NonNegative = 0.5
    """Weight of the value loss."""
    normalize_advantage: bool = True
    """Within each batch."""
    share_features_extractor: bool = False
    """Actor and critic share one body. It halves the cost, and needs rewards near unit size."""

    @model_validator(mode="after")
    def _has_a_spread_to_normalize(self) -> Self:
        if self.normalize_advantage and min(self.n_steps * self.n_envs, getattr(self, "batch_size", 2)) < 2:
            raise ValueError("normalize_advantage needs batches of 2 or more; enlarge them or turn it off")
        return self


class PPOSettings(ActorCriticSettings):
    algorithm = "arcadelab.agents.actor_critic:PPO"

    batch_size: Batch = 128
    """Transitions per update."""
    n_epochs: Count = 8
    """Passes over each rollout."""
    clip_range: Positive = 0.2
    """How far the policy's probability ratio may move."""


class A2CSettings(ActorCriticSettings):
    algorithm = "arcadelab.agents.actor_critic:A2C"

    n_steps: Batch = 8
    normalize_advantage: bool = False
    use_rms_prop: bool = True
    """RMSprop, as in the original, or else Adam."""
