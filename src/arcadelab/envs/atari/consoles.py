"""The emulators behind a batch of Atari games."""

from collections.abc import Callable
from typing import Any

from ale_py import ALEInterface, ALEState, LoggerMode

# Loading an emulator takes as long as about this many swaps of one game's state for another's.
SWAPS_PER_LOAD = 2000


def load_console(rom: str) -> ALEInterface:
    ALEInterface.setLoggerMode(LoggerMode.Error)
    console = ALEInterface()
    console.setInt("random_seed", 0)
    console.setFloat("repeat_action_probability", 0.0)  # ALE's own sticky actions do not survive a saved state
    console.loadROM(rom)
    return console


class OwnConsoles:
    """An emulator for each game, which resumes by playing its inputs again.

    ALE's saved states leave out part of several games, such as Qbert, Tetris, TicTacToe3D and MiniatureGolf.
    """

    def __init__(self, rom: str, first: ALEInterface, size: int) -> None:
        self._consoles = [first, *(load_console(rom) for _ in range(size - 1))]
        self._as_loaded = first.cloneState(include_rng=True)
        self._inputs: list[bytearray | None] = [None] * size  # a byte for each frame since the reset

    def of(self, index: int) -> ALEInterface:
        return self._consoles[index]

    def restart(self, index: int) -> None:
        # Neither is enough alone: a reset keeps some of the memory, and a saved state leaves out other parts.
        self._consoles[index].restoreState(self._as_loaded)
        self._consoles[index].reset_game()
        self._inputs[index] = bytearray()

    def act(self, index: int, action: int) -> int:
        if (inputs := self._inputs[index]) is not None:
            inputs.append(action)
        return int(self._consoles[index].act(action))

    def state_dict(self) -> dict[str, Any]:
        states = [console.cloneState().serialize() for console in self._consoles]
        return {"consoles": states, "inputs": [None if each is None else bytes(each) for each in self._inputs]}

    def load_state_dict(self, state: dict[str, Any], on_step: Callable[[], Any]) -> None:
        for index, inputs in enumerate(state.get("inputs") or [None] * len(self._consoles)):
            if inputs is None:  # the game was begun by version 0.1
                self._consoles[index].restoreState(ALEState(state["consoles"][index]))
                self._inputs[index] = None
                continue
            self.restart(index)
            on_step()
            for action in inputs:
                self.act(index, action)


class SharedConsoles:
    """Games share one emulator at first, so a short evaluation starts at once. One that plays on gets its own.

    Only for a game that ALE's saved states hold whole. A restart returns to the state in which `shared` came.
    """

    def __init__(self, rom: str, shared: ALEInterface, size: int) -> None:
        self._rom, self._shared = rom, shared
        self._own: dict[int, ALEInterface] = {}
        self._on_shared: int | None = None
        self._beginning = shared.cloneState()
        self._parked = [self._beginning] * size
        self._swaps = [0] * size

    def of(self, index: int) -> ALEInterface:
        """An emulator that is in this game's state."""
        if index == self._on_shared:
            return self._shared
        if index in self._own:
            return self._own[index]
        self._swaps[index] += 1
        if self._swaps[index] > SWAPS_PER_LOAD:
            console = self._own[index] = load_console(self._rom)
        else:
            if self._on_shared is not None:
                self._parked[self._on_shared] = self._shared.cloneState()
            console, self._on_shared = self._shared, index
        console.restoreState(self._parked[index])
        return console

    def _holder(self, index: int) -> ALEInterface | None:
        return self._shared if index == self._on_shared else self._own.get(index)

    def save(self, index: int) -> ALEState:
        console = self._holder(index)
        return self._parked[index] if console is None else console.cloneState()

    def restore(self, index: int, state: ALEState) -> None:
        self._parked[index] = state
        if (console := self._holder(index)) is not None:
            console.restoreState(state)

    def restart(self, index: int) -> None:
        self.restore(index, self._beginning)

    def act(self, index: int, action: int) -> int:
        return int(self.of(index).act(action))

    def state_dict(self) -> dict[str, Any]:
        return {"consoles": [self.save(index).serialize() for index in range(len(self._parked))]}

    def load_state_dict(self, state: dict[str, Any], on_step: Callable[[], Any]) -> None:
        for index, saved in enumerate(state["consoles"]):
            self.restore(index, ALEState(saved))
