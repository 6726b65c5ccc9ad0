"""Reading tables and other tools' logs."""

import numpy as np
import pandas as pd
import pytest
from outside_logs import write_evaluations, write_events, write_monitor, write_zoo_run
from synthetic_runs import write_run

from arcadelab.errors import InputError
from arcadelab.results.outside import limits
from arcadelab.results.outside.baselines import read_baselines
from arcadelab.results.outside.sources import read_sources

pytestmark = pytest.mark.filterwarnings("error")


def scores(*sources, **options):
    found = read_sources(sources, **options).outside
    return {(runs[0].game, runs[0].agent): [run.score for run in runs] for runs in found}


def saved(tmp_path, text, name="scores.csv"):
    (tmp_path / name).write_bytes(text.encode())
    return tmp_path / name


@pytest.mark.parametrize(
    "text",
    [
        "game,agent,seed,score\nmaze,ppo,1,-2\nmaze,ppo,0,1200.5\nmaze,dqn,0,3\n",
        "\ufeffMy runs;;;\r\n;;;\r\nENV;Algorithm;Seed;Score\r\n"
        "maze;ppo;0;1.200,5\r\n;;;\r\nmaze;ppo;1;\u22122\r\nMaze;dqn;0;3",
        'Results, March\n\nscore, agent ,note,seed\n"1,200.50", ppo,a,0.0,\n-2,PPO ,b,1.0,\n3,dqn,,0.0,\n',
        "seed\tppo\tdqn\n0\t1200,5\t3\n1\t-2\t\n",
        "agent,Seed 2,Seed 1\nppo,-2,1200.5\ndqn,,3\n",
        "Results, March\nppo,dqn\n1200.5,3\n-2,\n",
        ",agent,Mean reward (points)\n0,ppo,1200.5\n1,ppo,-2\n,agent,Mean reward (points)\n0,dqn,3\n",
        "agent;seed;step;score\nppo;0;2.000;1200,5\nppo;0;1.000;7\nppo;1;900;-2\nppo;1;2.000;\ndqn;0;500;3\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    assert scores(saved(tmp_path, text), game="maze") == {("maze", "ppo"): [1200.5, -2], ("maze", "dqn"): [3]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\nagent,seed,score\na,0,1\n\na,0,2\n", "lines 3 and 5: two rows for agent a, seed 0"),
        ("agent,seed,return,reward\na,0,1,2\n", "'return' and 'reward' could both be the score"),
        ("agent,seed,points\na,0,1\n", "no column is the score. Its other columns are points"),
        ("agent,seed,score\na,0,1\na,1,crashed\n", "line 3: score is 'crashed'"),
        ("agent;seed;score\na;0;1.234\na;1;950\n", "line 2: score is '1.234', which could be 1.234 or 1234"),
        ("agent;seed;score\na;0;1.5\na;1;2,5\n", "Use one decimal mark"),
        ("agent,seed,score\na,0,1,5\n", "line 2: column 4 has a cell but no title"),
        ("agent,seed,score\na,0,1\n,1,2\n", "line 3: agent is empty"),
        ("agent,episode,score\na,0,1\na,1,2\n", "a row may not be a run"),
        ("agent,level,score\na,x,1\na,y,2\n", "with a column 'level' and none for the seed"),
        ("seed,ppo,dqn\n0,1,2\nMean,1,2\n", "line 3: 'Mean' is a summary"),
        ("variant,seed,score\na,1,1\na,2,2\nb,3,3\nb,4,4\n", "no column is the agent, but 'variant' may be"),
        ("game,run 1,run 2,best\nmaze,1,2,2\n", "'run 1' does not look like one"),
        ("seed,ppo,std\n0,1,2\n", "'std' does not look like one"),
        ("maze,ppo,0,1\nmaze,ppo,1,2\n", "has no header"),
        ("agent,seed,score\n", "has no rows"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        scores(saved(tmp_path, text))


def test_a_data_frame_may_have_an_index_and_a_failed_run():
    frame = pd.DataFrame({"Algorithm": ["a", "a"], "seed": [4, 3], "score": [np.nan, 2]}).set_index("seed")
    assert scores(frame) == {("unnamed game", "a"): pytest.approx([2, np.nan], nan_ok=True)}


RUNS = pd.DataFrame(
    [("maze", "ppo", 0, 1.0), ("maze", "ppo", 1, 2.0), ("maze", "dqn", 0, 3.0), ("cave", "ppo", 0, 4.0)],
    columns=["game", "agent", "seed", "score"],
)


@pytest.mark.parametrize("across", [["game"], ["agent"], ["seed"], ["game", "agent"]])
@pytest.mark.parametrize("values", ["score", ["score"]])
def test_a_pivot_reads_as_the_table_that_it_was_made_from(across, values):
    down = [title for title in ("game", "agent", "seed") if title not in across]
    pivot = RUNS.pivot(index=down, columns=across, values=values)
    expected = {("maze", "ppo"): [1, 2], ("maze", "dqn"): [3], ("cave", "ppo"): [4]}
    assert scores(pivot) == scores(pivot.reset_index()) == expected


def test_names_in_an_index_without_a_name_never_pass_for_seeds():
    by_agent = pd.concat({"dqn": pd.DataFrame({"score": [1, 2]}), "ppo": pd.DataFrame({"score": [3, 4]})})
    by_game = pd.DataFrame({"dqn": [1, 2], "ppo": [3, 4]}, index=["maze", "cave"])
    for frame in (by_agent, by_game):
        with pytest.raises(InputError, match=r"index .* has no name"):
            scores(frame)
    assert scores(by_agent.rename_axis(["agent", None]), game="g") == {("g", "dqn"): [1, 2], ("g", "ppo"): [3, 4]}
    assert scores(RUNS.set_axis(list("abcd"))) == scores(RUNS)


def test_a_run_that_failed_before_its_first_step_is_kept(tmp_path):
    table = saved(tmp_path, "agent,seed,step,score\na,0,10,1\na,1,,\na,1,,\n")
    np.testing.assert_equal(scores(table, game="maze"), {("maze", "a"): [1, np.nan]})


def test_columns_that_gave_no_score_are_named(tmp_path):
    for text, detail in [
        ("agent,seed,score,lr\na,0,1,3\n", "'lr' not used"),
        ("seed,a,b\n0,1,\n", "nothing under 'b'"),
    ]:
        assert detail in read_sources([saved(tmp_path, text)]).outside[0][0].reading.detail


def test_files_name_what_their_columns_lack(tmp_path):
    by_game = [saved(tmp_path, "agent,seed,score\nppo,0,1\n", name) for name in ("pong.csv", "maze.csv")]
    assert set(scores(*by_game)) == {("pong", "ppo"), ("maze", "ppo")}
    by_run = [saved(tmp_path, "Step,Value\n1,1\n2,5\n", name) for name in ("a_seed0.csv", "a_seed1.csv", "b_seed0.csv")]
    assert scores(*by_run, game="maze") == {("maze", "a"): [5, 5], ("maze", "b"): [5]}


def test_input_past_a_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_ROWS", 2)
    with pytest.raises(InputError, match="has 3 rows of scores, and the limit is 2"):
        scores(saved(tmp_path, "agent,score\na,1\na,2\na,3\n"))
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(201_000_000)
    with pytest.raises(InputError, match="201 MB, and the limit is 200"):
        scores(tmp_path / "huge.csv")


def test_zoo_runs_keep_their_order_and_other_settings_make_another_agent(tmp_path):
    for number in (1, 2, 10):
        write_zoo_run(tmp_path, "ppo", number, [0, number])
    write_zoo_run(tmp_path, "dqn", 1, [5], gamma=0.9, api_key="hunter2")
    write_zoo_run(tmp_path, "dqn", 2, [6], gamma=0.5, api_key="hunter3")
    found = {agent: runs for (_, agent), runs in scores(tmp_path).items()}
    assert found.pop("ppo") == [1, 2, 10]
    assert [name.split(", ")[1] for name in found] == ["gamma=0.9)", "gamma=0.5)"]
    assert "hunter" not in str(found)
    write_zoo_run(tmp_path, "ppo", 3, [1], seed=899)
    with pytest.raises(InputError, match="two runs of ppo on Maze-v0 with seed 899"):
        scores(tmp_path)


def test_nothing_is_constructed_or_unpickled(tmp_path):
    folder = write_zoo_run(tmp_path, "ppo", 1, [3], hook=f"!!python/object/apply:os.mkdir ['{tmp_path}/made']")
    assert scores(tmp_path) == {("Maze-v0", "ppo"): [3]}
    assert not (tmp_path / "made").exists()
    np.savez(folder / "evaluations.npz", timesteps=[1], results=np.array([[1.0]], dtype=object))
    with pytest.raises(InputError, match="pickled objects, which are never loaded"):
        scores(tmp_path)


def test_training_games_stand_in_only_without_evaluations(tmp_path):
    monitor = write_zoo_run(tmp_path, "ppo", 1, [], n_envs=4) / "0.monitor.csv"
    monitor.write_text(monitor.read_text() + "99")  # half a line of a live run
    ((run,),) = read_sources([tmp_path]).outside
    assert (run.reading.kind, run.score, run.steps[-1]) == ("training", 18, 800)
    (monitor.parent / "progress.csv").write_text(
        "rollout/ep_rew_mean,eval/mean_reward,time/total_timesteps\n5,,100\n,7,150\n6,,200\n"
    )
    ((run,),) = read_sources([tmp_path]).outside
    assert (run.reading.kind, run.score, run.steps[-1]) == ("evaluation", 7, 150)


@pytest.mark.parametrize(
    "layout",
    ["{agent}/seed{seed}", "{agent}_{seed}/eval", "Maze-v0/{agent}/{seed}/220226-153211", "seed_{seed}/{agent}",
     "Maze-v0__{agent}__{seed}__1700000000", "{agent}-Maze-v0-s{seed}"],
)  # fmt: skip
def test_folders_name_the_agent_and_the_seed_and_nothing_else(tmp_path, layout):
    for agent, base in (("ppo", 10), ("c51", 20)):
        for seed in (2, 10):
            write_evaluations(tmp_path / "alice" / layout.format(agent=agent, seed=seed), [base + seed])
    expected = {("Maze-v0", "ppo"): [12, 20], ("Maze-v0", "c51"): [22, 30]}
    assert scores(tmp_path / "alice", game="Maze-v0") == expected
    assert scores(*tmp_path.rglob("*.npz"), game="Maze-v0") == expected


def test_folders_that_may_be_games_or_settings_are_not_pooled(tmp_path):
    for name in ("maze/a", "maze/b", "cave/a", "cave/b"):
        write_evaluations(tmp_path / "games" / name, [1])
    with pytest.raises(InputError, match="the logs name no game"):
        scores(tmp_path / "games")
    for name in ("buffer_100", "buffer_500"):
        write_monitor(tmp_path / "sizes" / f"{name}.monitor.csv", [1])
    assert set(scores(tmp_path / "sizes")) == {("Maze-v0", "buffer_100"), ("Maze-v0", "buffer_500")}


def test_monitor_files_are_copies_only_of_one_game_at_one_time(tmp_path):
    write_monitor(tmp_path / "ppo" / "0.monitor.csv", [1, 1])
    write_monitor(second := tmp_path / "ppo" / "1.monitor.csv", [3, 3])
    assert read_sources([tmp_path]).outside[0][0].steps[-1] == 40
    second.write_text(second.read_text().replace("1.5", "900"))
    with pytest.raises(InputError, match="one began after the other ended"):
        scores(tmp_path)
    write_monitor(second, [3, 3], game="Cave-v0")
    with pytest.raises(InputError, match="are of Maze-v0 and Cave-v0"):
        scores(tmp_path)


def test_the_value_of_a_setting_is_no_seed(tmp_path):
    write_monitor(tmp_path / "ppo_gamma_95" / "monitor.csv", [1])
    write_monitor(tmp_path / "ppo_gamma_99" / "monitor.csv", [2])
    assert scores(tmp_path) == {("Maze-v0", "ppo_gamma_95"): [1], ("Maze-v0", "ppo_gamma_99"): [2]}


def test_a_tag_is_found_or_asked_for_and_a_resumed_run_takes_over(tmp_path):
    tags = {"test/reward": {0: 1, 10: 2, 20: 9}, "test/reward_std": {20: 4}, "train/reward": {10: 1, 19: 5, 20: 7}}
    write_events(tmp_path / "PPO_1", tags)
    write_events(tmp_path / "PPO_1", {"test/reward": {15: 3}}, number=2)
    assert scores(tmp_path) == {("unnamed game", "PPO"): [3]}
    assert scores(tmp_path, tag="train/reward") == {("unnamed game", "PPO"): [6]}
    write_events(tmp_path / "PPO_1", {"eval/return": {1: 1}, "train/reward": {1: 0}}, number=3)
    with pytest.raises(InputError, match="Choose one with --tag: eval/return, test/reward"):
        scores(tmp_path)
    with pytest.raises(InputError, match="the steps of train/reward start again"):
        scores(tmp_path, tag="train/reward")


def test_our_own_runs_are_not_read_as_logs(tmp_path):
    write_run(tmp_path / "study")
    write_zoo_run(tmp_path / "zoo", "ppo", 1, [3])
    found = read_sources([tmp_path, tmp_path / "zoo"])
    assert (found.studies, [len(runs) for runs in found.outside]) == ([tmp_path], [1])


def test_atari_games_match_in_any_usual_spelling(tmp_path):
    atari = read_baselines("atari")
    names = ("ALE/MsPacman-v5", "MsPacmanNoFrameskip-v4", "ms_pacman", "Ms. Pac-Man", "MsPacman-ramDeterministic-v4")
    assert {atari.key_of(name) for name in names} == {"mspacman"}
    assert all(map(atari.key_of, ("Montezuma's Revenge", "Q*bert", "Up'n Down", "H.E.R.O.", "Alien")))
    assert atari.key_of("CartPole-v1") is None
    own = read_baselines(saved(tmp_path, "Game;Random;Human\nBank Heist;1,5;7\n"))
    assert own.ends[own.key_of("ALE/BankHeist-v5")] == (1.5, 7)
