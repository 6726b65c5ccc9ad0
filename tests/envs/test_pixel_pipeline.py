"""The pipeline, on a toy environment whose every frame is known."""

import cv2
import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pydantic import ValidationError

from arcadelab.envs.outside.settings import OutsidePixelSettings
from arcadelab.envs.pixels import PixelPipeline
from arcadelab.envs.pixels.view import View
from arcadelab.envs.registry import make_batch, settings_class
from arcadelab.envs.vec_env import GameVecEnv
from arcadelab.errors import InputError

LEVELS = [5, 10, 20, 90, 40, 50, 60, 200, 81, 7, 100, 110, 120]


class Slides(gym.Env):
    """Frame n is flat at LEVELS[n], and pays `reward`. A life goes at frame 6."""

    def __init__(self, last=9, reward=1.0, shape=(12, 16, 3), action_space=None):
        self.observation_space = gym.spaces.Box(0, 255, shape, np.uint8)
        self.action_space = action_space or gym.spaces.Discrete(3)
        self.last, self.reward = last, reward
        self.image = np.zeros(shape, np.uint8)  # reused on purpose

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.frame, self.actions, self.options = 0, [], options
        return self._show(), {"lives": 2}

    def step(self, action):
        self.frame += 1
        self.actions.append(action)
        return self._show(), self.reward, self.frame == self.last, False, {"lives": 2 - (self.frame >= 6)}

    def _show(self):
        self.image[:] = LEVELS[self.frame % len(LEVELS)]
        return self.image

    def state_dict(self):
        return {"frame": self.frame}

    def load_state_dict(self, state):
        self.frame = state["frame"]


gym.register("PipelineSlides-v0", Slides, disable_env_checker=True)


def started(env=None, seed=0, **settings):
    wrapped = PixelPipeline(env or Slides(), **{"size": 8, **settings})
    wrapped.reset(seed=seed)
    return wrapped


def reduced(screen, **settings):
    view = View(OutsidePixelSettings(**settings), *screen.shape[:2])
    frame = np.empty(view.shape, np.uint8)
    view.reduce(screen, frame)
    return frame


@pytest.mark.parametrize(("merge", "first", "second"), [("max", 90, 200), ("mean", 65, 141), ("last", 40, 81)])
def test_stacks_end_with_the_newest_frame_and_a_game_ends_on_its_true_last_one(merge, first, second):
    env = PixelPipeline(Slides(), size=8, merge=merge)
    stacks = [env.reset(seed=0)[0]] + [env.step(0)[0] for _ in range(3)]
    expected = [[5, 5, 5, 5], [5, 5, 5, first], [5, 5, first, second], [5, first, second, 7]]
    assert [stack[:, 3, 3].tolist() for stack in stacks] == expected
    assert env.unwrapped.frame == 9


def test_a_step_of_one_frame_merges_with_the_step_before():
    env = started(frame_skip=1, frame_stack=1)
    assert [env.step(0)[0][0, 0, 0] for _ in range(5)] == [10, 20, 90, 90, 50]


@pytest.mark.parametrize(
    ("settings", "levels"),
    [
        ({"colour": "luma"}, [125]),  # (77 x 200 + 150 x 100 + 29 x 52) / 256 = 124.6
        ({"colour": "red"}, [200]),
        ({"colour": "green"}, [100]),
        ({"colour": "blue"}, [52]),
        ({"colour": "rgb"}, [200, 100, 52]),
        ({"colour": "red", "highlight": (200, 100, 52)}, [255]),
        ({"colour": "red", "highlight": (200, 100, 53)}, [100]),
        ({"colour": "rgb", "highlight": [[1, 2, 3], [200, 100, 52]]}, [255, 255, 255]),
        ({"colour": "rgb", "highlight": [[200, 100, 52], [1, 2, 3]]}, [255, 255, 255]),
    ],
)
def test_colours(settings, levels):
    assert reduced(np.full((9, 9, 3), (200, 100, 52), np.uint8), **settings)[:, 4, 4].tolist() == levels
    assert View(OutsidePixelSettings(**settings), 9, 9).shades(np.uint8([[200, 100, 52]]))[:, 0].tolist() == levels


@pytest.mark.parametrize("size", [42, 64, 84])
@pytest.mark.parametrize(("resize", "method"), [("area", cv2.INTER_AREA), ("nearest", cv2.INTER_NEAREST_EXACT)])
def test_crop_and_resize_agree_with_opencv(size, resize, method):
    screen = np.random.default_rng(size).integers(256, size=(210, 160, 3), dtype=np.uint8)
    plain = cv2.resize(screen[13:180, 8:151], (size, size), interpolation=method).transpose(2, 0, 1)
    ours = reduced(screen, colour="rgb", crop=(13, 180, 8, 151), size=size, resize=resize)
    assert np.abs(ours.astype(int) - plain).max() <= 1


