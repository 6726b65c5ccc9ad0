import re
from pathlib import Path

import numpy as np
import pytest

from arcadelab.envs.registry import GAMES
from arcadelab.errors import InputError
from arcadelab.study.library import BUILT_IN
from arcadelab.study.plan import make_plan
from arcadelab.workers.capacity import workers_that_fit

CLEAN = """\
name: sizes
games: [CartPole-v1]
agents:
  - random
  - {name: tiny, agent: ddqn, buffer_size: 10000, learning_rate: 0.0005, loss: squared}
  - {agent: ddqn, vary: {n_steps: [1, 3]}}
seeds: 2
steps: 100000
evaluation: {every: 10000}
"""


@pytest.fixture(autouse=True)
def in_an_empty_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def plan(text, *overrides):
    Path("study.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return make_plan("study.yaml", overrides=overrides)


def records(text, *overrides):
    return [job.record.model_dump(exclude={"context"}) for job in plan(text, *overrides).jobs]


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def test_a_study_expands_seed_by_seed_into_named_folders():
    folders = [job.folder.as_posix() for job in plan(CLEAN).jobs]
    names = ["random", "tiny", "ddqn-n_steps=1", "ddqn-n_steps=3"]
    assert folders == [f"results/sizes/runs/CartPole-v1/{name}/seed-{seed}" for seed in (0, 1) for name in names]


@pytest.mark.parametrize(
    "text",
    [
        b"\xef\xbb\xbf" + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("seeds: 2", "seeds: '2'").replace("100000", "'100000'"),
        CLEAN.replace("100000", "1e5").replace("10000", "10_000").replace("0.0005", "5e-4"),
        CLEAN.replace("ddqn", "DDQN").replace("CartPole", "cartpole").replace("squared", "Squared"),
        CLEAN.replace("seeds", "Seeds").replace("buffer_size", "Buffer_Size").replace("every", "EVERY"),
        CLEAN.replace("[CartPole-v1]", "CartPole-v1").replace("seeds: 2", "seeds: [0, 1]"),
    ],
)
def test_a_file_as_people_save_it_equals_the_clean_one(text):
    assert records(text) == records(CLEAN)


def test_precedence_is_defaults_then_recipe_then_study_then_set():
    write("experiments/recipes/cartpole-v1.yaml", "all: {gamma: 0.5}\nddqn: {batch_size: 7, tau: 0.7, n_steps: 7}")
    study = "games: CartPole-v1\nseeds: 1\nagents: [{agent: ddqn, tau: 0.8, n_steps: 8}, {agent: dqn, recipe: false}]"
    ddqn, dqn = (job.agent.settings for job in plan(study, "ddqn.n_steps=9").jobs)
    assert (ddqn.n_envs, ddqn.gamma, ddqn.batch_size, ddqn.tau, ddqn.n_steps, ddqn.double) == (8, 0.5, 7, 0.8, 9, True)
    assert (dqn.gamma, dqn.n_steps, dqn.double) == (0.99, 3, False)


def test_budgets_and_evaluation_go_from_game_file_to_study_to_entry_to_set():
    write("mine/base.yaml", "game: CartPole-v1\nsteps: 11\nframe_skip: 2\nevaluation: {episodes: 4, max_steps: 5}")
    write("mine/pole.yaml", "game: base.yaml\nreward_scale: 3")
    study = "games: [mine/pole.yaml]\nseeds: 1\nagents: [dqn, {agent: ppo, episodes: 33}]\nevaluation: {episodes: 6}\n"

    def budgets(*arguments):
        return [job.record.budget.model_dump(exclude_none=True) for job in plan(*arguments).jobs]

    assert budgets(study) == [{"steps": 11}, {"episodes": 33}]
    assert budgets(study + "steps: 22") == [{"steps": 22}, {"episodes": 33}]
    assert budgets(study, "steps=44") == [{"steps": 44}, {"steps": 44}]
    job = plan(study, "evaluation.every=7").jobs[0]
    assert (job.record.game.name, job.game.settings.frame_skip, job.game.settings.reward_scale) == ("pole", 2, 3)
    assert (job.evaluation.max_steps, job.evaluation.episodes, job.evaluation.every) == (5, 6, 7)


def test_set_reaches_those_that_use_the_key_and_ends_its_varying():
    study = "games: CartPole-v1\nseeds: 1\nagents: [ppo, per-ddqn, {agent: dqn, vary: {tau: [0.1, 0.2]}}]"
    ppo, per, dqn = plan(study, "priority_alpha=0.3", "tau=0.5", "frame_skip=2").jobs
    assert (
        per.agent.settings.priority_alpha,
        dqn.agent.settings.priority_alpha,
        dqn.agent.settings.tau,
        ppo.game.settings.frame_skip,
    ) == (
        0.3,
        0.6,
        0.5,
        2,
    )


def test_games_vary_and_agents_can_keep_to_some():
    study = """{seeds: 1, games: [{game: CartPole-v1, vary: {frame_skip: [1, 2]}}, Pendulum-v1],
                agents: [{agent: dqn, games: [CartPole-v1]}, {agent: ppo, games: pendulum-v1}]}"""
    assert [job.label for job in plan(study).jobs] == [
        *(f"CartPole-v1-frame_skip={skip} / dqn / seed 0" for skip in (1, 2)),
        "Pendulum-v1 / ppo / seed 0",
    ]


def test_a_dict_may_hold_numpy_values_ranges_and_paths():
    write("pole.yaml", "game: CartPole-v1")
    agent = {"agent": "dqn", "vary": {"n_steps": np.arange(1, 3), "tau": (np.float32(0.5),)}}
    jobs = make_plan({"games": [Path("pole.yaml")], "agents": [agent], "seeds": range(4, 5)}).jobs
    assert [job.label for job in jobs] == [f"pole / dqn-n_steps={n},tau=0.5 / seed 4" for n in (1, 2)]
    assert '"n_steps":1' in jobs[0].record.context.model_dump_json()


@pytest.mark.slow
def test_pixels_is_a_switch():
    shapes = [
        type(
            plan(f"games: {{game: 'toy_envs:Screen-v0', pixels: {value}}}\nagents: dqn", *sets).jobs[0].game.settings
        ).__name__
        for value, sets in (("true", ()), ("false", ()), ("true", ["pixels=false"]))
    ]
    assert shapes == ["OutsidePixelSettings", "OutsideSettings", "OutsideSettings"]


def test_awkward_names_stay_inside_the_output_folder():
    names = ["../../up", "a/b", "a_b", "=1+1", "é", "CON", "👩\u200d🔬"]
    jobs = make_plan({"games": "CartPole-v1", "seeds": 1, "agents": [{"agent": "dqn", "name": n} for n in names]}).jobs
    assert [job.record.agent.name for job in jobs] == names
    assert {job.folder.resolve().parents[1] for job in jobs} == {Path("results/study/runs/CartPole-v1").resolve()}
    assert len({job.folder for job in jobs}) == len(names)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("agents: [dqn]\nsteeps: 5", "study.yaml: steeps: unknown key. Did you mean 'steps'?"),
        ("agent: [dqn]", "study.yaml: agent: unknown key. Did you mean 'agents'?"),
        ("", "study.yaml: agents: is missing."),
        ("agents: [dqn]\nseeds: 1\nseeds: 2", "study.yaml: line 4: 'seeds' is repeated."),
        ("agents: [dqn]\nseeds: 1\nSeeds: 2", "'seeds' is repeated in another letter case"),
        ("agents: [dqn]\nseeds: [1, 1]", "seeds: a seed is repeated"),
        ("agents: [dqn]\nsteps: 1,000", "steps: should be a valid integer, not '1,000'. Write numbers as"),
        ("agents: [dqn]\nsteps: true", "steps: true or false makes no sense here"),
        ("agents: [dqn]\nsteps: 5\nepisodes: 5", "steps and episodes are both set"),
        ("agents: [dqn]\nevaluation: {episode: 5}", "evaluation: episode: unknown key. Did you mean 'episodes'?"),
        ("agents: [dqn, DQN]", "agent 2: name: 'dqn' is used twice"),
        ("agents: [dqn]\ngamma: 0.9", "gamma: is an agent's setting. Put it in its entry"),
        ("agents: [dqn]\ntest_episodes: 5", "test_episodes: belongs under evaluation"),
        ("agents: [dqn]\ntrials: 5", "this looks like a search. Use `arcadelab tune`"),
        ("agents: [dqn]\nseeds: []", "seeds: give a count"),
        ("agents: [{agent: random, steps: 5}]", "steps: random would ignore it"),
        ("agents: [{agent: dqn, evaluation: {}}]", "evaluation: all agents are evaluated alike"),
        ("agents: [{agent: dqn, recipe: nope}]", "study.yaml: agent 1: recipe: nope: no such file"),
        ("agents: [dqqn]", "agent 1: agent: 'dqqn' is unknown. Did you mean 'dqn'?"),
        ("agents: [{agent: dqn, learning_rte: 1}]", "learning_rte: unknown key. Did you mean 'learning_rate'?"),
        (
            "agents: [{agent: dqn, gamma: 1.5}]",
            "study.yaml: agent 1: gamma: should be less than or equal to 1, not 1.5",
        ),
        ("agents: [{agent: dqn, gamma: .nan}]", "gamma: should be"),
        ("agents: [{agent: ppo, buffer_size: 5}]", "buffer_size: ppo would ignore it."),
        ("agents: [{agent: rainbow, exploration_fraction: 1}]", "would be ignored. It needs noisy: false."),
        ("agents: [{agent: dqn, n_atoms: 11}]", "n_atoms: would be ignored. It needs categorical: true."),
        ("agents: [{agent: rainbow, value_range: [1, -1]}]", "put the lower number first"),
        ("agents: [{agent: dqn, root_rewards: true}]", "would be ignored. It needs a built-in pixel game"),
        ("agents: [{agent: lambda-dqn, max_shift: 2}]", "it moves images"),
        ("agents: [{agent: rainbow, value_range: [1, 2, 3]}]", "has 3 values. Give at most 2."),
        ("agents: [{agent: pqn, start_from: mario-plan}]", "Did you mean 'mario-plain'"),
        ("agents: [{agent: dqn, priority_beta: 1}]", "priority_beta: would be ignored. It needs prioritized: true."),
        ("agents: [{agent: dqn, vary: {scale_inputs: [true, false]}}]", "scale_inputs: would be ignored."),
        ("agents: [{agent: dqn, games: []}, ppo]", "agent 1: games: "),
        ("agents: [{agent: dqn, network: set}]", "network: dqn on CartPole-v1: 'set' needs"),
        ("agents: [{agent: dqn, vary: {tau: 1}}]", "vary.tau: should be a list"),
        ("agents: [{agent: dqn, vary: {tau: [1, 1.0]}}]", "vary.tau: a value is repeated"),
        ("agents: [{agent: dqn, vary: {tau: [1, 2]}}]", "tau: should be less than or equal to 1"),
        ("agents: [{agent: dqn, games: [Pong]}]", "games: 'Pong' is not in this study"),
        ("agents:\xa0[dqn]\nseeds: 1", "The text holds no-break spaces"),
        ("agents:\n\t- dqn", "line 3: found character '\\t' that cannot start any token. Indent with spaces"),
        ("agents: !!python/object/apply:os.system [ls]", "line 2 has a tag"),
    ],
)
def test_bad_input_names_the_file_the_key_and_the_fix(lines, message):
    with pytest.raises(InputError, match=re.escape(message)):
        plan(f"games: [CartPole-v1]\n{lines}")


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ("Pendulum-v1", "dqn on Pendulum-v1: it needs discrete actions"),
        ("froger", "'froger' is unknown. Did you mean 'frogger'?"),
        ("nowhere:Game-v0", "cannot make 'nowhere:Game-v0'"),
        (
            "{game: CartPole-v1, size: 64, pixels: false}",
            "size: would be ignored. It is for observations that are images",
        ),
        ("{game: space-survival, pixels: true}", "Use the game space-survival-pixels."),
        ("{game: arcadelab/Frogger-v0, kwargs: {game: 'os:X-v0'}}", "'os:X-v0' is not built in"),
        ("~nobody-here/lost.yaml", "there is no file ~nobody-here/lost.yaml"),
        ("{game: flappy-bird, episode_per_life: true, vary: {size: [42, 84]}}", "episode_per_life: would be ignored"),
        ("lost.yaml", "there is no file lost.yaml"),
        ("loop.yaml", "the game files go in a circle"),
        ("{game: CartPole-v1, kwargs: {gravity: 3}}", "Check its id and kwargs"),
        ("{game: mario, episode_per_life: true}", "episode_per_life: would be ignored"),
    ],
)
def test_bad_games_are_refused(game, message):
    write("loop.yaml", "game: loop.yaml")
    with pytest.raises(InputError, match=re.escape(message)):
        plan(f"games: [{game}]\nagents: [dqn]")


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("gamma", "write KEY=VALUE"),
        ("gama=0.5", "--set: gama: no game or agent here has this setting. Did you mean 'gamma'?"),
        ("test_episodes=5", "write --set evaluation.test_episodes=VALUE"),
        ("gamma=2", "--set: gamma: should be less than or equal to 1"),
        ("clip_range=0.1", "no game or agent here has this setting"),
        ("priority_alpha=0.1", "--set: priority_alpha: would be ignored. It needs prioritized: true."),
        ("net_arch=[1,", "--set net_arch: line 1"),
    ],
)
def test_bad_overrides_are_refused(override, message):
    with pytest.raises(InputError, match=re.escape(message)):
        plan(CLEAN, override)


