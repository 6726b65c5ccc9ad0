"""The command line. Each command imports what it needs, so that `--help` is quick."""

import atexit
import gc
import io
import shlex
import signal
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import arcadelab
from arcadelab.errors import InputError, is_disk_full
from arcadelab.machine import stop_signals

if TYPE_CHECKING:
    from arcadelab.running.study import Conclusion
    from arcadelab.study.plan import Plan
    from arcadelab.workers.runner import Flags

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

app = typer.Typer(
    help="Which agent is best on this game, at what cost, and is the difference real?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # the rich layout gives each flag a type, as if it took a value
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)

Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Output folder. Default: results/<name>.")]
Workers = Annotated[int | None, typer.Option(min=1, metavar="N", help="Runs at once. Default: one per core.")]
Sets = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override a setting. Repeatable.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Send the runs to this Dask scheduler.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Print the plan and its settings, and run nothing.")]
Run = Annotated[Path, typer.Argument(metavar="RUN", help="OUT/runs/GAME/AGENT/seed-N, or a built-in model's name.")]
Game = Annotated[str, typer.Argument(metavar="GAME", help="A built-in game, a game file, a Gymnasium id or module:id.")]
Trust = Annotated[bool, typer.Option("--trust", help="Allow the code and kwargs that the run names.")]
Retrain = Annotated[bool, typer.Option("--retrain", help="After an edit: train again, and keep the old runs aside.")]
HarmlessEdit = Annotated[
    bool, typer.Option("--harmless-edit", help="After an edit to your code or data: take it as changing nothing.")
]
Supplied = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Supply a value that a shared run lacks.")
]


