"""One frame of one game, compiled. `game`, `rock` and the like are the records of `state`."""

from typing import Any

import numpy as np
from numba import njit

from arcadelab.envs.random_stream import integer, seed_stream, uniform
from arcadelab.envs.space_survival import rules


@njit(cache=True)
def begin(game: Any, seed: int) -> None:
    """Set up a record that is all zeros."""
    seed_stream(game.stream, seed)
    game.ship_left = rules.SHIP_START
    game.health = rules.FULL_HEALTH
    game.gun_level = 1
    game.loaded = True
    game.dry_fire_charged = True
    for _ in range(rules.ROCKS):
        _add_rock(game)


@njit(cache=True)
def advance(game: Any, action: int) -> tuple[bool, bool]:
    """Play a frame. Returns whether the ship hit a rock, and whether it collected a power-up."""
    game.frame += 1
    _move_rocks(game)
    _move_power_ups(game)
    _move_bullets(game)
    _run_gun_clocks(game)
    _act(game, action)
    _shoot_rocks(game)
    collided = _collide(game)
    return collided, _collect(game)


@njit(cache=True)
def is_decided(game: Any) -> bool:
    return game.health <= 0 or game.score >= rules.WINNING_SCORE


@njit(cache=True)
def direction(action: int) -> int:
    if action in (rules.LEFT, rules.LEFT_AND_FIRE):
        return -1
    return 1 if action in (rules.RIGHT, rules.RIGHT_AND_FIRE) else 0


@njit(cache=True)
def fires(action: int) -> bool:
    return action >= rules.FIRE


@njit(cache=True)
def ship_centre_x(game: Any) -> int:
    return game.ship_left + rules.SHIP_WIDTH // 2


@njit(cache=True)
def offset_from_ship(game: Any, box: Any) -> tuple[int, int]:
    """From centre to centre."""
    return box.left + box.width // 2 - ship_centre_x(game), box.top + box.height // 2 - rules.SHIP_CENTRE_Y


@njit(cache=True)
def _overlaps(box: Any, left: int, top: int, width: int, height: int) -> bool:
    return box.top < top + height and top < box.top + box.height and box.left - width < left < box.left + box.width


@njit(cache=True)
def _remove(items: np.ndarray, count: int, index: int) -> int:
    """Close the gap, keeping the order, and return the new count. Loops that remove run backward or stand still."""
    for later in range(index + 1, count):
        items[later - 1] = items[later]
    return count - 1


@njit(cache=True)
def _launch(game: Any, rock: Any, tops: tuple[int, int], speeds: tuple[int, int]) -> None:
    rock.left = integer(game.stream, 0, rules.FIELD_WIDTH - rock.width)
    rock.top = integer(game.stream, *tops)
    rock.vx = integer(game.stream, *rules.ROCK_VX)
    rock.vy = integer(game.stream, *speeds)


@njit(cache=True)
def _add_rock(game: Any) -> None:
    rock = game.rocks[game.rock_count]
    game.rock_count += 1
    rock.kind = integer(game.stream, 0, len(rules.ROCK_KINDS))
    rock.width, rock.height, rock.radius = rules.ROCK_KINDS[rock.kind]
    _launch(game, rock, rules.NEW_ROCK_TOP, rules.NEW_ROCK_VY)


@njit(cache=True)
def _move_rocks(game: Any) -> None:
    for index in range(game.rock_count):
        rock = game.rocks[index]
        rock.left += rock.vx
        rock.top += rock.vy
        if rock.top > rules.FIELD_HEIGHT or rock.left > rules.FIELD_WIDTH or rock.left + rock.width < 0:
            _launch(game, rock, rules.RETURNING_ROCK_TOP, rules.RETURNING_ROCK_VY)


@njit(cache=True)
def _move_power_ups(game: Any) -> None:
    for index in range(game.power_up_count - 1, -1, -1):
        power_up = game.power_ups[index]
        power_up.top += rules.POWER_UP_SPEED
        if power_up.top > rules.FIELD_HEIGHT:
            game.power_up_count = _remove(game.power_ups, game.power_up_count, index)


@njit(cache=True)
def _move_bullets(game: Any) -> None:
    for index in range(game.bullet_count - 1, -1, -1):
        bullet = game.bullets[index]
        bullet.top -= rules.BULLET_SPEED
        if bullet.top + rules.BULLET_HEIGHT < 0:
            game.bullet_count = _remove(game.bullets, game.bullet_count, index)