@pytest.mark.slow
def test_a_run_that_cannot_fit_in_memory_is_refused_and_large_ones_get_fewer_workers(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"available": 4 * 2**30}))
    study = "games: frogger\nagents: ddqn\nsteps: 1e9"
    assert workers_that_fit(plan(study, "buffer_size=1e6").jobs, 3) == 2
    with pytest.raises(InputError, match=r"needs about 1\d\.\d GB of memory, and 4.0 GB are free. Lower buffer_size"):
        workers_that_fit(plan(study, "buffer_size=1e7").jobs, 1)


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted((BUILT_IN / "experiments").glob("*.yaml")), ids=lambda path: path.stem)
def test_every_built_in_study_is_valid_from_any_folder(path):
    assert make_plan(path.stem.upper()).study.description


@pytest.mark.parametrize("game", GAMES)
def test_every_agent_has_a_recipe_on_every_game_and_all_share_a_body(game):
    agents = [
        "dqn",
        "ddqn",
        "dueling-ddqn",
        "per-ddqn",
        "rainbow",
        "qrdqn",
        "pqn",
        "ppo",
        "a2c",
        "trpo",
        "recurrent-ppo",
    ]
    with_recipe, without = (
        make_plan({"games": game, "seeds": 1, "agents": [{"agent": name, "recipe": flag} for name in agents]}).jobs
        for flag in (True, False)
    )
    assert all(job.agent.settings != plain.agent.settings for job, plain in zip(with_recipe, without, strict=True))
    assert (
        len(
            {
                (job.agent.settings.network, job.agent.settings.net_arch, job.agent.settings.activation)
                for job in with_recipe
            }
        )
        == 1
    )


