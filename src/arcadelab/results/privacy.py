"""Keeping the user's credentials and folders out of what is made for sharing.

A private value gives way to a stand-in with six digits of its digest. That tells two values apart, so a shared run
keeps its identity, and is far too little to recover one.
"""

import hashlib
import re
import shlex
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any

from arcadelab.results.files import safe_name
from arcadelab.results.record import RunRecord

_STAND_IN = re.compile(r"(?:^|@)withheld-[0-9a-f]{6}$")
_SECRET_WORDS = "secret|passw(?:or)?d|passphrase|credential|authorization|cookie|api_?key|webhook"
_SECRET_ENDINGS = "keys?|tokens?|pass|pwd?|auth|login|sig|signature|dsn|session|licen[sc]e|pin|pat|app_?id"
_SECRET_NAME = re.compile(
    rf"{_SECRET_WORDS}|(?:^|_)(?:{_SECRET_ENDINGS})(?:_id|_\d+|_value|_str|_string)?$|(?:key|token)$"
    r"|(?:^|_)(?:creds?|bearer|jwt|oauth2?)(?:_|$)"
)
_NAMES_A_COUNT = re.compile(r"(?:max|min|n|num)_")
_NAMES_A_PLACE = re.compile(r"(?:dir|directory|folder|path|file|root)s?$", re.I)
# The value is only looked at, since it may hold another assignment.
_ASSIGNMENT = re.compile(r"""(?<![\w-])([\w-]{1,80})["']?\s*[:=]\s*["']?(?=([^\s,;&"'}\])]{1,4000}))""")
_SECRET_SHAPE = re.compile(
    r"(?<=://)[^\s/@]+(?=@)"  # a user and password in a URL
    r"|\b(?:sk|pk|rk|hf|gh[pousr]|github_pat|glpat|xox[abprs])[-_][\w-]{8,}"
    r"|\b(?:AKIA|AIza|eyJ)[\w.-]{12,}"
    r"|\b(?:Bearer|Basic) [\w.~+/=-]{6,}"
)
# Under any name: a long run of letters and digits with several changes between them, as generated keys are.
_GENERATED = re.compile(r"(?<![A-Za-z\d])(?=[A-Za-z\d]{20})(?:[A-Za-z]*\d+[A-Za-z]){3}[A-Za-z\d]*")
_FLAG_AND_VALUE = re.compile(r"(?<!\S)--([\w-]{1,80}) +(?=([^\s-]\S{0,4000}))")
_FOLDER_NAME = r"""[^\s\\/'"](?:[^\\/'"\n]{0,200}?[^\s\\/'"])?"""  # it may hold spaces
_ROOT = r"""(?:(?<![^\s'"=(\[{,;])(?:~[\w.-]*|\.\.|[A-Za-z]:)?[\\/]+|(?<=:)///+|(?<=\w\w:)/(?=[^\s/]+/))"""
_FOLDERS = re.compile(rf"{_ROOT}(?:{_FOLDER_NAME}[\\/]+)*(?=[^\s\\/])")
_HOME = re.compile(r"""(?:/home|/Users|[A-Za-z]:\\+Users)[\\/]+[^\s\\/'"]+[\\/]*(?=['"]|\s*$)""")
# With no root, a path shows by its start or by a file's suffix. `BTC/USD` and `ALE/Pong-v5` have neither.
_RELATIVE_PATH = re.compile(r"(?:\.|\$\{?\w+\}?|%\w+%)[\\/]\w.*|[\w. -]+[\\/].*\.[A-Za-z]\w{0,7}|(?:s3|gs|hdfs)://.+")
# Paths and ids that begin so are the same in everyone's project.
_OURS = ("envs/", "experiments/", "tuning/", "results/", "ALE/", "arcadelab/")
_SHORTEST_NUMERIC_SECRET = 1000  # a smaller number under a name such as `keys` counts things


def is_withheld(value: Any) -> bool:
    return isinstance(value, str) and _STAND_IN.search(value) is not None


def leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    """Each plain value within, by its dotted path."""
    if isinstance(value, dict) and value:
        for key, part in value.items():
            yield from leaves(part, f"{path}.{key}" if path else str(key))
    elif isinstance(value, list | tuple) and any(isinstance(part, str | dict | list) for part in value):
        yield from leaves(dict(enumerate(value)), path)
    else:
        yield path, value


def masked(value: Any, name: str = "", paths: Collection[str] = (), *, in_secret: bool = False) -> Any:
    """Settings with a stand-in for each private value. `paths` are texts that are known to be relative paths."""
    in_secret = in_secret or _is_secret_name(name)
    if isinstance(value, dict):
        return {masked(key): masked(part, str(key), paths, in_secret=in_secret) for key, part in value.items()}
    if isinstance(value, list | tuple):
        # In a list of arguments, the flag before a value is its name.
        flags = [each if isinstance(each, str) and each.startswith("-") else "" for each in ("", *value)]
        return [masked(part, flag, paths, in_secret=in_secret) for flag, part in zip(flags, value, strict=False)]
    if type(value) is int and in_secret and value >= _SHORTEST_NUMERIC_SECRET:
        return _for_credential(str(value))
    if not isinstance(value, str) or not value or is_withheld(value):
        return value
    if in_secret or _without_credentials(value) != value:
        return _for_credential(value)
    is_a_path = value in paths or _RELATIVE_PATH.fullmatch(value) or _NAMES_A_PLACE.search(name)
    if _FOLDERS.search(value) or (is_a_path and len(PureWindowsPath(value).parts) > 1):
        return _for_path(value)
    return _for_credential(value) if _GENERATED.search(value) else value


