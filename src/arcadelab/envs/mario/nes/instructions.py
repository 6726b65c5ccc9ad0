"""The 6502's instruction set, as tables by opcode. Those that the game never uses may be wrong."""

import numpy as np

# Operations, grouped by what they do with their address.
LDA, LDX, LDY, ORA, AND, EOR, ADC, SBC, CMP, CPX, CPY, BIT = range(12)  # read it
ASL, ROL, LSR, ROR, INC, DEC = range(12, 18)  # read it, and write it back
STA, STX, STY = range(18, 21)  # write it
BRANCH, JMP, JSR, RTS, RTI, PHA, PLA, PHP, PLP, SET_FLAG, CLEAR_FLAG = range(21, 32)
TAX, TAY, TXA, TYA, TSX, TXS, INX, INY, DEX, DEY, NOP = range(32, 43)

IMPLIED, IMMEDIATE, ZERO_PAGE, ZERO_PAGE_X, ZERO_PAGE_Y, POINTER_X, POINTER_Y = range(7)
ABSOLUTE, ABSOLUTE_X, ABSOLUTE_Y, INDIRECT = range(7, 11)

CARRY, ZERO, NO_INTERRUPTS, DECIMAL, FROM_PHP, ALWAYS_SET, OVERFLOW, NEGATIVE = (1 << bit for bit in range(8))

_READ_CYCLES = {IMMEDIATE: 2, ZERO_PAGE: 3, POINTER_X: 6, POINTER_Y: 5}  # any other takes 4
_PAGE_CROSSERS = (ABSOLUTE_X, ABSOLUTE_Y, POINTER_Y)

# Rows of the opcode chart repeat every 0x20, and a column has one mode.
_COLUMNS = {ZERO_PAGE: 0x04, ABSOLUTE: 0x0C, ZERO_PAGE_X: 0x14, ABSOLUTE_X: 0x1C}
_ACCUMULATOR_COLUMNS = _COLUMNS | {POINTER_X: 0x00, IMMEDIATE: 0x08, POINTER_Y: 0x10, ABSOLUTE_Y: 0x18}
_IRREGULAR = {
    LDX: {IMMEDIATE: 0xA2, ZERO_PAGE: 0xA6, ABSOLUTE: 0xAE, ZERO_PAGE_Y: 0xB6, ABSOLUTE_Y: 0xBE},
    LDY: {IMMEDIATE: 0xA0, ZERO_PAGE: 0xA4, ABSOLUTE: 0xAC, ZERO_PAGE_X: 0xB4, ABSOLUTE_X: 0xBC},
    STX: {ZERO_PAGE: 0x86, ABSOLUTE: 0x8E, ZERO_PAGE_Y: 0x96},
    STY: {ZERO_PAGE: 0x84, ABSOLUTE: 0x8C, ZERO_PAGE_X: 0x94},
    CPX: {IMMEDIATE: 0xE0, ZERO_PAGE: 0xE4, ABSOLUTE: 0xEC},
    CPY: {IMMEDIATE: 0xC0, ZERO_PAGE: 0xC4, ABSOLUTE: 0xCC},
    BIT: {ZERO_PAGE: 0x24, ABSOLUTE: 0x2C},
}
_TWO_CYCLES = {
    **{0x0A: ASL, 0x2A: ROL, 0x4A: LSR, 0x6A: ROR, 0xE8: INX, 0xC8: INY, 0xCA: DEX, 0x88: DEY},
    **{0xAA: TAX, 0xA8: TAY, 0x8A: TXA, 0x98: TYA, 0xBA: TSX, 0x9A: TXS},
}
_STACK = {0x48: (PHA, 3), 0x68: (PLA, 4), 0x08: (PHP, 3), 0x28: (PLP, 4), 0x60: (RTS, 6), 0x40: (RTI, 6)}
_JUMPS = {0x4C: (JMP, ABSOLUTE, 3), 0x6C: (JMP, INDIRECT, 5), 0x20: (JSR, ABSOLUTE, 6)}


def _addressed(operation: int, mode: int) -> tuple[int, int, int, int]:
    """A read pays for an index that crosses a page only when it does. A write always pays."""
    cycles = _READ_CYCLES.get(mode, 4) + (operation > BIT and mode in _PAGE_CROSSERS) + 2 * (ASL <= operation <= DEC)
    return operation, mode, cycles, 0


def _table() -> np.ndarray:
    rows = dict.fromkeys(range(256), (NOP, IMPLIED, 2, 0))
    for row, operation in enumerate((ORA, AND, EOR, ADC, STA, LDA, CMP, SBC)):
        rows |= {0x20 * row + 1 + at: _addressed(operation, mode) for mode, at in _ACCUMULATOR_COLUMNS.items()}
    for first, operation in {0x02: ASL, 0x22: ROL, 0x42: LSR, 0x62: ROR, 0xC2: DEC, 0xE2: INC}.items():
        rows |= {first + at: _addressed(operation, mode) for mode, at in _COLUMNS.items()}
    for operation, opcodes in _IRREGULAR.items():
        rows |= {opcode: _addressed(operation, mode) for mode, opcode in opcodes.items()}
    rows |= {opcode: (operation, IMPLIED, 2, 0) for opcode, operation in _TWO_CYCLES.items()}
    rows |= {opcode: (operation, IMPLIED, cycles, 0) for opcode, (operation, cycles) in _STACK.items()}
    rows |= {opcode: (*jump, 0) for opcode, jump in _JUMPS.items()}
    for opcode, flag in {0x10: NEGATIVE, 0x50: OVERFLOW, 0x90: CARRY, 0xD0: ZERO}.items():
        rows[opcode] = rows[opcode + 0x20] = BRANCH, IMMEDIATE, 2, flag
    for opcode, flag in {0x18: CARRY, 0x58: NO_INTERRUPTS, 0xD8: DECIMAL}.items():
        rows[opcode], rows[opcode + 0x20] = (CLEAR_FLAG, IMPLIED, 2, flag), (SET_FLAG, IMPLIED, 2, flag)
    rows[0xB8] = CLEAR_FLAG, IMPLIED, 2, OVERFLOW
    return np.array(list(rows.values()), dtype=np.uint8)


# A row per opcode: its operation, its mode, its cycles, and the flag that it tests or changes.
INSTRUCTIONS = _table()
