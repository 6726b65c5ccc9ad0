"""`Lanes`: a vector of floats that compiled code computes with as if it were one number.

numba keeps no array in registers, so its own loops reach a fraction of the processor's speed on small matrices.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, overload, register_model

# numba's cache is keyed by these. By any other sign, kernels of two widths could meet, and write outside their tiles.
_, _, _FEATURES = cpu_target.target_context.codegen().magic_tuple()
LANES = 32 if "+avx512f" in _FEATURES.split(",") else 16  # two registers
BLOCK = 8  # the side of a square that `transpose_block` turns over

_intrinsic: Callable[..., Any] = intrinsic  # mypy would count the typing context among the arguments
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_MAY_FUSE = ("contract",)  # a product and a sum may become one instruction


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(f"lanes{LANES}")


_LANES = LanesType()


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _indices(positions: list[int]) -> Any:
    return ir.Constant(ir.VectorType(ir.IntType(32), len(positions)), positions)


def _of_lanes(build: Callable[..., Any]) -> Callable[..., Any]:
    """A code generator, from one that expects vectors. A plain number is copied to every lane."""

    def as_vector(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if kind == _LANES:
            return value
        number = context.cast(builder, value, kind, types.float32)
        first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _indices([0] * LANES))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(signature.args, arguments, strict=True)
        return build(builder, *(as_vector(context, builder, kind, value) for kind, value in pairs))

    return generate


def _unary(build: Callable[..., Any]) -> Any:
    return intrinsic(lambda _typing, value: (_LANES(value), _of_lanes(build)))


def _binary(build: Callable[..., Any]) -> Any:
    return intrinsic(lambda _typing, left, right: (_LANES(left, right), _of_lanes(build)))


def _overload_operator(name: str, instruction: str) -> None:
    compute = _binary(lambda builder, left, right: getattr(builder, instruction)(left, right, flags=_MAY_FUSE))

    def choose(left: Any, right: Any) -> Any:
        def implementation(left: Any, right: Any) -> Any:
            return compute(left, right)

        return implementation if _LANES in (left, right) else None

    for function in (getattr(operator, name), getattr(operator, f"i{name}")):
        overload(function)(choose)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _overload_operator(_name, _instruction)


def _square_root(builder: Any, value: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f32"), [value])


spread = _unary(lambda builder, value: value)
sqrt = _unary(_square_root)
# A NaN in the first argument stays NaN, so that a run that has diverged is noticed.
at_least = _binary(lambda builder, value, floor: builder.select(builder.fcmp_ordered("<", value, floor), floor, value))
at_most = _binary(lambda builder, value, top: builder.select(builder.fcmp_ordered(">", value, top), top, value))
where_positive = _binary(
    lambda builder, gate, value: builder.select(builder.fcmp_ordered(">", gate, _VECTOR(None)), value, _VECTOR(None))
)


def _pointer(context: Any, builder: Any, kind: Any, array: Any, indices: Any, vector: Any) -> Any:
    view = context.make_array(kind)(context, builder, array)
    return builder.bitcast(cgutils.get_item_pointer(context, builder, kind, view, indices), vector.as_pointer())


def _is_tiles(kind: Any) -> bool:
    return bool(kind == types.float32[:, :, ::1])


@_intrinsic
def load(_typing: Any, tiles: Any, tile: Any, row: Any) -> Any:
    """`tiles[tile, row]`, with no check of the indices."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, *indices = arguments
        place = _pointer(context, builder, tiles, array, [*indices, indices[0].type(0)], _VECTOR)
        return builder.load(place, align=4)

    return (_LANES(tiles, types.intp, types.intp), generate) if _is_tiles(tiles) else None


@_intrinsic
def store(_typing: Any, array: Any, first: Any, second: Any, value: Any) -> Any:
    """Write at `array[first, second]`, with no check of the indices: a row of tiles, or on along a matrix's row."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        target, *indices, vector = arguments
        corner = [*indices, indices[0].type(0)][: array.ndim]
        builder.store(vector, _pointer(context, builder, array, target, corner, _VECTOR), align=4)

    fits = _is_tiles(array) or array == types.float32[:, ::1]
    return (types.void(array, types.intp, types.intp, _LANES), generate) if fits else None


@_intrinsic
def total(_typing: Any, value: Any) -> Any:
    """The sum of the lanes."""

    def build(builder: Any, vector: Any) -> Any:
        while (half := vector.type.count // 2) > 0:
            low, high = (_indices(list(range(start, start + half))) for start in (0, half))
            vector = builder.fadd(*(builder.shuffle_vector(vector, vector, part) for part in (low, high)))
        return builder.extract_element(vector, ir.IntType(32)(0))

    return types.float32(value), _of_lanes(build)


@_intrinsic
def transpose_block(_typing: Any, out: Any, out_corner: Any, tiles: Any, corner: Any) -> Any:
    """Copy a square of BLOCK rows and lanes, turned over. A corner is (tile, row, lane), and is not checked."""
    line = ir.VectorType(ir.FloatType(), BLOCK)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def places(array: Any, start: Any) -> list[Any]:
            tile, row, lane = cgutils.unpack_tuple(builder, start)
            rows = [builder.add(row, row.type(step)) for step in range(BLOCK)]
            return [_pointer(context, builder, tiles, array, [tile, each, lane], line) for each in rows]

        lines = [builder.load(place, align=4) for place in places(*arguments[2:])]
        for bit in (1, 2, 4):  # each round swaps this bit of the row's number with that of the lane's
            low = _indices([BLOCK + lane - bit if lane & bit else lane for lane in range(BLOCK)])
            high = _indices([BLOCK + lane if lane & bit else lane + bit for lane in range(BLOCK)])
            lines = [
                builder.shuffle_vector(lines[row & ~bit], lines[row | bit], high if row & bit else low)
                for row in range(BLOCK)
            ]
        for turned, place in zip(lines, places(*arguments[:2]), strict=True):
            builder.store(turned, place, align=4)

    triple = types.UniTuple(types.intp, 3)
    return (types.void(out, triple, tiles, triple), generate) if _is_tiles(out) and _is_tiles(tiles) else None
