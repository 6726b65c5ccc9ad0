"""Stacked images, stored as single compressed frames. Imports no torch, so that a plan can size a replay."""

from typing import Any, NamedTuple

import lz4.block
import numpy as np

_PAGE_BYTES = 2**22
_LENGTH_BYTES = 4
_OBSERVATION, _NEXT = 0, 1


def compress(frame: bytes) -> bytes:
    packed: bytes = lz4.block.compress(frame, store_size=False)
    return packed


class Stacks(NamedTuple):
    """Stacks that share their frames. Those of consecutive steps take a fraction of their full size."""

    frames: np.ndarray
    numbers: np.ndarray  # of each stack's frames
    shape: tuple[int, ...]  # of a stack

    def at(self, rows: np.ndarray | slice) -> np.ndarray:
        return self.frames.take(self.numbers[rows], axis=0).reshape(-1, *self.shape)


class FrameStore:
    """Frames go into pages that only grow, and a stack is a list of addresses in them.

    Frames are shared by comparing their pixels, so any stream of images comes back exactly, stacked or not.
    """

    def __init__(self, shape: tuple[int, ...], rows: int, n_envs: int, channels_per_frame: int) -> None:
        if channels_per_frame < 1 or shape[0] % channels_per_frame:
            raise ValueError(f"channels_per_frame must divide the {shape[0]} channels; it is {channels_per_frame}")
        self._shape = shape
        self._depth = shape[0] // channels_per_frame
        self._frame_bytes = int(np.prod(shape)) // self._depth
        self._page_bytes = max(_PAGE_BYTES, 2 * self._frame_bytes)
        self._addresses = np.zeros((rows, n_envs, 2, self._depth), np.int64)
        self._pages: dict[int, bytearray] = {0: bytearray()}
        self._open_page = 0
        self._latest: list[dict[bytes, int]] = [{} for _ in range(n_envs)]

    @property
    def nbytes(self) -> int:
        return self._addresses.nbytes + sum(map(len, self._pages.values()))

    def add(self, time: int, observations: np.ndarray, next_observations: np.ndarray) -> None:
        rows = len(self._addresses)
        first_page_before = self._open_page
        row = self._addresses[time % rows]
        # A frame that never changes is written anew once per lap, or it would keep every later page alive.
        oldest_shared = int(row.max())
        for env, addresses in enumerate(row):
            addresses[_OBSERVATION] = self._keep(env, observations[env], oldest_shared)
            addresses[_NEXT] = self._keep(env, next_observations[env], oldest_shared)
        if self._open_page != first_page_before and time >= rows:
            # No transition uses a frame older than the oldest transition's oldest.
            first_needed = self._addresses[(time + 1) % rows].min() // self._page_bytes
            self._pages = {number: page for number, page in self._pages.items() if number >= first_needed}

    def _keep(self, env: int, stack: np.ndarray, oldest_shared: int) -> list[int]:
        """The addresses of a stack's frames, writing those that the environment's last stack did not have."""
        pixels, size = np.asarray(stack, np.uint8).tobytes(), self._frame_bytes
        known = self._latest[env]
        frames = [pixels[start : start + size] for start in range(0, len(pixels), size)]
        for frame in frames:
            if known.get(frame, -1) < oldest_shared:
                known[frame] = self._write(frame)
        self._latest[env] = {frame: known[frame] for frame in frames}
        return [known[frame] for frame in frames]

    def _write(self, frame: bytes) -> int:
        packed = compress(frame)
        page = self._pages[self._open_page]
        if len(page) + _LENGTH_BYTES + len(packed) > self._page_bytes:
            self._pages[self._open_page] = page.copy()  # sheds the room that it kept for growing
            self._open_page += 1
            page = self._pages[self._open_page] = bytearray()
        address = self._open_page * self._page_bytes + len(page)
        page += len(packed).to_bytes(_LENGTH_BYTES) + packed
        return address

    def _read(self, address: int) -> bytes:
        number, offset = divmod(address, self._page_bytes)
        page, start = self._pages[number], offset + _LENGTH_BYTES
        length = int.from_bytes(page[offset:start])
        frame: bytes = lz4.block.decompress(page[start : start + length], self._frame_bytes)
        return frame

    def unpack(self, places: Any, next_places: Any) -> Stacks:
        """The observations at `places`, followed by the next observations at `next_places`."""
        sides = ((places, _OBSERVATION), (next_places, _NEXT))
        wanted = np.concatenate(
            [self._addresses[times % len(self._addresses), envs, side] for (times, envs), side in sides]
        )
        addresses, numbers = np.unique(wanted, return_inverse=True)
        pixels = b"".join(map(self._read, addresses.tolist()))
        frames = np.frombuffer(pixels, np.uint8).reshape(len(addresses), -1)
        return Stacks(frames, numbers.reshape(wanted.shape), self._shape)

    def get(self, places: Any, next_places: Any) -> tuple[np.ndarray, np.ndarray]:
        stacks, count = self.unpack(places, next_places).at(slice(None)), len(places[0])
        return stacks[:count], stacks[count:]

    def state_dict(self) -> dict[str, Any]:
        full = {str(number): page for number, page in self._pages.items() if number != self._open_page}
        return {
            "addresses": self._addresses,
            "sealed": full,  # never changes, so a checkpoint writes each page once
            "open_page": self._open_page,
            "open": bytes(self._pages[self._open_page]),
            "latest": [list(known.values()) for known in self._latest],
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._addresses, self._open_page = state["addresses"], state["open_page"]
        self._pages = {int(number): page for number, page in state["sealed"].items()}
        self._pages[self._open_page] = bytearray(state["open"])
        self._latest = [{self._read(address): address for address in addresses} for addresses in state["latest"]]
