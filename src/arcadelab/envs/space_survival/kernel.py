"""Many games at once, compiled: the reward, the frame skip and the observation.

Numba keys its cache on this file alone. After editing a file that it imports, delete `__pycache__` here.
"""

from typing import Any

import numpy as np
from numba import njit

from arcadelab.envs.space_survival import rules
from arcadelab.envs.space_survival.physics import advance, direction, fires, is_decided, offset_from_ship, ship_centre_x

_MOTION_NUMBERS = 4  # of a rock, before its radius


@njit(cache=True)
def step_games(
    games: np.ndarray,
    options: np.ndarray,
    actions: np.ndarray,
    playing: np.ndarray,
    rewards: np.ndarray,
    own_rewards: np.ndarray,
    terminated: np.ndarray,
    truncated: np.ndarray,
) -> None:
    """Play one agent step, and fill the last four arrays. `options` holds a single record."""
    chosen = options[0]
    if len(actions) != len(games) or len(playing) != len(games):
        raise ValueError("give one action for each game")
    for index in range(len(games)):
        if playing[index] and not 0 <= actions[index] < chosen.actions:
            raise ValueError("an action is outside the action space")
    for index in range(len(games)):
        game, reward = games[index], 0.0
        for _ in range(chosen.frame_skip):
            if not playing[index] or is_decided(game) or game.frame >= rules.FRAME_LIMIT:
                break
            reward += _play_frame(game, actions[index], chosen)
        own_rewards[index] = reward
        rewards[index] = reward * chosen.reward_scale
        terminated[index] = is_decided(game)
        truncated[index] = game.frame >= rules.FRAME_LIMIT and not terminated[index]


@njit(cache=True)
def _play_frame(game: Any, action: int, options: Any) -> float:
    score, health, was_loaded = game.score, game.health, game.loaded
    collided, collected = advance(game, action)
    change, fitness = game.health - health, game.health / rules.FULL_HEALTH
    reward = options.hit_weight * (game.score - score) * (0.4 + 0.6 * fitness) - _time_penalty(game, options)
    if collided:
        reward += options.collision_weight * change * (2 - fitness)
    if collected:
        reward += options.shield_weight * change * (1 - fitness) if change > 0 else options.pickup_reward
    return reward + _gun_reward(game, fires(action), was_loaded, options) + _position_reward(game, action, options)


@njit(cache=True)
def _time_penalty(game: Any, options: Any) -> float:
    penalty = options.time_penalty
    if options.time_penalty_by_score:
        for score in rules.TIME_PENALTY_SCORES:
            penalty += rules.TIME_PENALTY_RISE * (game.score >= score)
    return penalty


@njit(cache=True)
def _gun_reward(game: Any, fired: bool, was_loaded: bool, options: Any) -> float:
    reward = 0.0
    if fired and was_loaded:
        game.awaiting_reload = True
        game.dry_fire_charged = False
    elif fired and not game.dry_fire_charged:
        game.dry_fire_charged = True
        reward -= options.dry_fire_penalty
    if game.loaded and game.awaiting_reload:
        game.awaiting_reload = False
        reward += options.reload_reward
    return reward


@njit(cache=True)
def _position_reward(game: Any, action: int, options: Any) -> float:
    middle = rules.FIELD_WIDTH / 2
    reward = options.centre_reward * (1 - abs(ship_centre_x(game) - middle) / middle)
    pushes_left_wall = game.ship_left == 0 and direction(action) < 0
    pushes_right_wall = game.ship_left + rules.SHIP_WIDTH == rules.FIELD_WIDTH and direction(action) > 0
    return reward - options.wall_penalty if pushes_left_wall or pushes_right_wall else reward


@njit(cache=True)
def observe_games(games: np.ndarray, playing: np.ndarray, one_hot: bool, observations: np.ndarray) -> None:
    """Write into rows that are all zeros."""
    rock_numbers = _MOTION_NUMBERS + (len(rules.ROCK_KINDS) if one_hot else 1)
    distances = np.empty(rules.ROCKS, np.int32)
    for index in range(len(games)):
        if playing[index]:
            game, row = games[index], observations[index]
            _observe_ship(game, row)
            _observe_rocks(game, row, rock_numbers, one_hot, distances)
            _observe_power_ups(game, row, rules.SHIP_NUMBERS + rules.ROCKS * rock_numbers)


@njit(cache=True)
def _write(row: np.ndarray, start: int, numbers: tuple[float, ...]) -> None:
    for offset, number in enumerate(numbers):
        row[start + offset] = number


@njit(cache=True)
def _observe_ship(game: Any, row: np.ndarray) -> None:
    x, fitness = ship_centre_x(game) / rules.FIELD_WIDTH, game.health / rules.FULL_HEALTH
    twin_gun = 1.0 if game.gun_level > 1 else 0.0
    _write(row, 0, (x, fitness, 1 - twin_gun, twin_gun, game.reload_phase / rules.RELOAD_FRAMES))


@njit(cache=True)
def _observe_rocks(game: Any, row: np.ndarray, rock_numbers: int, one_hot: bool, distances: np.ndarray) -> None:
    distances[:] = np.iinfo(np.int32).max
    for index in range(game.rock_count):
        rock = game.rocks[index]
        between_corners = (rock.left - game.ship_left) ** 2 + (rock.top - rules.SHIP_TOP) ** 2
        distances[index] = between_corners * rules.ROCKS + index  # ties go in list order
    for index in range(game.rock_count):
        rock, rank = game.rocks[index], 0
        for other in range(rules.ROCKS):  # counting needs no branches, which a sort would mispredict
            rank += distances[other] < distances[index]
        start = rules.SHIP_NUMBERS + rank * rock_numbers
        dx, dy = offset_from_ship(game, rock)
        _write(row, start, (dx / rules.FIELD_WIDTH, dy / rules.FIELD_HEIGHT, rock.vx / 3, rock.vy / 10))
        if one_hot:
            row[start + _MOTION_NUMBERS + rock.kind] = 1
        else:
            row[start + _MOTION_NUMBERS] = rock.radius


@njit(cache=True)
def _observe_power_ups(game: Any, row: np.ndarray, start: int) -> None:
    for index in range(game.power_up_count):
        power_up, rank = game.power_ups[index], 0
        gap = abs(power_up.top - rules.SHIP_TOP)
        for other in range(game.power_up_count):
            other_gap = abs(game.power_ups[other].top - rules.SHIP_TOP)
            rank += other_gap < gap or (other_gap == gap and other < index)
        if rank < rules.POWER_UPS_SEEN:
            dx, dy = offset_from_ship(game, power_up)
            sign = 1.0 if power_up.kind == rules.SHIELD else -1.0
            _write(row, start + rank * rules.POWER_UP_NUMBERS, (dx / rules.FIELD_WIDTH, dy / rules.FIELD_HEIGHT, sign))
