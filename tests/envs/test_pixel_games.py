"""What every pixel game promises."""

import os
import pickle
import subprocess
import sys

import gymnasium as gym
import lz4.block
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from arcadelab.envs.registry import GAMES as BUILT_IN
from arcadelab.envs.registry import make_batch, settings_class

pytestmark = pytest.mark.slow

GAMES = ["frogger", "flappy-bird", "mario", "ALE/Breakout-v5"]
RESUME = """
import pickle, sys
import numpy as np
from arcadelab.envs.registry import make_batch, settings_class

results = []
for game, state, actions in pickle.load(sys.stdin.buffer):
    batch = make_batch(game, settings_class(game)(), 2)
    batch.load_state_dict(state)
    picture = batch.picture(1)
    results.append([picture, [batch.step(row, np.ones(2, bool)) for row in actions], batch.scores(), batch.extras(1)])
pickle.dump(results, sys.stdout.buffer)
"""


def begun(game, seeds, **settings):
    batch = make_batch(game, settings_class(game)(**settings), len(seeds))
    for index, seed in enumerate(seeds):
        batch.start(index, seed)
    return batch


def random_actions(batch, steps):
    return np.random.default_rng(steps).integers(batch.action_space.n, size=(steps, batch.size))


def play(batch, actions):
    return [batch.step(row, np.ones(batch.size, bool)) for row in actions]


def is_plain(value):
    if isinstance(value, dict | list):
        return all(map(is_plain, value.values() if isinstance(value, dict) else value))
    return type(value) in (bytes, int, float, bool, str) or (type(value) is np.ndarray and value.dtype.kind in "buif")


def test_every_game_resumes_bit_for_bit_in_a_new_process():
    jobs, expected = [], []
    for game in GAMES:
        batch = begun(game, [1, 2])
        play(batch, random_actions(batch, 6 if game == "flappy-bird" else 25))
        state, actions, picture = batch.state_dict(), random_actions(batch, 60), batch.picture(1)
        assert is_plain(state)
        jobs.append((game, state, actions))
        expected.append([picture, play(batch, actions), batch.scores(), batch.extras(1)])
    resumed = subprocess.run([sys.executable, "-c", RESUME], input=pickle.dumps(jobs), capture_output=True, check=True)
    np.testing.assert_equal(pickle.loads(resumed.stdout), expected)


@pytest.mark.parametrize("game", GAMES)
def test_a_game_depends_on_its_seed_and_actions_alone(game):
    crowd, alone = begun(game, [5, 6, 7]), begun(game, [9])
    play(alone, random_actions(alone, 10))
    alone.start(0, 6)
    actions = random_actions(crowd, 40)
    actions[:, 0] = actions[:, 1]
    differed = False
    for row in actions:
        among_others, by_itself = play(crowd, [row])[0], play(alone, [row[1:2]])[0]
        np.testing.assert_equal([part[1] for part in among_others], [part[0] for part in by_itself])
        differed |= not np.array_equal(among_others.observations[0], among_others.observations[1])
    assert differed


@pytest.mark.parametrize("game", GAMES)
def test_a_game_that_is_not_playing_stands_still(game):
    batch = begun(game, [3, 3])
    actions = random_actions(batch, 8)[:, [0, 0]]
    early = [batch.step(row, np.array([True, False])).observations[0] for row in actions]
    late = [batch.step(row, np.array([False, True])).observations[1] for row in actions]
    np.testing.assert_equal(early, late)


@pytest.mark.parametrize("game", GAMES[:3])
def test_training_aids_leave_the_game_as_it_is(game):
    aids = {"colour": "rgb", "highlight": [1, 2, 3], "crop": "none", "size": 42, "resize": "nearest", "merge": "mean"}
    aids |= {"frame_stack": 2, "reward_transform": "sqrt", "reward_scale": 3, "death_penalty": 1, "score_bonus": 1}
    aids |= {"episode_per_life": True, "follow_highlight": 36}
    aids |= {"height_penalty": 1, "follow_bird": True} if game == "flappy-bird" else {}
    aids |= {"retreat_penalty": 1} if game == "frogger" else {}
    aids |= {"flag_bonus": 1, "emulator": "compiled"} if game == "mario" else {}
    assert aids.keys() == settings_class(game).training_aids
    plain, aided = begun(game, [4]), begun(game, [4], **aids)
    actions = random_actions(plain, 40)
    for ours, theirs in zip(play(plain, actions), play(aided, actions), strict=True):
        assert (ours.own_rewards, ours.terminated) == (theirs.own_rewards, theirs.terminated)
    assert plain.scores() == aided.scores() and theirs.observations.shape == (1, 6, 36, 36)


@pytest.mark.parametrize(
    ("game", "games", "mean", "deviation"),
    [("frogger", 12, 9.8, 2.3), ("mario", 6, 622, 383), ("flappy-bird", 500, 0.027, 0.17)],
)
def test_random_play_scores_as_measured_elsewhere_and_its_frames_compress(game, games, mean, deviation):
    batch, generator = begun(game, range(games)), np.random.default_rng(0)
    playing, sizes = np.ones(games, bool), []
    while playing.any():
        step = batch.step(generator.integers(batch.action_space.n, size=games), playing)
        sizes += [len(lz4.block.compress(stack[-1].tobytes())) for stack in step.observations[playing]]
        playing = playing & ~(step.terminated | step.truncated)
    assert batch.scores().mean() == pytest.approx(mean, abs=3 * deviation / games**0.5)
    assert np.mean(sizes) == pytest.approx(84 * settings_class(game).bytes_per_row, rel=0.25)


@pytest.mark.parametrize("name", ["Frogger", "Mario", "FlappyBird"])
def test_gymnasium_ids(name):
    env = gym.make(f"arcadelab/{name}-v0", render_mode="rgb_array")
    assert env.observation_space == gym.spaces.Box(0, 255, (4, 84, 84), np.uint8)
    check_env(env.unwrapped, skip_close_check=True)


@pytest.mark.parametrize("game", GAMES)
def test_people_have_a_key_for_every_action(game):
    settings = settings_class(game)().for_people()
    assert (settings.frame_skip, settings.sticky_actions) == (1, 0)
    assert set(settings.keys.values()) == set(range(1, make_batch(game, settings, 1).action_space.n))


def test_reading_settings_loads_no_simulator():
    code = (
        "import sys; from arcadelab.envs.registry import settings_class\n"
        f"for game in {[*GAMES, 'Mine-v0']}: settings_class(game, pixels=True)()\n"
        "print({'numba', 'cv2', 'ale_py', 'stable_retro', 'pygame', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_plan_compiles_nothing(tmp_path):
    study = {"games": [*BUILT_IN, "mario-aided"], "agents": ["random"]}
    code = f"from arcadelab.study.plan import make_plan; make_plan({study})"
    subprocess.run([sys.executable, "-c", code], env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, check=True)
    assert not list(tmp_path.rglob("*.nbi"))
