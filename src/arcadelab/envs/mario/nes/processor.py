"""The 6502, and the course of one frame."""

from collections.abc import Callable
from typing import cast

import numpy as np
from numba import njit

from arcadelab.envs.mario.nes import instructions as op
from arcadelab.envs.mario.nes import machine
from arcadelab.envs.mario.nes.instructions import CARRY, INSTRUCTIONS, NEGATIVE, OVERFLOW, ZERO
from arcadelab.envs.mario.nes.machine import DOTS_PER_CYCLE, Machine

_BLANK_VECTOR, _RESET_VECTOR = 0x7FFA, 0x7FFC
_INTERRUPT_CYCLES, _INTERRUPT_DELAY = 7, 12
# Numba computes with bytes as unsigned numbers, and makes a float of a variable that is sometimes signed.
_signed = cast(Callable[[int], int], np.int64)


def switch_on(machines: np.ndarray, program: np.ndarray) -> None:
    """`machines` holds one, here and in the other kernels: numba is quick to take an array from Python."""
    machines["pc"] = int.from_bytes(program[_RESET_VECTOR : _RESET_VECTOR + 2].tobytes(), "little")


@njit(cache=True)
def play_frame(machines: np.ndarray, program: np.ndarray, tiles: np.ndarray, buttons: int) -> None:
    nes = machines[0]
    nes.buttons = buttons
    _run(nes, program, tiles, machine.BLANK_BEGINS)
    if nes.frame > 0:  # the picture chip signals nothing while it warms up
        nes.status |= machine.IN_BLANK
        _run(nes, program, tiles, machine.BLANK_BEGINS + _INTERRUPT_DELAY)
        if nes.control & machine.INTERRUPTS:
            _interrupt(nes, program)
    _run(nes, program, tiles, machine.PICTURE_BEGINS)
    machine.note_lines(nes, 0)
    _run(nes, program, tiles, machine.FRAME_ENDS)
    nes.status = machine.HIT if nes.mask & machine.SHOWS_SPRITES else 0
    nes.dot -= machine.FRAME_ENDS - nes.frame % 2  # every other frame is a dot short
    nes.frame += 1


@njit(cache=True)
def _interrupt(nes: Machine, program: np.ndarray) -> None:
    for value in (nes.pc >> 8, nes.pc, nes.flags | op.ALWAYS_SET):
        _push(nes, value)
    nes.flags |= op.NO_INTERRUPTS
    nes.pc = program[_BLANK_VECTOR] | program[_BLANK_VECTOR + 1] << 8
    nes.dot += _INTERRUPT_CYCLES * DOTS_PER_CYCLE


@njit(cache=True)
def _push(nes: Machine, value: int) -> None:
    nes.ram[0x100 | nes.stack & 0xFF] = value
    nes.stack = nes.stack - 1 & 0xFF


@njit(cache=True)
def _pull(nes: Machine) -> int:
    nes.stack = nes.stack + 1 & 0xFF
    return _signed(nes.ram[0x100 | nes.stack])


