"""Pictures as an MP4 or GIF file."""

import math
import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from arcadelab.errors import InputError, is_disk_full

_GIF_PER_SECOND = 50  # browsers play a faster GIF in slow motion


def write_video(pictures: Iterable[np.ndarray], path: Path, per_second: float) -> int:
    """Write RGB pictures of one size as MP4 or GIF, one at a time, and return the number of frames written.

    A GIF leaves out frames to stay within 50 a second. An existing file is kept until the new video is encoded.
    """
    suffix = path.suffix.casefold()
    if suffix not in (".mp4", ".gif"):
        raise InputError(f"{path}: a video's name must end in .mp4 or .gif.")
    _check_writable(path)
    # ffmpeg works in a folder of its own, so it never gets to read the user's path as an option or a protocol.
    with TemporaryDirectory(prefix="arcadelab-") as folder:
        frames = (_encode_gif if suffix == ".gif" else _encode_mp4)(iter(pictures), per_second, Path(folder))
        shutil.copyfile(Path(folder, f"video{suffix}"), path)
    return frames


def _check_writable(path: Path) -> None:
    existed = os.path.lexists(path)
    try:
        path.open("ab").close()
    except OSError as error:
        if is_disk_full(error):
            raise
        raise InputError(f"cannot write {path} ({error.strerror}). Choose another path.") from error
    if not existed:
        path.unlink()


def _encode_mp4(pictures: Iterator[np.ndarray], per_second: float, folder: Path) -> int:
    # Browsers need yuv420p, which needs even sides.
    playable = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p -colorspace smpte170m -movflags +faststart"
    return _encode(pictures, per_second, f"{playable} -c:v libx264 -preset veryfast -crf 26", "video.mp4", folder)


def _encode_gif(pictures: Iterator[np.ndarray], per_second: float, folder: Path) -> int:
    # Choosing the palette in a single pass would hold every frame in memory.
    stride = math.ceil(per_second / _GIF_PER_SECOND)
    lossless = "-c:v libx264rgb -preset ultrafast -qp 0"
    frames = _encode(islice(pictures, 0, None, stride), per_second / stride, lossless, "lossless.mkv", folder)
    _ffmpeg("-i lossless.mkv -vf palettegen", "palette.png", folder)
    _ffmpeg("-i lossless.mkv -i palette.png -lavfi paletteuse=dither=none:diff_mode=rectangle", "video.gif", folder)
    return frames


def _encode(pictures: Iterator[np.ndarray], per_second: float, codec: str, output: str, folder: Path) -> int:
    first = next(pictures, None)
    if first is None:
        raise InputError("there are no pictures to make a video of.")
    height, width = first.shape[:2]

    def frames() -> Iterator[bytes]:
        for picture in chain([first], pictures):
            if picture.shape != (height, width, 3) or picture.dtype != np.uint8:
                raise InputError(f"a video needs uint8 RGB pictures of one size, not {picture.dtype} {picture.shape}.")
            yield picture.tobytes()

    source = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -framerate {per_second} -i pipe:"
    return _ffmpeg(f"{source} {codec}", output, folder, frames())


def _ffmpeg(options: str, output: str, folder: Path, frames: Iterable[bytes] = ()) -> int:
    """Run on one thread, and return the number of frames fed to it."""
    from imageio_ffmpeg import get_ffmpeg_exe

    quiet = "-loglevel error -nostdin -filter_threads 1 -filter_complex_threads 1 -threads 1"
    command = [get_ffmpeg_exe(), *f"{quiet} {options} -threads 1 {output}".split()]
    count, pipe = 0, subprocess.PIPE
    # A session of its own keeps Ctrl-C from it. It still ends with its input.
    with subprocess.Popen(command, cwd=folder, stdin=pipe, stderr=pipe, start_new_session=True) as process:
        assert process.stdin is not None
        with suppress(BrokenPipeError):  # ffmpeg stopped, and says why below
            for frame in frames:
                process.stdin.write(frame)
                count += 1
        _, complaint = process.communicate()
    if process.returncode:
        raise OSError(f"ffmpeg could not write the video: {complaint.decode(errors='replace').strip()[-300:]}")
    return count
