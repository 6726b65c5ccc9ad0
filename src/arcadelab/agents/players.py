"""Any agent as it plays many games side by side, each with its own memory and its own legal moves."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from sb3_contrib.qrdqn.policies import QRDQNPolicy
from stable_baselines3.common.distributions import StateDependentNoiseDistribution
from stable_baselines3.dqn.policies import DQNPolicy

from arcadelab.agents.classes import is_from_a_library, takes_masks
from arcadelab.agents.fast_path import CompiledPolicy
from arcadelab.agents.policies import with_test_noise
from arcadelab.agents.replay.buffer import reward_unit
from arcadelab.agents.settings import AgentSettings, RandomSettings
from arcadelab.masks import legal_sample

Choice = tuple[np.ndarray, np.ndarray]  # actions that the game accepts, and the values expected, or NaN


class Player:
    """A slot is a game's place in its batch."""

    uses_masks = False
    # An agent that learns from normalized rewards has its values in another unit, and never saw a larger reward.
    value_unit, reward_limit = 1.0, math.inf

    def __init__(self, action_space: spaces.Space[Any]) -> None:
        self.action_space = action_space
        self.game_changes: dict[str, Any] = {}  # under which it learned, and its values hold

    @contextmanager
    def seeded(self, seed: int) -> Iterator[None]:
        """SB3 explores by drawing from the action space, so training gets that stream back as it was."""
        of_training = self.action_space._np_random
        self.action_space.seed(seed)
        try:
            yield
        finally:
            self.action_space._np_random = of_training

    def begin(self, slot: int) -> None:
        """A new game starts in this place."""

    def choose(self, observations: np.ndarray, slots: list[int], masks: np.ndarray | None, noisy: bool) -> Choice:
        raise NotImplementedError

    def value_of(self, observation: np.ndarray) -> Any:
        """Of the last observation of a game that was cut off."""
        return np.nan


class Actor(Player):
    """For our policies, which find action and value in one pass."""

    def __init__(self, policy: Any, normalize: Callable[[Any], Any] = np.asarray, compiles: bool = True) -> None:
        super().__init__(policy.action_space)
        self._policy, self._normalize = policy, normalize
        self._compiled = CompiledPolicy.of(policy) if compiles else None

    def begin(self, slot: int) -> None:
        self._policy.set_training_mode(False)

    def _act(self, observations: np.ndarray, noisy: bool) -> Choice:
        if self._compiled:
            return self._compiled.act(observations, noisy)
        with torch.no_grad():
            actions, values = self._policy.act(torch.as_tensor(observations, device=self._policy.device), not noisy)
        return actions.cpu().numpy(), values.cpu().numpy()

    def choose(self, observations: np.ndarray, slots: list[int], masks: np.ndarray | None, noisy: bool) -> Choice:
        actions, values = self._act(self._normalize(observations), noisy)
        if isinstance(space := self.action_space, spaces.Box):
            actions = actions.reshape(-1, *space.shape).clip(space.low, space.high)
        return actions, values

    def value_of(self, observation: np.ndarray) -> Any:
        return self.choose(observation[None], [0], None, False)[1][0]


class LegalRandomPlayer(Player):
    uses_masks = True

    def choose(self, observations: np.ndarray, slots: list[int], masks: np.ndarray | None, noisy: bool) -> Choice:
        actions = [legal_sample(self.action_space, None if masks is None else masks[row]) for row in range(len(slots))]
        return np.array(actions), np.full(len(slots), np.nan)


