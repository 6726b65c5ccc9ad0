"""What decides an agent beside its settings: the user's code and data, and the package that provides it."""

from dataclasses import replace
from importlib.metadata import version
from pkgutil import resolve_name
from typing import Any

from arcadelab.agents.classes import LIBRARIES, is_reference
from arcadelab.agents.settings import AgentSettings
from arcadelab.results.identity import Change, identity_of
from arcadelab.results.privacy import leaves
from arcadelab.results.record import RunRecord, Sources
from arcadelab.settings import Settings
from arcadelab.study.code_digests import SCRIPT, digest, distributions_of, module_digests, users_file
from arcadelab.study.script_code import ScriptCode
from arcadelab.study.sources import data_digests, named_files, names_an_output, sources_now


def script_definitions(settings: AgentSettings) -> dict[str, Any]:
    """What it names in the running script or notebook, which a worker never imports."""
    names = [reference.partition(":")[2] for reference in settings.code() if reference.startswith(f"{SCRIPT}:")]
    return {top: resolve_name(f"{SCRIPT}:{top}") for top in (name.partition(".")[0] for name in names)}


def sources_of_agent(settings: AgentSettings) -> Sources | None:
    """None for an agent that is all ours and SB3's."""
    texts = [value for _, value in leaves(settings.as_stored(), "") if is_reference(value)]
    modules = {text.partition(":")[0] for text in texts}
    providers = {reference.partition(":")[0] for reference in settings.code()}
    script = ScriptCode(script_definitions(settings).values())
    code = module_digests([*modules, *script.modules])
    if SCRIPT in providers:
        code[SCRIPT] = digest(script.text)
    published = [
        each for each in providers - {SCRIPT} if each.partition(".")[0] not in LIBRARIES and not users_file(each)
    ]
    packages = {name: version(name) for module in sorted(published) for name in distributions_of(module)}
    data = {key: path for key, path in named_files(settings, "agent").items() if not names_an_output(key)}
    found = Sources(code=code, files=data_digests(data), packages=packages)
    return None if found == Sources() else found


def agent_edits_since(record: RunRecord, settings: Settings | dict[str, Any]) -> list[Change]:
    """How the agent's code, data and packages differ on this machine now, where `settings` name its data."""
    if record.agent_sources is None:
        return []
    before = identity_of(record)
    now = sources_now(named_files(settings, "agent"), record.agent_sources)
    return replace(before, agent_sources=now).changes_since(before)
