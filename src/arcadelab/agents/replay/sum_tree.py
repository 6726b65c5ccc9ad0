"""Drawing slots in proportion to their priorities, in logarithmic time."""

import numpy as np
from numba import njit

_ROOT = 1  # node i has the children 2i and 2i + 1; the leaves are the second half of the array


@njit(cache=True)
def _assign(nodes: np.ndarray, slots: np.ndarray, priorities: np.ndarray) -> None:
    for position, slot in enumerate(slots):
        node = len(nodes) // 2 + slot
        nodes[node] = priorities[position]
        while node > _ROOT:
            node //= 2
            nodes[node] = nodes[2 * node] + nodes[2 * node + 1]  # summed anew, so rounding errors never build up


@njit(cache=True)
def _find(nodes: np.ndarray, masses: np.ndarray) -> np.ndarray:
    first_leaf = len(nodes) // 2
    slots = np.empty(len(masses), np.int64)
    for position, mass in enumerate(masses):
        node = _ROOT
        while node < first_leaf:
            node *= 2
            if mass >= nodes[node] and nodes[node + 1] > 0:  # rounding must not lead into an empty branch
                mass -= nodes[node]
                node += 1
        slots[position] = node - first_leaf
    return slots


class SumTree:
    def __init__(self, size: int) -> None:
        leaves = 2 ** (size - 1).bit_length()  # the next power of two
        self.nodes = np.zeros(2 * leaves)

    def assign(self, slots: np.ndarray, priorities: np.ndarray) -> None:
        _assign(self.nodes, slots, priorities)

    def priorities(self, slots: np.ndarray) -> np.ndarray:
        return self.nodes[len(self.nodes) // 2 + slots]

    def find(self, shares: np.ndarray) -> np.ndarray:
        """The slots at these shares, from 0 to 1, of the running total of priorities."""
        return _find(self.nodes, shares * self.nodes[_ROOT])
