"""Where a study with `seeds: auto` stands, by the same statistics that its report will use."""

from collections import defaultdict
from dataclasses import dataclass, replace
from statistics import fmean

from arcadelab.report.adapter import run_data
from arcadelab.report.grouping import comparisons_among
from arcadelab.report.race_words import place_in
from arcadelab.results.files import RECORD
from arcadelab.results.run import Run
from arcadelab.results.storage import RunFiles
from arcadelab.results.stored_claims import Names
from arcadelab.stats.claims import judge
from arcadelab.stats.contenders import Contender
from arcadelab.stats.race_looks import FIRST_LOOK
from arcadelab.stats.runs import RunData
from arcadelab.stats.settling import Need, ended_runs, need_in
from arcadelab.stats.setups import Rule
from arcadelab.study.job import Job
from arcadelab.study.plan import Plan


@dataclass(frozen=True)
class Needs:
    needed: list[Job]  # by the looks so far and the next, seed by seed
    possible: list[Job]  # by later looks
    rows: list[tuple[str, str, str, str]]  # game, agent, seeds that have ended, and its place in the race


class RaceState:
    def __init__(self, plan: Plan) -> None:
        settle = plan.study.settling
        assert settle is not None
        self._plan, self._rule = plan, Rule(settle.max_seeds, settle.margin)
        self._jobs: dict[Names, list[Job]] = defaultdict(list)
        for job in plan.jobs:
            self._jobs[job.names].append(job)
        self._runs = {
            names: [self._data(job, "running") for job in jobs[:FIRST_LOOK]] for names, jobs in self._jobs.items()
        }
        self._wall_seconds: dict[Names, list[float]] = defaultdict(list)

    def _data(self, job: Job, status: str, source: RunFiles | None = None) -> RunData:
        files = source or RunFiles(job.folder)
        has_results = status == "finished" and (source is not None or (job.folder / RECORD).exists())
        run = Run(files, files.record if has_results else job.record, "")
        if has_results:
            self._wall_seconds[job.names].append(run.record.wall_seconds)
        data = run_data(run)
        status = "failed" if status == "finished" and run.status != "finished" else status
        return replace(data, status=status, setup=replace(data.setup, rule=self._rule))

    def add(self, job: Job, *, failed: bool, source: RunFiles | None = None) -> None:
        """`source` holds the run, if it has yet to be copied to the job's folder."""
        runs, jobs = self._runs[job.names], self._jobs[job.names]
        place = [each.seed for each in jobs].index(job.seed)
        runs += [self._data(each, "running") for each in jobs[len(runs) : place + 1]]
        runs[place] = self._data(job, "failed" if failed else "finished", source)

    def needs(self) -> Needs:
        contenders = {
            names: Contender(*names, names[1], runs, not self._jobs[names][0].agent.settings.learns)
            for names, runs in self._runs.items()
        }
        wishes, rows = {names: [Need(FIRST_LOOK, FIRST_LOOK)] for names in contenders}, []
        for comparison in comparisons_among(list(contenders.values())):
            race = comparison.race
            for each in comparison.learners if race else ():
                assert race is not None
                wishes[each.game, each.agent].append(need_in(race, each.name, self._rule.max_seeds))
                rows.append((comparison.title, each.name, str(len(ended_runs(each))), place_in(race, each.name)))
        for claim in self._plan.claims:
            sides = [names for names in (claim.of, claim.against) if names]
            judged = [contenders[names] for names in sides]
            need = judge(claim.measure, judged, claim.above, claim.below, claim.margin).need
            if any(len(ended_runs(contenders[names])) < FIRST_LOOK for names in sides):
                need = Need(FIRST_LOOK, self._rule.max_seeds)  # a claim without runs asks for none
            for names in sides:
                wishes[names].append(need)
        needed, possible = [], []
        for names, jobs in self._jobs.items():
            now, most = (max(totals) for totals in zip(*wishes[names], strict=True))
            needed += jobs[:now]
            possible += jobs[now:most]
        return Needs(sorted(needed, key=_seed), sorted(possible, key=_seed), rows)

    def seconds_for(self, jobs: list[Job]) -> float | None:
        """On one worker, at the pace so far. None until each of their contenders has finished a run."""
        if not all(self._wall_seconds[job.names] for job in jobs):
            return None
        return sum(fmean(self._wall_seconds[job.names]) for job in jobs)


def _seed(job: Job) -> int:
    return job.seed
