"""AdaStop on the draws of `benchmarks/racing.py`, which runs this file with an interpreter that has AdaStop.

python benchmarks/racing_adastop.py SCORES.npy ALPHA
"""

import json
import sys
from importlib.metadata import version

import numpy as np
from adastop import MultipleAgentsComparator

SEEDS_A_LOOK = 5  # its default


class Pairs(np.ndarray):
    """AdaStop spends most of its time printing pairs to use as keys. This prints them faster, and decides nothing."""

    def __str__(self) -> str:
        return str(self.tolist())


def settle(scores: np.ndarray, alpha: float, seed: int) -> tuple[int, float]:
    """The leader or -1, and the seeds an agent.

    AdaStop ranks all pairs. To ask it only our question, it stops when one agent is unbeaten, and is not charged for
    the runs that it takes of an agent already beaten.
    """
    agents, max_seeds = scores.shape
    pairs = np.transpose(np.triu_indices(agents, 1)).view(Pairs)
    test = MultipleAgentsComparator(SEEDS_A_LOOK, max_seeds // SEEDS_A_LOOK, comparisons=pairs, alpha=alpha, seed=seed)
    left, used = set(range(agents)), 0
    while len(left) > 1 and not test.is_finished:
        used += SEEDS_A_LOOK * len(left)
        seen = scores[:, : SEEDS_A_LOOK * (test.k + 1)]
        test.partial_compare({str(agent): runs for agent, runs in enumerate(seen)}, verbose=False)
        for pair in test.comparisons:
            left.discard({"larger": pair[1], "smaller": pair[0]}.get(test.decisions[str(pair)]))
    return int(left.pop()) if len(left) == 1 else -1, used / agents


if __name__ == "__main__":
    found = [settle(scores, float(sys.argv[2]), seed) for seed, scores in enumerate(np.load(sys.argv[1]))]
    leaders, seeds = zip(*found, strict=True)
    print(json.dumps({"version": version("adastop"), "leaders": leaders, "seeds": seeds}))
