"""Each agent's defaults on small Gymnasium tasks."""

import numpy as np

from arcadelab.report.blocks import Code, Column, Section, Table
from arcadelab.report.wording import MINUS, whole
from publication.studies import comparisons


def _score(value: float) -> str:
    return whole(value) if abs(value) >= 10 else f"{value:z.2f}".replace("-", MINUS)


def section() -> Section:
    tasks = comparisons("small-tasks")
    scores = {(task.title, each.name): each.score.value for task in tasks for each in task.contenders}
    agents = sorted({agent for _, agent in scores})
    columns = [Column("Agent", agents)]
    for task in tasks:
        columns.append(Column(task.title, [scores.get((task.title, agent), np.nan) for agent in agents], _score))
    run = tasks[0].learners[0].finished[0]
    note = (
        f"One seed of {whole(run.setup.budget['steps'])} steps, on {len(run.test_games['score'])} test games, so the "
        "table ranks no agent. The defaults were chosen on Taxi, among others, and not on the other three."
    )
    return Section("Small Gymnasium tasks", [Code("make small-tasks"), Table("scores", "Test scores", columns, note)])
