"""`arcadelab.compare` and `arcadelab report` on results from anywhere."""

import subprocess
import sys

import matplotlib
import numpy as np
import pandas as pd
import pytest
from outside_logs import write_monitor, write_zoo_run
from synthetic_runs import write_seeds
from typer.testing import CliRunner

import arcadelab
from arcadelab import InputError, compare
from arcadelab.cli.main import app
from arcadelab.report import build
from arcadelab.stats.race import race

pytestmark = pytest.mark.filterwarnings("error")


def table(**games):
    rows = [
        (game, agent, seed, score)
        for game, agents in games.items()
        for agent, scores in agents.items()
        for seed, score in enumerate(scores)
    ]
    return pd.DataFrame(rows, columns=["game", "agent", "seed", "score"])


CLEAR = {"ppo": [199, 200, 201], "dqn": [99, 100, 101]}
CLOSE = {"ppo": [90, 100, 113], "dqn": [85, 100, 115], "a2c": [1, 2, 3]}


@pytest.fixture
def no_drawing(monkeypatch):
    monkeypatch.setattr(build, "figure_files", lambda figure: {".png": b"", ".pdf": b""})


def test_tables_and_verdicts_invent_no_cost():
    found = compare(table(maze=CLEAR, cave=CLOSE))
    assert found.verdicts[["game", "outcome"]].values.tolist() == [["maze", "leader"], ["cave", "unsettled"]]
    assert found.verdicts["text"][0] == "maze: ppo leads dqn by 100.0 [97.7 to 102.3]."
    assert found.differences["settled"].tolist() == [True, False, True]
    assert found.summary["mean"].tolist() == [200, 100, 101, 100, 2]
    assert found.summary[["steps", "cpu_seconds", "peak_rss_mb"]].isna().all(axis=None)
    assert found.wanted.empty and found.aggregates.empty


def test_the_series_that_a_groupby_leaves_is_a_table():
    games = pd.DataFrame({"agent": ["a", "a", "a", "b"], "seed": [0, 0, 1, 0], "reward": [1, 3, 6, 9]})
    summary = compare(games.groupby(["agent", "seed"])["reward"].mean()).summary
    assert summary[["agent", "seeds", "mean"]].to_numpy().tolist() == [["a", 2, 4], ["b", 1, 9]]


def test_a_race_says_who_needs_seeds_and_agrees_with_the_rule():
    found = compare(table(maze=CLEAR, cave=CLOSE), seeds="auto", margin=0)
    assert found.wanted.values.tolist() == [["cave", "ppo", 4], ["cave", "dqn", 4]]
    draws = np.random.default_rng(0).normal([[0], [1], [1.5]], size=(30, 3, 8))
    games = {f"g{index}": dict(zip("abc", scores, strict=True)) for index, scores in enumerate(draws)}
    found = compare(table(**games).sample(frac=1, random_state=0), seeds="auto", max_seeds=8, margin=0)
    leaders = found.verdicts.set_index("game")["leader"].dropna().to_dict()
    assert leaders == {game: leader for game, each in games.items() if (leader := race(each, 8, 0).leader)} != {}
    assert found.wanted.empty


def test_baselines_pool_the_games_that_all_agents_share_in_any_spelling():
    ours = table(**{"ALE/Boxing-v5": {"a": [0.1, 12.1]}, "Freeway": {"a": [29.6, 59.2]}, "Pong": {"a": [0, 1]}})
    theirs = table(boxing={"b": [6.1, 6.1]}, FreewayNoFrameskip={"b": [0, 0]}, maze={"b": [1, 2]})
    found = compare([ours, theirs], baselines="atari")
    values = found.aggregates.set_index(["agent", "measure"])["value"]
    assert values["a"].to_dict() == pytest.approx({"mean": 1, "median": 1, "iqm": 1, "optimality_gap": 0.25})
    assert values["b", "mean"] == pytest.approx(0.25)
    assert found.improvement["probability"].tolist() == [0.75]
    assert found.notes[-1].endswith("Pong and maze.")


