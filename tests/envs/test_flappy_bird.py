import numpy as np
import pytest
from flappy_bird_gymnasium import FlappyBirdEnv

from arcadelab.envs.flappy_bird.frames import BIRD, COLOURS, EARTH, PIPE, SKY
from arcadelab.envs.flappy_bird.settings import FlappyBirdSettings
from arcadelab.envs.registry import make_batch


def begun(seed=0, **settings):
    batch = make_batch("flappy-bird", FlappyBirdSettings(**{"frame_skip": 1, **settings}), 1)
    batch.start(0, seed)
    return batch, batch.source.games[0]


def step(batch, action):
    return batch.step(np.array([int(action)]), np.ones(1, bool))


def pipes(game):
    return sorted((x, gap_top) for x, gap_top, present in game["pipes"].tolist() if present)


def pilot(game):
    gap_top = next(gap_top for x, gap_top in pipes(game) if x > 5)
    return game["y"] + game["velocity"] > gap_top + 72


@pytest.mark.slow
def test_parity_with_flappy_bird_gymnasium():
    rewards, most_pipes = set(), 0
    for seed in range(60):
        (batch, game), generator = begun(seed, max_pipes=12), np.random.default_rng(seed)
        peer = FlappyBirdEnv(use_lidar=False)
        peer.reset(seed=seed)
        blunders, flaps = [(0, 0), (0.02, 0.5), (1, 0.1), (1, 0.9), (1, 0.03)][seed % 5]
        over = False
        while not over:
            # The two draw their gaps from different generators, so we take the peer's.
            game["pipes"]["gap_top"] = [pipe["y"] - 100 for pipe in peer._lower_pipes]
            action = generator.random() < flaps if generator.random() < blunders else pilot(game)
            ours, (_, reward, terminated, _, info) = step(batch, action), peer.step(int(action))
            assert (ours.own_rewards[0], ours.terminated[0], batch.scores()[0]) == (reward, terminated, info["score"])
            assert game["y"] == int(peer._player_y)
            assert game["pipes"]["x"].tolist() == [np.floor(pipe["x"]) for pipe in peer._lower_pipes]
            rewards.add(reward)
            over = terminated or ours.truncated[0]
        most_pipes = max(most_pipes, info["score"])
    assert (rewards, most_pipes) == ({-1, -0.5, 0.1, 1}, 12)


@pytest.mark.parametrize(("rules", "tops"), [("gymnasium", range(100, 171, 10)), ("original", range(80, 222))])
def test_gaps_cover_their_range(rules, tops):
    batch, game = begun(rules=rules)
    seen = set()
    for seed in range(1000):
        batch.start(0, seed)
        seen |= {gap_top for _, gap_top in pipes(game)}
    assert seen == set(tops)


def test_under_the_original_rules_hitting_the_first_pipe_collects_101():
    batch, _ = begun(rules="original")
    steps = [step(batch, 1) for _ in range(101)]
    assert [each.terminated[0] for each in steps] == [False] * 100 + [True]
    assert sum(each.own_rewards[0] for each in steps) == 101


def test_the_original_pipes_come_and_go():
    batch, game = begun(rules="original")
    expected = {1: [484, 628], 120: [8, 152], 121: [4, 148, 298], 135: [-52, 92, 242], 136: [88, 238]}
    expected |= {157: [4, 154, 298], 195: [2, 146, 298]}
    for frame in range(1, 196):
        game["pipes"]["gap_top"], game["y"], game["velocity"] = 150, 180, 0
        step(batch, 0)
        assert frame not in expected or [x for x, _ in pipes(game)] == expected[frame]
    assert batch.scores() == 3


def test_the_cap_truncates_as_a_success_inside_a_step():
    batch, game = begun(max_pipes=1, frame_skip=4)
    for _ in range(16):  # the first pipe scores on frame 61
        assert not batch.success(0)
        game["y"], game["velocity"] = game["pipes"]["gap_top"][0] + 30, 0
        last = step(batch, 0)
    assert (last.truncated[0], last.terminated[0], batch.success(0), game["frames"]) == (True, False, True, 61)


@pytest.mark.parametrize(("flap", "rise"), [("tapped", 2 * 30), ("held", 2 * 36), ("on-press", 30 + 14)])
def test_flapping_for_two_steps(flap, rise):
    batch, game = begun(frame_skip=4, flap=flap)
    step(batch, 1), step(batch, 1)
    assert game["y"] == 244 - rise


def test_the_height_penalty():
    batch, _ = begun(height_penalty=2)
    after = step(batch, 0)  # the bird's centre is at 248, and the sky's at 202
    assert (after.rewards[0], after.own_rewards[0]) == pytest.approx((0.1 - 2 * 46 / 202, 0.1))


@pytest.mark.parametrize("rules", ["gymnasium", "original"])
def test_the_head_start_ends_level_with_the_first_gap(rules):
    for seed in range(50):
        batch, game = begun(seed, rules=rules, head_start=True)
        x, gap_top = pipes(game)[0]
        assert x == 168 and gap_top <= game["y"] <= gap_top + 76 and batch.scores() == 0


def test_a_flap_saves_the_bird_after_the_longest_wait():
    games = [begun(seed, random_wait=30) for seed in range(100)]
    assert max(game["frames"] for _, game in games) == 30
    assert not any(step(batch, 1).terminated[0] for batch, _ in games)


@pytest.mark.parametrize(
    "settings",
    [{}, {"colour": "rgb", "size": 64}, {"crop": "none", "size": 42}, {"resize": "nearest"}, {"follow_bird": True}],
)
def test_frames_painted_directly_are_those_of_a_full_screen_resized(settings):
    batch, game = begun(3, frame_stack=1, **settings)
    plain = np.empty(batch.source.view.shape, np.uint8)
    errors = []
    for _ in range(110):
        after = step(batch, pilot(game))
        screen = np.full((512, 288), SKY)
        for x, gap_top in pipes(game):
            columns = slice(max(x, 0), max(x + 52, 0))
            screen[:gap_top, columns] = screen[gap_top + 100 :, columns] = PIPE
        screen[404:], screen[game["y"] : game["y"] + 24, 57:91] = EARTH, BIRD
        if settings.get("follow_bird"):  # found in the pixels, so the aid tells the agent nothing that they do not
            first_row = (screen == BIRD).any(axis=1).argmax()
            screen = np.pad(screen, ((190, 512), (0, 0)), constant_values=SKY)[first_row : first_row + 512]
        batch.source.view.reduce(COLOURS.take(screen, axis=0), plain)
        errors.append(np.abs(after.observations[0].astype(int) - plain))
    assert batch.scores() == 2
    # They differ only in a cell that holds parts of the bird, a pipe and the sky at once.
    assert np.mean(np.array(errors) > 1) < 0.001 and np.max(errors) < 32
