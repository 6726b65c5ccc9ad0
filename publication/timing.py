"""The runs whose costs may stand in one table."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from arcadelab.report.adapter import stored
from arcadelab.stats.comparisons import Comparison
from arcadelab.stats.contenders import Contender


@dataclass(frozen=True)
class Timing:
    processor: str

    @classmethod
    def of(cls, comparisons: Sequence[Comparison]) -> "Timing":
        """On the kind of processor that trained the most of these games' agents."""
        agents: Counter[str] = Counter()
        for comparison in comparisons:
            agents.update({processor: len(learners) for processor, learners in comparison.by_processor.items()})
        return cls(max(sorted(agents), key=agents.__getitem__))

    def runs_of(self, contender: Contender) -> Contender:
        """A machine's speed drifts, so reused runs count only where none took turns with the rivals' runs."""
        runs = [run for run in contender.finished if run.processor == self.processor]
        own = [run for run in runs if not stored(run).record.context.reused_from]
        return replace(contender, runs=own or runs)

    def comparison(self, whole: Comparison) -> Comparison:
        timed = [each if each.is_baseline else self.runs_of(each) for each in whole.contenders]
        return Comparison(whole.title, [each for each in timed if each.runs])

    def cost(self, contender: Contender, name: str) -> float:
        timed = self.runs_of(contender)
        return float(timed.cost(name).value) if timed.runs else np.nan

    def note(self, shown: Iterable[Contender] = ()) -> str:
        text = f"Costs are means per run, on one core: {self.processor}."
        if not all(self.runs_of(each).runs for each in shown):
            text += " A dash stands for runs on another kind of processor."
        return text
