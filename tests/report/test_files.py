"""The report's folder, built from a study with every awkward thing in it."""

import csv
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright
from synthetic_runs import write_run, write_seeds

from arcadelab import compare
from arcadelab.report.blocks import Column, Figure, Heading, Link, Paragraph, Section, Table
from arcadelab.report.build import build_report, report_files, write_sections
from arcadelab.report.formats import latex, markdown
from arcadelab.report.wording import percent, spell, whole
from arcadelab.results.reading import read_results
from arcadelab.stats.intervals import Estimate

pytestmark = pytest.mark.slow

GAME = "Café/<b>$\\frac$"
AGENTS = ("=1+1", "_hidden | 日本", "<script>alert(1)</script>")
EXTRA = Section(
    "Tuning",
    [
        Heading("History"),
        Paragraph("Thirty trials."),
        Table("trials", "Trials", [Column("Trial", [0, 1], str), Column("Value", [0.5, np.nan])]),
        Figure("history", "History", "The value of each trial.", lambda axes: axes.plot([1, 2])),
    ],
)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    out = tmp_path_factory.mktemp("elsewhere") / "my #1 study"
    context = {
        "command": f"arcadelab run {out.parent}/study.yaml",
        "published": [{"label": "$5 <i>", "score": -80, "source": "[x](https://example.org)"}],
    }
    for index, agent in enumerate(AGENTS):
        write_seeds(out, GAME, agent, np.array([-30, -33, -39]) * (index + 1), noise=5, video=True, context=context)
    write_seeds(out, GAME, "random", [-200, -201], wins_above=0)
    write_run(out, GAME, "diverged", status="failed", error=f'File "{out.parent}/game.py": <NaN>')
    write_run(out, GAME, "live", status="running", steps=400)
    (write_run(out, GAME, AGENTS[0], 7) / "run.json").write_text("[")
    build_report(read_results([out]), out / "report", [EXTRA])
    return out


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium")
        assert chromium, "Install Chromium: apt-get install chromium"
        yield playwright.chromium.launch(executable_path=chromium)


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("width", [1280, 360])
def test_the_page_works_offline(study, browser, width):
    page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
    complaints, requests = [], []
    for event in ("console", "pageerror", "dialog", "requestfailed"):
        page.on(event, lambda complaint: complaints.append(complaint))
    page.on("request", lambda request: requests.append(request.url))
    address = (study / "report" / "index.html").as_uri()
    page.goto(address)

    assert complaints == []
    assert requests == [address]
    widths = page.eval_on_selector_all("img", "pictures => pictures.map(picture => picture.naturalWidth)")
    assert len(widths) == len(list(study.glob("report/figures/*.png"))) > 15
    assert all(widths)
    links = [urlsplit(link) for link in page.eval_on_selector_all("a", "links => links.map(link => link.href)")]
    assert all(link.scheme == "file" and Path(unquote(link.path)).is_file() for link in links)
    assert all(page.locator(f'[id="{link.fragment}"]').count() == 1 for link in links if link.fragment)
    assert sum(link.path.endswith("video.mp4") for link in links) == len(AGENTS)
    assert page.locator("table:visible").count() == 1  # of the extra section
    page.eval_on_selector_all("details", "folds => folds.forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width

    assert page.locator("h2").all_inner_texts() == ["Verdicts", GAME, "Tuning", "Provenance"]
    assert set(AGENTS) <= set(page.locator("td").all_inner_texts())
    assert "seed-7/run.json" in page.locator("#provenance").inner_text()


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (360, 640)])
def test_the_first_screen_holds_the_answer(study, browser, width, height):
    page = browser.new_page(viewport={"width": width, "height": height})
    page.goto((study / "report" / "index.html").as_uri())
    card = page.locator(".answer")
    assert card.locator(".sentence").inner_text() == "=1+1 is the best."
    assert card.locator(".name").all_inner_texts() == list(AGENTS)
    assert card.locator(".beside").all_inner_texts() == ["CPU", "20 s", "20 s", "20 s"]
    dots = [dot.bounding_box() for dot in card.locator("circle").all()]
    assert len(dots) == 9
    assert min(dot["x"] for dot in dots[:3]) > max(dot["x"] for dot in dots[6:]) + 15
    assert max(dot["y"] for dot in dots) < height
    assert page.locator("img").first.get_attribute("alt") == "Learning against steps"


def test_many_games_open_with_an_overview_and_a_card_leads_to_its_tables(browser, tmp_path):
    rows = [(f"game {game}", agent, base + seed) for game in range(12) for agent, base in (("a", 0), ("b", 50))
            for seed in range(3)]  # fmt: skip
    address = compare(pd.DataFrame(rows, columns=["game", "agent", "score"])).write(tmp_path).as_uri()
    for width in (1280, 360):
        page = browser.new_page(viewport={"width": width, "height": 640})
        page.goto(address)
        assert page.locator(".sentence").first.inner_text() == "Of 12 games, b is the best on 12."
        assert page.locator(".answer").count() == 13
        page.locator(".answer a").last.click()
        expect(page.locator("#game-11 table").first).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize(("out", "linked"), [("alice/results/report", True), ("report", False), ("bob/results", False)])
