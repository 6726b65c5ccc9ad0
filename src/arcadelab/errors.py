"""The error that users can fix, and the wording that helps them to."""

import errno
from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the file, the key and the fix; the command line prints it and exits with 2."""


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def suggest(word: str, choices: Iterable[str], otherwise: str = "") -> str:
    """A sentence that offers the nearest choice. When none is near, `otherwise` or else all the choices."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(word[:100].casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    return otherwise or f"Choose from: {', '.join(sorted(by_folded.values()))}."
