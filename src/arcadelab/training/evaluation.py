"""Playing whole games with a policy, many at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numba import njit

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


# With its types given, it is loaded on import, before any run's clock starts.
@njit("b1(f8[:, :], b1[:], f8[:], f4[:], f8[:], b1[:], b1[:], b1[:], f8, f8, i8)", cache=True)
def _add_step(
    tallies: np.ndarray,
    playing: np.ndarray,
    values: np.ndarray,
    rewards: np.ndarray,
    own_rewards: np.ndarray,
    terminated: np.ndarray,
    truncated: np.ndarray,
    life_ended: np.ndarray,
    gamma: float,
    reward_limit: float,
    max_steps: int,
) -> bool:
    """Returns whether a game has ended. It is compiled since the last few games take most of an evaluation's steps."""
    earned, lengths, predictions, returns, weights = tallies
    any_ended, row = False, 0
    for slot in range(len(playing)):
        if playing[slot]:
            earned[slot] += own_rewards[slot]
            lengths[slot] += 1
            predictions[slot] += values[row]
            # How much this reward adds to the returns of all steps of its episode so far, summed.
            weight = 1 + gamma * weights[slot]
            returns[slot] += weight * min(max(rewards[slot], -reward_limit), reward_limit)
            weights[slot] = 0 if life_ended[slot] else weight
            any_ended |= terminated[slot] or truncated[slot] or lengths[slot] >= max_steps
            row += 1
    return any_ended


class Evaluator:
    """It has games of its own and leaves the global random streams as they were, so it cannot change training."""

    def __init__(
        self, game: Game, protocol: Evaluation, gamma: float, on_step: Callable[[], None] = lambda: None
    ) -> None:
        self._game, self._protocol, self._gamma, self._on_step = game, protocol, float(gamma), on_step
        self._batch: GameBatch | None = None

    def play(
        self, player: Player, seeds: Sequence[int], *, noisy: bool = False, seconds_to_film: float = 0.0
    ) -> list[PlayedGame]:
        games = [PlayedGame(seed) for seed in seeds]
        size = min(len(seeds), _PIXEL_GAMES_AT_ONCE if self._game.settings.channels_per_frame() else _GAMES_AT_ONCE)
        if self._batch is None or self._batch.size != size:
            self.close()
            with own_global_streams(seeds[0]):
                self._batch = self._game.changed(player.game_changes).make_batch(size)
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
        tallies = np.zeros((5, batch.size))
        rewards, lengths, predictions, returns, weights = tallies
        slots, rules = numbers.tolist(), (self._gamma, player.reward_limit, self._protocol.max_steps)
        while slots:
            self._on_step()
            chosen, values = player.choose(observations[playing], slots, masks_for(player, batch, slots), noisy)
            actions[playing] = chosen
            if actions_to_keep:
                for slot in (playing & (lengths < actions_to_keep)).nonzero()[0].tolist():
                    games[numbers[slot]].actions.append(actions[slot].copy())
            step = batch.step(actions, playing)
            observations = step.observations
            if not _add_step(tallies, playing, values.astype(float), *step[1:], *rules):
                continue
            ended = playing & (step.terminated | step.truncated | (lengths >= self._protocol.max_steps))
            for slot in ended.nonzero()[0].tolist():
                if not step.terminated[slot]:  # the agent was trained to expect play to go on past a time limit
                    last_value = player.value_unit * player.value_of(observations[slot])
                    returns[slot] += self._gamma * weights[slot] * last_value
                learns = not np.isnan(predictions[slot])
                games[numbers[slot]].row = {
                    "episode": int(numbers[slot]),
                    "score": float(batch.scores()[slot]),
                    "reward": float(rewards[slot]),
                    "length": int(lengths[slot]),
                    "success": batch.success(slot),
                    "truncated": not step.terminated[slot],
                    "predicted_value": float(player.value_unit * predictions[slot] / lengths[slot]) if learns else None,
                    "discounted_return": float(returns[slot] / lengths[slot]) if learns else None,
                    **batch.extras(slot),
                }
                tallies[:, slot] = 0
                if (number := next(waiting, None)) is None:
                    playing[slot] = False
                else:
                    numbers[slot], observations[slot] = number, batch.start(slot, games[number].seed)
                    player.begin(slot)
            slots = playing.nonzero()[0].tolist()

    def close(self) -> None:
        if self._batch is not None:
            self._batch.close()
            self._batch = None
