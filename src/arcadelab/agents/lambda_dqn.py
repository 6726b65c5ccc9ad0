"""DQN(lambda): Q(lambda) on blocks from a replay, with no target network."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.type_aliases import GymEnv, Schedule
from stable_baselines3.common.utils import obs_as_tensor

from arcadelab.agents import rules
from arcadelab.agents.augmentation import randomly_shifted
from arcadelab.agents.fast_path import FastPath
from arcadelab.agents.kernels import gradients
from arcadelab.agents.off_policy import ReplayLearner
from arcadelab.agents.optimizer import descend, trained_by
from arcadelab.agents.policies import ONLINE_POLICIES, OnlineQPolicy, with_extractor_for
from arcadelab.agents.replay.blocks import BlockReplay, Blocks
from arcadelab.agents.reward_memory import RememberingPolicy
from arcadelab.agents.updates import Learner, regress, regress_with_memories

_VALUED_AT_ONCE = 256
_FIRST_HEAD_SIZE = 0.1  # random values would otherwise outweigh the first rewards


class _Batch(NamedTuple):
    observations: Any
    memories: np.ndarray
    actions: np.ndarray
    targets: np.ndarray
    weights: np.ndarray


class LambdaDQN(ReplayLearner):
    """Daley and Amato (2019), "Reconciling λ-Returns with Experience Replay".

    Every `train_freq` vector steps it draws blocks from the replay, computes their returns in one pass of the network,
    and then learns from them in shuffled batches. The arguments that are not listed here mean what they do in `DQN`.

    :param gradient_steps: Updates each time. The blocks hold as many transitions as these updates' batches
    :param block_steps: Consecutive transitions in a block
    :param q_lambda: 0 gives one-step targets, 1 the block's whole return
    :param off_policy_trace: A factor on `q_lambda` at an action that is not greedy: 1 is Peng's rule, 0 is Watkins's
    :param action_gap: The share of its distance from the best action's value by which a target is lowered
    :param priority_alpha: Exponent of the priorities, by which both blocks and batches are drawn; 0 is uniform
    :param priority_beta: Exponent of the importance weights within the blocks
    :param reward_memory: In learning, a state's value also depends on what its episode has paid so far
    :param weight_decay: Each update shrinks the weights by this share of the learning rate, as in AdamW
    """

    policy_aliases: ClassVar[dict[str, type[BasePolicy]]] = dict(ONLINE_POLICIES)
    policy: OnlineQPolicy
    replay_class = BlockReplay

    def __init__(
        self,
        policy: str | type[BasePolicy],
        env: GymEnv | str,
        learning_rate: float | Schedule = 1e-3,
        buffer_size: int = 1_000_000,
        learning_starts: int = 1000,
        batch_size: int = 64,
        gamma: float = 0.99,
        train_freq: int = 128,
        gradient_steps: int = 12,
        *,
        block_steps: int = 32,
        q_lambda: float = 0.9,
        off_policy_trace: float = 0.3,
        action_gap: float = 0.3,
        priority_alpha: float = 0.6,
        priority_beta: float = 0.5,
        reward_memory: bool = False,
        max_shift: int = 0,
        weight_decay: float = 0.1,
        dueling: bool = True,
        max_grad_norm: float | None = None,
        exploration_fraction: float = 0.1,
        exploration_initial_eps: float = 1.0,
        exploration_final_eps: float = 0.02,
        epsilon_schedule: str = "linear",
        epsilon_decay: float | None = None,
        epsilon_window: int = 50,
        random_action_weights: Sequence[float] | None = None,
        longest_random_run: int = 1,
        channels_per_frame: int | None = None,
        stats_window_size: int = 100,
        tensorboard_log: str | None = None,
        policy_kwargs: dict[str, Any] | None = None,
        verbose: int = 0,
        seed: int | None = None,
        device: torch.device | str = "auto",
        _init_setup_model: bool = True,
    ) -> None:
        if reward_memory and isinstance(policy, type) and not issubclass(policy, RememberingPolicy):
            raise ValueError("reward_memory needs a policy given by name, or a subclass of RememberingPolicy")
        super().__init__(
            RememberingPolicy if reward_memory and policy in ONLINE_POLICIES else policy,
            env,
            learning_rate,
            buffer_size=buffer_size,
            learning_starts=learning_starts,
            batch_size=batch_size,
            gamma=gamma,
            train_freq=train_freq,
            gradient_steps=gradient_steps,
            policy_kwargs=with_extractor_for(policy, {"dueling": dueling, **(policy_kwargs or {})}),
            stats_window_size=stats_window_size,
            tensorboard_log=tensorboard_log,
            verbose=verbose,
            device=device,
            support_multi_env=True,
            seed=seed,
            sde_support=False,
            supported_action_spaces=(spaces.Discrete,),
        )
        self.block_steps, self.q_lambda, self.off_policy_trace = block_steps, q_lambda, off_policy_trace
        self.action_gap, self.max_shift = action_gap, max_shift
        self.prioritized, self.priority_alpha, self.priority_beta = priority_alpha > 0, priority_alpha, priority_beta
        self.weight_decay, self.max_grad_norm = weight_decay, max_grad_norm
        self.exploration_fraction = exploration_fraction
        self.exploration_initial_eps = self.exploration_rate = exploration_initial_eps
        self.exploration_final_eps = exploration_final_eps
        self.epsilon_schedule = epsilon_schedule
        self.epsilon_decay = epsilon_decay
        self.epsilon_window = epsilon_window
        self.random_action_weights = random_action_weights
        self.longest_random_run = longest_random_run
        self.channels_per_frame = channels_per_frame
        if _init_setup_model:
            self._setup_model()

    def _setup_model(self) -> None:
        super()._setup_model()
        heads: Any = (self.policy.q_net.q_net, self.policy.q_net.value_net, getattr(self.policy, "offset_net", None))
        for head in filter(None, heads):
            _shrink(list(head[-1].parameters()), _FIRST_HEAD_SIZE)

    def train(self, gradient_steps: int, batch_size: int = 64) -> None:
        self._update_learning_rate(self.policy.optimizer)
        fast, count, stream = self.fast_path(), gradient_steps * batch_size, self._explorer.stream
        block_count = math.ceil(count / self.block_steps)
        blocks = self.replay_buffer.draw_blocks(block_count, self.block_steps, self._vec_normalize_env)
        targets, errors = self._targets_and_errors(blocks, fast)
        if self.prioritized:
            self.replay_buffer.update_priorities(blocks.slots.ravel(), errors)
        rows, weights = rules.draw_by_error(errors, count, self.priority_alpha, self.priority_beta, stream.random())
        order = stream.permutation(count).reshape(gradient_steps, batch_size)
        self.policy.set_training_mode(True)
        actions, losses = blocks.actions.ravel(), []
        for chosen, their_weights in zip(rows[order], weights[order], strict=True):
            observations = randomly_shifted(blocks.observe(chosen), self.max_shift, stream)
            batch = _Batch(observations, blocks.memories[chosen], actions[chosen], targets[chosen], their_weights)
            losses.append(self._regress(batch, fast))
        rate = self.policy.optimizer.param_groups[0]["lr"]
        _shrink(trained_by(self.policy.optimizer), (1 - rate * self.weight_decay) ** gradient_steps)
        self._log_updates(losses)

    def _targets_and_errors(self, blocks: Blocks, fast: FastPath | None) -> tuple[np.ndarray, np.ndarray]:
        self.policy.set_training_mode(False)
        q, following_q = np.split(self._q_values(blocks, fast), [blocks.actions.size])
        q = q.reshape(*blocks.actions.shape, -1)
        best, taken = q.max(axis=2), np.take_along_axis(q, blocks.actions[..., None], axis=2)[..., 0]
        next_values = np.where(blocks.dones, 0, np.roll(best, -1, axis=0))
        next_values[blocks.is_cut_off] = following_q.max(axis=1)
        next_is_greedy = np.roll(taken == best, -1, axis=0)
        traces = self.q_lambda * np.where(next_is_greedy, 1, self.off_policy_trace)
        returns = rules.q_lambda_returns(blocks.rewards, next_values, blocks.dones, self.gamma, traces)
        targets = rules.with_wider_gap(returns, best, taken, self.action_gap)
        if not np.isfinite(targets).all():
            raise FloatingPointError("the targets are no longer finite")
        return targets.ravel(), (taken - targets).ravel()

    @torch.no_grad()
    def _q_values(self, blocks: Blocks, fast: FastPath | None) -> np.ndarray:
        found, count = [], len(blocks.memories)
        for states in np.array_split(np.arange(count), math.ceil(count / _VALUED_AT_ONCE)):
            if fast:
                found.append(fast.policy.q_values(blocks.observe(states)))
            else:
                found.append(self._q_values_in_torch(blocks.observe(states), blocks.memories[states]).cpu().numpy())
        return np.concatenate(found)

    def _q_values_in_torch(self, observations: Any, memories: np.ndarray) -> torch.Tensor:
        inputs = obs_as_tensor(observations, self.device)
        if not isinstance(self.policy, RememberingPolicy):
            return self.policy.q_net.forward(inputs)
        q, offsets = self.policy.q_and_offsets(inputs, torch.as_tensor(memories, device=self.device))
        return q + offsets

    def _regress(self, batch: _Batch, fast: FastPath | None) -> float:
        if fast:
            loss, _ = gradients.regress(
                fast.network, batch.observations, batch.actions, batch.targets, "squared", batch.weights
            )
            fast.descent.step(self.max_grad_norm)
            return loss
        inputs, parameters = obs_as_tensor(batch.observations, self.device), trained_by(self.policy.optimizer)
        columns = batch.actions, batch.targets, batch.weights
        actions, targets, weights = (torch.as_tensor(each[:, None], device=self.device) for each in columns)
        if isinstance(self.policy, RememberingPolicy):
            recalled = torch.as_tensor(batch.memories, device=self.device)
            update = regress_with_memories(
                Learner(self.policy, parameters), inputs, recalled, actions, targets, weights
            )
        else:
            update = regress(Learner(self.policy.q_net, parameters), inputs, actions, targets, "squared", weights)
        descend(self.policy.optimizer, update.gradients, self.max_grad_norm)
        return update.loss.item()

    def _get_torch_save_params(self) -> tuple[list[str], list[str]]:
        return ["policy", "policy.optimizer"], []


@torch.no_grad()
def _shrink(weights: list[torch.Tensor], factor: float) -> None:
    for each in weights:
        each.mul_(factor)
