"""What the console's RAM says about the game, and the earlier study's reward."""

from typing import NamedTuple

_PAGE, _X_IN_PAGE = 0x6D, 0x86
_CLOCK_DIGITS = slice(0x7F8, 0x7FB)
_PLAYER_STATE, _IN_CONTROL, _DYING = 0x0E, 8, (6, 11)
_SCREENS_DOWN = 0xB5
_FLOAT_STATE, _SLIDING_DOWN = 0x1D, 3
_ENEMY_KINDS, _LEVEL_ENDS = slice(0x16, 0x1B), (0x2D, 0x31)  # Bowser and the flagpole, to tell the pole from a vine

_FULL_CLOCK = 400
_MAX_STRIDE = 5  # a larger change of x in one frame is a jump to another area, not progress
_DEATH_COST = 25
_REWARD_LIMIT = 15


class Status(NamedTuple):
    x: int
    clock: int
    in_control: bool
    dying: bool
    on_flag: bool

    @property
    def level_begins(self) -> bool:
        return self.in_control and self.clock == _FULL_CLOCK


def read_status(ram: bytes) -> Status:
    hundreds, tens, units = ram[_CLOCK_DIGITS]
    return Status(
        256 * ram[_PAGE] + ram[_X_IN_PAGE],
        100 * hundreds + 10 * tens + units,
        ram[_PLAYER_STATE] == _IN_CONTROL,
        ram[_PLAYER_STATE] in _DYING or ram[_SCREENS_DOWN] > 1,
        ram[_FLOAT_STATE] == _SLIDING_DOWN and any(kind in _LEVEL_ENDS for kind in ram[_ENEMY_KINDS]),
    )


def frame_reward(before: Status, after: Status) -> int:
    stride = after.x - before.x
    progress = stride if abs(stride) <= _MAX_STRIDE else 0
    ticks = max(before.clock - after.clock, 0)
    return max(-_REWARD_LIMIT, min(progress - ticks - _DEATH_COST * after.dying, _REWARD_LIMIT))