def test_uneven_curves_line_up_and_only_a_short_run_has_another_budget():
    ends = {("a", 0): 1000, ("a", 1): 960, ("b", 0): 990, ("b", 1): 1000}
    rows = [("maze", *run, step, step / 100) for run, end in ends.items() for step in np.linspace(0, end, 7 + run[1])]
    curves = pd.DataFrame(rows, columns=["game", "agent", "seed", "step", "score"])
    found = compare(curves, baselines=pd.DataFrame({"game": ["Maze"], "random": [0], "human": [10]}))
    steps, iqm = found.pooled.sample_efficiency("a")
    assert (steps[-1], iqm.value) == (960, pytest.approx(steps / 1000))
    assert "budget" not in found.verdicts["text"][0]
    assert {"sample-efficiency", "learning-steps", "profile", "scores"} <= set(found.figures)
    assert "differ in budget" in compare(curves.query("agent == 'a' or seed == 0 or step < 500")).verdicts["text"][0]


def test_a_mix_joins_our_study_keeps_training_returns_apart_and_names_no_folder(tmp_path, no_drawing):
    top = tmp_path / "alice-secret"
    write_seeds(top / "study", "Maze-v0", "ppo", [100, 101, 102])
    for number in (1, 2):
        write_zoo_run(top / "zoo", "ppo", number, [0, 10 + number])
        write_monitor(top / f"logs/sac_{number}/monitor.csv", [500 + number])
    found = compare([top / "study", top / "zoo", top / "logs"])
    assert found.summary[["game", "agent", "mean"]].values.tolist() == [
        ["Maze-v0", "ppo", 101],
        ["Maze-v0", "ppo (RL Zoo)", 11.5],
        ["Maze-v0 (training returns)", "sac", 501.5],
    ]
    tested, trained = found.verdicts["text"]
    assert tested.endswith("the terms differ in budget and kind of score.")
    assert trained.endswith("these are training returns, not test scores.")
    page = found.write(tmp_path / "out")
    assert "A run&#39;s number is the mean of the games of its last evaluation" in page.read_text()
    assert not any(b"alice" in path.read_bytes() for path in page.parent.rglob("*.*"))


def test_figures_follow_the_users_settings_and_stay_theirs_to_restyle():
    found = compare(table(maze=CLEAR))
    with matplotlib.rc_context({"font.size": 17, "axes.prop_cycle": "cycler(color=['red', 'lime'])"}):
        figure = found.figures["scores"]
    (axes,) = figure.axes
    assert (axes.get_xlabel(), axes.xaxis.label.get_size()) == ("Score", 17)
    assert {line.get_color() for line in axes.lines} == {"#ff0000", "#00ff00"}
    assert found.figures["scores"] is figure
    assert figure._repr_png_().startswith(b"\x89PNG")
    several = compare(table(maze=CLEAR, cave=CLOSE)).figures
    assert [axes.get_title() for axes in several["scores"].axes] == ["maze", "cave"]
    with pytest.raises(KeyError, match="Did you mean 'cave/scores'"):
        several["cave/score"]


@pytest.mark.slow
def test_a_notebook_shows_it_with_no_torch_and_no_drawing(tmp_path):
    table(maze={"<b>": [199, 200, 201], "dqn": [1, 2, 3]}).to_csv(tmp_path / "scores.csv")
    script = (
        "import sys, arcadelab, matplotlib.figure; matplotlib.figure.Figure.__init__ = None;"
        "found = arcadelab.compare('scores.csv'); found.summary, list(found.figures);"
        "assert '&lt;b&gt; is the best.' in found._repr_html_() and 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seeds": 5}, "seeds: should be 'auto'"),
        ({"margin": 1}, "belong to a race"),
        ({"seeds": "auto", "margin": "-1%"}, "margin must be 0 or more"),
        ({"seeds": "auto", "max_seeds": 1}, "max_seeds: should be"),
        ({"baselines": "atari"}, "baselines: none is for maze"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        compare(table(maze=CLEAR), **options)


def test_the_command_lists_the_seeds_wanted_and_never_replaces_its_source(tmp_path, monkeypatch, no_drawing):
    monkeypatch.chdir(tmp_path)
    table(pong=CLOSE).to_csv("summary.csv", index=False)
    result = CliRunner().invoke(app, ["report", "summary.csv", "--seeds", "auto", "--baselines", "atari"])
    assert "needs more seeds of ppo (4) and dqn (4)" in result.output
    assert pd.read_csv("results/report/wanted.csv")["seeds"].tolist() == [4, 4]
    refused = CliRunner().invoke(app, ["report", "summary.csv", "--out", "."])
    assert "summary.csv: was not written by arcadelab" in str(refused.exception)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["results", "summary.csv"]


def test_the_version():
    assert CliRunner().invoke(app, ["--version"]).output == f"arcadelab {arcadelab.__version__}\n"
