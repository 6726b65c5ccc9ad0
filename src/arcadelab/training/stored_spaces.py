"""Gymnasium spaces as JSON, so that a policy can be rebuilt without its game and without unpickling."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces

_MOST_NUMBERS = 10**8


def _bound(values: np.ndarray) -> Any:
    """One text if all are equal. Texts, since JSON has no infinity."""
    texts = [repr(value) for value in values.ravel()[: 1 if np.all(values == values.flat[0]) else None].tolist()]
    return texts[0] if len(texts) == 1 else texts


def space_to_json(space: spaces.Space[Any]) -> dict[str, Any]:
    match space:
        case spaces.Box():
            low, high = (_bound(bound + 0) for bound in (space.low, space.high))
            return {"type": "box", "shape": space.shape, "dtype": str(space.dtype), "low": low, "high": high}
        case spaces.Discrete():
            return {"type": "discrete", "n": int(space.n), "start": int(space.start)}
        case spaces.MultiDiscrete():
            return {"type": "multi-discrete", "n": space.nvec.tolist(), "start": space.start.tolist()}
        case spaces.MultiBinary():
            return {"type": "multi-binary", "n": np.asarray(space.n).tolist()}
        case spaces.Dict():
            return {"type": "dict", "parts": [[key, space_to_json(part)] for key, part in space.items()]}
        case spaces.Tuple():
            return {"type": "tuple", "parts": [space_to_json(part) for part in space]}
    return space_to_json(spaces.flatten_space(space))


def space_from_json(stored: dict[str, Any]) -> spaces.Space[Any]:
    match stored["type"]:
        case "box":
            shape, dtype = tuple(stored["shape"]), np.dtype(stored["dtype"])
            if math.prod(shape) > _MOST_NUMBERS:
                raise ValueError(f"a space is over the limit of {_MOST_NUMBERS:,} numbers")
            low, high = (
                np.resize(np.array(stored[side], np.longdouble), shape).astype(dtype) for side in ("low", "high")
            )
            return spaces.Box(low, high, shape, dtype.type)
        case "discrete":
            return spaces.Discrete(stored["n"], start=stored["start"])
        case "multi-discrete":
            return spaces.MultiDiscrete(stored["n"], start=stored["start"])
        case "multi-binary":
            return spaces.MultiBinary(stored["n"])
        case "dict":
            return spaces.Dict([(key, space_from_json(part)) for key, part in stored["parts"]])
        case "tuple":
            return spaces.Tuple(map(space_from_json, stored["parts"]))
    raise ValueError(f"unknown kind of space {stored['type']!r}")