@pytest.mark.slow
def test_a_game_may_have_its_own_seeds_which_set_outranks():
    text = "games: [CartPole-v1, {game: Acrobot-v1, seeds: [7]}]\nagents: random\nseeds: 2"

    def runs(*overrides):
        return [(job.record.game.name[0], job.record.seed) for job in plan(text, *overrides).jobs]

    assert runs() == [("C", 0), ("A", 7), ("C", 1)]
    assert runs("seeds=1") == [("C", 0), ("A", 0)]
    with pytest.raises(InputError, match="makes 10,002 runs"):
        plan(text.replace("[7]", "10_000"))


def test_seeds_in_a_game_file_would_outrank_a_commands_own_and_are_refused():
    write("envs/pole.yaml", "game: CartPole-v1\nseeds: 2")
    with pytest.raises(InputError, match=r"pole\.yaml: seeds: .* Move the key"):
        plan("games: pole\nagents: random")


@pytest.mark.parametrize("key", ["crop", "highlight"])
def test_a_list_that_is_too_short_is_not_called_missing(key, tmp_path):
    with pytest.raises(InputError, match=rf"{key}: \[1, 2\] has too few values"):
        make_plan({"games": [{"game": "frogger", key: [1, 2]}], "agents": ["random"]}, tmp_path)


