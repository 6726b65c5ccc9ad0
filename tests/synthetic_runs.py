"""Run folders with made-up numbers, written by the real writers."""

import zlib

import numpy as np

from arcadelab.results.budget import Budget
from arcadelab.results.files import VIDEO, run_folder
from arcadelab.results.logs import RunLogs
from arcadelab.results.record import Context, RunRecord, Video, write_record


def write_run(
    out,
    game="maze",
    agent="dqn",
    seed=0,
    score=100.0,
    *,
    noise=0.0,
    curve=None,
    steps=10_000,
    status="finished",
    test_episodes=10,
    validation_episodes=4,
    training_episodes=40,
    wins_above=None,
    cpu_seconds=20.0,
    video=False,
    game_settings=None,
    agent_settings=None,
    context=None,
    **record_fields,
):
    """One run whose games score `score`, give or take `noise`. `curve` lists the validation means."""
    rng = np.random.default_rng([seed, zlib.crc32(f"{game}/{agent}".encode())])
    settings = {"name": agent, "agent": agent, **(agent_settings or {})}
    learns = settings["agent"] != "random"
    curve = np.asarray(np.linspace(0, score, 5) if curve is None else curve, dtype=float)
    share_done = 1.0 if status == "finished" else 0.5

    def play(mean, share):
        points = float(mean + noise * rng.standard_normal())
        return {
            **{"step": round(share * steps), "cpu_seconds": share * cpu_seconds, "truncated": False},
            **{"score": points, "reward": points / 10, "length": 20 + round(abs(points))},
            "success": None if wins_above is None else points > wins_above,
            **({"predicted_value": points / 40 + share, "discounted_return": points / 40} if learns else {}),
        }

    folder = run_folder(out, game, agent, seed)
    folder.mkdir(parents=True)
    logs = RunLogs(folder)
    logs.rewind()
    if learns:
        shares = np.linspace(0, 1, len(curve))
        logs.evaluations.append(
            {"phase": "validation", "episode": episode, **play(mean, share)}
            for share, mean in zip(shares.tolist(), curve, strict=True)
            for episode in range(validation_episodes)
            if share <= share_done
        )
        moments = np.linspace(0, share_done, training_episodes + 1)[1:].tolist()
        games = [play(np.interp(share, shares, curve), share) for share in moments]
        logs.monitor.append(
            {**each, "r": each["reward"], "l": each["length"], "t": each["cpu_seconds"]} for each in games
        )
        logs.progress.append(
            {
                "time/total_timesteps": round(share * steps),
                "rollout/exploration_rate": max(0.05, 1 - 3 * share),
                "train/loss": float(rng.lognormal(-2 * share, 0.2)),
            }
            for share in moments[:: max(1, len(moments) // 40)]
        )
    if status == "finished":
        logs.evaluations.append(
            {"phase": "test", "episode": n, **play(score, int(learns))} for n in range(test_episodes)
        )
    if video:
        (folder / VIDEO).write_bytes(b"")
    fields = {
        "status": status,
        "error": "The loss became NaN." if status == "failed" else None,
        "game": {"name": game, "game": game, **(game_settings or {})},
        "agent": settings,
        "seed": seed,
        "budget": Budget(steps=steps),
        "evaluation": {"every": steps // 4, "episodes": validation_episodes, "test_episodes": test_episodes},
        "context": Context(**{"study": "made-up", "command": "arcadelab run made-up", **(context or {})}),
        "steps": round(share_done * steps) * learns,
        "episodes": training_episodes * learns,
        "cpu_seconds": share_done * cpu_seconds * learns,
        "peak_rss_mb": 300.0,
        "parameters": 5000 * learns,
        "video": Video(episode=0, score=score, seconds=30, cut=True) if video else None,
        "file_sizes": {path.name: path.stat().st_size for path in folder.glob("*.csv") if status == "finished"},
        "versions": {"arcadelab": "0.1.0"},
        "hardware": {"cpu": "Made-up CPU", "cores": 2},
    }
    write_record(folder, RunRecord(**{**fields, **record_fields}), durable=False)
    return folder


def write_seeds(out, game, agent, scores, **options):
    """A run per score, with seeds from 0."""
    return [write_run(out, game, agent, seed, float(score), **options) for seed, score in enumerate(scores)]
