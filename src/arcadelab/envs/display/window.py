"""A window that shows pictures and follows the keyboard."""

import os
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from importlib import import_module
from typing import Any

import numpy as np

from arcadelab.errors import InputError

BACKGROUND, _INK = (16, 18, 28), (226, 230, 240)
QUIT_KEY = "escape"
_WINDOW_ROOM = (720, 1280)  # height and width up to which a picture is enlarged
_LINE_HEIGHT = 24


def load_pygame() -> Any:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    return import_module("pygame")


def require_display() -> None:
    pygame = load_pygame()
    if sys.platform == "linux" and not os.environ.keys() & {"XDG_RUNTIME_DIR", "WAYLAND_DISPLAY"}:
        os.environ.setdefault("SDL_VIDEODRIVER", "x11,kmsdrm")  # trying Wayland would print an error of its own
    with suppress(pygame.error):
        pygame.display.init()
    # Without a screen SDL quietly picks a driver that shows nothing.
    driver = pygame.display.get_driver() if pygame.display.get_init() else None
    if driver is None or (driver in ("offscreen", "dummy") and driver != os.environ.get("SDL_VIDEODRIVER")):
        pygame.display.quit()
        raise InputError("there is no display for a window. Use a desktop, or `arcadelab watch RUN --video FILE`.")


class Window:
    """Shows pictures at a steady pace, above some lines of text, and follows the keyboard."""

    def __init__(self, title: str, per_second: float) -> None:
        require_display()
        self._pygame = pygame = load_pygame()
        pygame.display.set_caption(title)
        pygame.font.init()
        self._font = pygame.font.Font(None, _LINE_HEIGHT - 4)
        self._interval, self._due = 1 / per_second, time.perf_counter()
        self._held: list[str] = []
        self.is_open = True

    def draw(self, picture: np.ndarray, lines: Sequence[str] = ()) -> None:
        pygame = self._pygame
        zoom = max(1, min(room // side for room, side in zip(_WINDOW_ROOM, picture.shape, strict=False)))
        height, width = picture.shape[0] * zoom, picture.shape[1] * zoom
        size, screen = (width, height + len(lines) * _LINE_HEIGHT), pygame.display.get_surface()
        if screen is None or screen.get_size() != size:
            screen = pygame.display.set_mode(size)
        screen.fill(BACKGROUND)
        surface = pygame.image.frombuffer(picture.tobytes(), picture.shape[1::-1], "RGB")
        screen.blit(pygame.transform.scale_by(surface, zoom), (0, 0))
        for row, line in enumerate(lines):
            screen.blit(self._font.render(line, True, _INK), (8, height + row * _LINE_HEIGHT + 5))
        pygame.display.flip()
        now = time.perf_counter()
        self._due = max(self._due + self._interval, now)
        time.sleep(self._due - now)

    def keys(self) -> list[str]:
        """The keys that are down or were tapped since the last call, the latest last."""
        pygame, tapped = self._pygame, []
        for event in pygame.event.get():
            if event.type in (pygame.KEYDOWN, pygame.KEYUP):
                name = pygame.key.name(event.key)
                self._held = [held for held in self._held if held != name]
                if event.type == pygame.KEYDOWN:
                    self._held.append(name)
                    tapped.append(name)
            if event.type == pygame.QUIT or QUIT_KEY in tapped:
                self.is_open = False
        return [held for held in self._held if held not in tapped] + tapped

    def close(self) -> None:
        self._pygame.display.quit()


def show(pictures: Iterable[np.ndarray], per_second: float, title: str) -> None:
    """Show RGB pictures until they run out or the window is closed."""
    with closing(Window(title, per_second)) as window:
        for picture in pictures:
            window.draw(picture)
            window.keys()
            if not window.is_open:
                return