def test_varying_pixels_turns_the_pipeline_on_and_off():
    study = {"games": [{"game": "toy_envs:Screen-v0", "vary": {"pixels": [False, True]}}], "agents": ["random"]}
    assert ["frame_stack" in job.record.game.settings for job in make_plan(study | {"seeds": 1}).jobs] == [False, True]


@pytest.mark.parametrize("scope", ["", "game.", "CartPole-v1.", "agent.", "dqn."])
def test_a_budget_that_is_set_outranks_the_agents_own(scope):
    (job,) = plan("{games: [CartPole-v1], agents: [{agent: dqn, steps: 5000}], seeds: 1}", f"{scope}steps=777").jobs
    assert job.record.budget.steps == 777


def test_a_tilde_that_names_no_user_is_part_of_the_name():
    assert make_plan({"games": ["CartPole-v1"], "agents": ["dqn"]}, "~my-results").out == Path("~my-results")


@pytest.mark.parametrize(
    ("study", "hint"),
    [
        ("games: CartPole-v1\nagents: [{agent: ppo, n_timesteps: 5}]", "steps"),
        ("games: CartPole-v1\nagents: ppo\nn_timesteps: 5", "steps"),
        ("games: CartPole-v1\nagents: [{agent: ppo, lr: 5}]", "learning_rate"),
        ("games: CartPole-v1\nagents: [{agent: ppo, clip_range_vf: 1}]", None),
        ("games: CartPole-v1\nagents: iqn", None),
        ("games: CartPole-v1\nagents: a3c", None),
        ("games: [{game: space-survival, frame_size: 4}]\nagents: ppo", None),
    ],
)
def test_a_hint_names_the_same_thing_or_nothing(study, hint):
    with pytest.raises(InputError) as error:
        plan(study)
    assert re.findall(r"Did you mean '(.*)'", str(error.value)) == ([hint] if hint else [])


