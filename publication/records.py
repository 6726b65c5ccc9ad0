"""Our best result on each game, beside its target and the results of others."""

from collections import defaultdict
from dataclasses import dataclass

from arcadelab.report.adapter import stored
from arcadelab.report.blocks import Column, Table
from arcadelab.report.wording import compact, listed, percent, spell, whole
from arcadelab.stats.contenders import Contender
from publication.studies import GAMES, comparisons, processors


@dataclass(frozen=True)
class Record:
    game: str
    unit: str  # "won" and "cleared" count games; any other is the score's
    target: float
    earlier: str
    best_public: str
    aids: str

    @property
    def study(self) -> str:
        return f"record-{self.game}"

    @property
    def contender(self) -> Contender:
        ((learner,),) = (comparison.learners for comparison in comparisons(self.study))
        return learner

    @property
    def is_rate(self) -> bool:
        return self.unit in ("won", "cleared")

    @property
    def value(self) -> float:
        return float((self.contender.success if self.is_rate else self.contender.score).value)

    @property
    def result(self) -> str:
        each = self.contender
        return f"{spell(each.success, percent) if self.is_rate else spell(each.score, whole)} {self.unit}"

    @property
    def worst_seed(self) -> str:
        each = self.contender
        return percent(each.test_means("success").min()) if self.is_rate else whole(each.worst_score)

    @property
    def standing(self) -> str:
        target = f"{self.target:.0%}" if self.is_rate else whole(self.target)
        return f"{target}: {'met' if self.value >= self.target else 'missed'}"


RECORDS = [
    Record(
        "space-survival",
        "won",
        0.99,
        "20% won",
        "The earlier study's",
        "The write-up's shaped reward, with three times its collision penalty. An action lasts three frames. The "
        "network sees the rocks as a set, with each input scaled.",
    ),
    Record(
        "flappy-bird",
        "pipes",
        300,
        "About 1 pipe, under harder rules",
        "116.2 pipes, on another clone",
        "A tapped flap. The frames follow the bird up and down, and are cropped to what is near it. While exploring, a "
        "random action flaps one time in five.",
    ),
    Record(
        "frogger",
        "points",
        125,
        "About 15",
        "122.2 at 5M steps",
        "A tapped stick. The red channel, with the frog's colours highlighted, in a window that follows that "
        "highlight. Each life is a training episode. The reward is the square root of the points, less penalties for "
        "dying and for hopping back.",
    ),
    Record(
        "mario",
        "cleared",
        0.9,
        "Close to random",
        "100% at 4.5M steps, with seven actions",
        "Two actions: right, with or without a jump. The blue channel, cropped to the level near him. The reward is "
        "the earlier study's measure of progress, with a penalty for dying and a bonus at the flag. It runs on our "
        "compiled emulator, whose memory and pixels are tested against stable-retro's.",
    ),
]


def headline() -> Table:
    agents = [record.contender for record in RECORDS]
    columns = [
        Column("Game", [GAMES[record.game] for record in RECORDS]),
        Column("Agent", [each.agent for each in agents]),
        Column("Test result", [record.result for record in RECORDS]),
        Column("Seeds", [each.seeds for each in agents], whole),
        Column("Steps", [each.setup.budget["steps"] for each in agents], compact),
        Column("CPU (min)", [each.cost("cpu_seconds").value / 60 for each in agents], whole),
        Column("Memory (MB)", [each.cost("peak_rss_mb").value for each in agents], whole),
        Column("Command", [stored(each.runs[0]).record.context.command for each in agents]),
    ]
    games_by_processor = defaultdict(list)
    for record in RECORDS:
        games_by_processor[processors([record.contender])].append(GAMES[record.game])
    hardware = "; ".join(f"{processor} for {listed(games)}" for processor, games in games_by_processor.items())
    note = (
        "The final model of every seed, on 100 or more test games each. Brackets hold 95% intervals over seeds. CPU "
        f"time and memory are per run, on one core: {hardware}."
    )
    return Table("headline", "Our best results", columns, note)


def targets() -> Table:
    columns = [
        Column("Game", [GAMES[record.game] for record in RECORDS]),
        Column("Ours", [record.result for record in RECORDS]),
        Column("Worst seed", [record.worst_seed for record in RECORDS]),
        Column("Our target", [record.standing for record in RECORDS]),
        Column("Earlier study", [record.earlier for record in RECORDS]),
        Column("Best public result", [record.best_public for record in RECORDS]),
    ]
    note = (
        "A target is met if the mean reaches it. The interval of a share of games allows for a failed run that no seed "
        "has shown, so it is wide. Others' results are self-reported, under other protocols; each game file in envs/ "
        "names the sources, and Mario's best is tsilva/SuperMarioBros-NES_Level1 on Hugging Face."
    )
    return Table("targets", "Against the targets and earlier work", columns, note)