def _show_version(asked: bool) -> None:
    if asked:
        print(f"arcadelab {arcadelab.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


@app.command()
def run(
    study: Annotated[str, typer.Argument(metavar="STUDY", help="A YAML file, or a name from `arcadelab list`.")],
    out: Out = None,
    workers: Workers = None,
    sets: Sets = None,
    dry_run: DryRun = False,
    scheduler: Scheduler = None,
    retrain: Retrain = False,
    harmless_edit: HarmlessEdit = False,
) -> None:
    """Run a study and write its report. The same command continues an interrupted one."""
    from arcadelab.study.plan import make_plan

    _carry_out(make_plan(study, out, sets or ()), _flags(workers, scheduler, retrain, harmless_edit), dry_run)


@app.command()
def train(
    game: Game,
    agent: Annotated[str, typer.Argument(metavar="AGENT", help="An agent from `arcadelab list`, or module:Class.")],
    steps: Annotated[
        str | None, typer.Option(metavar="N", help="Agent steps, such as 5e5. Default: the game's.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N")] = 0,
    out: Out = None,
    sets: Sets = None,
    dry_run: DryRun = False,
    retrain: Retrain = False,
    harmless_edit: HarmlessEdit = False,
) -> None:
    """Train one agent on one game: a study of one run."""
    from arcadelab.study.library import is_yaml_path
    from arcadelab.study.plan import make_plan
    from arcadelab.study.yaml_files import parse_yaml

    name = f"{Path(game).stem if is_yaml_path(game) else game}-{agent.rpartition(':')[2]}".casefold()
    study = {"name": name, "games": [game], "agents": [agent], "seeds": [seed]}
    words = ["arcadelab", "train", game, agent, "--seed", str(seed)]
    if steps is not None:
        study["steps"] = parse_yaml(steps, "--steps")
        words += ["--steps", steps]
    command = shlex.join([*words, *(part for text in sets or () for part in ("--set", text))])
    plan = make_plan(study, out, sets or (), source="train", command=command)
    _carry_out(replace(plan, adds_to_its_folder=True), _flags(1, None, retrain, harmless_edit), dry_run)


def _flags(workers: int | None, scheduler: str | None, retrain: bool, harmless_edit: bool) -> "Flags":
    from arcadelab.workers.runner import Flags, on_edit

    return Flags(workers, scheduler, on_edit(retrain=retrain, harmless_edit=harmless_edit))


def _carry_out(plan: "Plan", flags: "Flags", dry_run: bool) -> None:
    from arcadelab.cli import printing
    from arcadelab.cli.progress import watching
    from arcadelab.running.run_list import survey
    from arcadelab.running.study import carry_out_plan

    if dry_run:
        printing.print_plan(plan, survey(plan, flags.on_edit))
        return
    with watching() as observer:

        def announce(conclusion: "Conclusion") -> None:
            observer.close()
            printing.print_verdicts(conclusion)

        conclusion = carry_out_plan(plan, flags, observer, announce)
    printing.print_conclusion(conclusion, plan.out)
    if conclusion.failures:
        raise typer.Exit(FAILED)


@app.command()
def tune(
    search: Annotated[str, typer.Argument(metavar="SEARCH", help="A YAML file, or a name from `arcadelab list`.")],
    out: Out = None,
    workers: Workers = None,
    sets: Sets = None,
    dry_run: DryRun = False,
    scheduler: Scheduler = None,
    retrain: Retrain = False,
    harmless_edit: HarmlessEdit = False,
) -> None:
    """Search for better settings, and confirm them on fresh seeds. The same command continues a search."""
    from arcadelab.cli import tuning

    if not tuning.tune(search, out, sets or (), _flags(workers, scheduler, retrain, harmless_edit), dry_run):
        raise typer.Exit(FAILED)


@app.command()
def evaluate(
    run: Run,
    episodes: Annotated[int | None, typer.Option(min=1, max=100_000, metavar="N", help="Default: the run's.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    trust: Trust = False,
    supplied: Supplied = None,
    harmless_edit: HarmlessEdit = False,
) -> None:
    """Play a finished run's test games."""
    from arcadelab.cli.playing import evaluate_run, open_run

    evaluate_run(*open_run(run, trust, supplied or (), harmless_edit), episodes, as_json)


@app.command()
def report(
    sources: Annotated[
        list[Path], typer.Argument(metavar="SOURCE...", help="Studies, CSV files of scores, or other tools' logs.")
    ],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: STUDY/report, or results/report.")] = None,
    baselines: Annotated[
        str | None, typer.Option(metavar="atari|FILE", help="Random and human scores, to pool the games by.")
    ] = None,
    seeds: Annotated[str | None, typer.Option(metavar="auto", help="Say which agents need more seeds.")] = None,
    max_seeds: Annotated[int | None, typer.Option(metavar="N", help="With --seeds auto. Default: 20.")] = None,
    margin: Annotated[str | None, typer.Option(metavar="GAP", help="Of a tie, with --seeds auto. Default: 5%.")] = None,
    tag: Annotated[str | None, typer.Option(metavar="NAME", help="The score in TensorBoard or progress.csv.")] = None,
    game: Annotated[str | None, typer.Option(metavar="NAME", help="The game of sources that name none.")] = None,
) -> None:
    """Compare agents and write a report, from any mix of results. It works on a study that is still running."""
    from arcadelab.cli.reporting import report_on

    atexit.register(gc.freeze)  # or the exit spends a third of a second on taking the figures apart
    report_on(sources, out, baselines=baselines, seeds=seeds, max_seeds=max_seeds, margin=margin, tag=tag, game=game)


@app.command()
def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A study's output folder, or one run's.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the copy goes.")],
    models: Annotated[bool, typer.Option("--models", help="Add the weights, without optimizer state.")] = False,
    tables: Annotated[bool, typer.Option("--tables", help="Put all runs in a few tables, not a folder each.")] = False,
) -> None:
    """Copy the small files that a report needs, to share them or keep them in git."""
    from arcadelab.exporting import export_runs

    runs, size = export_runs(folder, out, with_models=models, in_tables=tables)
    print(f"Runs copied to {out}: {runs}, in {size / 2**20:.1f} MB.")


@app.command()
def watch(
    run: Run,
    video: Annotated[Path | None, typer.Option(metavar="FILE", help="Write an .mp4 or .gif, with no window.")] = None,
    episode: Annotated[int, typer.Option(min=0, max=100_000, metavar="N", help="Which test game to play.")] = 0,
    seconds: Annotated[
        float | None, typer.Option(min=0.1, max=1e6, metavar="S", help="Stop after this much of the game.")
    ] = None,
    agent_view: Annotated[bool, typer.Option("--agent-view", help="Show the agent's frames beside the game.")] = False,
    trust: Trust = False,
    supplied: Supplied = None,
    harmless_edit: HarmlessEdit = False,
) -> None:
    """Watch a trained agent play."""
    from arcadelab.cli.playing import check_destination, open_run, watch_run

    check_destination(video)
    watch_run(*open_run(run, trust, supplied or (), harmless_edit), video, episode, seconds, agent_view)


@app.command()
def play(game: Game, sets: Sets = None) -> None:
    """Play a game yourself."""
    from arcadelab.cli.playing import play_game

    play_game(game, sets or ())


@app.command()
def status(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A study's output folder.")]) -> None:
    """Show how far each run has come."""
    from arcadelab.cli.printing import print_status

    print_status(folder)


@app.command("list")
def list_names() -> None:
    """List the games, agents, studies, searches and trained models."""
    from arcadelab.cli.printing import print_library

    print_library()


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Start a project of your own, with copies of the built-in YAML files and a Makefile."""
    from arcadelab.study.project import start_project

    written, kept = start_project(folder)
    print(f"Wrote {written} files to {folder}{f', and kept {kept} that were there' if kept else ''}.")
    print(f"Next: cd {shlex.quote(str(folder))} && make quickstart")


def main() -> None:
    gc.set_threshold(50_000)  # the default of 700 spends a tenth of a report's time on finding no garbage
    for number in stop_signals():
        signal.signal(number, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack a character of a name or a verdict
        sys.stdout.reconfigure(errors="replace")
    try:
        app()
    except InputError as error:
        for line in str(error).split("\n"):
            print(f"error: {line}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    except OSError as error:
        full = is_disk_full(error)
        advice = "The disk is full. Free some space and run the same command again." if full else "Check that path."
        print(f"error: {error.filename or 'output'}: {error.strerror or error}. {advice}", file=sys.stderr)
        sys.exit(FAILED if full else BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