@pytest.mark.parametrize("game", ["CartPole-v1", "froger"])
def test_all_of_a_files_errors_come_at_once(game):
    study = f"games: {game}\nagents: [dqqn, {{agent: ppo, gama: 1, tau: 1, n_envs: 0}}]\nseeds: -1\nstepz: 5\ngamma: 1"
    with pytest.raises(InputError) as error:
        plan(study)
    faults = [
        "gamma: is an",
        "seeds:",
        "stepz:",
        "'dqqn'",
        "gama:",
        "tau:",
        "n_envs:",
        *["'froger'"] * (game == "froger"),
    ]
    lines = str(error.value).splitlines()
    assert [sum(fault in line for line in lines) for fault in faults] == [1] * len(lines)


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("of: pop, against: dqn", "'pop' is not in this study"),
        ("of: a2c, against: pop", "'pop' is not in this study"),
        ("of: random, measure: curve, above: 1", "random does not train"),
        ("of: dqn, measure: success, above: 1", "CartPole-v1 has no notion of success"),
        ("of: dqn, measure: fall, above: 1", "Raise evaluation.episodes"),
    ],
)
def test_a_claim_that_can_never_be_judged_is_refused(claim, message):
    study = (
        f"games: CartPole-v1\nagents: [dqn, a2c, random]\nevaluation: {{episodes: 1}}\nclaims: {{claim: X, {claim}}}"
    )
    with pytest.raises(InputError, match=message):
        plan(study, "agents=[dqn, random]")