def _is_secret_name(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", "_", name).strip("_").casefold()
    return _SECRET_NAME.search(words) is not None and not _NAMES_A_COUNT.match(words)


@lru_cache(maxsize=1024)
def _for_credential(text: str) -> str:
    digest = hashlib.scrypt(text.encode(errors="replace"), salt=b"arcadelab", n=2**14, r=8, p=1, dklen=3)
    return f"withheld-{digest.hex()}"


def _for_path(text: str) -> str:
    stand_in = f"withheld-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:6]}"
    path = PureWindowsPath(text)  # it splits at either slash
    return f"{path.name}@{stand_in}" if path.suffix else stand_in


def _without_credentials(text: str) -> str:
    text = _SECRET_SHAPE.sub("withheld", text)
    assignments = [*_ASSIGNMENT.finditer(text), *_FLAG_AND_VALUE.finditer(text)]
    for assignment in sorted(assignments, key=lambda each: -each.start(2)):
        name, value = assignment.groups()
        is_count = value.isdecimal() and len(value) < len(str(_SHORTEST_NUMERIC_SECRET))
        if _is_secret_name(name) and not is_count and not value.startswith("withheld"):
            text = f"{text[: assignment.start(2)]}withheld{text[assignment.end(2) :]}"
    return text


def scrubbed(text: str, private: Mapping[str, str] | None = None) -> str:
    """Free text, without what looks private. `private` gives the stand-ins of values that are known to be."""
    for value, stand_in in sorted((private or {}).items(), key=lambda pair: -len(pair[0])):
        text = re.sub(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", stand_in.replace("\\", ""), text, flags=re.I)
    return _FOLDERS.sub("", _HOME.sub("~", _without_credentials(text)))


def scrubbed_command(command: str, private: Mapping[str, str] | None = None) -> str:
    """A path is cut to its last part, and a `--set` with anything private in it loses its whole value."""
    try:
        words = shlex.split(command)
    except ValueError:
        return scrubbed(command, private)
    clean = []
    for before, word in zip(["", *words], words, strict=False):
        if before != "--set":
            clean.append(scrubbed(PureWindowsPath(word).name if _names_a_folder(word) else word, private))
        elif scrubbed(word, private) != word or _GENERATED.search(word) or _holds_a_folder(word):
            clean.append(f"{word.partition('=')[0]}=withheld")
        else:
            clean.append(word)
    return command if clean == words else shlex.join(clean)


def _holds_a_folder(setting: str) -> bool:
    return any(map(_names_a_folder, re.split(r"""[\s=,\[\]{}'"]""", setting)))


def _names_a_folder(word: str) -> bool:
    return bool(re.search(r"[\\/].", word)) and (not word.startswith(_OURS) or ".." in word)


def private_values(record: RunRecord) -> dict[str, str]:
    """The stand-in of each private value in the run's settings."""
    found: dict[str, str] = {}
    for settings in (record.game.settings, record.agent.settings):
        pairs = zip(leaves(settings, ""), leaves(masked(settings, paths=_data_paths(record)), ""), strict=False)
        found |= {str(plain): stand_in for (_, plain), (_, stand_in) in pairs if is_withheld(stand_in)}
    return {plain: stand_in for plain, stand_in in found.items() if plain != stand_in}


def _data_paths(record: RunRecord) -> set[str]:
    files = [key for sources in (record.sources, record.agent_sources) if sources for key in sources.files]
    settings = {"game": record.game.settings, "agent": record.agent.settings}
    return {value for key, value in leaves(settings, "") if key in files}


def shareable(record: RunRecord) -> RunRecord:
    """The same run, with the same identity, and nothing private."""
    private, paths, context = private_values(record), _data_paths(record), record.context
    game = masked(record.game.settings, paths=paths) | {"name": scrubbed_name(record.game.name, private)}
    agent = masked(record.agent.settings, paths=paths) | {"name": scrubbed_name(record.agent.name, private)}
    names = {
        key: scrubbed_name(getattr(context, key), private)
        for key in ("study", "reused_from", "game_entry", "agent_entry")
    }
    texts = {
        "command": scrubbed_command(context.command, private),
        "varied_game": masked(context.varied_game, paths=paths),
        "varied_agent": masked(context.varied_agent, paths=paths),
        "published": [each.model_copy(update={"source": scrubbed(each.source)}) for each in context.published],
    }
    changes = {
        "game": record.game.model_copy(update=game),
        "agent": record.agent.model_copy(update=agent),
        "context": context.model_copy(update=names | texts),
        "error": record.error and scrubbed(record.error, private),
    }
    return record.model_copy(update=changes)


def scrubbed_name(name: str, private: Mapping[str, str]) -> str:
    """A name is the user's own text, so it changes only where it repeats one of the private values."""
    has_any = any(value.casefold() in name.casefold() for value in private)
    return scrubbed(name, private) if has_any else name


def place_under_shared_names(place: Path, record: RunRecord, shared: RunRecord) -> Path:
    """A run's folders are named after its game and agent."""
    names = {record.game.name: shared.game.name, record.agent.name: shared.agent.name}
    renamed = {safe_name(before): safe_name(now) for before, now in names.items()}
    return Path(*(renamed.get(part, part) for part in place.parts))
