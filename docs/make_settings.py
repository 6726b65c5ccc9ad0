"""Write settings.md from the settings models: `make docs`."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from arcadelab.agents import q_settings, rollout_settings
from arcadelab.agents import settings as agents
from arcadelab.agents import stock_settings as stock
from arcadelab.envs.pixels.settings import PixelSettings
from arcadelab.envs.registry import settings_class
from arcadelab.study.claim_entries import ClaimEntry
from arcadelab.study.schema import AgentEntry, Evaluation, GameEntry, Settle, Study

PAGE = Path(__file__).with_name("settings.md")
INTRODUCTION = """\
# Settings

Generated from the settings models by `make docs`. These are the defaults before any game file or recipe;
`arcadelab run STUDY --dry-run` prints what a run really gets. [Studies](studies.md) explains the files.
"""
# A title, its model, and the model whose keys it also has and which is listed above it.
SECTIONS: list[tuple[str, type[BaseModel], type[BaseModel] | None]] = [
    ("Study", Study, None),
    ("Evaluation", Evaluation, None),
    ("Settle", Settle, None),
    ("Claim", ClaimEntry, None),
    ("Game file or entry", GameEntry, None),
    ("Agent entry", AgentEntry, None),
    ("`random`", agents.RandomSettings, None),
    ("Every agent that learns", agents.TrainedSettings, None),
    ("Normalization", agents.Normalization, None),
    ("An SB3 class, or `zoo`", stock.ClassSettings, agents.TrainedSettings),
    ("Every built-in agent that learns", agents.LearnerSettings, agents.TrainedSettings),
    ("The DQN family, `qrdqn`, `lambda-dqn` and `pqn`", q_settings.EpsilonGreedySettings, agents.LearnerSettings),
    ("The DQN family and `qrdqn`", q_settings.SwitchSettings, q_settings.EpsilonGreedySettings),
    ("`dqn`, `ddqn`, `dueling-ddqn`, `per-ddqn`, `rainbow`", q_settings.DQNSettings, q_settings.SwitchSettings),
    ("`qrdqn`", q_settings.QRDQNSettings, q_settings.SwitchSettings),
    ("`lambda-dqn`", q_settings.LambdaDQNSettings, q_settings.EpsilonGreedySettings),
    ("`pqn`", q_settings.PQNSettings, q_settings.EpsilonGreedySettings),
    ("The PPO family, `a2c` and `trpo`", rollout_settings.RolloutSettings, agents.LearnerSettings),
    ("The PPO family and `a2c`", rollout_settings.ActorCriticSettings, rollout_settings.RolloutSettings),
    (
        "`ppo`, `maskable-ppo`, `recurrent-ppo`",
        rollout_settings.PPOSettings,
        rollout_settings.ActorCriticSettings,
    ),
    ("`recurrent-ppo`", stock.RecurrentPPOSettings, rollout_settings.PPOSettings),
    ("`a2c`", rollout_settings.A2CSettings, rollout_settings.ActorCriticSettings),
    ("`trpo`", stock.TRPOSettings, rollout_settings.RolloutSettings),
    ("`sac`, `td3`, `tqc`, `crossq`", stock.ContinuousSettings, agents.LearnerSettings),
    ("`sac` and `tqc`", stock.SACSettings, stock.ContinuousSettings),
    ("`tqc`", stock.TQCSettings, stock.SACSettings),
    ("`td3`", stock.TD3Settings, stock.ContinuousSettings),
    ("`crossq`", stock.CrossQSettings, stock.ContinuousSettings),
    ("Your own environment", settings_class("Any-v0"), None),
    ("`space-survival`", settings_class("space-survival"), None),
    ("Every pixel game", PixelSettings, None),
    *((f"`{game}`", settings_class(game), PixelSettings) for game in ("frogger", "mario", "flappy-bird")),
    ("`space-survival-pixels`", settings_class("space-survival-pixels"), PixelSettings),
    ("Other `ALE/` games", settings_class("ALE/Any-v5"), PixelSettings),
    ("Your own environment with `pixels`", settings_class("Any-v0", pixels=True), PixelSettings),
]


def _choices(annotation: Any) -> Iterable[Any]:
    return get_args(annotation) if get_origin(annotation) is Literal else ()


def _description(model: type[BaseModel], key: str) -> str:
    fields = (base.model_fields.get(key) for base in model.__mro__ if issubclass(base, BaseModel))
    return " ".join(next(field.description for field in fields if field and field.description).split())


def _rows(model: type[BaseModel], above: type[BaseModel] | None) -> Iterator[str]:
    for key, field in model.model_fields.items():
        if above and key in above.model_fields and above.model_fields[key].default == field.default:
            continue
        default = "" if field.is_required() else f"`{json.dumps(to_jsonable_python(field.default)).strip(chr(34))}`"
        meaning, choices = _description(model, key), [f"`{each}`" for each in _choices(field.annotation)]
        if not all(choice in meaning for choice in choices):
            meaning += f" One of {', '.join(choices)}."
        yield f"| `{key}` | {default} | {meaning} |"


def page() -> str:
    lines = [INTRODUCTION]
    for title, model, above in SECTIONS:
        lines += [f"## {title}", "", "| Key | Default | Meaning |", "|---|---|---|", *_rows(model, above), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
