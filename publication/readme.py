"""The parts of the README that come from recorded runs: the answer, the results and the speeds."""

import json

from arcadelab.report.blocks import Column, Figure, Paragraph, Table
from arcadelab.report.formats.layout import Layout
from arcadelab.report.formats.markdown import escape, table_markdown
from publication.files import REPORT
from publication.records import readme_table
from publication.sections import the_answer
from publication.studies import ROOT

README = ROOT / "README.md"
_END = "<!-- up to here -->"
# The README's words for a row, its benchmark, and how the row's own description ends there.
_SPEEDS = [
    ("DQN with an MLP, 1 game", "stock SB3", "dqn_speed", "1 game, batch 64"),
    ("DQN with an MLP, 128 games", "stock SB3", "dqn_speed", "batch 512"),
    ("DQN on CartPole", "SBX", "sbx_speed", "DQN on CartPole-v1"),
    ("PPO on CartPole", "SBX", "sbx_speed", "PPO on CartPole-v1"),
    ("DQN on Frogger", "stock SB3", "frogger_speed", "4 steps, float32"),
    ("DQN on Frogger, bfloat16", "stock SB3", "frogger_speed", "4 steps, bfloat16"),
    ("The replay on Frogger", "stock SB3", "replay_memory", "on frogger, against SB3's"),
    ("Our NES emulator", "stable-retro", "mario_speed", "16 games: the compiled emulator against stable-retro"),
]


def current_readme() -> str:
    text = README.read_text("utf-8")
    parts = {"this answer": _answer(), "these results": _markdown(readme_table()), "these ratios": _markdown(_speeds())}
    for marker, part in parts.items():
        start = f"<!-- make report writes {marker} -->\n"
        before, rest = text.split(start)
        _, after = rest.split(_END, 1)
        text = before + start + part + _END + after
    return text


def _markdown(table: Table) -> str:
    return table_markdown(table, Layout(ROOT, ()))


def _answer() -> str:
    """The report's own opening, up to its picture."""
    section = the_answer()
    lead, table, picture, *_ = section.blocks
    assert isinstance(lead, Paragraph) and isinstance(table, Table) and isinstance(picture, Figure)
    path = f"{REPORT.name}/{Layout(REPORT, [section]).stems[picture]}.png"
    parts = [escape(lead.text), _markdown(table).rstrip(), f"![{picture.title}]({path})", escape(picture.caption)]
    return "\n\n".join(parts) + "\n"


def _speeds() -> Table:
    columns = [
        Column("What", [what for what, *_ in _SPEEDS]),
        Column("Against", [peer for _, peer, *_ in _SPEEDS]),
        Column("Ratio", [_ratio(benchmark, ending) for *_, benchmark, ending in _SPEEDS]),
    ]
    return Table("speeds", "Speeds", columns)


def _ratio(benchmark: str, ending: str) -> str:
    rows = json.loads((ROOT / f"benchmarks/recorded/{benchmark}.json").read_text("utf-8"))["rows"]
    (row,) = (each for each in rows if each["what"].endswith(ending))
    if row["unit"] == "bytes":
        return f"{row['ratio']:.0f} times smaller"
    return f"{row['ratio']:.1f} times as fast"
