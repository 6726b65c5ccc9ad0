"""What the repository publishes agrees with the recorded runs."""

import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind

from arcadelab.report.blocks import Figure, Paragraph, Table
from arcadelab.report.summary import summarize
from arcadelab.results.reading import read_results
from arcadelab.stats.verdicts import standing_of
from arcadelab.study.library import built_in_models
from arcadelab.study.plan import make_plan
from arcadelab.training.stored_runs import StoredRun
from arcadelab.workers.backlog import Backlog
from publication import claim_studies, searches
from publication.files import REPORT, markdown, shown_pictures
from publication.opening import Result
from publication.readme import README, current_readme
from publication.records import AIDED, PLAIN
from publication.sections import sections
from publication.studies import (
    CLAIM_STUDIES,
    REFERENCE,
    ROOT,
    comparison_of,
    comparisons,
    is_complete,
    is_recorded,
    results,
)
from publication.timing import Timing

pytestmark = pytest.mark.slow

MB = 10**6
RECORDED = sorted(filter(is_recorded, (path.stem for path in ROOT.glob("experiments/*.yaml"))))
VERDICTS = {
    "space-original": "-?+",
    "space-claims": "++++??=--+=?=",
    "pixel-claims": "+-?+-?++?-+-+??+",
    "space-ablation": "==++++=+",
    "forgetting": "=?+???",
    "pixels-original": "+++++",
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


def test_the_report_opens_with_one_table_one_picture_and_at_most_400_words():
    first = sections()[0]
    assert [type(block) for block in first.blocks if not isinstance(block, Paragraph)] == [Table, Figure]
    assert len(re.findall(r"\S*\w\S*", markdown([first]))) <= 400


def test_the_words_on_the_searches_hold():
    (unpruned,), (pruned,) = map(searches.confirmations, ("pruning-none", "pruning-halving"))
    assert searches.winner(pruned).setup.agent.settings == searches.winner(unpruned).setup.agent.settings
    for each in searches.confirmations("pixel-agents"):
        lead = each.against_recipe[each.agent.winner].difference
        assert lead.low < 0 < lead.value
    leads = {
        each.agent.name: each.against_recipe.get(each.agent.winner) for each in searches.confirmations("space-agents")
    }
    assert [name for name, lead in leads.items() if not lead] == ["qrdqn", "trpo"]
    assert [name for name, lead in leads.items() if lead and lead.difference.low > 0] == ["per-ddqn"]


def test_the_words_on_layer_norm_hold():
    pairs = searches.without_and_with_layer_norm()
    assert len(pairs) == 10
    for plain, normed in pairs.values():
        assert normed.setup.agent.settings["layer_norm"]
        assert ttest_ind(normed.scores, plain.scores, equal_var=False).confidence_interval().low < 0
    plain, normed = pairs["ppo"]
    assert normed.scores.max() < plain.scores.min()


@pytest.mark.parametrize(
    ("search", "game", "not_searched"),
    [
        ("pixel-agents", "flappy-bird-plain", ["ddqn", "lambda-dqn", "recurrent-ppo"]),
        ("space-agents", {"game": "space-survival", "recipe": "space-survival-short"}, []),
    ],
)
def test_a_recipe_holds_the_confirmed_winners_and_counts_only_their_trials(search, game, not_searched):
    recorded = {each.agent.name: each for each in searches.confirmations(search)}
    study = {"games": [game], "agents": [*recorded, *not_searched], "seeds": 1}
    for job in make_plan(study, REFERENCE / "unused").jobs:
        searched = recorded.get(job.agent.name)
        assert job.record.context.tuning_trials == (len(searched.agent.trials) if searched else 0)
        if searched:
            ours, theirs = job.record.agent.settings, searches.winner(searched).setup.agent.settings
            differing = {key for key in {*ours, *theirs} if ours.get(key) != theirs.get(key)}
            assert differing <= set(job.agent.settings.ignored())


@pytest.mark.parametrize(
    ("study", "outcome", "left"),
    [
        ("compare-space-survival", "leader", "lambda-dqn"),
        ("compare-space-cpu", "unsettled", "lambda-dqn ppo"),
        ("compare-flappy-bird", "unsettled", "pqn ppo"),
        ("compare-frogger", "unsettled", "pqn ppo dqn a2c"),
        ("compare-mario", "unsettled", "ppo dqn pqn"),
    ],
)
def test_the_words_give_each_games_outcome(study, outcome, left):
    """Their figures come from the runs, but their verdicts do not. If this fails, rewrite publication/words.txt."""
    assert standing_of(comparison_of(study)).outcome == outcome
    assert [each.name for each in Result(comparison_of(study)).left] == left.split()


def test_a_tables_costs_come_from_one_kind_of_processor():
    timing = Timing.of(comparisons("space-claims"))
    mixed = claim_studies.learners("space-claims")["pixels"]
    seconds = [run.cost("cpu_seconds") for run in mixed.finished if run.processor == timing.processor]
    assert 0 < len(seconds) < mixed.seeds
    assert timing.cost(mixed, "cpu_seconds") == pytest.approx(np.mean(seconds))
    assert np.isnan(Timing("another").cost(mixed, "cpu_seconds"))


@pytest.mark.parametrize("study", [study for study in CLAIM_STUDIES if study in RECORDED])
def test_the_words_give_the_verdicts_on_the_claims(study):
    """A sign per claim, in the file's order. If this fails, rewrite publication/words.txt."""
    signs = {"supported": "+", "contradicted": "-", "no difference": "=", "not settled": "?", "no verdict": "x"}
    assert "".join(signs[each.judgement.verdict] for each in claim_studies.judged(study)) == VERDICTS[study]


def wants_more_seeds(study):
    claims = [each.judgement for each in claim_studies.judged(study)]
    races = [each.race for each in comparisons(study) if each.race]
    return any(claim.need.now > claim.seeds for claim in claims) or any(race.outcome == "open" for race in races)


@pytest.mark.parametrize("study", RECORDED)
def test_a_recorded_study_holds_its_files_runs_and_no_other(study):
    plan = make_plan(study, REFERENCE / study)
    pending = Backlog(plan.jobs, REFERENCE / study).pending
    assert len(plan.jobs) - len(pending) == len(results(study).each)
    wants_more = wants_more_seeds(study) if plan.study.settling else bool(pending)
    assert is_complete(study) == (not wants_more)
    stored, fresh = pd.read_csv(REFERENCE / study / "summary.csv"), summarize(results(study))
    assert (stored.agent.tolist(), stored.seeds.tolist()) == (fresh.agent.tolist(), fresh.seeds.tolist())
    assert stored["mean"].tolist() == pytest.approx(fresh["mean"].tolist(), rel=1e-5)


def test_the_recorded_files_stay_small():
    assert sum(path.stat().st_size for path in REFERENCE.rglob("*.*")) < 30 * MB
    assert all((folder / "model.zip").stat().st_size < 4 * MB for folder in built_in_models().values())


@pytest.mark.parametrize("game", built_in_models())
def test_a_built_in_model_is_its_records_first_seed_and_plays_as_recorded(game):
    (record,) = (each for each in (*AIDED, *PLAIN) if each.game == game)
    (shipped,) = read_results([built_in_models()[game]]).each
    recorded = record.contender.finished[0].test_games["score"]
    assert shipped.test_games.score.tolist() == recorded.tolist()
    # Another processor rounds differently, which sends a long game another way. So only the means can agree.
    games = 32 if game == "flappy-bird" else 8  # its scores vary most
    replayed = [row["score"] for row in StoredRun(game.upper()).evaluate(games)]
    luck = 3 * recorded.std() / np.sqrt(games)
    assert np.mean(replayed) == pytest.approx(recorded.mean(), abs=max(luck, 0.15 * recorded.mean()))
