"""Batches of observations, each an array or a dict of arrays."""

from typing import Any

import numpy as np


def rows_of(arrays: Any, rows: np.ndarray) -> Any:
    if isinstance(arrays, dict):
        return {key: part.take(rows, axis=0) for key, part in arrays.items()}
    return arrays.take(rows, axis=0)


def concatenate(batches: list[Any]) -> Any:
    if isinstance(batches[0], dict):
        return {key: np.concatenate([batch[key] for batch in batches]) for key in batches[0]}
    return np.concatenate(batches)
