"""Statistics and their report from numbers alone, with no stored run behind them."""

import pytest

from arcadelab.report.across_games import across_games
from arcadelab.report.blocks import Figure, Table
from arcadelab.report.build import report_files
from arcadelab.report.fairness import unequal_setups
from arcadelab.report.grouping import comparisons_among
from arcadelab.report.sections import game_section
from arcadelab.report.tables import score_table
from arcadelab.report.variants import variants
from arcadelab.report.verdicts import verdict
from arcadelab.stats.claims import judge
from arcadelab.stats.contenders import Contender
from arcadelab.stats.runs import RunData
from arcadelab.stats.setups import Listing, Setup
from arcadelab.stats.verdicts import standing_of


def contender(game, agent, scores, /, **setup):
    runs = [RunData(seed, score, setup=Setup(**setup)) for seed, score in enumerate(scores)]
    return Contender(game, agent, agent, runs, is_baseline=agent == "random")


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_seeds_and_scores_alone_give_a_verdict_and_invent_nothing(tmp_path):
    scores = {"ppo": [199, 200, 201], "dqn": [99, 100, 101], "random": [1, 2, 3]}
    maze, pong = comparisons_among([contender(game, *each) for game in ("maze", "pong") for each in scores.items()])
    assert (standing_of(maze).kind, standing_of(maze).judged[0].name) == ("leader", "ppo")
    assert verdict(maze) == "maze: ppo leads dqn by 100.0 [97.7 to 102.3]; both beat random play."
    assert judge("cpu", maze.learners, 0, None).obstacle == "not measured"
    assert [each.title for each in (*across_games([maze, pong]), *variants([maze, pong]))] == ["Across games"]

    section = game_section(maze)
    tables, figures = ([each for each in section.blocks if isinstance(each, kind)] for kind in (Table, Figure))
    assert [each.name for each in tables] == ["scores", "differences"]
    assert [column.title for column in tables[0].columns] == ["Agent", "Seeds", "Mean score", "IQM", "Worst seed"]
    assert [each.name for each in figures] == ["scores", "profile"]
    steps = []
    files = report_files("Plain", [section], tmp_path, lambda done, total: steps.append((done, total)))
    assert steps == [(1, 2), (2, 2)]
    assert b"test game" not in files["report.md"]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("other_code", "compared"), [("1", True), ("2", False)])
def test_runs_from_before_and_after_an_edit_are_never_compared(other_code, compared):
    old = contender("old", "dqn", [1, 2, 3], game=Listing("cue"), rules={"skip": 1, "code": {"cue.py": "1"}})
    new = contender("new", "dqn", [10, 11, 12], game=Listing("cue"), rules={"skip": 2, "code": {"cue.py": other_code}})
    assert len(list(variants(comparisons_among([old, new])))) == compared
    assert judge("score", [new, old], 0, None).verdict == ("supported" if compared else "no verdict")


def test_an_agent_whose_own_runs_mix_precisions_is_named():
    mixed = contender("maze", "dqn", [1, 2], agent=Listing(settings={"precision": "float32"}))
    mixed.runs[1].setup = Setup(agent=Listing(settings={"precision": "bfloat16"}))
    (comparison,) = comparisons_among([mixed])
    assert unequal_setups(comparison) == {"network": "precision is a mix of bfloat16 and float32 for dqn"}


def test_the_scores_say_how_each_agent_acted():
    dqn, ppo = contender("maze", "dqn", [5, 6], acting="greedy"), contender("maze", "ppo", [1, 2, 3], acting="noisy")
    ppo.runs[0].setup = Setup(acting="greedy")
    (table,) = score_table(*comparisons_among([dqn, ppo]))
    assert (table.columns[-1].title, table.columns[-1].cells) == ("Acting", ["greedy", "1 greedy, 2 noisy"])
