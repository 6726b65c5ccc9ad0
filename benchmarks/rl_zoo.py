"""`zoo:` beside RL Zoo itself: `python -m benchmarks.rl_zoo HYPERPARAMS_FOLDER`."""

import sys
import tempfile
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from scipy.stats import ttest_ind
from stable_baselines3.common.env_util import make_vec_env

from arcadelab import machine
from arcadelab.agents.build import build_agent
from arcadelab.results.record import read_record
from arcadelab.study.job import Job
from arcadelab.study.plan import make_plan
from arcadelab.study.probe import task_of
from arcadelab.training.run import carry_out
from benchmarks import peers
from benchmarks.rl_zoo_peer import TEST_GAMES, resolved, weights_digest

# Whole rollouts, since RL Zoo would round any other budget up.
SCORED = (("ppo", "CartPole-v1", 15_360), ("ppo", "Acrobot-v1", 49_152), ("dqn", "CartPole-v1", 7_680))
BRIEF = (("ppo", "CartPole-v1", 1024), ("ppo", "Acrobot-v1", 8192), ("dqn", "CartPole-v1", 1536))
BRIEF += (("ppo", "MountainCarContinuous-v0", 256), ("sac", "Pendulum-v1", 200))
SEEDS = 3
RECORD = Path(__file__).with_name("recorded") / "rl_zoo.md"


def _jobs(agent: str, game: str, file: str, steps: int, out: str) -> list[Job]:
    evaluation = {"every": steps, "episodes": 1, "test_episodes": TEST_GAMES, "deterministic": True}
    study = {"games": [game], "agents": [{"agent": agent, "zoo": file}], "steps": steps, "seeds": SEEDS}
    return make_plan(study | {"evaluation": evaluation, "video_seconds": 0}, out).jobs


def _on_the_peers_games(job: Job) -> tuple[dict[str, Any], str]:
    """A study deals its games other seeds than RL Zoo does, so equal weights need RL Zoo's environment."""
    settings, task = job.agent.settings, task_of(job.game.make_batch(1), job.game.settings)
    model = build_agent(settings, task, make_vec_env(job.game.kind, settings.n_envs, 0), seed=0)
    return resolved(model), weights_digest(model.learn(job.budget.steps))


def _score(job: Job) -> float:
    job.folder.mkdir(parents=True)
    assert carry_out(job).status == "finished"
    return float(read_record(job.folder).latest_score)


def _listed(scores: list[float]) -> str:
    return f"{fmean(scores):.0f} ({', '.join(f'{score:.0f}' for score in scores)})"


def _lines(folder: Path, out: str) -> Iterator[str]:
    brief, scored = (
        [(agent, game, str(folder / f"{agent}.yml"), steps) for agent, game, steps in tasks]
        for tasks in (BRIEF, SCORED)
    )
    requests = [(*task, 0) for task in brief] + [(*task, seed) for task in scored for seed in range(SEEDS)]
    answers = iter(peers.ask("rl_zoo", requests))
    yield "| Entry | Steps | Settings compared | Those that differ | Weights on the same games |\n|---|--:|--:|---|---|"
    for task in brief:
        (settings, weights), theirs = _on_the_peers_games(_jobs(*task, out)[0]), next(answers)
        keys = settings.keys() | theirs["settings"].keys()
        differing = ", ".join(sorted(key for key in keys if settings.get(key) != theirs["settings"].get(key)))
        verdict = "equal bit for bit" if weights == theirs["weights"] else "differ"
        yield f"| {task[0]} on {task[1]} | {task[3]:,} | {len(keys)} | {differing or 'none'} | {verdict} |"
    yield "\n| Entry | Steps | Our mean (seeds) | RL Zoo's | Welch's p |\n|---|--:|--:|--:|--:|"
    for task in scored:
        ours, theirs = list(map(_score, _jobs(*task, out))), [next(answers)["score"] for _ in range(SEEDS)]
        chance = ttest_ind(ours, theirs, equal_var=False).pvalue
        yield f"| {task[0]} on {task[1]} | {task[3]:,} | {_listed(ours)} | {_listed(theirs)} | {chance:.2f} |"


if __name__ == "__main__":
    torch.set_num_threads(1)
    versions = f"{peers.PACKAGES['rl_zoo'][0]}, torch {torch.__version__}"
    head = ["`python -m benchmarks.rl_zoo HYPERPARAMS_FOLDER`", ""]
    head += [f"{date.today()}, {versions}, one thread of {machine.hardware()['cpu']}", ""]
    with tempfile.TemporaryDirectory() as scratch:
        RECORD.write_text("\n".join([*head, *_lines(Path(sys.argv[1]), scratch)]) + "\n")
    print(RECORD.read_text())
