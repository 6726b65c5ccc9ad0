"""A vector step of `ddqn` on Space Survival, against the matrix products of its one update alone."""

import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import torch
from torch import nn

from benchmarks.timing import our_agent, row

ROUNDS, REPEATS = 9, 100


def _products(agent: Any) -> list[Callable[[], Any]]:
    """Three forward passes and one backward pass, each product written into memory that is already there."""
    body, products = agent.q_net.features_extractor, []
    objects = len(body.object_inputs) // body.first.in_features
    for layer in (each for each in agent.q_net.modules() if isinstance(each, nn.Linear)):
        rows = agent.batch_size * (objects if layer in (body.first, body.second) else 1)
        inputs, slopes = torch.rand(rows, layer.in_features), torch.rand(rows, layer.out_features)
        weight = layer.weight.detach().clone()
        products += [partial(torch.mm, inputs, weight.T, out=torch.empty_like(slopes))] * 3
        products.append(partial(torch.mm, slopes.T, inputs, out=torch.empty_like(weight)))
        if layer is not body.first:
            products.append(partial(torch.mm, slopes, weight, out=torch.empty_like(inputs)))
    return products


def measure() -> list[dict[str, Any]]:
    agent = our_agent("space-survival", agent="ddqn")
    products = _products(agent)
    agent.learn(2 * agent.learning_starts, log_interval=None)
    steps, bare = [], []
    for _ in range(ROUNDS):
        start = time.process_time()
        agent.learn(REPEATS * agent.n_envs, reset_num_timesteps=False, log_interval=None)
        between = time.process_time()
        for product in products * REPEATS:
            product()
        steps.append(between - start)
        bare.append(time.process_time() - between)
    what = "A vector step of `ddqn` on Space Survival, against its update's products in `torch.mm` (lower is better)"
    return [row(what, median(steps) / REPEATS * 1000, median(bare) / REPEATS * 1000, "ms", 1.5)]