def test_a_shift_leaves_most_of_a_small_image():
    study = "games: {game: flappy-bird-plain, size: 24}\nagents: lambda-dqn"
    assert plan(study, "max_shift=11").jobs
    with pytest.raises(InputError, match=r"max_shift: .* the images have 24 pixels a side"):
        plan(study, "max_shift=12")


def test_a_game_that_reports_only_rare_wins_may_have_a_claim_on_them():
    assert plan(
        "games: 'quirky:SaysOnlyWins-v0'\nagents: dqn\nclaims: {claim: X, of: dqn, measure: success, above: 1}"
    ).claims


@pytest.mark.parametrize(("game", "q_learners"), [("CartPole-v1", ["ddqn", "qrdqn", "pqn"]), ("Pendulum-v1", [])])
def test_with_no_settings_all_agents_get_one_body_and_normalized_inputs(game, q_learners):
    agents = ["ppo", "a2c", *q_learners, {"name": "plain", "agent": "ppo", "recipe": False}]
    *general, plain = (job.agent.settings for job in make_plan({"games": [game], "agents": agents, "seeds": 1}).jobs)
    bodies = {(each.net_arch, each.activation, each.layer_norm, each.normalize.norm_obs) for each in general}
    assert bodies == {((64, 64), "relu", True, True)}
    assert (plain.net_arch, plain.normalize) == ((128, 128), False)


def test_plain_games_and_any_other_image_game_give_an_agent_the_same_settings():
    games = "[flappy-bird-plain, frogger-plain, {game: mario-plain, level: 4-1}, ALE/Pong-v5]"
    jobs = plan(f"games: {games}\nseeds: 1\nagents: [lambda-dqn]").jobs
    assert [job.agent.settings for job in jobs] == [jobs[0].agent.settings] * 4
    assert jobs[0].agent.settings.game_changes() == {"reward_transform": "sqrt", "episode_per_life": True}
    plain = {"colour": "luma", "size": 84, "frame_skip": 4, "frame_stack": 4, "highlight": None, "reward_scale": 1}
    plain |= {"follow_highlight": None, "reward_transform": "none", "death_penalty": 0, "episode_per_life": False}
    assert [job.game.settings.model_dump(include=set(plain)) for job in jobs] == [plain] * 4


@pytest.mark.parametrize(
    ("game", "overrides", "changed"),
    [
        ("{game: ALE/Pong-v5, protocol: machado}", [], []),
        ("{game: frogger-plain, episode_per_life: false}", [], ["reward_transform"]),
        ("mine.yaml", [], []),
        ("frogger-plain", ["episode_per_life=false"], ["reward_transform"]),
        ("{game: frogger-plain, reward_transform: none}", [], ["episode_per_life"]),
        ("{game: frogger-plain, death_penalty: 2}", [], ["episode_per_life"]),
    ],
)
def test_what_a_game_is_told_outranks_the_agents_aids(game, overrides, changed):
    write("mine.yaml", "{game: frogger-plain, reward_transform: none, episode_per_life: false}")
    (job,) = plan(f"games: [{game}]\nseeds: 1\nagents: [ppo]", *overrides).jobs
    assert list(job.agent.settings.game_changes()) == changed


def test_a_game_files_recipe_yields_only_to_that_of_a_file_built_on_it():
    write("envs/mine.yaml", "game: flappy-bird-plain")
    study = "games: [mine]\nseeds: 1\nagents: [ppo]"
    assert plan(study).jobs[0].agent.settings.network == "motion-cnn"
    write("experiments/recipes/mine.yaml", "ppo: {network: nature-cnn}")
    assert plan(study).jobs[0].agent.settings.network == "nature-cnn"
    write("envs/mine.yaml", "{game: flappy-bird-plain, recipe: small-cnn}")
    assert plan(study).jobs[0].agent.settings.network == "small-cnn"
    varied = plan(study.replace("mine", "{game: mine, vary: {recipe: [pixels, mine]}}"))
    assert [job.agent.settings.network for job in varied.jobs] == ["motion-cnn", "nature-cnn"]
