"""What the console's RAM says about the game, and the earlier study's reward."""

from typing import NamedTuple

from arcadelab.envs.mario.levels import FIRST_LEVEL, level_in

_PAGE, _X_IN_PAGE = 0x6D, 0x86
_CLOCK_DIGITS = slice(0x7F8, 0x7FB)
_PLAYER_STATE, _ON_THE_POLE, _IN_CONTROL, _DYING = 0x0E, 4, 8, (6, 11)
_SCREENS_DOWN = 0xB5
_MODE, _AXE_TAKEN = 0x770, 2
_TASK, _PLAYING = 0x772, 3  # the other tasks set up an area
_AMONG_CLOUDS = 0x743  # a fall from there leads back to the level
_AREA_KIND, _CASTLE = 0x74E, 3

_FULL_CLOCKS = (300, 400)
_MAX_STRIDE = 5  # a larger change of x in one frame is a jump to another area, not progress
_DEATH_COST = 25
_REWARD_LIMIT = 15


class Status(NamedTuple):
    x: int
    clock: int
    in_control: bool
    dying: bool
    cleared: bool  # on the flagpole, or at a castle's axe
    level: str = FIRST_LEVEL
    in_castle: bool = False
    sent_back_from: int = 0  # the furthest x from which a castle's maze or a wrong pipe has returned him

    @property
    def level_begins(self) -> bool:
        return self.in_control and self.clock in _FULL_CLOCKS


def read_status(ram: bytes, before: Status | None = None) -> Status:
    """`before` is the status one frame earlier."""
    hundreds, tens, units = ram[_CLOCK_DIGITS]
    x = int.from_bytes([ram[_PAGE], ram[_X_IN_PAGE]], signed=True)  # a maze can return him to just before 0
    has_fallen = ram[_SCREENS_DOWN] > 1 and ram[_TASK] == _PLAYING and not ram[_AMONG_CLOUDS]
    sent_back_from = before.sent_back_from if before else 0
    if before and before.in_castle and before.x - x > _MAX_STRIDE:
        sent_back_from = max(sent_back_from, before.x)
    return Status(
        x,
        100 * hundreds + 10 * tens + units,
        ram[_PLAYER_STATE] == _IN_CONTROL,
        ram[_PLAYER_STATE] in _DYING or has_fallen,
        ram[_PLAYER_STATE] == _ON_THE_POLE or ram[_MODE] == _AXE_TAKEN,
        level_in(ram),
        ram[_AREA_KIND] == _CASTLE,
        sent_back_from,
    )


def frame_reward(before: Status, after: Status) -> int:
    # Going round a maze again is no progress, or it would outscore a clear.
    covered = after.sent_back_from if after.in_castle else 0
    stride = max(after.x, covered) - max(before.x, covered)
    progress = stride if abs(after.x - before.x) <= _MAX_STRIDE else 0
    ticks = max(before.clock - after.clock, 0)
    return max(-_REWARD_LIMIT, min(progress - ticks - _DEATH_COST * after.dying, _REWARD_LIMIT))
