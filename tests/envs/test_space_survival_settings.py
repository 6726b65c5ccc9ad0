"""Each variant of the write-up, on frames that are set up and worked out by hand."""

import numpy as np
import pytest
from pydantic import ValidationError

from arcadelab.envs.registry import make_batch
from arcadelab.envs.space_survival.rules import FIRE, LEFT, LEFT_AND_FIRE, NOTHING, RIGHT, RIGHT_AND_FIRE
from arcadelab.envs.space_survival.settings import SpaceSurvivalSettings

# The ship's centre is at (125, 280). Rocks are left, top, width, height, vx, vy, radius, kind.
HIT = {"health": 50, "rocks": [(100, 100, 60, 49, 0, 2, 25, 4)], "bullets": [(119, 130)]}  # 50 points x 0.7
CRASH = {"health": 58, "rocks": [(115, 260, 21, 21, 0, 2, 8, 1)]}  # 8 health x 1.5
SHIELD = {"health": 40, "power_ups": [(115, 260, 20, 20, 0)]}  # 20 health x 0.4
GUN = {"power_ups": [(115, 260, 18, 25, 1)]}
DRY = {"loaded": False, "dry_fire_charged": False}
RELOAD = {"loaded": False, "awaiting_reload": True, "reload_phase": 59}

FIRST = {"hit_weight": 1.4, "collision_weight": 1.2, "time_penalty": 0.5}
SECOND = {"hit_weight": 1.8, "collision_weight": 1.4, "time_penalty": 0.4, "radius": "one-hot"}
CENTRAL = {"wall_penalty": 0, "centre_reward": 0.5}


def play(scene, action=NOTHING, **settings):
    """One step on a field that holds only what the scene names."""
    batch = make_batch("space-survival", SpaceSurvivalSettings(**settings), 1)
    batch.start(0, 0)
    game = batch.games[0]
    for name, value in ({"rocks": []} | scene).items():
        if isinstance(value, list):
            game[name][: len(value)], game[f"{name[:-1]}_count"] = value, len(value)
        else:
            game[name] = value
    return batch.step(np.array([action]), np.ones(1, bool)), batch


@pytest.mark.parametrize(
    ("settings", "scene", "action", "reward"),
    [
        ({}, HIT, NOTHING, 28 - 0.25),
        (FIRST, HIT, NOTHING, 49 - 0.5),
        (SECOND, HIT, NOTHING, 63 - 0.4),
        (FIRST, CRASH, NOTHING, -14.4 - 0.5),
        (SECOND, CRASH, NOTHING, -16.8 - 0.4),
        ({}, SHIELD, NOTHING, 11.2 - 0.25),
        ({"shield_weight": 1.0}, SHIELD, NOTHING, 8 - 0.25),
        ({"pickup_reward": 3}, GUN, NOTHING, 3 - 0.25),
        ({"dry_fire_penalty": 2}, DRY, FIRE, -2 - 0.25),
        ({"reload_reward": 4}, RELOAD, NOTHING, 4 - 0.25),
        ({"wall_penalty": 3}, {"ship_left": 5}, LEFT, -3 - 0.25),
        ({"wall_penalty": 3}, {"ship_left": 0}, NOTHING, -0.25),
        ({"actions": 6}, {"ship_left": 220}, RIGHT_AND_FIRE, -0.5 - 0.25),
        ({"actions": 6}, DRY, LEFT_AND_FIRE, -1 - 0.25),
        (CENTRAL, {}, NOTHING, 0.5 - 0.25),
        (CENTRAL, {"ship_left": 180}, RIGHT, 0.5 * 50 / 125 - 0.25),
        (CENTRAL, {"ship_left": 0}, LEFT, 0.5 * 12 / 125 - 0.25),
    ],
)
def test_reward_weights(settings, scene, action, reward):
    step, _ = play(scene, action, **settings)
    assert step.rewards[0] == pytest.approx(reward)


def test_the_time_penalty_rises_with_the_score_only_if_asked():
    penalties = {0: 0.25, 998: 0.25, 1000: 0.3, 2998: 0.3, 3000: 0.35, 5998: 0.35, 6000: 0.4, 9998: 0.4}
    for score, penalty in penalties.items():
        assert play({"score": score}, time_penalty_by_score=True)[0].rewards[0] == pytest.approx(-penalty)
        assert play({"score": score})[0].rewards[0] == -0.25


def test_the_scale_changes_only_what_the_agent_learns_from():
    step, batch = play(HIT, reward_scale=0.6)
    assert (step.rewards[0], step.own_rewards[0], batch.scores()[0]) == pytest.approx((16.65, 27.75, 50))


def test_a_combined_action_moves_then_fires_then_stops_at_the_wall():
    _, batch = play({"ship_left": 3}, LEFT_AND_FIRE, actions=6)
    game = batch.games[0]
    assert (game["ship_left"], game["bullet_count"], game["bullets"][0].tolist()) == (0, 1, (3 - 8 + 12 - 6, 271 - 54))


@pytest.mark.parametrize("action", [-1, LEFT_AND_FIRE])
def test_an_action_outside_the_set_is_refused(action):
    with pytest.raises(ValueError, match="action space"):
        play({}, action)


@pytest.mark.parametrize(("radius", "size"), [("number", [21]), ("one-hot", [0, 0, 0, 1, 0])])
def test_radius_as_a_number_or_a_class(radius, size):
    scene = {"rocks": [(153, 104, 50, 42, -3, 5, 21, 3)], "power_ups": [(16, 175, 18, 25, 1)]}
    ship, rock, gun = [0.5, 1, 1, 0, 1 / 60], [0.2, -0.5, -1, 0.5, *size], [-0.4, -0.3, -1]
    step, _ = play(scene, radius=radius)
    np.testing.assert_allclose(step.observations[0], ship + rock + [0] * 7 * len(rock) + gun + [0] * 3, atol=1e-7)
    layout = SpaceSurvivalSettings(radius=radius).layout()
    assert layout["objects"] == {"start": 5, "count": 8, "width": len(rock)}
    assert len(layout["scale"]) == len(step.observations[0])


def test_a_skip_repeats_the_action_and_sums_the_reward():
    step, batch = play({"ship_left": 20}, LEFT, frame_skip=4)  # to 12, 4, 0 and 0
    assert (step.rewards[0], batch.games[0]["frame"], batch.steps_per_second) == (4 * -0.25 + 2 * -0.5, 4, 15)


def test_a_skip_stops_at_a_win():
    step, batch = play(HIT | {"score": 9950}, frame_skip=4)
    assert (step.rewards[0], step.terminated[0], batch.success(0), batch.games[0]["frame"]) == (27.75, True, True, 1)


def test_the_frame_limit_truncates_unless_the_game_is_decided():
    step, batch = play({"frame": 59_998}, frame_skip=4)
    assert (step.rewards[0], step.terminated[0], step.truncated[0], batch.success(0)) == (-0.5, False, True, False)
    step, _ = play(CRASH | {"frame": 59_999, "health": 8})
    assert (step.terminated[0], step.truncated[0]) == (True, False)


@pytest.mark.parametrize("settings", [{"actions": 5}, {"time_penalty": -0.25}, {"radius": "area"}, {"frame_skip": 0}])
def test_bad_values_are_refused_by_name(settings):
    with pytest.raises(ValidationError, match=next(iter(settings))):
        SpaceSurvivalSettings(**settings)
