"""What the columns of a table of scores are called."""

import re
from collections.abc import Sequence

from arcadelab.errors import InputError

_NAMES = {
    "game": r"(game|env|environment|task)s?(_?(name|id))?",
    "agent": r"(agent|algo|algorithm|alg|method|model|policy)s?(_?(name|id))?",
    "seed": r"(random_)?(seed|run|trial|repeat|repetition|replicate)(_?(id|number|no|index))?",
    "step": r"((env|environment|agent|global|total|train|training|num|time_total)_?)?(time_?)?steps?",
    "score": r"((final|mean|avg|average|total|test|eval|evaluation|train|training|rollout|episode|episodic|ep)_?)*"
    r"(score|return|reward|rew|result|value|performance)s?(_mean)?",
    "random": r"random(_score|_play)?",
    "human": r"human(_score)?",
}
OF_SCORES = ("game", "agent", "seed", "step", "score")
OF_BASELINES = ("game", "random", "human")
# A column or a row with such a name holds no agent and no run.
STATISTIC = re.compile(r"mean|average|avg|median|std|stdev|std_dev|sd|sem|min|max|total|sum|iqm|ci_low|ci_high")
ONE_SEED = re.compile(r"(?:seed|run|trial)_?(\d{1,18})", re.ASCII)
WITHIN_A_RUN = re.compile(r"(episode|epoch|iteration|iter|frame|update|checkpoint)s?")
OTHER_MEASURE = re.compile(r"(.*_)?(time|seconds|duration|loss|length|accuracy|success|rate|id|index|date|notes?)")


def plain(title: str) -> str:
    """'Mean score (points)' is mean_score."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=\w)\s*[(\[].*", "", title).casefold()).strip("_")


def role_of(title: str, roles: Sequence[str]) -> str | None:
    return next((role for role in roles if re.fullmatch(_NAMES[role], plain(title))), None)


def find_columns(titles: Sequence[str], roles: Sequence[str], place: str) -> dict[str, str]:
    """The title of the column for each role that has one. The role's own name wins over its other names."""
    found = {}
    for role in roles:
        candidates = [title for title in titles if role_of(title, roles) == role]
        candidates = [title for title in candidates if plain(title) == role] or candidates
        if len(candidates) > 1:
            first, second = candidates[:2]
            raise InputError(
                f"{place}: the columns '{first}' and '{second}' could both be the {role}. "
                f"Name the right one '{role}', and only that one."
            )
        if candidates:
            found[role] = candidates[0]
    return found
