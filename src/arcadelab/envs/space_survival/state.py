"""The records that hold a game. Each list is an array with a count of the places in use."""

import numpy as np

from arcadelab.envs.random_stream import STREAM_FIELD
from arcadelab.envs.space_survival.rules import ROCKS

# A bullet is in play for at most 29 frames (its bottom goes from 280 to 0). Such a span holds at most one reload,
# and so at most two shots of two bullets each.
MAX_BULLETS = 4
# A bullet reaches no rock centred above -78, so a drop starts with its top at -90 or lower and is in play for at most
# 131 frames. Each drop uses up a bullet, so those in play came from shots of the last 131 + 29 frames. Such a span
# holds at most three reloads, and so at most four shots of two bullets each.
MAX_POWER_UPS = 8


def _whole_numbers(*names: str) -> list[tuple[str, type]]:
    return [(name, np.int32) for name in names]


ROCK = np.dtype(_whole_numbers("left", "top", "width", "height", "vx", "vy", "radius", "kind"))
BULLET = np.dtype(_whole_numbers("left", "top"))
POWER_UP = np.dtype(_whole_numbers("left", "top", "width", "height", "kind"))
GAME = np.dtype(
    [
        STREAM_FIELD,
        *_whole_numbers("frame", "score", "health", "ship_left", "gun_level", "gun_age", "reload_phase"),
        *_whole_numbers("rock_count", "bullet_count", "power_up_count"),
        ("rocks", ROCK, (ROCKS,)),
        ("bullets", BULLET, (MAX_BULLETS,)),
        ("power_ups", POWER_UP, (MAX_POWER_UPS,)),
        ("loaded", np.bool_),
        ("awaiting_reload", np.bool_),
        ("dry_fire_charged", np.bool_),
    ],
    align=True,
)

# The settings that the kernel reads, under the same names.
OPTIONS = np.dtype(
    [
        *[(name, np.float64) for name in ("hit_weight", "collision_weight", "shield_weight", "reward_scale")],
        *[(name, np.float64) for name in ("time_penalty", "dry_fire_penalty", "wall_penalty")],
        *[(name, np.float64) for name in ("pickup_reward", "reload_reward", "centre_reward")],
        *_whole_numbers("frame_skip", "actions"),
        ("time_penalty_by_score", np.bool_),
    ],
    align=True,
)
