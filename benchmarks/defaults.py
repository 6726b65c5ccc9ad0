"""Our defaults against RL Zoo's settings for each task: `python -m benchmarks.defaults PPO_YML OUT`.

It needs `pip install box2d`. The runs stay in OUT, so the same command continues.
"""

import sys
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

import arcadelab
from arcadelab import machine

GAMES = ("CartPole-v1", "Acrobot-v1", "MountainCar-v0", "LunarLander-v3", "Pendulum-v1")
AGENTS = ("pqn", "ppo")
MARGIN = 0.05  # of the way from random play to RL Zoo's mean, as for a study's tie
RECORD = Path(__file__).with_name("recorded") / "defaults.md"


def _summary(game: str, agents: list[Any], out: Path) -> pd.DataFrame:
    study = {"games": [game], "agents": agents, "seeds": 5, "video_seconds": 0, "evaluation": {"episodes": 5}}
    return arcadelab.run_study(study, out).set_index("agent")


def _lines(game: str, zoo_file: str, out: Path) -> Iterator[str]:
    entry = {"name": "ppo-zoo", "agent": "ppo", "zoo": zoo_file}
    zoo = _summary(game, [entry], out / f"zoo-{game}").loc["ppo-zoo"]
    agents = ["ppo"] if game == "Pendulum-v1" else list(AGENTS)
    ours = _summary(game, ["random", *agents], out / f"ours-{game}")
    bar = zoo["mean"] - MARGIN * (zoo["mean"] - ours.loc["random", "mean"])
    for name, each in (("ppo, RL Zoo's settings", zoo), *ours.loc[agents].iterrows()):
        score = f"{each['mean']:.0f} [{each['ci_low']:.0f} to {each['ci_high']:.0f}]"
        cost = f"{each['steps']:,.0f} | {each['cpu_seconds']:.0f} | {each['cpu_seconds'] / zoo['cpu_seconds']:.2f}"
        verdict = "" if each is zoo else "yes" if each["mean"] >= bar else "no"
        yield f"| {game} | {name} | {score} | {verdict} | {cost} |"


if __name__ == "__main__":
    lines = [
        "`python -m benchmarks.defaults PPO_YML OUT`\n",
        f"{date.today()}, one thread a run of {machine.hardware()['cpu']}. "
        "Each score is the mean of 5 seeds on 100 test games, with its 95% interval. An agent is as good where its "
        f"mean trails RL Zoo's by at most {MARGIN:.0%} of the way down to random play.\n",
        "| Game | Agent | Score | As good | Steps | CPU seconds | Of RL Zoo's |\n|---|---|--:|---|--:|--:|--:|",
        *(line for game in GAMES for line in _lines(game, sys.argv[1], Path(sys.argv[2]))),
    ]
    RECORD.write_text("\n".join(lines) + "\n")
    print(RECORD.read_text())
