"""Mario's steps per second on the compiled emulator and on stable-retro."""

from typing import Any

from benchmarks.players import random_player, speed
from benchmarks.timing import our_agent, row, steps_per_second

EMULATORS = ("compiled", "stable-retro")
AGENTS = ({"agent": "dqn", "learning_starts": 1000}, {"agent": "pqn"})


def measure() -> list[dict[str, Any]]:
    against = "the compiled emulator against stable-retro"
    players = (random_player("mario", 16, 100, emulator=each) for each in EMULATORS)
    rows = [speed(f"Random play on Mario, 16 games: {against}", *players)]
    for entry in AGENTS:
        agents = [our_agent({"game": "mario-aided", "emulator": each}, **entry) for each in EMULATORS]
        rates = steps_per_second(*((agent, 2048) for agent in agents))
        rows.append(row(f"`{entry['agent']}` on Mario at 60 pixels: {against}", *rates, "steps/s"))
    return rows
