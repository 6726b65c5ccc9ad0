"""NumPy's and Python's global streams for one copy alone, so that its game is the same in any batch."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

import numpy as np
from numpy.random.mtrand import get_bit_generator, set_bit_generator

from arcadelab.envs.outside.history import borrowed_global_streams


class OwnStreams:
    def __init__(self, *, with_python: bool) -> None:
        self._numpy = np.random.MT19937(0)
        # Python's can only be swapped by copying it, which takes longer than a small game's step.
        self._python = random.Random(0).getstate() if with_python else None

    @classmethod
    def if_used_by(cls, reset: Callable[[], None]) -> Self | None:
        """None if this reset neither seeds the global streams nor draws from them."""
        with borrowed_global_streams():
            python, numpy = random.getstate(), _numpy_state()
            reset()
            with_python, with_numpy = random.getstate() != python, _numpy_state() != numpy
        return cls(with_python=with_python) if with_python or with_numpy else None

    @contextmanager
    def in_use(self, seed: int | None = None) -> Iterator[None]:
        numpy_outside, python_outside = get_bit_generator(), self._python and random.getstate()
        set_bit_generator(self._numpy)
        if self._python:
            random.setstate(self._python)
        if seed is not None:
            np.random.seed(seed)
            if self._python:
                random.seed(seed)
        try:
            yield
        finally:
            set_bit_generator(numpy_outside)
            if python_outside:
                self._python = random.getstate()
                random.setstate(python_outside)


def _numpy_state() -> tuple[bytes, int, int]:
    _, words, place, has_spare, _ = np.random.get_state()
    return np.asarray(words).tobytes(), int(place), int(has_spare)
