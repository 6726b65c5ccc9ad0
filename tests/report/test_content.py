"""What the tables and figures hold, before any of it becomes a file."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure as Sheet
from synthetic_runs import write_run, write_seeds

from arcadelab.report.adapter import comparisons_of
from arcadelab.report.blocks import Bullets, Figure, Table
from arcadelab.report.plots import learning
from arcadelab.report.sections import sections_of
from arcadelab.report.styles import COLOURS
from arcadelab.report.summary import summarize
from arcadelab.results.logs import PROGRESS_COLUMNS, CsvLog
from arcadelab.results.reading import read_results


def blocks(out, kind, section="maze"):
    results = read_results([out])
    (found,) = [each for each in sections_of(results, comparisons_of(results), [], []) if each.title == section]
    return [block for block in found.blocks if isinstance(block, kind)]


def table(out, name, section="maze"):
    (found,) = [each for each in blocks(out, Table, section) if each.name == name]
    return {column.title: list(column.cells) for column in found.columns}


def drawn(out, name, section="maze"):
    (found,) = [each for each in blocks(out, Figure, section) if each.name == name]
    axes = Sheet().add_subplot()
    found.draw(axes)
    return axes


def test_scores(tmp_path):
    write_seeds(tmp_path, "maze", "dqn", [20, 30, 80, 230], wins_above=25)
    row = {title: cells[0] for title, cells in table(tmp_path, "scores").items()}
    assert (row["Mean score"].value, row["IQM"], row["Worst seed"], row["Success"].value) == (90, 55, 20, 0.75)
    assert row["Length"] == 110
    assert row["Reward per step"] == pytest.approx((2 / 40 + 3 / 50 + 8 / 100 + 23 / 250) / 4)


def test_seeds_that_miss_the_target_count_against_the_median(tmp_path):
    fast, slow, never = [0, 60, 0, 0, 0], [0, 0, 0, 50, 90], [0] * 5
    for agent, score, curves in (("dqn", 2, [fast, slow, never]), ("ppo", 1, [fast, never, never])):
        for seed, curve in enumerate(curves):
            write_run(tmp_path, "maze", agent, seed, score, curve=curve, context={"target_score": 50})
    costs = table(tmp_path, "costs")
    assert costs["Seeds at target"] == [2, 1]
    assert costs["Steps to target"] == [7500, np.inf]
    assert costs["CPU to target (s)"] == [15, np.inf]


def test_forgetting(tmp_path):
    write_seeds(tmp_path, "maze", "dqn", [30, 30], curve=[0, 100, 50, 30])
    assert table(tmp_path, "forgetting")["Corrected fall"][0].value == 70


def test_the_video_is_the_median_seeds(tmp_path):
    folders = write_seeds(tmp_path, "maze", "dqn", [90, 10, 50], video=True)
    assert table(tmp_path, "videos")["Video"][0].target == folders[2] / "video.mp4"
    (folders[2] / "video.mp4").unlink()
    assert "videos" not in [each.name for each in blocks(tmp_path, Table)]


@pytest.mark.slow
def test_games_are_pooled_between_random_play_and_the_best_mean(tmp_path):
    for game, scores in (("maze", (10, 110, 60)), ("pong", (-21, -1, -16))):
        for agent, score in zip(("random", "ppo", "dqn"), scores, strict=True):
            write_seeds(tmp_path, game, agent, [score] * 2)
    write_seeds(tmp_path, "maze", "a2c", [20, 20])
    pooled = table(tmp_path, "iqm", "Across games")
    assert pooled["Agent"] == ["ppo", "dqn"]
    assert [each.value for each in pooled["Normalized IQM"]] == pytest.approx([1, (0.5 + 0.25) / 2])
    assert table(tmp_path, "improvement", "Across games")["Probability"][0].value == 1


def test_a_learning_curve_shows_the_mean_of_finished_runs_and_the_references(tmp_path):
    published = {"published": [{"label": "Paper", "score": 390, "source": "A journal"}]}
    write_seeds(tmp_path, "maze", "dqn", [100, 300], context=published)
    write_run(tmp_path, seed=2, score=800, status="running")
    write_seeds(tmp_path, "maze", "random", [4, 6])
    axes = drawn(tmp_path, "learning-steps")
    assert [list(line.get_ydata()) for line in axes.lines] == [[5, 5], [390, 390], [0, 50, 100, 150, 200]]
    assert len(axes.collections[0].get_segments()) == 3
    assert axes.get_ylim()[0] < 0 < 390 < axes.get_ylim()[1]
    legend = [key.label for key in blocks(tmp_path, Figure)[0].legend]
    assert legend == ["dqn (n=2)", "random play (n=2)", "Paper (other protocol)"]


def test_half_a_validation_of_a_live_run_is_ignored(tmp_path):
    log = write_run(tmp_path, status="running") / "evaluations.csv"
    log.write_bytes(log.read_bytes()[:-60])
    assert list(drawn(tmp_path, "learning-steps").lines[-1].get_xdata()) == [0, 2500]


def test_overestimation_is_prediction_minus_return(tmp_path):
    write_run(tmp_path)
    assert list(drawn(tmp_path, "overestimation").lines[-1].get_ydata()) == pytest.approx([0, 0.25, 0.5, 0.75, 1])


def test_without_monitor_files_the_learners_means_are_drawn(tmp_path):
    folder = write_run(tmp_path)
    for name in ("monitor.csv", "progress.csv"):
        (folder / name).unlink()
    rows = [{"time/episodes": n, "rollout/ep_rew_mean": 3.0 * n, "rollout/ep_len_mean": 10.0} for n in (5, 10)]
    CsvLog(folder / "progress.csv", PROGRESS_COLUMNS).append(rows)
    assert drawn(tmp_path, "training-reward per step").lines[-1].get_xydata().tolist() == [[5, 1.5], [10, 3]]


def test_a_varied_setting_is_drawn_in_numeric_order(tmp_path):
    for size, score in ((1000, 3), (200, 5), (10, 1)):
        varied = {"agent_entry": "dqn", "varied_agent": {"buffer_size": size}}
        write_seeds(tmp_path, "maze", f"dqn-{size}", [score] * 2, context=varied)
    write_seeds(tmp_path, "maze", "pqn", [6, 8])
    axes = drawn(tmp_path, "Score-by-buffer_size")
    assert list(axes.lines[-1].get_ydata()) == [7, 7]  # the agent that has no such setting
    assert [label.get_text() for label in axes.get_xticklabels()] == ["10", "200", "1k"]
    assert list(axes.lines[0].get_ydata()) == [1, 5, 3]


def test_varied_rules_are_compared_in_a_section_of_their_own(tmp_path):
    for skip in (1, 4):
        options = {"game_settings": {"game": "bird", "skip": skip}, "context": {"varied_game": {"skip": skip}}}
        write_seeds(tmp_path, f"bird-{skip}", "dqn", [10 * skip, 10 * skip + 2], **options)
    assert table(tmp_path, "differences", "Variants of bird")["Difference"][0].value == 30
    assert list(drawn(tmp_path, "Score-by-skip", "Variants of bird").lines[0].get_ydata()) == [11, 41]


@pytest.mark.slow
def test_thirty_agents_are_told_apart_and_keep_their_styles_between_games(tmp_path):
    for agent in range(30):
        write_seeds(tmp_path, "maze", f"agent-{agent}", [agent, agent + 1], training_episodes=2)
    write_run(tmp_path, "pong", "agent-17")
    curves = [each for each in blocks(tmp_path, Figure) if each.name == "learning-steps"]
    assert all(len({key.style.colour for key in each.legend}) == len(each.legend) for each in curves)
    styles = {key.label: key.style for each in curves for key in each.legend}
    assert len(set(styles.values())) == 30
    assert blocks(tmp_path, Figure, "pong")[0].legend[0].style == styles["agent-17 (n=2)"]
    assert len(table(tmp_path, "all-pairs")["Agent"]) == 435


def test_provenance_lists_only_the_settings_that_differ(tmp_path):
    write_run(tmp_path, agent="slow", agent_settings={"agent": "dqn", "gamma": 0.9, "tau": 0.1})
    write_run(tmp_path, agent="fast", agent_settings={"agent": "dqn", "gamma": 0.9, "tau": 1})
    assert table(tmp_path, "settings-maze", "Provenance") == {
        "Setting": ["tau"],
        "Values": ["1 for fast; 0.1 for slow"],
    }


def test_provenance_tells_apart_processors_that_share_a_name(tmp_path):
    for seed, native in enumerate([True, False]):
        write_run(tmp_path, seed=seed, hardware={"cpu": "EPYC", "device": "cpu", "native_bfloat16": native})
    (facts,) = blocks(tmp_path, Bullets, "Provenance")
    assert "Hardware: EPYC, trained on cpu without native bfloat16 (1 run)." in facts.items
    assert any("different hardware" in fact for fact in facts.items)


def test_a_far_published_score_is_named_and_leaves_the_curves_their_room(tmp_path):
    published = [{"label": name, "score": score, "source": ""} for name, score in (("Near", 14), ("Far", 25))]
    write_seeds(tmp_path, "maze", "dqn", [9, 10], context={"published": published})
    (figure,) = learning.by_steps(*comparisons_of(read_results([tmp_path])))
    assert figure.legend[-1].label == "Far (other protocol): 25.0, off the scale"
    assert 14 < drawn(tmp_path, "learning-steps").get_ylim()[1] < 16


def test_where_only_wins_are_reported_the_other_games_are_losses(tmp_path):
    folders = write_seeds(tmp_path, "maze", "dqn", [0, 0], test_episodes=6)
    write_seeds(tmp_path, "maze", "ppo", [-1, -1])
    write_seeds(tmp_path, "pong", "ppo", [0, 0])
    for folder in folders:
        games = pd.read_csv(folder / "evaluations.csv")
        games.loc[games.index[-1], "success"] = 1
        games.to_csv(folder / "evaluations.csv", index=False)
    assert [each.value for each in table(tmp_path, "scores")["Success"]] == pytest.approx([1 / 6, 0])
    summary = summarize(read_results([tmp_path]))
    assert summary["success_rate"].tolist() == pytest.approx([1 / 6, 0, np.nan], nan_ok=True)


@pytest.mark.parametrize("name", ["learning-cpu", "training-reward"])
def test_a_mean_curve_reaches_the_final_score_though_seeds_end_at_different_times(tmp_path, name):
    write_run(tmp_path, seed=0, score=100, cpu_seconds=10, training_episodes=10)
    write_run(tmp_path, seed=1, score=300, cpu_seconds=40, training_episodes=40)
    assert drawn(tmp_path, name).lines[-1].get_xydata()[-1].tolist() == [40, 200 if name == "learning-cpu" else 20]


@pytest.mark.parametrize(("slowest", "scale"), [(90, "linear"), (400, "log")])
def test_a_very_slow_agent_does_not_squash_the_others_curves(tmp_path, slowest, scale):
    write_run(tmp_path, "maze", "dqn", cpu_seconds=10)
    write_run(tmp_path, "maze", "trpo", cpu_seconds=slowest)
    axes = drawn(tmp_path, "learning-cpu")
    low, high = axes.get_xlim()
    assert axes.get_xscale() == scale
    assert low <= 1 < slowest <= high
    if scale == "log":
        assert axes.lines[-1].get_xdata()[1] < slowest / 100, "the line from 0, which the axis lacks, must be short"


def test_no_table_or_figure_compares_costs_across_processors(tmp_path):
    for agent, seed, cpu, seconds in (
        ("dqn", 0, "A", 10),
        ("dqn", 1, "B", 90),
        ("ppo", 0, "A", 20),
        ("a2c", 0, "B", 70),
    ):
        write_run(tmp_path, "maze", agent, seed, cpu_seconds=seconds, hardware={"cpu": cpu})
    costs = {
        each.title: dict(zip(each.columns[0].cells, each.columns[3].cells, strict=True))
        for each in blocks(tmp_path, Table)
        if each.name == "costs"
    }
    assert costs == {"Costs on A": {"dqn": 10, "ppo": 20}, "Costs on B": {"dqn": 90, "a2c": 70}}
    legends = {each.title: [key.label for key in each.legend] for each in blocks(tmp_path, Figure)}
    for title in ("Learning against CPU time", "Score against CPU time", "Score against memory"):
        assert legends[f"{title} on A"] == ["dqn (n=1)", "ppo (n=1)"]
        assert legends[f"{title} on B"] == ["a2c (n=1)", "dqn (n=1)"]
    summary = summarize(read_results([tmp_path]))
    assert summary["processor"].tolist() == ["B", "A; B", "A"]
    assert summary["cpu_seconds"].tolist() == pytest.approx([70, np.nan, 20], nan_ok=True)


@pytest.mark.slow
def test_one_wild_seed_or_a_crowd_of_them_does_not_drown_the_means(tmp_path):
    write_seeds(tmp_path, "maze", "dqn", [10] * 20 + [2110], training_episodes=2)
    axes = drawn(tmp_path, "learning-steps")
    assert 110 < axes.get_ylim()[1] < 200
    assert len(axes.collections) == 1  # the band


def test_no_agent_is_black_or_grey():
    assert all(np.ptp(to_rgb(colour)) > 0.25 for colour in COLOURS)
