"""A game once it has been tried out: what the plan has learned of it, and what it is made from."""

import time
from dataclasses import dataclass

from arcadelab.envs.registry import GAMES
from arcadelab.errors import InputError
from arcadelab.study.game_entries import ResolvedGame
from arcadelab.study.job import Game
from arcadelab.study.probe import Probe, probe
from arcadelab.study.sources import code_mentions, named_files, sources_of, stamp


@dataclass(frozen=True)
class OpenedGame:
    resolved: ResolvedGame
    probe: Probe
    game: Game

    @property
    def can_be_won(self) -> bool:
        """A short trial may see no win, so the environment's code is asked."""
        if self.game.kind in GAMES or getattr(self.game.settings, "success_score", None) is not None:
            return True
        return code_mentions("is_success", self.probe.definitions, self.probe.spec, self.game.sources)


def open_game(resolved: ResolvedGame) -> OpenedGame:
    before = {key: (path, stamp(path)) for key, path in named_files(resolved.settings).items()}
    played_at = time.time()
    found = probe(resolved)
    # What the game has just written to is its output, and no part of what it is.
    data = {key: path for key, (path, earlier) in before.items() if path.exists() and stamp(path) == earlier}
    try:
        sources = sources_of(resolved.kind, found.settings, found.definitions, found.spec, data, played_at)
    except OSError as error:
        raise InputError(f"{resolved.source}: cannot read {error.filename} ({error.strerror}). Check it.") from None
    return OpenedGame(resolved, found, Game(resolved.name, resolved.kind, found.settings, sources, found.spec))
