"""The commands that play games: `evaluate`, `watch` and `play`."""

import json
import math
import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from arcadelab.cli.terminal import number, percent, printable
from arcadelab.errors import InputError

if TYPE_CHECKING:
    from arcadelab.study.job import Game
    from arcadelab.training.stored_runs import StoredRun


def open_run(folder: Path, trust: bool, supplied: Sequence[str], harmless_edit: bool) -> tuple["StoredRun", "Game"]:
    from arcadelab.results.record import read_record
    from arcadelab.study.library import find_run

    read_record(find_run(folder))  # a wrong path is refused before torch is loaded
    import torch

    from arcadelab.training.stored_runs import StoredRun

    torch.set_num_threads(1)  # as in the run, so that the same games give the same scores
    run = StoredRun(folder, trust=trust, supplied=supplied, harmless_edit=harmless_edit)
    return run, run.game(trust=trust, supplied=supplied, harmless_edit=harmless_edit)


def check_destination(video: Path | None) -> None:
    """Before the slow loading of a run."""
    if video is None:
        from arcadelab.envs.display import require_display

        require_display()
    elif os.path.lexists(video):
        raise InputError(f"--video: {video} exists, and would be replaced. Choose another name, or delete it.")


def evaluate_run(run: "StoredRun", game: "Game", episodes: int | None, as_json: bool) -> None:
    rows = run.evaluate(episodes, game)
    scores = [row["score"] for row in rows]
    successes = [row["success"] for row in rows if row["success"] is not None]
    result: dict[str, Any] = {
        "game": run.record.game.name,
        "agent": run.record.agent.name,
        "seed": run.record.seed,
        "acting": run.record.acting,
        "episodes": len(rows),
        "mean": float(np.mean(scores)),
        "std": float(np.std(scores, ddof=1)) if len(rows) > 1 else None,
        "success_rate": float(np.mean(successes)) if successes else None,
        "mean_length": float(np.mean([row["length"] for row in rows])),
        "scores": scores,
    }
    if as_json:
        print(json.dumps(result))
        return
    print(printable(f"{result['agent']} on {result['game']}, seed {result['seed']}, {len(rows)} test games"))
    print(f"score    {number(result['mean'])}, from {number(min(scores))} to {number(max(scores))}")
    print(f"length   {number(result['mean_length'])} steps")
    if run.record.acting:
        print(f"acting   {run.record.acting}")
    if successes:
        print(f"success  {percent(result['success_rate'])}")


def watch_run(
    run: "StoredRun", game: "Game", video: Path | None, episode: int, seconds: float | None, agent_view: bool
) -> None:
    from arcadelab.envs.display import show, write_video
    from arcadelab.study.probe import task_of
    from arcadelab.training.seeds import game_seeds, seed_globals
    from arcadelab.training.videos import pictures_of, played_by

    seed = game_seeds(run.record.seed, "test", episode + 1)[-1]
    seed_globals(seed)
    run.player.action_space.seed(seed)
    with closing(game.make_batch(1, draw=True)) as batch:
        task = task_of(batch, game.settings)
        if agent_view and not task.has_images:
            raise InputError("--agent-view: this agent sees numbers, not frames. Leave it out.")
        steps = math.ceil(min(run.protocol.max_steps, (seconds or math.inf) * batch.steps_per_second))
        pictures = pictures_of(
            batch,
            seed,
            played_by(run.player, batch, run.is_noisy),
            steps,
            channels=(task.channels_per_frame or 1) if agent_view else None,
        )
        if video:
            write_video(pictures, video, batch.steps_per_second)
        else:
            show(pictures, batch.steps_per_second, f"{run.record.agent.name} on {run.record.game.name}")
        within = f" within {seconds:g} s" if seconds else ""
        success = ", a success" if batch.success(0) else ""
        written = f" Wrote {video}" if video else ""
        print(f"Score {number(batch.scores()[0])}{within}{success}.{written}")


def play_game(name: str, sets: Sequence[str]) -> None:
    from arcadelab.envs.display import play
    from arcadelab.study.entries import read_entry
    from arcadelab.study.game_entries import resolve_games
    from arcadelab.study.overrides import SOURCE, Overrides
    from arcadelab.study.schema import Study

    overrides = Overrides(sets)
    study = Study(name="play", games=[name], agents=["random"])
    (game,) = resolve_games(read_entry(name, "game", "play"), study, "play", Path(), overrides)
    overrides.refuse_leftovers()
    as_played = game.settings.for_people()
    for key in overrides.peek(("", "game", game.entry_name.casefold()), type(as_played).model_fields):
        if getattr(as_played, key) != getattr(game.settings, key):
            raise InputError(f"{SOURCE}: {key}: is always {getattr(as_played, key)} when a person plays. Remove it.")
    play(game.kind, game.settings)
