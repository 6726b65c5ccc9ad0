from itertools import count
from pathlib import Path

import pytest
from helpers import log_of, record_of
from projects import A2C

from arcadelab.errors import InputError

pytestmark = pytest.mark.slow

RUNS = Path("results/study/runs/mine")


def test_cpu_seconds_become_steps_once_per_contender(project, monkeypatch):
    ticks = count()
    monkeypatch.setattr("arcadelab.training.pilot._FEWEST_SECONDS", 0.5)
    # A clock that only the game moves: a step costs a hundredth of a second.
    project.edit("my_game.py", "        return points()", "        quirky.tick()\n        return points()")
    clock = {"now": 0.0}
    monkeypatch.setattr("quirky.tick", lambda: clock.update(now=next(ticks) / 100), raising=False)
    monkeypatch.setattr("arcadelab.training.costs.time.process_time", lambda: clock["now"])
    keys = {"steps": None, "cpu_seconds": 3, "agents": [A2C, "random"]}
    project.run(**keys)
    first = record_of(RUNS / "a2c/seed-0")
    assert first["budget"]["cpu_seconds"] == 3
    assert first["steps"] == pytest.approx(300, abs=4) and first["cpu_seconds"] == pytest.approx(3, abs=0.04)
    assert log_of(RUNS / "a2c/seed-0", "progress.csv")["train/learning_rate"].iloc[-1] < 1e-4

    project.run(**keys | {"seeds": 2, "agents": [A2C | {"name": "renamed"}]})
    assert project.trained == ["mine / renamed / seed 1"]
    assert record_of(RUNS / "renamed/seed-1")["budget"] == first["budget"]
    assert not Path("results/study/.pilots").exists()
    with pytest.raises(InputError, match=r"budget was 3 CPU seconds and is now 4 CPU seconds\. Add"):
        project.run(**keys | {"cpu_seconds": 4})


def test_an_agent_that_fails_while_it_is_timed_keeps_its_log(project, monkeypatch):
    monkeypatch.setattr("arcadelab.training.pilot.Pilot.run", lambda self: 1 / 0)
    with pytest.raises(InputError, match=r"could not be timed, in results/study/\.pilots/0: ZeroDivisionError"):
        project.run(steps=None, cpu_seconds=3)
    assert Path("results/study/.pilots/0/worker.log").exists()
