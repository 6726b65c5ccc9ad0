"""Replays frames recorded from the original game."""

import gzip
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

from arcadelab.envs.registry import make_batch
from arcadelab.envs.space_survival.kernel import observe_games
from arcadelab.envs.space_survival.settings import SpaceSurvivalSettings

ROCK_BY_RADIUS = {5: (14, 13, 0), 8: (21, 21, 1), 9: (22, 20, 2), 21: (50, 42, 3), 25: (60, 49, 4)}
POWER_UP_BY_NAME = {"shield": (20, 20, 0), "gun": (18, 25, 1)}
LISTS = {"rocks": "rock_count", "bullets": "bullet_count", "power_ups": "power_up_count"}
PLAYING = np.ones(1, bool)


def frames_by_case():
    cases = defaultdict(list)
    with gzip.open(Path(__file__).parents[1] / "data/frames.jsonl.gz", "rt") as lines:
        for frame in map(json.loads, lines):
            cases[frame["case"]].append(frame)
    return cases


CASES = frames_by_case()


def fields(recorded):
    """A recorded object under the kernel's names, with the size and kind that the recording implies."""
    implied = ROCK_BY_RADIUS.get(recorded.get("radius")) or POWER_UP_BY_NAME.get(recorded.get("kind")) or ()
    given = {name: value for name, value in recorded.items() if name != "random"}
    return given | dict(zip(("width", "height", "kind"), implied, strict=False))


def put(game, state):
    for name, value in state.items():
        if name not in LISTS:
            game[name] = value
            continue
        game[LISTS[name]] = len(value)
        for record, recorded in zip(game[name], value, strict=False):
            for field, number in fields(recorded).items():
                record[field] = number


def objects(game, name):
    return [dict(zip(game[name].dtype.names, row, strict=True)) for row in game[name][: game[LISTS[name]]].tolist()]


def replay(batch, frame):
    """Plays the frame on the first seed that makes the original's drops, which are a matter of chance."""
    wanted = [fields(power_up) for power_up in frame["after"]["power_ups"]]
    for seed in range(2000):
        batch.start(0, seed)
        put(batch.games[0], frame["before"])
        step = batch.step(np.array([frame["action"]]), PLAYING)
        if objects(batch.games[0], "power_ups") == wanted:
            return step
    pytest.fail(f"no seed gives the power-ups of {frame}")


def check_drawn_rock(rock, recorded):
    returning = recorded["top"] >= -100
    assert (rock["width"], rock["height"], rock["kind"]) == ROCK_BY_RADIUS[rock["radius"]]
    assert rock["radius"] == recorded["radius"] or not returning
    assert rock["left"] in range(250 - rock["width"])
    assert rock["top"] in (range(-100, -40) if returning else range(-180, -100))
    assert rock["vx"] in range(-3, 3)
    assert rock["vy"] in range(2, 10 if returning else 4)


def test_the_recording_is_whole():
    assert sum(map(len, CASES.values())) == 1127


@pytest.mark.parametrize("case", sorted(CASES))
def test_every_recorded_frame_is_reproduced(case):
    batch = make_batch("space-survival", SpaceSurvivalSettings(), 1)
    for frame in CASES[case]:
        step, game, after = replay(batch, frame), batch.games[0], frame["after"]
        numbers = {name: value for name, value in after.items() if name not in LISTS}
        assert {name: game[name] for name in numbers} == numbers
        assert objects(game, "bullets") == after["bullets"]
        for rock, recorded in zip(objects(game, "rocks"), after["rocks"], strict=True):
            if recorded.get("random"):
                check_drawn_rock(rock, recorded)
            else:
                assert rock == fields(recorded)
        assert step.own_rewards[0] == pytest.approx(frame["reward"], abs=1e-6)
        assert (step.terminated[0], step.truncated[0]) == (frame["terminated"], False)
        assert batch.success(0) == (case == "won")
        if frame["observation"] is None:
            continue
        observations = step.observations
        if any(rock.get("random") for rock in after["rocks"]):  # look at the rocks that the original drew
            put(game, {"rocks": after["rocks"]})
            observations = np.zeros_like(observations)
            observe_games(batch.games, PLAYING, False, observations)
        np.testing.assert_allclose(observations[0], frame["observation"], atol=1e-6)