@njit(cache=True)
def _run_gun_clocks(game: Any) -> None:
    game.reload_phase += 1
    if game.reload_phase == rules.RELOAD_FRAMES:
        game.reload_phase = 0
        game.loaded = True
    if game.gun_level > 1:
        game.gun_age += 1
        if game.gun_age > rules.GUN_FRAMES:
            game.gun_level -= 1
            game.gun_age = 0


@njit(cache=True)
def _add_bullet(game: Any, centre_x: int, bottom: int) -> None:
    bullet = game.bullets[game.bullet_count]
    game.bullet_count += 1
    bullet.left = centre_x - rules.BULLET_WIDTH // 2
    bullet.top = bottom - rules.BULLET_HEIGHT


@njit(cache=True)
def _act(game: Any, action: int) -> None:
    game.ship_left += direction(action) * rules.SHIP_SPEED
    if game.loaded and fires(action):
        game.loaded = False
        if game.gun_level == 1:
            _add_bullet(game, ship_centre_x(game), rules.SHIP_TOP)
        else:
            _add_bullet(game, game.ship_left, rules.SHIP_CENTRE_Y)
            _add_bullet(game, game.ship_left + rules.SHIP_WIDTH, rules.SHIP_CENTRE_Y)
    game.ship_left = min(max(game.ship_left, 0), rules.FIELD_WIDTH - rules.SHIP_WIDTH)


@njit(cache=True)
def _absorb_bullets(game: Any, rock: Any) -> bool:
    before = game.bullet_count
    for index in range(before - 1, -1, -1):
        bullet = game.bullets[index]
        if _overlaps(rock, bullet.left, bullet.top, rules.BULLET_WIDTH, rules.BULLET_HEIGHT):
            game.bullet_count = _remove(game.bullets, game.bullet_count, index)
    return game.bullet_count < before


@njit(cache=True)
def _drop_power_up(game: Any, rock: Any) -> None:
    power_up = game.power_ups[game.power_up_count]
    game.power_up_count += 1
    power_up.kind = integer(game.stream, 0, len(rules.POWER_UP_SIZES))
    power_up.width, power_up.height = rules.POWER_UP_SIZES[power_up.kind]
    power_up.left = rock.left + rock.width // 2 - power_up.width // 2
    power_up.top = rock.top + rock.height // 2 - power_up.height // 2


@njit(cache=True)
def _shoot_rocks(game: Any) -> None:
    before, index = game.rock_count, 0
    while game.bullet_count and index < game.rock_count:
        rock = game.rocks[index]
        if _absorb_bullets(game, rock):
            game.score += rules.POINTS_PER_RADIUS * rock.radius
            if uniform(game.stream) < rules.DROP_CHANCE:
                _drop_power_up(game, rock)
            game.rock_count = _remove(game.rocks, game.rock_count, index)
        else:
            index += 1
    while game.rock_count < before:
        _add_rock(game)


@njit(cache=True)
def _collide(game: Any) -> bool:
    """However many rocks strike at once, only the first does damage and only one is replaced."""
    damage = 0
    for index in range(game.rock_count - 1, -1, -1):
        rock = game.rocks[index]
        dx, dy = offset_from_ship(game, rock)
        reach = rules.SHIP_RADIUS + rock.radius
        if dx * dx + dy * dy <= reach * reach:
            damage = rock.radius
            game.rock_count = _remove(game.rocks, game.rock_count, index)
    if damage:
        game.health -= damage
        _add_rock(game)
    return damage > 0


@njit(cache=True)
def _collect(game: Any) -> bool:
    before = game.power_up_count
    for index in range(before - 1, -1, -1):
        power_up = game.power_ups[index]
        if _overlaps(power_up, game.ship_left, rules.SHIP_TOP, rules.SHIP_WIDTH, rules.SHIP_HEIGHT):
            if power_up.kind == rules.SHIELD:
                game.health = min(game.health + rules.SHIELD_HEALTH, rules.FULL_HEALTH)
            else:
                game.gun_level += 1
                game.gun_age = 0
            game.power_up_count = _remove(game.power_ups, game.power_up_count, index)
    return game.power_up_count < before
