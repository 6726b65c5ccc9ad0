"""Finding the values that are not 0, eight at a time and with no branch, since the processor could predict none."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

_AT_ONCE = 8
_BITS = np.arange(2**_AT_ONCE)[:, None] >> np.arange(_AT_ONCE) & 1
_SET_BITS_FIRST = np.argsort(1 - _BITS, axis=1, kind="stable").astype(np.uint8)  # by byte


@njit(cache=True, inline="always")
def find_nonzero(values: np.ndarray, start: int, size: int, places: np.ndarray) -> int:
    """Write their places among the `size` values from `start`, and count them. `size` is a multiple of 8."""
    count = 0
    for first in range(0, size, _AT_ONCE):
        count += _note_eight((values, _SET_BITS_FIRST, places), (start, first, count))
    return count


def _type_eight(_typing: Any, arrays: Any, numbers: Any) -> Any:
    assert [each.dtype for each in arrays] == [types.float32, types.uint8, types.uint32]
    return types.intp(arrays, types.UniTuple(types.intp, 3)), _build_eight


_note_eight: Any = intrinsic(_type_eight)


def _build_eight(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    parts = zip(signature.args[0], cgutils.unpack_tuple(builder, arguments[0]), strict=True)
    values, table, places = (context.make_array(kind)(context, builder, part).data for kind, part in parts)
    start, first, count = cgutils.unpack_tuple(builder, arguments[1])
    index, whole = start.type, ir.VectorType(ir.IntType(32), _AT_ONCE)

    def eight(pointer: Any, offset: Any, kind: Any) -> Any:
        return builder.bitcast(builder.gep(pointer, [offset]), ir.VectorType(kind, _AT_ONCE).as_pointer())

    numbers = builder.load(eight(values, builder.add(start, first), ir.FloatType()), align=4)
    are_nonzero = builder.fcmp_unordered("!=", numbers, numbers.type(None))
    byte = builder.zext(builder.bitcast(are_nonzero, ir.IntType(_AT_ONCE)), index)
    lanes = builder.load(eight(table, builder.mul(byte, index(_AT_ONCE)), ir.IntType(8)), align=1)
    one = builder.insert_element(whole(None), builder.trunc(first, whole.element), index(0))
    found = builder.add(builder.zext(lanes, whole), builder.shuffle_vector(one, one, whole(None)))
    builder.store(found, eight(places, count, whole.element), align=4)
    return builder.ctpop(byte)
