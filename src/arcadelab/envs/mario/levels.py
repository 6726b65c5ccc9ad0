"""Mario's 32 levels, named as the game shows them: 1-1 to 8-4."""

LEVELS = tuple(f"{world}-{stage}" for world in range(1, 9) for stage in range(1, 5))
FIRST_LEVEL = LEVELS[0]

_WORLD, _STAGE, _AREA = 0x75F, 0x75C, 0x760
_WORLDS_WITH_A_WALK_TO_A_PIPE = (1, 2, 4, 7)  # that scene, before their second level, counts as an area
_NIGHT_WORLDS, _UNDERGROUND, _CASTLE = ("3", "6"), ("1-2", "4-2"), "4"


def memory_for(level: str) -> dict[int, int]:
    """The bytes of RAM that make START begin this level."""
    world, stage = map(int, level.split("-"))
    area = stage + (world in _WORLDS_WITH_A_WALK_TO_A_PIPE and stage > 1)
    return {_WORLD: world - 1, _STAGE: stage - 1, _AREA: area - 1}


def level_in(ram: bytes) -> str:
    return f"{ram[_WORLD] + 1}-{ram[_STAGE] + 1}"


def is_dark(level: str) -> bool:
    return level.startswith(_NIGHT_WORLDS) or level in _UNDERGROUND or level.endswith(_CASTLE)
