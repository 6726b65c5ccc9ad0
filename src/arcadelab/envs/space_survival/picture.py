"""The game as a person sees it, drawn with pygame on surfaces that need no window."""

from functools import cache, lru_cache
from typing import Any

import numpy as np

from arcadelab.envs.display import load_pygame
from arcadelab.envs.space_survival import art, rules

pygame = load_pygame()

ZOOM = 2
WIDTH, HEIGHT = ZOOM * rules.FIELD_WIDTH, ZOOM * rules.FIELD_HEIGHT

_OVERSAMPLING = 4  # for smooth edges
_PANEL_HEIGHT, _PANEL_COLOUR, _EMPTY_BAR = 44, (6, 8, 20, 200), (44, 52, 80)
_STARS = np.random.RandomState(0).randint(0, (WIDTH, HEIGHT, 3), (70, 3)).tolist()  # x, y and nearness
_STAR_COLOURS = ((70, 80, 120), (120, 132, 176), (190, 200, 232))


def _smooth(sprite: art.Sprite) -> Any:
    scale = ZOOM * _OVERSAMPLING
    large = pygame.Surface((sprite.width * scale, sprite.height * scale), pygame.SRCALPHA)
    for colour, corners in sprite.layers:
        pygame.draw.polygon(large, colour, (corners * scale).tolist())
    return pygame.transform.smoothscale(large, (sprite.width * ZOOM, sprite.height * ZOOM))


_ROCKS, _POWER_UPS, _SHIPS = ([_smooth(sprite) for sprite in kinds] for kinds in (art.ROCKS, art.POWER_UPS, art.SHIPS))
_BULLET = _smooth(art.BULLET)


def draw(game: Any) -> np.ndarray:
    """`game` is a record of `state.GAME`. Returns a new array of HEIGHT x WIDTH x RGB."""
    pixels = _sky().copy()
    surface = pygame.image.frombuffer(pixels, (WIDTH, HEIGHT), "RGB")
    frame = int(game["frame"])
    for x, y, nearness in _STARS:
        surface.fill(_STAR_COLOURS[nearness], (x, (y + frame * (nearness + 1) // 4) % HEIGHT, 2, 2))
    for bullet in game["bullets"][: game["bullet_count"]]:
        surface.blit(_BULLET, _corner(bullet))
    for rock in game["rocks"][: game["rock_count"]]:
        surface.blit(_ROCKS[rock["kind"]], _corner(rock))
    for power_up in game["power_ups"][: game["power_up_count"]]:
        surface.blit(_POWER_UPS[power_up["kind"]], _corner(power_up))
    _draw_ship(surface, game)
    _draw_gauges(surface, game)
    if game["health"] <= 0 or game["score"] >= rules.WINNING_SCORE:
        words = _text("SHIP LOST", 64, art.RED) if game["health"] <= 0 else _text("YOU WIN", 64, art.GREEN)
        surface.blit(_panel(96), (0, HEIGHT // 2 - 48))
        surface.blit(words, words.get_rect(center=(WIDTH // 2, HEIGHT // 2)))
    return pixels


def _corner(box: Any) -> tuple[int, int]:
    return ZOOM * int(box["left"]), ZOOM * int(box["top"])


@cache
def _sky() -> np.ndarray:
    y, x = np.mgrid[:HEIGHT, :WIDTH][..., None] / HEIGHT
    violet = np.exp(-((x - 0.1) ** 2 + (y - 0.3) ** 2) / 0.12) * (26, 8, 34)
    teal = np.exp(-((x - 0.8) ** 2 + (y - 0.9) ** 2) / 0.2) * (2, 22, 36)
    return np.ascontiguousarray(violet + teal + (9, 11, 27), dtype=np.uint8)


@cache
def _panel(height: int) -> Any:
    panel = pygame.Surface((WIDTH, height), pygame.SRCALPHA)
    panel.fill(_PANEL_COLOUR)
    return panel


@lru_cache(maxsize=32)
def _text(words: str, size: int, colour: art.Colour) -> Any:
    pygame.font.init()  # a font is not kept, because another library's `pygame.quit` would free it
    return pygame.font.Font(None, size).render(words, True, colour)


def _draw_ship(surface: Any, game: Any) -> None:
    ship = _SHIPS[int(game["gun_level"] > 1)]
    box = ship.get_rect(topleft=(ZOOM * int(game["ship_left"]), ZOOM * rules.SHIP_TOP))
    x, y = box.midbottom
    flame = 12 + 2 * (int(game["frame"]) // 3 % 3)
    for colour, half_width, length in ((art.ORANGE, 5, flame), (art.GOLD, 2, flame - 6)):
        pygame.draw.polygon(surface, colour, [(x - half_width, y), (x + half_width, y), (x, y + length)])
    surface.blit(ship, box)


def _draw_gauges(surface: Any, game: Any) -> None:
    surface.blit(_panel(_PANEL_HEIGHT), (0, 0))
    health = max(0, int(game["health"])) / rules.FULL_HEALTH
    charge = 1 if game["loaded"] else int(game["reload_phase"]) / rules.RELOAD_FRAMES
    _draw_bar(surface, "HEALTH", 14, health, art.GREEN if health > 0.5 else art.GOLD if health > 0.25 else art.RED)
    _draw_bar(surface, "GUN", WIDTH - 134, charge, art.CYAN if game["loaded"] else art.STEEL)
    score = _text(f"{game['score']:,}", 38, art.WHITE)
    surface.blit(score, score.get_rect(center=(WIDTH // 2, _PANEL_HEIGHT // 2 + 1)))
    progress = min(1, int(game["score"]) / rules.WINNING_SCORE)
    surface.fill(_EMPTY_BAR, (0, _PANEL_HEIGHT, WIDTH, 2))
    surface.fill(art.GOLD, (0, _PANEL_HEIGHT, round(WIDTH * progress), 2))


def _draw_bar(surface: Any, label: str, left: int, share: float, colour: art.Colour) -> None:
    surface.blit(_text(label, 18, art.STEEL), (left, 9))
    pygame.draw.rect(surface, _EMPTY_BAR, (left, 25, 120, 8), border_radius=3)
    pygame.draw.rect(surface, colour, (left, 25, round(120 * share), 8), border_radius=3)
