"""`python -m publication.games_picture` writes docs/games.gif: each built-in model on its first test game."""

import math
from collections.abc import Iterator
from contextlib import closing

import cv2
import numpy as np

from arcadelab.envs.display import write_video
from arcadelab.study.library import built_in_models
from arcadelab.training.seeds import game_seeds
from arcadelab.training.stored_runs import StoredRun
from arcadelab.training.videos import pictures_of, played_by
from publication.studies import GAMES, ROOT

HEIGHT, GAP = 224, 6
PER_SECOND, SECONDS = 15, 10
OPENING_SECONDS = 2  # left out: little happens in them


def _panel(game: str) -> Iterator[np.ndarray]:
    run = StoredRun(game)
    (seed,) = game_seeds(run.record.seed, "test", 1)
    with closing(run.game().make_batch(1, draw=True)) as batch:
        rate = batch.steps_per_second
        steps = math.ceil((OPENING_SECONDS + SECONDS) * rate)
        pictures = list(pictures_of(batch, seed, played_by(run.player, batch, False), steps))
    for frame in range(SECONDS * PER_SECOND):
        picture = pictures[min(int((OPENING_SECONDS + frame / PER_SECOND) * rate), len(pictures) - 1)]
        width = round(picture.shape[1] * HEIGHT / picture.shape[0])
        small = cv2.resize(picture, (width, HEIGHT), interpolation=cv2.INTER_AREA)
        yield np.pad(small, ((0, 0), (0, GAP), (0, 0)), constant_values=255)


if __name__ == "__main__":
    shipped = [game for game in GAMES if game in built_in_models()]
    rows = (np.hstack(panels)[:, :-GAP] for panels in zip(*map(_panel, shipped), strict=True))
    write_video(rows, ROOT / "docs/games.gif", PER_SECOND)
