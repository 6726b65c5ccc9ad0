"""Playing whole games with a policy, many at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from arcadelab.agents.players import Player
from arcadelab.envs.batch import GameBatch
from arcadelab.study.job import Game
from arcadelab.study.schema import Evaluation
from arcadelab.training.seeds import own_global_streams

_GAMES_AT_ONCE = 100
_PIXEL_GAMES_AT_ONCE = 25  # a CNN gains little from more, and each may hold an emulator


@dataclass
class PlayedGame:
    seed: int
    row: dict[str, Any] = field(default_factory=dict)  # its line in evaluations.csv
    actions: list[Any] = field(default_factory=list)  # the first few, for a video


def masks_for(player: Player, batch: GameBatch, slots: Sequence[int]) -> np.ndarray | None:
    return np.array([batch.action_masks(slot) for slot in slots]) if player.uses_masks and batch.has_masks else None


class Evaluator:
    """It has games of its own and leaves the global random streams as they were, so it cannot change training."""

    def __init__(
        self, game: Game, protocol: Evaluation, gamma: float, on_step: Callable[[], None] = lambda: None
    ) -> None:
        self._game, self._protocol, self._gamma, self._on_step = game, protocol, gamma, on_step
        self._batch: GameBatch | None = None

    def play(
        self, player: Player, seeds: Sequence[int], *, noisy: bool = False, seconds_to_film: float = 0.0
    ) -> list[PlayedGame]:
        games = [PlayedGame(seed) for seed in seeds]
        size = min(len(seeds), _PIXEL_GAMES_AT_ONCE if self._game.settings.channels_per_frame() else _GAMES_AT_ONCE)
        if self._batch is None or self._batch.size != size:
            self.close()
            with own_global_streams(seeds[0]):
                self._batch = self._game.make_batch(size)
        with own_global_streams(seeds[0]), player.seeded(seeds[0]):
            self._play(player, self._batch, games, noisy, round(seconds_to_film * self._batch.steps_per_second))
        if any(game.row["success"] is not None for game in games):  # many games speak of success only when they see it
            for game in games:
                game.row["success"] = bool(game.row["success"])
        return games

    def _play(
        self, player: Player, batch: GameBatch, games: list[PlayedGame], noisy: bool, actions_to_keep: int
    ) -> None:
        waiting = iter(range(batch.size, len(games)))
        numbers = np.arange(batch.size)
        observations = np.stack([batch.start(slot, games[slot].seed) for slot in numbers.tolist()])
        for slot in numbers.tolist():
            player.begin(slot)
        playing = np.ones(batch.size, bool)
        actions = np.zeros((batch.size, *(batch.action_space.shape or ())), batch.action_space.dtype)
        # `weights` is how much the next reward adds to the returns of all earlier steps of its episode, summed.
        tallies = np.zeros((5, batch.size))
        rewards, lengths, predictions, returns, weights = tallies
        while len(slots := playing.nonzero()[0]):
            self._on_step()
            masks = masks_for(player, batch, slots.tolist())
            actions[slots], values = player.choose(observations[slots], slots.tolist(), masks, noisy)
            for slot in slots[lengths[slots] < actions_to_keep].tolist():
                games[numbers[slot]].actions.append(actions[slot].copy())
            step = batch.step(actions, playing)
            observations = step.observations
            lengths += 1
            predictions[slots] += values
            rewards[slots] += step.own_rewards[slots]
            weights[:] = 1 + self._gamma * weights
            returns[slots] += weights[slots] * step.rewards[slots]
            weights[step.life_ended] = 0
            ended = playing & (step.terminated | step.truncated | (lengths >= self._protocol.max_steps))
            for slot in ended.nonzero()[0].tolist():
                if not step.terminated[slot]:  # the agent was trained to expect play to go on past a time limit
                    returns[slot] += self._gamma * weights[slot] * player.value_of(observations[slot])
                learns = not np.isnan(predictions[slot])
                games[numbers[slot]].row = {
                    "episode": int(numbers[slot]),
                    "score": float(batch.scores()[slot]),
                    "reward": float(rewards[slot]),
                    "length": int(lengths[slot]),
                    "success": batch.success(slot),
                    "truncated": not step.terminated[slot],
                    "predicted_value": float(predictions[slot] / lengths[slot]) if learns else None,
                    "discounted_return": float(returns[slot] / lengths[slot]) if learns else None,
                    **batch.extras(slot),
                }
                tallies[:, slot] = 0
                if (number := next(waiting, None)) is None:
                    playing[slot] = False
                else:
                    numbers[slot], observations[slot] = number, batch.start(slot, games[number].seed)
                    player.begin(slot)

    def close(self) -> None:
        if self._batch is not None:
            self._batch.close()
            self._batch = None
