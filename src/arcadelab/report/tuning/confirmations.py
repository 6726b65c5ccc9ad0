"""What the confirmation of a search shows: each candidate on the test games, against the recipe."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from arcadelab.report.adapter import contenders_of, names_in_study
from arcadelab.report.race_words import race_outcome
from arcadelab.report.verdicts import seeds_to_settle
from arcadelab.report.wording import counted, listed, one_line, spell
from arcadelab.results.reading import read_results
from arcadelab.results.searches import (
    RECIPE_TRIAL,
    AgentTrials,
    SearchRecord,
    confirmation_folder,
    read_search,
)
from arcadelab.results.trials import studies_without_trials
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.contenders import Contender
from arcadelab.stats.pairs import Pair, compare_pairs


def trial_name(number: int) -> str:
    return "recipe" if number == RECIPE_TRIAL else f"trial {number}"


@dataclass(eq=False)
class Confirmation:
    search: SearchRecord
    agent: AgentTrials
    contenders: dict[int, Contender]  # by trial

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison(self.agent.name, list(self.contenders.values()))

    @cached_property
    def against_recipe(self) -> dict[int, Pair]:
        """The winner was chosen among these same trained runs, so the correction covers every candidate."""
        recipe = self.contenders.get(RECIPE_TRIAL)
        numbers = {contender: number for number, contender in self.contenders.items() if contender is not recipe}
        if recipe and (race := self.comparison.race):
            gaps = {each: race.difference(each.name, recipe.name) for each in numbers}
            return {numbers[each]: Pair(each, recipe, gap, gap.low > 0 or gap.high < 0) for each, gap in gaps.items()}
        return {
            numbers[each.first]: each for each in compare_pairs([(one, recipe) for one in numbers] if recipe else [])
        }

    def search_value(self, number: int) -> float:
        value = self.agent.trials[number].value
        return float("nan") if value is None else value

    @property
    def verdict(self) -> str:
        return one_line(f"{self.search.name}, {self.agent.name}: {self._finding()}")

    def _finding(self) -> str:
        agent = self.agent
        if agent.trials and all(trial.went_wrong for trial in agent.trials):
            return f"every trial failed. Trial {agent.trials[-1].number}: {agent.trials[-1].reason}"
        if not agent.candidates or not self.contenders:
            return f"not confirmed yet, so the values of its {counted(len(agent.trials), 'trial')} are no result."
        if agent.winner is None or agent.winner not in self.contenders:
            return "no candidate finished on every fresh seed, so there is no winner."
        if (race := self.comparison.race) and self.comparison.rule and len(self.contenders) > 1:
            # Being outnumbered is enough to leave a race, but happens to an equal recipe more than 5% of the time.
            drop = race.dropped.get(trial_name(RECIPE_TRIAL))
            is_shown = drop is not None and drop.reason != "outnumbered"
            helped = "tuning beats the recipe" if is_shown else "tuning is not shown to beat the recipe"
            outcome = race_outcome(race, self.comparison.rule.max_seeds)
            return f"{helped} on fresh seeds: {outcome}. {self._scores(agent.winner)}"
        if agent.winner == RECIPE_TRIAL:
            rival = next((number for number in self.contenders if number != RECIPE_TRIAL), None)
            other = "No other trial finished." if rival is None else self._scores(rival)
            return f"tuning did not beat the recipe, which won or tied. {self._scores(RECIPE_TRIAL)} {other}"
        scores = f"{self._scores(agent.winner)} {self._scores(RECIPE_TRIAL)}"
        return f"{self._winners_lead(agent.winner)} {scores}{self._rules()}"

    def _winners_lead(self, number: int) -> str:
        winner, recipe = self.contenders[number], self.contenders.get(RECIPE_TRIAL)
        if recipe is None or recipe.seeds < winner.seeds:
            return f"trial {number} wins: it finished on every fresh seed, and the recipe did not."
        if winner.setup.code != recipe.setup.code:
            return f"there is no verdict: the game's code was edited between the recipe's runs and trial {number}'s."
        pair, chosen = self.against_recipe.get(number), f"trial {number} won on validation games"
        if winner.score.value <= recipe.score.value:
            return f"tuning did not beat the recipe: {chosen}, but not on the test games."
        if pair is None:
            return f"tuning is not shown to beat the recipe: {chosen}, but one seed gives no verdict."
        gap = spell(pair.difference)
        if pair.settled:
            return f"trial {number} beats the recipe on fresh seeds by {gap}."
        needs = f"settling it would take {seeds_to_settle(pair)}"
        return f"tuning is not shown to beat the recipe: trial {number} leads by {gap}, and {needs}."

    def _scores(self, number: int) -> str:
        name, contender = "The recipe" if number == RECIPE_TRIAL else f"Trial {number}", self.contenders.get(number)
        trial = self.agent.trials[number]
        searched = f"had {spell(trial.value)}" if trial.value is not None else "did not finish"
        if contender is None or not contender.seeds:
            return f"{name} {searched} in the search, and has no test score."
        seeds = counted(contender.seeds, "seed")
        return f"{name} {searched} in the search, and scores {spell(contender.score)} on the test games ({seeds})."

    def _rules(self) -> str:
        if self.agent.winner is None or RECIPE_TRIAL not in self.contenders:
            return ""
        ours, theirs = (self.contenders[number].setup.rules for number in (self.agent.winner, RECIPE_TRIAL))
        keys = [key for key in ours if ours[key] != theirs.get(key)]
        return f" Their games differ in {listed(keys)}." if keys else ""


def read_confirmations(folder: Path) -> list[Confirmation]:
    """One for each agent of the search in this folder."""
    search, confirmations = read_search(folder), []
    studies = {agent.name: confirmation_folder(folder, agent.name, is_raced=search.is_raced) for agent in search.agents}
    by_study = {study: _contenders_in(study, search) for study in set(studies.values())}
    for agent in search.agents:
        found = by_study[studies[agent.name]]
        contenders = {
            each.trial: replace(found[each.game, each.agent], name=trial_name(each.trial))
            for each in agent.candidates
            if (each.game, each.agent) in found
        }
        confirmations.append(Confirmation(search, agent, contenders))
    return confirmations


def _contenders_in(study: Path, search: SearchRecord) -> dict[tuple[str, str], Contender]:
    found = {}
    for contender in contenders_of(read_results([study])) if study.is_dir() and studies_without_trials([study]) else ():
        if runs := [run for run in contender.runs if run.seed in search.confirm_seeds]:
            found[names_in_study(contender)] = replace(contender, runs=runs)
    return found
