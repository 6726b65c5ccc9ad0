"""The CNN's arithmetic against the processor's peak. Run it with nothing else on the machine."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from numba import njit

from arcadelab.agents.bodies import Convolutions
from arcadelab.agents.kernels.lanes import LANES, spread, total
from benchmarks.timing import our_agent, row

TRAINED_STEPS, TIMED_STEPS = 51_200, 5120
ROUNDS, CHAINS, TURNS = 9, 6, 20_000_000


@njit
def _multiply_and_add(factor: float, turns: int) -> Any:
    """CHAINS independent chains that never leave the registers, which is the most that a core can do."""
    a, b, c, d, e, f = spread(1), spread(2), spread(3), spread(4), spread(5), spread(6)
    step = spread(factor)
    for _ in range(turns):
        a, b, c = a * step + step, b * step + step, c * step + step
        d, e, f = d * step + step, e * step + step, f * step + step
    return total(a + b + c + d + e + f)


def _against_the_peak(what: str, work: Callable[[], Any], operations: float) -> dict[str, Any]:
    """The two take turns, and each one's fastest round counts."""

    def seconds(function: Callable[[], Any]) -> float:
        start = time.process_time()
        function()
        return time.process_time() - start

    rounds = [(seconds(work), seconds(partial(_multiply_and_add, 0.5, TURNS))) for _ in range(ROUNDS)]
    ours, peak = map(min, zip(*rounds, strict=True))
    return row(what, operations / ours / 1e9, 2 * CHAINS * LANES * TURNS / peak / 1e9, "GFLOP/s")


def _operations(layers: Convolutions, images: torch.Tensor) -> list[int]:
    """Of each layer's forward pass on one image."""
    maps, counts = images[:1].float(), []
    for layer in layers:
        maps = layer(maps)
        counts.append(2 * maps.numel() * layer.get_parameter("weight")[0].numel())
    return counts


def measure() -> list[dict[str, Any]]:
    agent = our_agent("flappy-bird-plain", agent="lambda-dqn", learning_rate_schedule="constant")
    agent.learn(TRAINED_STEPS, log_interval=None)
    images, rows = torch.as_tensor(agent._last_obs).repeat(8, 1, 1, 1), []
    for network in ("motion-cnn", "small-cnn", "nature-cnn"):
        layers = Convolutions(agent.observation_space, network).requires_grad_(False)
        what = f"The forward convolutions of `{network}`, against the processor's peak"
        work = partial(layers.encode, images, torch.float32)
        rows.append(_against_the_peak(what, work, len(images) * sum(_operations(layers, images))))

    first, *others = _operations(agent.policy.q_net.features_extractor.convolutions, images)
    dense = 2 * sum(each.numel() for each in agent.policy.parameters() if each.ndim == 2)
    forward, replays = first + sum(others) + dense, agent.gradient_steps * agent.batch_size
    replays /= agent.train_freq.frequency * agent.n_envs
    backward = 2 * forward - first  # the image needs no gradient
    per_step = forward + replays * (2 * forward + backward)
    what = "All of `lambda-dqn`'s training on Flappy Bird, counting the products with 0 that it skips, against the peak"
    work = partial(agent.learn, TIMED_STEPS, log_interval=None, reset_num_timesteps=False)
    return [*rows, _against_the_peak(what, work, TIMED_STEPS * per_step)]