class Predictor(Player):
    """For any SB3 algorithm, through its `predict`."""

    def __init__(self, agent: Any, normalize: Callable[[Any], Any]) -> None:
        super().__init__(agent.action_space)
        self._agent, self._normalize, self._policy = agent, normalize, getattr(agent, "policy", None)
        self.uses_masks = takes_masks(type(agent))
        self._is_stock = not has_own_predict(agent) and is_from_a_library(type(self._policy))
        self._is_epsilon_greedy = isinstance(self._policy, DQNPolicy | QRDQNPolicy) and not has_own_predict(agent)
        self._is_recurrent = isinstance(self._policy, RecurrentActorCriticPolicy)
        self._memories: dict[int, Any] = {}

    def begin(self, slot: int) -> None:
        self._memories.pop(slot, None)

    def choose(self, observations: np.ndarray, slots: list[int], masks: np.ndarray | None, noisy: bool) -> Choice:
        inputs = self._normalize(observations)
        with _fresh_noise(self._policy if noisy else None, len(slots)):
            actions = self._predict(inputs, slots, masks, deterministic=not noisy or self._is_epsilon_greedy)
        if noisy and self._is_epsilon_greedy:  # SB3 draws once for all games, at the epsilon of training
            actions = with_test_noise(torch.as_tensor(actions), int(spaces.flatdim(self.action_space))).numpy()
        return actions, self._values(inputs)

    def _predict(self, inputs: np.ndarray, slots: list[int], masks: np.ndarray | None, deterministic: bool) -> Any:
        def call(rows: slice, state: Any) -> Any:
            starts = np.array([slot not in self._memories for slot in slots[rows]])
            options = {} if masks is None else {"action_masks": masks[rows]}
            return self._agent.predict(inputs[rows], state, starts, deterministic=deterministic, **options)

        if self._is_recurrent and self._is_stock:
            blank = np.zeros((2, *self._policy.lstm_hidden_state_shape), np.float32)  # type: ignore[union-attr]
            joined = np.concatenate([self._memories.get(slot, blank) for slot in slots], axis=2)
            actions, state = call(slice(None), tuple(joined))
            self._memories |= dict(zip(slots, np.split(np.array(state), len(slots), axis=2), strict=True))
            return actions
        if not self._is_recurrent:
            actions, state = call(slice(None), None)
            self._is_recurrent = state is not None
            if state is None:
                self._memories |= dict.fromkeys(slots)
                return actions
        # The layout of this state is the class's own business, so each game is asked alone.
        answers = [call(slice(row, row + 1), self._memories.get(slot)) for row, slot in enumerate(slots)]
        self._memories |= {slot: state for slot, (_, state) in zip(slots, answers, strict=True)}
        return np.concatenate([action for action, _ in answers])

    @torch.no_grad()
    def _values(self, inputs: np.ndarray) -> np.ndarray:
        policy: Any = self._policy
        if self._is_stock and not self._is_recurrent:
            tensor = torch.as_tensor(inputs, device=policy.device)
            if isinstance(policy, DQNPolicy):
                return np.asarray(policy.q_net(tensor).amax(dim=1).cpu())
            if isinstance(policy, QRDQNPolicy):
                return np.asarray(policy.quantile_net(tensor).mean(dim=1).amax(dim=1).cpu())
            if hasattr(policy, "predict_values"):
                return np.asarray(policy.predict_values(tensor).flatten().cpu())
        return np.full(len(inputs), np.nan)

    def value_of(self, observation: np.ndarray) -> float:
        return float(self._values(self._normalize(observation[None]))[0])


@contextmanager
def _fresh_noise(policy: Any, games: int) -> Iterator[None]:
    """gSDE keeps its noise between steps. Playing must neither depend on that of training nor change it."""
    actor = getattr(policy, "actor", policy)
    distribution = getattr(actor, "action_dist", None)
    if not isinstance(distribution, StateDependentNoiseDistribution):
        yield
        return
    of_training = dict(vars(distribution))
    actor.reset_noise(games)
    try:
        yield
    finally:
        vars(distribution).update(of_training)


def has_own_predict(agent: Any) -> bool:
    return not isinstance(agent, Player) and not is_from_a_library(type(agent).predict)


def player_of(agent: Any, settings: AgentSettings) -> Player:
    if isinstance(agent, Player):
        return agent
    if isinstance(settings, RandomSettings) and settings.masked:
        return LegalRandomPlayer(agent.action_space)
    env, policy = agent.get_vec_normalize_env(), getattr(agent, "policy", None)
    normalize = np.asarray if env is None else env.normalize_obs
    is_ours = hasattr(policy, "act") and is_from_a_library(type(policy))
    acts_itself = is_ours and not has_own_predict(agent) and not agent.use_sde
    player = Actor(policy, normalize, getattr(agent, "compiles", True)) if acts_itself else Predictor(agent, normalize)
    player.game_changes = settings.game_changes()
    if env is not None and env.norm_reward:
        player.value_unit = reward_unit(env)
        player.reward_limit = env.clip_reward * player.value_unit
    return player
