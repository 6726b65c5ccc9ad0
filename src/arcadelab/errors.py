"""The error that users can fix, and the wording that helps them to."""

import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_MOST_ERRORS_SHOWN = 20
# What other tools call our keys.
_OUR_WORDS = {
    **dict.fromkeys(("n_timesteps", "total_timesteps", "timesteps"), "steps"),
    **{"lr": "learning_rate", "num_envs": "n_envs", "discount": "gamma", "env": "game", "algorithm": "agent"},
}


class InputError(ValueError):
    """Bad input. Each line of the message names the file, the key and the fix; the command exits with 2."""


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Problems:
    """Collects the errors of independent checks, so that the user learns of them all at once."""

    def __init__(self) -> None:
        self._lines: list[str] = []

    def __bool__(self) -> bool:
        return bool(self._lines)

    @contextmanager
    def collected(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.add(error)

    def add(self, error: InputError) -> None:
        self._lines += str(error).split("\n")

    def raise_any(self) -> None:
        lines = list(dict.fromkeys(self._lines))
        if len(lines) > _MOST_ERRORS_SHOWN:
            lines[_MOST_ERRORS_SHOWN:] = [f"... and {len(lines) - _MOST_ERRORS_SHOWN:,} more."]
        if lines:
            raise InputError("\n".join(lines))


def suggest(word: str, choices: Iterable[str], otherwise: str = "") -> str:
    """A sentence that offers the choice that the word misspells. Without one, `otherwise` or else all the choices."""
    by_folded = {choice.casefold(): choice for choice in choices}
    folded = word[:100].casefold()
    # A looser match would offer other things: frame_skip for frame_stack, or a2c for sac.
    similar = [choice for choice in by_folded if abs(len(choice) - len(folded)) <= 2]
    swapped = [choice for choice in similar if sorted(choice) == sorted(folded)]
    for nearest in (_OUR_WORDS.get(folded), *get_close_matches(folded, similar, n=1, cutoff=0.82), *swapped):
        if nearest in by_folded:
            return f"Did you mean '{by_folded[nearest]}'?"
    return otherwise or f"Choose from: {', '.join(sorted(by_folded.values()))}."