def test_a_video_is_linked_only_where_that_names_no_folder_of_the_users(tmp_path, out, linked):
    video = tmp_path / "alice/results/study/runs/maze/dqn/seed-0/video.mp4"
    table = Table("videos", "Videos", [Column("Video", [Link("all 3 s", video)])])
    files = report_files("Report", [Section("maze", [table])], tmp_path / out)
    assert sum(b"video.mp4" in content for content in files.values()) == (3 if linked else 0)
    assert not any(b"alice" in content for content in files.values())


def test_printed_tables_fit_the_paper(study, browser):
    page = browser.new_page(viewport={"width": 680, "height": 800})  # A4 within its margins
    page.goto((study / "report" / "index.html").as_uri())
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 680
    assert page.locator("details table").first.evaluate("table => table.checkVisibility()")


def test_every_table_and_figure_has_all_its_formats_and_the_markdown_links_them(study):
    report = study / "report"
    for folder, suffixes in (("tables", {".csv", ".md", ".tex"}), ("figures", {".png", ".pdf"})):
        for path in (report / folder).iterdir():
            assert {each.suffix for each in path.parent.glob(f"{path.stem}.*")} == suffixes
    linked = {
        (page.parent / unquote(link)).resolve()
        for page in report.rglob("*.md")
        for link in re.findall(r"\]\((.*?)\)", page.read_text(encoding="utf-8"))
    }
    assert linked == {*report.glob("*/*"), *study.glob("runs/*/*/seed-1/video.mp4")}


def test_names_stay_text_in_csv_and_latex(study):
    (path,) = study.glob("report/tables/*-scores.csv")
    rows = list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))
    assert [row["Agent"] for row in rows] == ["'=1+1", *AGENTS[1:], "random"]
    assert float(rows[0]["Mean score low"]) < float(rows[0]["Mean score"]) < 0
    assert r"\_hidden \textbar{} 日本 & 3 & $-$" in path.with_suffix(".tex").read_text(encoding="utf-8")


def test_no_file_names_a_folder_of_this_machine(study):
    folder = study.parent.name.encode()
    assert [name for name, content in contents(study / "report").items() if folder in content] == []


def test_a_copy_gives_the_same_bytes_in_a_process_without_torch_or_a_game(study, tmp_path):
    copy = shutil.copytree(study, tmp_path / study.name, ignore=shutil.ignore_patterns("report"))
    script = (
        "import runpy, sys, pathlib; test = runpy.run_path(sys.argv[1]); out = pathlib.Path(sys.argv[2]);"
        "test['build_report'](test['read_results']([out]), out / 'report', [test['EXTRA']]);"
        "assert not {'torch', 'numba', 'ale_py', 'arcadelab.envs', 'arcadelab.agents'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, __file__, copy], cwd=Path(__file__).parents[1], check=True)
    assert contents(copy / "report") == contents(study / "report")


def test_a_new_build_removes_its_old_files_and_no_others(tmp_path):
    write_sections("First", [EXTRA], tmp_path)
    (tmp_path / "figures" / "mine.png").touch()
    write_sections("Second", [], tmp_path)
    assert set(contents(tmp_path)) == {".arcadelab-files.json", "index.html", "report.md", "figures/mine.png"}


def test_titles_that_look_alike_keep_their_own_files(tmp_path):
    tables = {title: Table("scores", "Scores", [Column("Game", [title])]) for title in ("Maze", "maze", "../maze")}
    write_sections("Report", [Section(title, [table]) for title, table in tables.items()], tmp_path)
    assert {path.read_text().split()[1] for path in tmp_path.glob("tables/*.csv")} == set(tables)


@pytest.mark.filterwarnings("error")
def test_a_lone_run_that_never_scores_still_has_its_figures(tmp_path):
    write_run(tmp_path, score=0, curve=[0, 0], test_episodes=1, validation_episodes=1, cpu_seconds=0)
    assert build_report(read_results([tmp_path]), tmp_path / "report") == [
        "maze: one seed gives no verdict (dqn scored 0)."
    ]
    assert (tmp_path / "report/figures/maze-score-distribution.pdf").read_bytes().startswith(b"%PDF")


def test_escapes():
    assert latex.escape(r"[a]_b & 5% \x ~") == r"{}[a]\_b \& 5\% \textbackslash{}x \textasciitilde{}"
    assert markdown.escape("- ![a](b) *c*\n|<d> [1 to 2]") == r"\- ![a]\(b) \*c\* \|\<d\> [1 to 2]"


def test_numbers_show_what_matters():
    assert spell(Estimate(12345.6, 12000.0, 12700.0)) == "12,346 [12,000 to 12,700]"
    assert spell(Estimate(500.0, 499.95, 500.05)) == "500.00 [499.95 to 500.05]"
    assert spell(np.nan) == "\N{EN DASH}"
    assert [percent(rate) for rate in (0, 0.00001, 0.5, 0.99999, 1)] == ["0%", "0.1%", "50%", "99.9%", "100%"]
    assert [whole(value) for value in (-1234.4, -0.2)] == ["\N{MINUS SIGN}1,234", "0"]
