"""The recipes' steps per second in float32, with our convolution kernels and with torch's."""

from typing import Any

from arcadelab.agents.bodies import Convolutions
from benchmarks.timing import our_agent, row, steps_per_second

CASES = (
    ("flappy-bird-aided", {"agent": "ddqn", "learning_starts": 1000}),
    ("flappy-bird-aided", {"agent": "pqn"}),
    ("flappy-bird", {"agent": "pqn"}),
    ("flappy-bird-plain", {"agent": "lambda-dqn"}),
)


def measure() -> list[dict[str, Any]]:
    rows = []
    for game, entry in CASES:
        ours, peer = (our_agent(game, **entry, precision="float32") for _ in range(2))
        for module in peer.policy.modules():
            if isinstance(module, Convolutions):
                module.has_own_kernels = False
        size = ours.observation_space.shape[-1]
        what = f"`{entry['agent']}` on Flappy Bird at {size} pixels, float32: our convolutions against torch's"
        rows.append(row(what, *steps_per_second((ours, 4096), (peer, 4096)), "steps/s"))
    return rows
