"""A random stream for compiled games (SplitMix64), whose whole state is one number that is saved with the game.

A stream is a uint64 array of one element: a record field declared as `STREAM_FIELD`, or `streams[i : i + 1]`.
"""

import numpy as np
from numba import njit

STREAM_FIELD = ("stream", np.uint64, (1,))

_INCREMENT = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIXER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MIXER = np.uint64(0x94D049BB133111EB)


@njit(cache=True)
def seed_stream(stream: np.ndarray, seed: int) -> None:
    stream[0] = np.uint64(seed)


@njit(cache=True)
def next_bits(stream: np.ndarray) -> np.uint64:
    # Every operand is a uint64, because numba turns a mix of signed and unsigned into a float.
    stream[0] += _INCREMENT
    bits = stream[0]
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_MIXER
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_MIXER
    return bits ^ (bits >> np.uint64(31))


@njit(cache=True)
def uniform(stream: np.ndarray) -> float:
    """A number in [0, 1)."""
    return float(next_bits(stream) >> np.uint64(11)) / 2.0**53


@njit(cache=True)
def integer(stream: np.ndarray, low: int, high: int) -> int:
    """A whole number in [low, high), for ranges far below 2**53."""
    return low + int(uniform(stream) * (high - low))
