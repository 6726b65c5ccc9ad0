"""How often the report's intervals hold the truth and its verdicts are false. Prints the tables of docs/statistics.md.

python benchmarks/interval_coverage.py
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from arcadelab.stats.aggregates import MEASURES, pooled_interquartile_mean, probability_of_improvement
from arcadelab.stats.differences import Sample, is_settled, welch
from arcadelab.stats.intervals import Estimate, Floats, interquartile_mean, mean_interval, rate_interval, run_variance

Draw = Callable[[np.random.Generator, tuple[int, ...]], Floats]
SEEDS = (3, 5, 10)
# Each has mean 0 and standard deviation 1.
SCORES: dict[str, Draw] = {
    "normal": lambda rng, shape: rng.standard_normal(shape),
    "moderately skewed": lambda rng, shape: (rng.gamma(4, size=shape) - 4) / 2,  # skewness 1
    "strongly skewed": lambda rng, shape: rng.exponential(size=shape) - 1,  # skewness 2
    "two-peaked": lambda rng, shape: (
        (0.2 - (rng.random(shape) < 0.2) + rng.normal(0, 0.05, shape)) / np.hypot(0.4, 0.05)
    ),
}
# Each run's chance of winning a game, and its mean.
WIN_CHANCES: dict[str, tuple[Draw, float]] = {
    "every seed wins 95%": (lambda rng, shape: np.full(shape, 0.95), 0.95),
    "seeds vary around 50%": (lambda rng, shape: rng.beta(2, 2, shape), 0.5),
    "seeds vary around 90%": (lambda rng, shape: rng.beta(4.5, 0.5, shape), 0.9),
    "1 seed in 5 never wins": (lambda rng, shape: 0.99 * (rng.random(shape) < 0.8), 0.792),
}
GAME_MEANS = (0.0, 1.0, 2.0, 4.0)  # of the four games in the simulations across games
LARGE = 200_000  # draws that stand in for a whole population


def _generator() -> np.random.Generator:
    return np.random.default_rng(0)


def _covered(estimate: Estimate, truth: float) -> float:
    return float(np.mean((estimate.low <= truth) & (truth <= estimate.high)))


def _samples(runs: Floats) -> Sample:
    return Sample(runs.mean(axis=-1), run_variance(runs), runs.shape[-1])


def mean_coverage(draw: Draw, seeds: int, studies: int) -> float:
    return _covered(mean_interval(draw(_generator(), (studies, seeds))), 0.0)


def bootstrap_coverage(draw: Draw, seeds: int, studies: int) -> float:
    """The percentile bootstrap, which the report does not use."""
    rng = _generator()
    means = draw(rng, (studies, seeds)) @ rng.multinomial(seeds, np.full(seeds, 1 / seeds), 1000).T / seeds
    return _covered(Estimate(None, *np.quantile(means, [0.025, 0.975], axis=-1)), 0.0)


def false_verdicts(draw: Draw, seeds: int, studies: int, spreads: Sequence[float] = (1, 1)) -> float:
    """The share of studies that declare any difference among agents of equal mean, one agent per spread."""
    runs = draw(_generator(), (studies, len(spreads), seeds)) * np.array(spreads)[:, None]
    first, second = np.triu_indices(len(spreads), 1)
    _, p_values = welch(_samples(runs[:, first]), _samples(runs[:, second]), len(first))
    return float(is_settled(p_values, len(first)).any(axis=-1).mean())


def rate_coverage(chances: tuple[Draw, float], seeds: int, studies: int) -> float:
    rng, (draw, truth) = _generator(), chances
    return _covered(rate_interval(rng.binomial(100, draw(rng, (studies, seeds))) / 100), truth)


def pooled_coverage(draw: Draw, seeds: int, studies: int, game_means: Sequence[float] = GAME_MEANS) -> float:
    rng, means = _generator(), np.array(game_means)[:, None]
    truth = interquartile_mean((means + draw(rng, (len(means), LARGE))).ravel())
    found = [pooled_interquartile_mean(list(means + draw(rng, (len(means), seeds)))) for _ in range(studies)]
    return _covered(Estimate(*np.transpose(found)), truth)


def measure_coverage(name: str, draw: Draw, seeds: int, studies: int, games: int = 26) -> float:
    """On games like Atari's: means from far below human to far above, each with a spread of 30% of its mean."""
    rng, means = _generator(), np.geomspace(0.05, 5, games)[:, None]
    truth = MEASURES[name](list(means * (1 + 0.3 * draw(rng, (games, LARGE // 10))))).value
    found = [MEASURES[name](list(means * (1 + 0.3 * draw(rng, (games, seeds))))) for _ in range(studies)]
    return _covered(Estimate(*np.transpose(found)), truth)


def improvement_coverage(draw: Draw, seeds: int, studies: int) -> float:
    rng, leads = _generator(), np.array(GAME_MEANS)[:, None] / 2
    truth = float(np.mean(leads + draw(rng, (len(leads), LARGE)) > draw(rng, (len(leads), LARGE))))
    shape = (len(leads), seeds)
    found = [probability_of_improvement(list(leads + draw(rng, shape)), list(draw(rng, shape))) for _ in range(studies)]
    return _covered(Estimate(*np.transpose(found)), truth)


def _print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(f"{cell:.1%}" if isinstance(cell, float) else str(cell) for cell in row), "|")
    print()


def main() -> None:
    cases = [(name, draw, seeds) for name, draw in SCORES.items() for seeds in SEEDS]
    agents = {"2 agents": (1, 1), "8 agents": (1,) * 8, "2 agents, spreads 1:3": (1, 3)}
    _print_table(
        ["Scores", "Seeds", "Mean covered", "(by a bootstrap)", *(f"False verdicts, {name}" for name in agents)],
        (
            [name, seeds, mean_coverage(draw, seeds, 100_000), bootstrap_coverage(draw, seeds, 10_000)]
            + [false_verdicts(draw, seeds, 100_000, spreads) for spreads in agents.values()]
            for name, draw, seeds in cases
        ),
    )
    _print_table(
        ["Success rate covered", *(f"{seeds} seeds" for seeds in SEEDS)],
        ([name, *(rate_coverage(each, seeds, 20_000) for seeds in SEEDS)] for name, each in WIN_CHANCES.items()),
    )
    print_tables_across_games()


def print_tables_across_games() -> None:
    cases = [(name, draw, seeds) for name, draw in SCORES.items() for seeds in SEEDS]
    _print_table(
        ["Scores", "Seeds", "IQM covered, 4 games", "IQM covered, 2 games", "Probability of improvement covered"],
        (
            [
                name,
                seeds,
                *(pooled_coverage(draw, seeds, 2000, means) for means in (GAME_MEANS, GAME_MEANS[::3])),
                improvement_coverage(draw, seeds, 2000),
            ]
            for name, draw, seeds in cases
        ),
    )
    _print_table(
        ["Scores, 26 games", "Seeds", *MEASURES],
        (
            [name, seeds, *(measure_coverage(measure, draw, seeds, 500) for measure in MEASURES)]
            for name, draw, seeds in cases
            if seeds < 10
        ),
    )


if __name__ == "__main__":
    main()
