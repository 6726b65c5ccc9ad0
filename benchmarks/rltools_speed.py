"""Our PPO against RLtools', which compiles the whole loop with a C++ compiler. It takes continuous actions only."""

from typing import Any

from benchmarks import peers
from benchmarks.timing import our_agent, row, steps_per_second

GAMES, STEPS, BATCH, EPOCHS, ROUNDS = 4, 1024, 64, 10, 15  # as in RL Zoo's settings for Pendulum


def measure() -> list[dict[str, Any]]:
    """Both have an actor and a critic with two ReLU layers of 64."""
    settings = {"N_ENVIRONMENTS": GAMES, "ON_POLICY_RUNNER_STEPS_PER_ENV": STEPS, "BATCH_SIZE": BATCH}
    (theirs,) = peers.ask("rltools", [settings | {"N_EPOCHS": EPOCHS}, ROUNDS])
    updates = {"n_envs": GAMES, "n_steps": STEPS, "batch_size": BATCH, "n_epochs": EPOCHS}
    agent = our_agent("Pendulum-v1", agent="ppo", recipe=False, net_arch=[64, 64], activation="relu", **updates)
    (ours,) = steps_per_second((agent, 4 * GAMES * STEPS))
    what = "PPO on Pendulum against RLtools with MKL"
    return [
        row(f"{what}, both playing Gymnasium's game", ours, theirs["gymnasium"], "steps/s"),
        row(f"{what}, which plays its own game in C++", ours, theirs["compiled"], "steps/s"),
    ]
