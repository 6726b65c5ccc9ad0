"""TensorBoard's event files. Its own loader checks sums in pure Python, which takes minutes on a long run."""

import re
import struct
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from google.protobuf.message import DecodeError
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.types_pb2 import DT_DOUBLE, DT_FLOAT
from tensorboard.util.tensor_util import make_ndarray

from arcadelab.errors import InputError
from arcadelab.results.outside.limits import LARGEST_EVENTS_MB, check_size
from arcadelab.results.outside.scalars import Scalars

_HEAD = struct.Struct("<QI")  # a record's length and its checksum
_TAIL_BYTES = 4
# Tianshou and CleanRL log their arguments as text.
_GAME = re.compile(rb"\b(?:task|env_id|env)['\"]?[=|:] ?['\"]?((?:\w+/)?[\w-]+-v\d+)")


def read_events(paths: Sequence[Path]) -> tuple[Scalars, str]:
    """The numbers of one run, and its game if they name it. A later file takes over from the step where it resumed."""
    scalars: Scalars = {}
    game = ""
    for path in sorted(paths):
        piece, named = _read(path)
        game = named or game
        for tag, (steps, values) in piece.items():
            old_steps, old_values = scalars.get(tag, (steps[:0], values[:0]))
            kept = old_steps < steps[0]
            if not kept.any():  # it started afresh, which `run_of` refuses if this tag is the score
                kept[:] = True
            scalars[tag] = np.append(old_steps[kept], steps), np.append(old_values[kept], values)
    return scalars, game


def _read(path: Path) -> tuple[Scalars, str]:
    points: dict[str, array[float]] = defaultdict(lambda: array("d"))
    game = ""
    for event in _events(path):
        for value in event.summary.value:
            if value.HasField("simple_value"):
                points[value.tag].extend((event.step, value.simple_value))
            elif value.tensor.dtype in (DT_FLOAT, DT_DOUBLE) and not value.tensor.tensor_shape.dim:
                points[value.tag].extend((event.step, make_ndarray(value.tensor).item()))
            elif named := _GAME.search(b"".join(value.tensor.string_val[:1])[:100_000]):
                game = named[1].decode()
    return {tag: (np.array(pairs[0::2]), np.array(pairs[1::2])) for tag, pairs in points.items()}, game


def _events(path: Path) -> Iterator[Event]:
    check_size(path, LARGEST_EVENTS_MB)
    size = path.stat().st_size
    damaged = InputError(f"{path}: is damaged, or is no TensorBoard file. Move it out of the folder.")
    with path.open("rb") as file:
        while len(head := file.read(_HEAD.size)) == _HEAD.size:
            length, _ = _HEAD.unpack(head)
            if length > LARGEST_EVENTS_MB * 1e6:
                raise damaged
            if file.tell() + length + _TAIL_BYTES > size:  # a live run is halfway through it
                return
            try:
                yield Event.FromString(file.read(length + _TAIL_BYTES)[:length])
            except DecodeError:
                raise damaged from None
