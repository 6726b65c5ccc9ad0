"""Batches of observations, each an array or a dict of arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np


def each_part(function: Callable[[Any], Any], arrays: Any) -> Any:
    return {key: function(part) for key, part in arrays.items()} if isinstance(arrays, dict) else function(arrays)


def rows_of(arrays: Any, rows: np.ndarray) -> Any:
    return each_part(lambda array: array.take(rows, axis=0), arrays)


def concatenate(batches: list[Any]) -> Any:
    if isinstance(batches[0], dict):
        return {key: np.concatenate([batch[key] for batch in batches]) for key in batches[0]}
    return np.concatenate(batches)
