"""Other tools' logs with made-up numbers."""

import json

import numpy as np
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter


def write_evaluations(folder, means, every=1000):
    folder.mkdir(parents=True, exist_ok=True)
    steps = every * np.arange(1, len(means) + 1)
    np.savez(folder / "evaluations.npz", timesteps=steps, results=np.add.outer(means, [-1.0, 1.0]))


def write_monitor(path, rewards, game="Maze-v0"):
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = "".join(f"{reward},10,{second}\n" for second, reward in enumerate(rewards))
    path.write_text(f"#{json.dumps({'t_start': 1.5, 'env_id': game})}\nr,l,t\n{rows}")


def write_events(folder, scalars, number=1):
    """`scalars` holds a value by step for each tag."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / f"events.out.tfevents.{number}.host").open("wb") as file:
        for tag, values in scalars.items():
            for step, value in values.items():
                summary = Summary(value=[Summary.Value(tag=tag, simple_value=value)])
                RecordWriter(file).write(Event(step=step, summary=summary).SerializeToString())


def write_zoo_run(top, algo, number, means, seed=None, game="Maze-v0", **config):
    folder = top / algo / f"{game}_{number}"
    (folder / game).mkdir(parents=True)
    arguments = {"algo": algo, "env": game, "seed": 900 - number if seed is None else seed, "log_folder": top}
    for name, pairs in (("args.yml", arguments), ("config.yml", {"policy": "MlpPolicy", **config})):
        lines = "".join(f"  - - {key}\n    - {value}\n" for key, value in pairs.items())
        (folder / game / name).write_text(f"!!python/object/apply:collections.OrderedDict\n-{lines[1:]}")
    write_monitor(folder / "0.monitor.csv", range(20), game)
    if means:
        write_evaluations(folder, means)
    return folder
