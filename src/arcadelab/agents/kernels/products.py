"""Arithmetic that reads through tables of offsets, so that a convolution copies no patches.

It works on strips of adjacent float32 values, and checks no offset. It is written in LLVM's vectors, since numba keeps
no array in registers.
"""

from typing import Any

import numpy as np
import torch
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

_INSTRUCTIONS = torch.backends.cpu.get_cpu_capability()
SUITS_THIS_CPU = _INSTRUCTIONS in ("AVX2", "AVX512")  # where it has been measured against torch
STRIP = 16
# A tile's sums stay in registers. Those of AVX2 hold 6 rows of one strip, and those of AVX-512 more.
_ROWS = 6
_WIDE = 2 if _INSTRUCTIONS == "AVX512" else 1
_GROUP = 4  # strips of a weighted sum that stay in registers
_VECTOR = ir.VectorType(ir.FloatType(), STRIP)

# Values, rows and columns. An element is `values[rows[row] + columns[column]]`.
Matrix = tuple[np.ndarray, np.ndarray, np.ndarray]


def _place(builder: Any, pointer: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(pointer, [offset]), _VECTOR.as_pointer())


def _multiply_add(builder: Any, number: Any, strip: Any, total: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
    spread = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), STRIP)(None))
    kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
    fused = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{STRIP}f32")
    return builder.call(fused, [spread, strip, total])


def _arrays(context: Any, builder: Any, kinds: Any, arrays: Any) -> list[Any]:
    parts = zip(kinds, cgutils.unpack_tuple(builder, arrays), strict=True)
    return [context.make_array(kind)(context, builder, part) for kind, part in parts]


def _item(builder: Any, array: Any, position: Any) -> Any:
    return builder.load(builder.gep(array.data, [position]))


@njit(cache=True)
def rectified_product(out: np.ndarray, left: Matrix, right: np.ndarray, bias: np.ndarray) -> None:
    """`out = maximum(left @ right + bias, 0)`. `out` and `right` are flat, and a whole number of strips wide."""
    rows, columns = len(left[1]), len(bias)
    wide_columns = columns - columns % (_WIDE * STRIP)
    for column in range(0, wide_columns, _WIDE * STRIP):
        for row in range(0, rows, _ROWS):
            _write_tile((out, *left, right, bias), row, column, _WIDE)
    for column in range(wide_columns, columns, STRIP):
        for row in range(0, rows, _ROWS):
            _write_tile((out, *left, right, bias), row, column, 1)


def _type_tile(_typing: Any, arrays: Any, row: Any, column: Any, strips: Any) -> Any:
    return types.void(arrays, row, column, strips), _build_tile


_write_tile: Any = intrinsic(prefer_literal=True)(_type_tile)


def _build_tile(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    arrays, first_row, first_column, _ = arguments
    out, left, left_rows, terms, right, bias = _arrays(context, builder, signature.args[0], arrays)
    index = first_row.type

    def moved(pointer: Any, offsets: Any, position: Any) -> Any:
        return builder.gep(pointer, [_item(builder, offsets, position)])

    def strip_at(matrix: Any, row: Any, column: Any) -> Any:
        return _place(builder, matrix.data, builder.add(builder.mul(row, bias.nitems), column))

    # The last tile may be short. Its spare rows repeat its first.
    wanted = [builder.add(first_row, index(step)) for step in range(_ROWS)]
    rows = [builder.select(builder.icmp_signed("<", row, left_rows.nitems), row, first_row) for row in wanted]
    columns = [builder.add(first_column, index(step * STRIP)) for step in range(signature.args[-1].literal_value)]
    lefts = [moved(left.data, left_rows, row) for row in rows]
    biases = [builder.load(_place(builder, bias.data, column), align=4) for column in columns]
    sums = [[cgutils.alloca_once_value(builder, each) for each in biases] for _ in rows]
    with cgutils.for_range(builder, terms.nitems) as term:
        strips = [builder.load(strip_at(right, term.index, column), align=4) for column in columns]
        for start, totals in zip(lefts, sums, strict=True):
            number = builder.load(moved(start, terms, term.index))
            for strip, total in zip(strips, totals, strict=True):
                builder.store(_multiply_add(builder, number, strip, builder.load(total)), total)
    for row, totals in zip(rows, sums, strict=True):
        for column, total in zip(columns, totals, strict=True):
            value, zero = builder.load(total), _VECTOR(None)
            rectified = builder.select(builder.fcmp_ordered("<", value, zero), zero, value)  # a NaN stays
            builder.store(rectified, strip_at(out, row, column), align=4)


@njit(cache=True, inline="always")
def add_weighted_rows(out: Any, start: int, rows: Any, terms: Any, count: int) -> None:
    """Add a weighted sum of `count` rows to the row of `out` that begins at `start`.

    `out` and `rows` are each values, and the offsets of a row's strips. `terms` are each row's start, and its weight.
    """
    strips = len(out[1])
    in_groups = strips - strips % _GROUP
    for strip in range(0, in_groups, _GROUP):
        _add_group((*out, *rows, *terms), (start, strip, count), _GROUP)
    for strip in range(in_groups, strips):
        _add_group((*out, *rows, *terms), (start, strip, count), 1)


def _type_group(_typing: Any, arrays: Any, numbers: Any, strips: Any) -> Any:
    return types.void(arrays, types.UniTuple(types.intp, 3), strips), _build_group


_add_group: Any = intrinsic(prefer_literal=True)(_type_group)


def _build_group(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    out, out_strips, rows, row_strips, starts, weights = _arrays(context, builder, signature.args[0], arguments[0])
    start, first, count = cgutils.unpack_tuple(builder, arguments[1])
    strips = [builder.add(first, first.type(step)) for step in range(signature.args[-1].literal_value)]
    targets = [_place(builder, out.data, builder.add(start, _item(builder, out_strips, strip))) for strip in strips]
    sources = [builder.gep(rows.data, [_item(builder, row_strips, strip)]) for strip in strips]
    sums = [cgutils.alloca_once_value(builder, builder.load(target, align=4)) for target in targets]
    with cgutils.for_range(builder, count) as term:
        row, weight = _item(builder, starts, term.index), _item(builder, weights, term.index)
        for source, total in zip(sources, sums, strict=True):
            strip = builder.load(_place(builder, source, row), align=4)
            builder.store(_multiply_add(builder, weight, strip, builder.load(total)), total)
    for target, total in zip(targets, sums, strict=True):
        builder.store(builder.load(total), target, align=4)
