"""A trained policy's test: how it acts is chosen on validation games, and it then plays the test games once."""

import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from arcadelab.agents.players import Player
from arcadelab.errors import InputError
from arcadelab.results.files import EVALUATIONS, VIDEO
from arcadelab.results.logs import NOISY_VALIDATION, replace_test_games
from arcadelab.results.record import Acting, Video, write_record
from arcadelab.study.job import Job
from arcadelab.training.evaluation import Evaluator, PlayedGame
from arcadelab.training.seeds import game_seeds, own_global_streams
from arcadelab.training.stored_runs import StoredRun
from arcadelab.training.videos import record_median_game


@dataclass(frozen=True)
class Test:
    acting: Acting | None  # None for random play, which has one way
    games: list[PlayedGame]
    noisy_validation: list[PlayedGame]  # empty where the study fixes how agents act

    @property
    def rows(self) -> dict[str, list[dict[str, Any]]]:
        """By their phase in evaluations.csv."""
        phases = {NOISY_VALIDATION: self.noisy_validation, "test": self.games}
        return {phase: [game.row for game in games] for phase, games in phases.items() if games}


def _mean_score(games: list[PlayedGame]) -> float:
    return fmean(game.row["score"] for game in games)


def play_test(job: Job, evaluator: Evaluator, player: Player, greedy_score: float | None = None) -> Test:
    """`greedy_score` is the policy's mean on the validation games, where it has already played them."""
    noisy, noisy_validation = job.evaluation.deterministic is False, []
    if job.agent.settings.learns and job.evaluation.deterministic is None:
        seeds = game_seeds(job.seed, "validation", job.evaluation.episodes)
        if greedy_score is None:
            greedy_score = _mean_score(evaluator.play(player, seeds))
        noisy_validation = evaluator.play(player, seeds, noisy=True)
        noisy = _mean_score(noisy_validation) > greedy_score
    seeds = game_seeds(job.seed, "test", job.evaluation.test_episodes)
    games = evaluator.play(player, seeds, noisy=noisy, seconds_to_film=job.options.video_seconds)
    if not all(math.isfinite(game.row["score"]) for game in games):
        raise InputError("a test game's score is NaN or infinite. Check the environment's rewards.")
    acting: Acting = "noisy" if noisy else "greedy"
    return Test(acting if job.agent.settings.learns else None, games, noisy_validation)


def film(job: Job, test: Test, on_step: Callable[[], object]) -> Video | None:
    if not test.games[0].actions:
        return None
    try:
        with own_global_streams(test.games[0].seed):
            return record_median_game(job.game, test.games, job.folder / VIDEO, on_step)
    except Exception as error:  # a run is worth more than its video
        print(f"No video: {error}")
        return None


def test_again(job: Job, on_step: Callable[[], None], on_filmed_step: Callable[[], object]) -> None:
    """Play a finished run's model under the job's evaluation settings."""
    stored = StoredRun(job.folder, trust=True, harmless_edit=True)  # the job is the user's own, and was checked
    with closing(Evaluator(job.game, job.evaluation, stored.gamma, on_step)) as evaluator:
        test = play_test(job, evaluator, stored.player)
    video, record = film(job, test, on_filmed_step), stored.record
    moment = {"step": record.steps, "cpu_seconds": record.cpu_seconds}
    replace_test_games(
        job.folder, [row | moment | {"phase": phase} for phase, rows in test.rows.items() for row in rows]
    )
    changes = {
        "evaluation": job.evaluation.as_stored(),
        "acting": test.acting,
        "latest_score": _mean_score(test.games),
        "video": video,
        "file_sizes": record.file_sizes | {EVALUATIONS: (job.folder / EVALUATIONS).stat().st_size},
    }
    write_record(job.folder, record.model_copy(update=changes))
