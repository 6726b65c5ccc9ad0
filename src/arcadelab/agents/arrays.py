"""Batches of observations, each an array or a dict of arrays."""

from typing import Any

import numpy as np
import torch


def rows_of(arrays: Any, rows: np.ndarray) -> Any:
    if isinstance(arrays, dict):
        return {key: part.take(rows, axis=0) for key, part in arrays.items()}
    return arrays.take(rows, axis=0)


def concatenate(batches: list[Any]) -> Any:
    if isinstance(batches[0], dict):
        return {key: np.concatenate([batch[key] for batch in batches]) for key in batches[0]}
    return np.concatenate(batches)


def on_device(arrays: Any, device: torch.device) -> Any:
    """As tensors. A copy from pinned memory joins a GPU's queue, where a plain one waits until the queue is empty."""
    if isinstance(arrays, dict):
        return {key: on_device(part, device) for key, part in arrays.items()}
    if device.type == "cuda":
        return torch.as_tensor(arrays).pin_memory().to(device, non_blocking=True)
    return torch.as_tensor(arrays, device=device)
