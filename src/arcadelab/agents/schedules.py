"""Learning-rate and epsilon schedules. Progress runs from 0 to 1 over the budget."""

import math
from dataclasses import dataclass, field

EPSILON_SCHEDULES = ("linear", "exponential-step", "exponential-episode", "adaptive")
_ADAPTIVE_DECAY = 0.8


@dataclass(frozen=True)
class LearningRate:
    """An SB3 schedule, which is called with the progress that remains.

    :param initial: The rate at the start
    :param shape: "constant", or "linear" or "cosine", which fall to zero
    :param hold: Share of the budget before the rate starts to fall
    """

    initial: float
    shape: str = "linear"
    hold: float = 0.0

    def __call__(self, progress_remaining: float) -> float:
        left = min(1.0, max(0.0, progress_remaining) / (1 - self.hold))
        shares = {"constant": 1.0, "linear": left, "cosine": (1 - math.cos(math.pi * left)) / 2}
        return self.initial * shares[self.shape]


@dataclass
class Epsilon:
    schedule: str
    initial: float
    final: float
    fraction: float
    decay: float | None = None
    window: int = 50

    episodes: int = 0
    progress_at_last_episode: float = 0.0
    adapted: float = 1.0  # the adaptive schedule's share of `initial`
    window_returns: list[float] = field(default_factory=list)
    previous_mean: float | None = None

    def __post_init__(self) -> None:
        if self.schedule not in EPSILON_SCHEDULES:
            raise ValueError(f"epsilon_schedule must be one of {EPSILON_SCHEDULES}, not {self.schedule!r}")
        if self.schedule != "linear" and not (0 < self.final <= self.initial and self.fraction > 0):
            raise ValueError(
                f"epsilon_schedule {self.schedule!r} needs 0 < exploration_final_eps <= exploration_initial_eps "
                "and an exploration_fraction above 0"
            )

    def value(self, steps: int, progress: float) -> float:
        if self.schedule == "linear":
            share = progress / self.fraction if progress < self.fraction else 1.0
            epsilon = self.initial + (self.final - self.initial) * share
        elif self.schedule == "exponential-step":
            epsilon = self._exponential(steps, progress)
        elif self.schedule == "exponential-episode":
            epsilon = self._exponential(self.episodes, self.progress_at_last_episode)
        else:
            epsilon = self.initial * self.adapted
        return max(min(self.initial, self.final), epsilon)  # as in SB3, a linear schedule may also rise

    def _exponential(self, count: int, progress: float) -> float:
        if self.decay is not None:
            return self.initial * self.decay**count
        return self.initial * (self.final / self.initial) ** (progress / self.fraction)

    def end_episode(self, episode_return: float, progress: float) -> None:
        self.episodes += 1
        self.progress_at_last_episode = progress
        if self.schedule == "adaptive":
            self.window_returns.append(episode_return)
            if len(self.window_returns) == self.window:
                self._adapt(math.fsum(self.window_returns) / self.window)
                self.window_returns = []

    def _adapt(self, mean: float) -> None:
        # A setback undoes only half a step, so that epsilon still drifts down on a noisy plateau.
        if self.previous_mean is not None:
            decay = self.decay or _ADAPTIVE_DECAY
            factor = decay if mean >= self.previous_mean else decay**-0.5
            self.adapted = min(1.0, max(self.final / self.initial, self.adapted * factor))
        self.previous_mean = mean
