"""What the repository publishes agrees with the recorded runs."""

import re
import subprocess

import numpy as np
import pandas as pd
import pytest

from arcadelab.report.summary import summarize
from arcadelab.results.reading import read_results
from arcadelab.study.library import built_in_models
from arcadelab.study.plan import make_plan
from arcadelab.training.stored_runs import StoredRun
from arcadelab.workers.backlog import Backlog
from publication import claim_studies, one_recipe, searches
from publication.files import REPORT, markdown, shown_pictures
from publication.readme import README, current_readme
from publication.records import RECORDS
from publication.sections import sections
from publication.studies import CLAIM_STUDIES, REFERENCE, ROOT, comparisons, is_complete, is_recorded, results

pytestmark = pytest.mark.slow

MB = 10**6
RECORDED = sorted(filter(is_recorded, (path.stem for path in ROOT.glob("experiments/*.yaml"))))
VERDICTS = {
    "space-original": "-?+",
    "space-claims": "++?+?????????",
    "pixel-claims": "+-?+-??????????+",
    "space-ablation": "???+++?+",
    "forgetting": "??+???",
    "pixels-original": "+x?x+",
}


def test_the_report_and_the_readme_are_up_to_date():
    text = markdown(sections())
    assert (REPORT / "report.md").read_text("utf-8") == text, "run `make report`"
    assert not re.search(r"\bnan\b", text)
    assert README.read_text("utf-8") == current_readme(), "run `make report`"


def test_git_tracks_the_markdown_and_all_that_it_links_and_no_more():
    listing = subprocess.run(["git", "ls-files"], cwd=REPORT, capture_output=True, text=True, check=True)
    tracked = set(listing.stdout.split())
    linked = set(re.findall(r"\]\((.*?)\)", (REPORT / "report.md").read_text("utf-8")))
    assert tracked - {"report.md"} == linked == shown_pictures()
    assert sum((REPORT / name).stat().st_size for name in tracked) < 3 * MB


def test_the_words_on_the_searches_hold():
    (unpruned,), (pruned,) = map(searches.confirmations, ("pruning-none", "pruning-halving"))
    assert searches.winner(pruned).setup.agent.settings == searches.winner(unpruned).setup.agent.settings
    outscored = [
        each.agent.name for each in searches.confirmations("every-agent") if searches.winner(each).name != "recipe"
    ]
    assert len(outscored) == 7
    assert all(searches.at_full_budget()[agent] >= 10_000 for agent in outscored)


@pytest.mark.parametrize(
    ("study", "wins"),
    [
        ("compare-space-survival", ""),
        ("compare-flappy-bird", "pqn>a2c pqn>dqn pqn>ddqn a2c>dqn a2c>ddqn"),
        ("compare-frogger", ""),
        ("compare-mario", "ppo>a2c dqn>a2c"),
    ],
)
def test_the_account_names_the_settled_differences(study, wins):
    """Its figures come from the runs, but its words do not. If this fails, rewrite publication/account.txt."""
    (comparison,) = comparisons(study)
    settled = {f"{each.first.name}>{each.second.name}" for each in comparison.between_learners if each.settled}
    assert settled == set(wins.split())


@pytest.mark.parametrize("study", [study for study in CLAIM_STUDIES if study in RECORDED])
def test_the_account_gives_the_verdicts_on_the_claims(study):
    """A sign per claim, in the file's order. If this fails, rewrite publication/account.txt."""
    signs = {"supported": "+", "contradicted": "-", "not settled": "?", "no verdict": "x"}
    assert "".join(signs[each.judgement.verdict] for each in claim_studies.judged(study)) == VERDICTS[study]


@pytest.mark.parametrize("study", RECORDED)
def test_a_recorded_study_holds_its_files_runs_and_no_other(study):
    plan = make_plan(study, REFERENCE / study)
    pending = Backlog(plan.jobs, REFERENCE / study).pending
    assert len(plan.jobs) - len(pending) == len(results(study).each)
    if not plan.study.settling:  # which plans more seeds than it may need
        assert is_complete(study) == (not pending)
    stored, fresh = pd.read_csv(REFERENCE / study / "summary.csv"), summarize(results(study))
    assert (stored.agent.tolist(), stored.seeds.tolist()) == (fresh.agent.tolist(), fresh.seeds.tolist())
    assert stored["mean"].tolist() == pytest.approx(fresh["mean"].tolist(), rel=1e-5)


def test_the_recorded_files_stay_small():
    assert sum(path.stat().st_size for path in REFERENCE.rglob("*.*")) < 30 * MB
    assert all((folder / "model.zip").stat().st_size < 4 * MB for folder in built_in_models().values())


@pytest.mark.parametrize("game", built_in_models())
def test_a_built_in_model_is_its_records_first_seed_and_plays_as_recorded(game):
    (record,) = (each for each in (*RECORDS, *one_recipe.GOALS) if each.game == game)
    (shipped,) = read_results([built_in_models()[game]]).each
    recorded = record.contender.finished[0].test_games["score"]
    assert shipped.test_games.score.tolist() == recorded.tolist()
    # Another processor rounds differently, which sends a long game another way. So only the means can agree.
    games = 32 if game == "flappy-bird" else 8  # its scores vary most
    replayed = [row["score"] for row in StoredRun(game.upper()).evaluate(games)]
    luck = 3 * recorded.std() / np.sqrt(games)
    assert np.mean(replayed) == pytest.approx(recorded.mean(), abs=max(luck, 0.15 * recorded.mean()))
