"""Any game for people: played or watched in a window, or written as a video."""

from arcadelab.envs.display.agent_view import beside
from arcadelab.envs.display.playing import play
from arcadelab.envs.display.video import write_video
from arcadelab.envs.display.window import load_pygame, require_display, show

__all__ = ["beside", "load_pygame", "play", "require_display", "show", "write_video"]