@pytest.mark.parametrize(
    ("settings", "rewards"),
    [
        ({}, [16, 16, 4]),
        ({"reward_transform": "clip"}, [1, 1, 1]),
        ({"reward_transform": "sqrt"}, [4, 4, 2]),
        ({"reward_transform": "clip", "death_penalty": 3, "reward_scale": 0.5}, [0.5, -1, -1]),
        ({"reward_transform": "clip", "score_bonus": 2}, [33, 33, 9]),
    ],
)
def test_shaping_changes_the_reward_and_never_the_score(settings, rewards):
    env = started(Slides(reward=4.0), **settings)
    steps = [env.step(0) for _ in range(3)]
    assert [step[1] for step in steps] == rewards
    assert [step[4]["score"] for step in steps] == [16, 32, 36]


def test_the_root_of_a_loss_is_a_loss():
    assert started(Slides(reward=-4.0), reward_transform="sqrt").step(0)[1] == -4


def test_a_life_ends_the_episode_but_not_the_game():
    env = started(episode_per_life=True)
    assert not env.step(0)[2]
    last, _, terminated, _, _ = env.step(0)
    first, info = env.reset()
    assert terminated and np.array_equal(first, last) and info["score"] == 8
    assert env.step(0)[2] and env.reset()[1]["score"] == 0


def test_a_vec_env_reports_whole_games_when_each_life_is_an_episode():
    settings = settings_class("PipelineSlides-v0", pixels=True)(pixels=True, episode_per_life=True, success_score=9)
    env = GameVecEnv(make_batch("PipelineSlides-v0", settings, 1), seed=0)
    env.reset()
    steps = [env.step(np.array([0])) for _ in range(3)]
    assert [(step[2][0], "episode" in step[3][0]) for step in steps] == [(False, False), (True, False), (True, True)]
    assert steps[2][3][0]["episode"] == {"r": 9, "l": 3, "score": 9, "success": True}


@pytest.mark.slow
def test_sticky_actions_repeat_the_previous_frame_a_quarter_of_the_time():
    env = started(Slides(last=-1), frame_skip=1, sticky_actions=0.25)
    taken, stuck = 0, []
    for _ in range(2000):
        env.step((taken + 1) % 3)
        stuck.append(env.unwrapped.actions[-1] == taken)
        taken = env.unwrapped.actions[-1]
    assert np.mean(stuck) == pytest.approx(0.25, abs=0.03)


def test_the_wait_covers_its_range_and_never_outlasts_the_game():
    assert {started(seed=seed, random_wait=3).unwrapped.frame for seed in range(40)} == {0, 1, 2, 3}
    assert all(started(seed=seed, random_wait=100).unwrapped.frame < 9 for seed in range(5))


@pytest.mark.parametrize("shape", [(12, 16), (12, 16, 1), (3, 12, 16), (1, 12, 16)])
def test_other_layouts_of_image(shape):
    assert started(Slides(shape=shape)).step(0)[0][:, 0, 0].tolist() == [5, 5, 5, 90]


def test_other_action_spaces_and_reset_options_reach_the_environment():
    env = started(Slides(action_space=gym.spaces.Discrete(2, start=5)))
    env.reset(options={"level": 2})
    env.step(1)
    assert (env.unwrapped.actions, env.unwrapped.options) == ([6] * 4, {"level": 2})
    env = started(Slides(action_space=gym.spaces.Box(-1, 1, (2,))))
    env.step(np.array([0.5, -1], np.float32))
    assert [action.tolist() for action in env.unwrapped.actions] == [[0.5, -1]] * 4


@pytest.mark.filterwarnings("ignore:.*unwrapped version")
def test_the_wrapper_keeps_gymnasiums_contract():
    check_env(PixelPipeline(gym.make("PipelineSlides-v0"), sticky_actions=0.25, random_wait=2))


def test_an_outside_game_resumes():
    first, second = (make_batch("PipelineSlides-v0", OutsidePixelSettings(), 1) for _ in range(2))
    move = np.array([0]), np.array([True])
    first.start(0, 1)
    first.step(*move)
    second.load_state_dict(first.state_dict())
    np.testing.assert_equal(second.step(*move), first.step(*move))
    assert second.scores() == 8


def test_bad_input_names_the_key():
    with pytest.raises(InputError, match=r"crop.*\[0, 12, 0, 16\]"):
        started(crop=(0, 13, 0, 16))
    with pytest.raises(ValidationError, match="top < bottom"):
        started(crop=(5, 5, 0, 16))
    with pytest.raises(InputError, match=r"pixels.*AddRenderObservation"):
        started(gym.make("CartPole-v1"))
    with pytest.raises(InputError, match="sticky_actions"):
        started(Slides(action_space=gym.spaces.Box(-1, 1, (2,))), sticky_actions=0.25)
