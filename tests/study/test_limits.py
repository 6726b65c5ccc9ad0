import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arcadelab.agents.q_settings import DQNSettings
from arcadelab.errors import InputError
from arcadelab.study.overrides import parse_override
from arcadelab.study.plan import make_plan
from arcadelab.study.schema import AgentEntry, GameEntry, Study
from arcadelab.study.yaml_files import parse_yaml

pytestmark = pytest.mark.slow

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 15))
TOWER = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 40))
WIDE = ", ".join(f"{key}: {list(range(1, 101))}" for key in ("n_steps", "batch_size", "n_envs", "train_freq"))
EXCESSES = {
    "limit of 128 kB": "name: " + "x" * 50_000_000,
    "limit of 20 levels": "a: " + "[" * 100_000,
    "nested over the limit": TOWER,
    "limit of 10,000 values": BOMB,
    "names nothing complete": "a: &a [*a]",
    "makes 300,000,000 runs, over the limit of 10,000": f"games: frogger\nagents: [{{agent: dqn, vary: {{{WIDE}}}}}]",
    "give a count from 1 to 10,000": "games: frogger\nagents: dqn\nseeds: 1e12",
}
# The limits are the operating system's, so a refusal that took much memory or time would kill the process.
CAPPED = """
import resource, sys, psutil
from arcadelab.errors import InputError
from arcadelab.study.plan import make_plan
room = psutil.Process().memory_info().vms + 40 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (room, room))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for path in sys.argv[1:]:
    try:
        make_plan(path)
    except InputError as error:
        print(error)
"""


def test_input_past_a_limit_is_refused_under_a_memory_cap(tmp_path):
    paths = [tmp_path / f"{number}.yaml" for number in range(len(EXCESSES))]
    for path, text in zip(paths, EXCESSES.values(), strict=True):
        path.write_text(text)
    refusals = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True, check=True)
    for expected, refusal in zip(EXCESSES, refusals.stdout.splitlines(), strict=True):
        assert expected in refusal


@pytest.mark.parametrize(
    ("text", "scope", "key", "value"),
    [
        ("Learning_Rate=1e-4", "", "learning_rate", 0.0001),
        ("v1.5.net_arch=[64, 1_024]", "v1.5", "net_arch", [64, 1024]),
        ("name=a=b", "", "name", "a=b"),
        ("name=2026-01-31", "", "name", "2026-01-31"),
        ("max_grad_norm=null", "", "max_grad_norm", None),
    ],
)
def test_set_reads_yaml_values(text, scope, key, value):
    override = parse_override(text)
    assert (override.scope, override.key, override.value) == (scope, key, value)


fuzz = settings(max_examples=400, derandomize=True, deadline=None, database=None)
yaml_like = st.lists(st.sampled_from([*"[]{}:,&*!|>-?#%@'\"=. \n\t_0189aexo\\é\0", "<<", "---", "0x", ".inf"])).map(
    "".join
)
keys = st.sampled_from(
    [*DQNSettings.model_fields, *Study.model_fields, *AgentEntry.model_fields, *GameEntry.model_fields, "vary"]
)
leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4) | st.sampled_from(["dqn", "ppo"])
values = st.recursive(
    leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=2), max_leaves=4
)


@fuzz
@given(yaml_like | st.binary(max_size=20))
def test_any_text_is_read_or_refused_in_one_line(text):
    try:
        parse_yaml(text, "file.yaml")
    except InputError as error:
        assert str(error).startswith("file.yaml: ")
        assert "\n" not in str(error)


@fuzz
@given(keys | yaml_like, yaml_like)
def test_any_override_gives_a_plan_or_a_refusal(key, value):
    with suppress(InputError):
        assert make_plan({"games": "CartPole-v1", "agents": "dqn"}, overrides=[f"{key}={value}"]).jobs


@fuzz
@given(st.sampled_from(["study", "game", "agent"]), keys, values)
def test_any_value_under_any_key_gives_a_plan_or_a_refusal(place, key, value):
    parts = {"study": {}, "game": {"game": "CartPole-v1"}, "agent": {"agent": "dqn"}}
    parts[place][key] = value
    with suppress(InputError):
        assert make_plan({"games": [parts["game"]], "agents": [parts["agent"]], **parts["study"]}).jobs
