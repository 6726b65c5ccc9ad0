"""A place for numba's compiled code and matplotlib's font list where the home folder cannot be written."""

import atexit
import os
import shutil
import stat
import sys
import tempfile
from pathlib import Path


def provide_cache_folders() -> None:
    """Call it before anything is compiled. Workers inherit the choice, and the user's own variables stand."""
    if sys.platform == "win32" or _can_write_at_home():  # on Windows the temporary folder is in the home too
        return
    unset = [name for name in ("NUMBA_CACHE_DIR", "MPLCONFIGDIR") if not os.environ.get(name)]
    if not unset:
        return
    folder = _private_folder()
    for name in unset:
        os.environ[name] = str(folder / name.lower())
    if "numba" in sys.modules:
        sys.modules["numba"].config.reload_config()


def _can_write_at_home() -> bool:
    cache = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    config = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    return _can_create(cache) and _can_create(config)


def _can_create(name: str) -> bool:
    try:
        folder = Path(name).expanduser().absolute()
        nearest = next(each for each in (folder, *folder.parents) if each.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except (OSError, RuntimeError):  # the latter for a user with no home at all
        return False
    return True


def _private_folder() -> Path:
    """numba runs what it finds in its cache, so nobody else may be able to write there."""
    folder = Path(tempfile.gettempdir()) / f"arcadelab-cache-{os.getuid()}"
    try:
        folder.mkdir(mode=0o700)
    except FileExistsError:
        found = folder.lstat()
        is_private = stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid() and not found.st_mode & 0o077
        if not is_private:
            folder = Path(tempfile.mkdtemp(prefix="arcadelab-cache-"))
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