@njit(cache=True)
def _run(nes: Machine, program: np.ndarray, tiles: np.ndarray, until: int) -> None:
    """One function, so that the registers stay in the host's own. Code runs from the cartridge alone."""
    pc, a, x, y, flags, dot, ram = nes.pc, nes.a, nes.x, nes.y, nes.flags, nes.dot, nes.ram
    while dot < until:
        begun, opcode = pc, program[pc & 0x7FFF]
        operation, mode = INSTRUCTIONS[opcode, 0], INSTRUCTIONS[opcode, 1]
        dot += INSTRUCTIONS[opcode, 2] * DOTS_PER_CYCLE
        address = unindexed = _signed(program[pc + 1 & 0x7FFF])
        pc += 1 + (mode != op.IMPLIED) + (mode >= op.ABSOLUTE)

        if mode >= op.ABSOLUTE:
            unindexed |= _signed(program[begun + 2 & 0x7FFF]) << 8
            address = unindexed + x * (mode == op.ABSOLUTE_X) + y * (mode == op.ABSOLUTE_Y) & 0xFFFF
        elif mode == op.POINTER_Y:
            unindexed = _signed(ram[address]) | _signed(ram[address + 1 & 0xFF]) << 8
            address = unindexed + y & 0xFFFF
        elif mode == op.POINTER_X:
            address = unindexed = _signed(ram[address + x & 0xFF]) | _signed(ram[address + x + 1 & 0xFF]) << 8
        else:
            address = address + x * (mode == op.ZERO_PAGE_X) + y * (mode == op.ZERO_PAGE_Y) & 0xFF

        value = a if mode == op.IMPLIED else address
        if operation <= op.DEC and mode > op.IMMEDIATE:
            dot += DOTS_PER_CYCLE * (operation <= op.BIT and address >> 8 != unindexed >> 8)
            if address < 0x2000:
                value = _signed(ram[address & 0x7FF])
            elif address >= 0x8000:
                value = _signed(program[address & 0x7FFF])
            else:
                value = machine.read_port(nes, tiles, address, dot)

        result = -1  # what the negative and zero flags will describe
        if operation == op.LDA:
            a = result = value
        elif operation == op.LDX:
            x = result = value
        elif operation == op.LDY:
            y = result = value
        elif operation == op.ORA:
            a = result = a | value
        elif operation == op.AND:
            a = result = a & value
        elif operation == op.EOR:
            a = result = a ^ value
        elif operation == op.ADC or operation == op.SBC:
            value ^= 0xFF * (operation == op.SBC)
            total = a + value + (flags & CARRY)
            flags = flags & ~(CARRY | OVERFLOW) | total >> 8 | ((a ^ total) & (value ^ total) & 0x80) >> 1
            a = result = total & 0xFF
        elif operation == op.CMP or operation == op.CPX or operation == op.CPY:
            compared = a if operation == op.CMP else x if operation == op.CPX else y
            flags, result = flags & ~CARRY | (compared >= value), compared - value & 0xFF
        elif operation == op.BIT:
            flags = flags & ~(NEGATIVE | OVERFLOW | ZERO) | value & (NEGATIVE | OVERFLOW) | ZERO * (a & value == 0)
        elif operation == op.ASL or operation == op.ROL:
            result = (value << 1 | flags & CARRY * (operation == op.ROL)) & 0xFF
            flags = flags & ~CARRY | value >> 7
        elif operation == op.LSR or operation == op.ROR:
            result = value >> 1 | (flags & CARRY * (operation == op.ROR)) << 7
            flags = flags & ~CARRY | value & 1
        elif operation == op.INC or operation == op.DEC:
            result = value + (1 if operation == op.INC else -1) & 0xFF
        elif operation == op.BRANCH:
            if (flags & INSTRUCTIONS[opcode, 3] != 0) == (opcode & 0x20 != 0):
                target = pc + (value ^ 0x80) - 0x80
                dot, pc = dot + DOTS_PER_CYCLE * (1 + (target >> 8 != pc >> 8)), target
        elif operation == op.JMP:
            pc = address
            if mode == op.INDIRECT:
                pc = _signed(ram[address & 0x7FF]) | _signed(ram[address + 1 & 0x7FF]) << 8
            elif pc == begun and dot < until:  # the idle loop, which only an interrupt leaves
                dot = until + (dot - until) % (INSTRUCTIONS[opcode, 2] * DOTS_PER_CYCLE)
        elif operation == op.JSR:
            _push(nes, pc - 1 >> 8)
            _push(nes, pc - 1)
            pc = address
        elif operation == op.RTS:
            pc = (_pull(nes) | _pull(nes) << 8) + 1
        elif operation == op.RTI:
            flags = _pull(nes)
            pc = _pull(nes) | _pull(nes) << 8
        elif operation == op.PHA:
            _push(nes, a)
        elif operation == op.PLA:
            a = result = _pull(nes)
        elif operation == op.PHP:
            _push(nes, flags | op.FROM_PHP | op.ALWAYS_SET)
        elif operation == op.PLP:
            flags = _pull(nes) & ~op.FROM_PHP
        elif operation == op.SET_FLAG:
            flags |= INSTRUCTIONS[opcode, 3]
        elif operation == op.CLEAR_FLAG:
            flags &= ~_signed(INSTRUCTIONS[opcode, 3])
        elif operation == op.TAX:
            x = result = a
        elif operation == op.TAY:
            y = result = a
        elif operation == op.TXA:
            a = result = x
        elif operation == op.TYA:
            a = result = y
        elif operation == op.TSX:
            x = result = nes.stack
        elif operation == op.TXS:
            nes.stack = x
        elif operation == op.INX or operation == op.DEX:
            x = result = x + (1 if operation == op.INX else -1) & 0xFF
        elif operation == op.INY or operation == op.DEY:
            y = result = y + (1 if operation == op.INY else -1) & 0xFF

        if result >= 0:
            flags = flags & ~(NEGATIVE | ZERO) | result & NEGATIVE | ZERO * (result == 0)
        if op.ASL <= operation <= op.STY:
            stored = result if operation <= op.DEC else a if operation == op.STA else x if operation == op.STX else y
            if mode == op.IMPLIED:
                a = stored
            elif address < 0x2000:
                ram[address & 0x7FF] = stored
            else:
                dot += DOTS_PER_CYCLE * machine.write_port(nes, address, stored, dot)
    nes.pc, nes.a, nes.x, nes.y, nes.flags, nes.dot = pc, a, x, y, flags, dot
