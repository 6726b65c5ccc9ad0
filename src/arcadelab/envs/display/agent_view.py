"""What the agent sees, beside the game."""

import math

import numpy as np

from arcadelab.envs.display.window import BACKGROUND


def beside(picture: np.ndarray, observation: np.ndarray, channels_per_frame: int) -> np.ndarray:
    """The game, and to its right the agent's frame stack (channels first) in two columns, oldest first."""
    frames = observation.reshape(-1, channels_per_frame, *observation.shape[1:]).transpose(0, 2, 3, 1)
    if channels_per_frame != 3:
        frames = observation[..., None]  # each channel as a gray picture
    columns = 2 if len(frames) > 1 else 1
    rows, gap = math.ceil(len(frames) / columns), 4
    frame_height, frame_width = observation.shape[1:]
    # Whole-number zooms keep every pixel square, and the game is enlarged until the stack fits beside it.
    game_zoom = math.ceil((rows * (frame_height + gap) + gap) / len(picture))
    game = picture.repeat(game_zoom, 0).repeat(game_zoom, 1)
    zoom = max(1, min((len(game) - gap) // rows - gap, game.shape[1] // columns) // max(frame_height, frame_width))
    cell_height, cell_width = frame_height * zoom + gap, frame_width * zoom + gap
    panel = np.full((len(game), columns * cell_width + gap, 3), BACKGROUND, np.uint8)
    for index, frame in enumerate(frames):
        row, column = divmod(index, columns)
        top, left = (len(game) + gap - rows * cell_height) // 2 + row * cell_height, gap + column * cell_width
        panel[top : top + cell_height - gap, left : left + cell_width - gap] = frame.repeat(zoom, 0).repeat(zoom, 1)
    return np.concatenate([game, panel], axis=1)
