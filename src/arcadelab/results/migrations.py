"""Bringing the run.json of an earlier format up to date. The file itself stays as it is."""

from typing import Any


def migrated(stored: dict[str, Any]) -> dict[str, Any]:
    return _from_format_1(stored) if stored["format"] == 1 else stored


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Each setting that came later gets the value that gives the behaviour of that time."""
    game, agent = stored["game"], stored["agent"]
    if "kwargs" in game:  # a user's own environment
        game = game | {"score_from": "auto", "repeatable": True}
    if "kwargs" in game and "pixels" not in game:
        space = stored.get("policy", {}).get("observation_space", {})
        was_scaled = space.get("dtype") == "uint8" and len(space["shape"]) == 3
        game = game | {"scale_images": was_scaled or not space or not _has_an_image(space)}
    if game["game"] == "mario":
        game = {"emulator": "stable-retro"} | game
    if "highlight" in game:  # a pixel game
        game = {"follow_highlight": None} | game
    if agent["agent"] == "qrdqn":
        agent = agent | {"adam_epsilon": 1e-8}
    highest = {"space-survival": 10_400, "frogger": None, "flappy-bird": game.get("max_pipes")}
    kind, context = game["game"].removesuffix("-pixels"), stored.get("context", {})
    if kind in highest:
        context = context | {"score_range": (0, highest[kind])}
    record = stored | {"game": game, "agent": agent, "context": context}
    # It stored the precision that was asked for, whether or not the hardware had it.
    if agent.get("precision") == "bfloat16" and stored.get("hardware", {}).get("native_bfloat16") is False:
        record |= {"agent": agent | {"precision": "float32"}, "precision_asked": "bfloat16"}
    if stored.get("status") == "finished" and agent["agent"] != "random":
        samples = agent["agent"] in ("ppo", "a2c") and stored["evaluation"].get("deterministic") is False
        record["acting"] = "noisy" if samples else "greedy"
    return record


def _has_an_image(space: dict[str, Any]) -> bool:
    parts = [part[1] if space["type"] == "dict" else part for part in space.get("parts", ())]
    is_image = space["type"] == "box" and len(space["shape"]) >= 2 and _first(space["high"]) in ("255", "255.0")
    return is_image or any(map(_has_an_image, parts))


def _first(bound: str | list[str]) -> str:
    return bound if isinstance(bound, str) else bound[0]
