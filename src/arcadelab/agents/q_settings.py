"""The settings of the agents that learn Q-values."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from arcadelab.agents.needs import Footprint
from arcadelab.agents.settings import Batch, Environments, LearnerSettings
from arcadelab.agents.task import Task
from arcadelab.settings import UNSTORED_DEFAULT, Count, Fraction, Natural, NonNegative, Positive


class EpsilonGreedySettings(LearnerSettings):
    actions = "discrete"

    max_grad_norm: Positive | None = 10.0
    """Gradients are clipped to this norm; `null` turns clipping off."""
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
    longest_random_run: Annotated[int, Field(ge=1, le=10_000), UNSTORED_DEFAULT] = 1
    """A random action is held for up to this many steps, most often for few. Epsilon is the share of random steps."""
    max_shift: Annotated[int, Field(ge=0, le=16), UNSTORED_DEFAULT] = 0
    """Each image in a batch is moved at random by up to this many pixels each way."""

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

    def misfit(self, task: Task) -> tuple[str, str] | None:
        if problem := super().misfit(task):
            return problem
        if self.random_action_weights is not None and len(self.random_action_weights) != task.action_count:
            return "random_action_weights", f"this game has {task.action_count} actions. Give one weight for each."
        if self.max_shift and not task.has_images:
            return "max_shift", "it moves images, and this game's observations are not images. Set it to 0."
        if self.max_shift and 2 * self.max_shift >= task.side:
            return "max_shift", f"the images have {task.side} pixels a side. Keep it under half of that."
        return None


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

    def first_update_step(self) -> int:
        return int(self.argument("learning_starts"))

    def algorithm_arguments(self, task: Task) -> dict[str, Any]:
        return super().algorithm_arguments(task) | {"channels_per_frame": task.channels_per_frame}

    def footprint(self) -> Footprint:
        return super().footprint()._replace(replay=self.argument("buffer_size"), batch=self.argument("batch_size"))


class SwitchSettings(ReplaySettings):
    n_steps: int = Field(default=3, ge=1, le=1000)
    """Rewards summed before the target bootstraps."""
    target_update_interval: Count = 500
    """Agent steps between updates of the target network."""
    tau: float = Field(default=1.0, gt=0, le=1)
    """How far the target network moves each time: 1 is a hard copy, less is a soft update."""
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

    def ignored(self) -> dict[str, str]:
        needs_priorities = () if self.prioritized else ("priority_alpha", "priority_beta")
        return super().ignored() | dict.fromkeys(needs_priorities, "prioritized: true")

    def footprint(self) -> Footprint:
        return super().footprint()._replace(has_priorities=self.prioritized)


class DQNSettings(SwitchSettings):
    algorithm, stock = "arcadelab.agents.dqn:DQN", "stable_baselines3:DQN"

    loss: Literal["huber", "squared"] = "huber"
    """Of the temporal-difference error."""
    categorical: Annotated[bool, UNSTORED_DEFAULT] = False
    """The head gives each action a distribution of returns, over evenly spaced atoms."""
    n_atoms: Annotated[int, Field(ge=2, le=1000), UNSTORED_DEFAULT] = 51
    """How many atoms."""
    value_range: Annotated[tuple[float, float] | None, UNSTORED_DEFAULT] = None
    """The lowest and highest atom, such as `[-10, 10]`. Default: they follow the returns that the game has given."""
    noisy: Annotated[bool, UNSTORED_DEFAULT] = False
    """Explore by learned noise on the weights of the dense layers and the head, in place of epsilon."""
    noisy_sigma: Annotated[Positive, UNSTORED_DEFAULT] = 0.5
    """The size of that noise at the start, which each layer divides by the root of its number of inputs."""

    @model_validator(mode="after")
    def _atoms_rise(self) -> Self:
        if self.value_range and self.value_range[0] >= self.value_range[1]:
            raise ValueError("value_range is [lowest, highest]; put the lower number first")
        return self

    def ignored(self) -> dict[str, str]:
        unused = super().ignored()
        if self.categorical:
            unused["loss"] = "categorical: false"
        else:
            unused |= dict.fromkeys(("n_atoms", "value_range"), "categorical: true")
        if self.noisy:
            of_epsilon = [key for key in type(self).model_fields if key.startswith(("epsilon_", "exploration_"))]
            unused |= dict.fromkeys(of_epsilon, "noisy: false")
        else:
            unused["noisy_sigma"] = "noisy: true"
        return unused


class QRDQNSettings(SwitchSettings):
    algorithm, stock = "arcadelab.agents.qrdqn:QRDQN", "sb3_contrib:QRDQN"

    # The first release stored none of the switches.
    double: Annotated[bool, UNSTORED_DEFAULT] = False
    dueling: Annotated[bool, UNSTORED_DEFAULT] = False
    prioritized: Annotated[bool, UNSTORED_DEFAULT] = False
    priority_alpha: Annotated[Fraction, UNSTORED_DEFAULT] = 0.6
    priority_beta: Annotated[Fraction, UNSTORED_DEFAULT] = 0.4
    n_quantiles: int = Field(default=16, ge=1, le=1000)
    """Quantiles per action. The loss costs their square."""
    adam_epsilon: Positive | None = None
    """Added to the denominator of Adam's step. Default: 0.01 / `batch_size`, as in the paper and sb3-contrib."""

    def optimizer_epsilon(self) -> float:
        return self.adam_epsilon or 0.01 / self.batch_size


class LambdaDQNSettings(ReplaySettings):
    algorithm = "arcadelab.agents.lambda_dqn:LambdaDQN"
    decays_in_the_optimizer = False  # the algorithm shrinks its weights itself, once a round

    n_envs: Environments = 32
    layer_norm: bool = True
    max_grad_norm: Positive | None = None
    buffer_size: Count = 1_000_000
    learning_starts: Natural = 4_000
    batch_size: Batch = 64
    train_freq: Count = 16
    gradient_steps: Count = 48
    """Updates each time. The blocks that are drawn for them hold as many transitions as their batches."""
    block_steps: int = Field(default=32, ge=1, le=1000)
    """Consecutive transitions in a block."""
    q_lambda: Fraction = 0.9
    """0 gives one-step targets, 1 the block's whole return."""
    off_policy_trace: Fraction = 0.3
    """A factor on `q_lambda` at an action that is not greedy: 1 is Peng's rule, and 0 is Watkins's."""
    action_gap: float = Field(default=0.3, ge=0, lt=1)
    """A target is lowered by this share of its action's distance from the best action's value."""
    priority_alpha: Fraction = 0.6
    """Exponent of the priorities, by which both blocks and batches are drawn; 0 is uniform."""
    priority_beta: Fraction = 0.5
    """Exponent of the importance weights within the blocks."""
    reward_memory: bool = False
    """In learning, a state's value also depends on what its episode has paid so far. Play uses observations alone."""
    weight_decay: Fraction = 0.1
    dueling: bool = True
    """The head estimates a state's value and each action's advantage."""

    def ignored(self) -> dict[str, str]:
        return super().ignored() | ({} if self.priority_alpha else {"priority_beta": "a priority_alpha above 0"})

    def algorithm_arguments(self, task: Task) -> dict[str, Any]:
        return super().algorithm_arguments(task) | {"weight_decay": self.weight_decay}

    def footprint(self) -> Footprint:
        drawn = self.gradient_steps * self.batch_size
        return super().footprint()._replace(rollout=drawn, has_priorities=self.priority_alpha > 0)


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

    def footprint(self) -> Footprint:
        return self._rollout_footprint(self.n_steps, self.batch_size)
