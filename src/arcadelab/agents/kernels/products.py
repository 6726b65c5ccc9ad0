"""Matrix products that read and write through tables of offsets, so that a convolution copies no patches."""

from typing import Any

import numpy as np
import torch
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

_INSTRUCTIONS = torch.backends.cpu.get_cpu_capability()
SUITS_THIS_CPU = _INSTRUCTIONS in ("AVX2", "AVX512")  # where it has been measured against torch
LANES = 16
# A tile's sums stay in registers. Those of AVX-512 hold 6 rows of 4 vectors, and those of AVX2 6 rows of 1.
_ROWS = 6
_WIDE, _NARROW = (4, 2) if _INSTRUCTIONS == "AVX512" else (1, 1)

# Values, rows and columns. An element is `values[rows[row] + columns[column]]`.
Matrix = tuple[np.ndarray, np.ndarray, np.ndarray]


@njit(cache=True)
def add_product(out: Matrix, left: Matrix, right: Matrix) -> None:
    """`out += left @ right`, in float32 and with no check of the offsets.

    The columns of `out` and `right` must be an even number of runs of LANES adjacent values.
    """
    rows, columns = len(out[1]), len(out[2])
    wide_columns = columns - columns % (_WIDE * LANES)
    for column in range(0, wide_columns, _WIDE * LANES):
        for row in range(0, rows, _ROWS):
            _add_tile((out, left, right), row, column, _WIDE)
    for column in range(wide_columns, columns, _NARROW * LANES):
        for row in range(0, rows, _ROWS):
            _add_tile((out, left, right), row, column, _NARROW)


def _type_tile(_typing: Any, matrices: Any, row: Any, column: Any, vectors: Any) -> Any:
    return types.void(matrices, row, column, vectors), _build_tile


_add_tile: Any = intrinsic(prefer_literal=True)(_type_tile)


def _build_tile(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    """Written in LLVM's vectors, since numba keeps no array in registers."""
    matrices, first_row, first_column, _ = arguments
    arrays = []
    for kinds, matrix in zip(signature.args[0], cgutils.unpack_tuple(builder, matrices), strict=True):
        parts = zip(kinds, cgutils.unpack_tuple(builder, matrix), strict=True)
        arrays.append([context.make_array(kind)(context, builder, part) for kind, part in parts])
    (out, out_rows, out_columns), (left, left_rows, left_columns), (right, right_rows, right_columns) = arrays
    index, vector = first_row.type, ir.VectorType(ir.FloatType(), LANES)
    multiply_add = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{LANES}f32"
    )

    def moved(pointer: Any, offsets: Any, position: Any) -> Any:
        return builder.gep(pointer, [builder.load(builder.gep(offsets.data, [position]))])

    def as_vector(pointer: Any) -> Any:
        return builder.bitcast(pointer, vector.as_pointer())

    rows = [builder.add(first_row, index(step)) for step in range(_ROWS)]
    columns = [builder.add(first_column, index(step * LANES)) for step in range(signature.args[-1].literal_value)]
    # The last tile may be short. Its spare rows repeat its first, and are not stored.
    are_real = [builder.icmp_signed("<", row, out_rows.nitems) for row in rows]
    lefts = [
        moved(left.data, left_rows, builder.select(real, row, first_row))
        for real, row in zip(are_real, rows, strict=True)
    ]
    rights = [moved(right.data, right_columns, column) for column in columns]
    sums = [[cgutils.alloca_once_value(builder, vector(None)) for _ in columns] for _ in rows]
    with cgutils.for_range(builder, left_columns.nitems) as term:
        factors = [builder.load(as_vector(moved(start, right_rows, term.index)), align=4) for start in rights]
        for start, totals in zip(lefts, sums, strict=True):
            one = builder.insert_element(vector(None), builder.load(moved(start, left_columns, term.index)), index(0))
            spread = builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), LANES)(None))
            for factor, total in zip(factors, totals, strict=True):
                builder.store(builder.call(multiply_add, [spread, factor, builder.load(total)]), total)
    for real, row, totals in zip(are_real, rows, sums, strict=True):
        with builder.if_then(real, likely=True):
            start = moved(out.data, out_rows, row)
            for column, total in zip(columns, totals, strict=True):
                place = as_vector(moved(start, out_columns, column))
                builder.store(builder.fadd(builder.load(place, align=4), builder.load(total)), place, align=4)
