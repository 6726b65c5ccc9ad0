import pytest

from arcadelab.results.privacy import is_withheld, leaves, masked, scrubbed, scrubbed_command


@pytest.mark.parametrize(
    "kwargs",
    [
        *({name: "hunter2"} for name in ("api_key", "apiKey", "TOKEN", "db_password", "client-secret", "auth", "pwd")),
        *({name: "hunter2"} for name in ("creds", "bearer", "jwt", "github_pat", "appId", "token_value")),
        {"broker": "hunter2Q8x7Lm3Vb9Zk4Tr"},
        {"alerts": "https://example.com/services/T01/hunter2Q8x7Lm3Vb9Zk4Tr"},
        {"command": "simulator --token hunter2 --fast"},
        {"log_dir": "clients/hunter2/logs"},
        *({"data": path} for path in ("./hunter2/x", "hunter2/*.csv", "$HOME/hunter2", "s3://hunter2/x")),
        *({"data": path} for path in ("a.csv:/home/hunter2/b", "host:/home/hunter2/b", "file:/home/hunter2/b")),
        {"password": 20260101},
        {"headers": {"X-Api-Key": "hunter2"}},
        {"credentials": {"user": "hunter2"}},
        {"db": "postgres://me:hunter2@example.com/prices"},
        {"feed": "https://example.com/prices?apikey=hunter2"},
        {"connection": "Server=x;Password=hunter2"},
        {"model": "sk-hunter2hunter2"},
        {"arguments": ["--token", "hunter2"]},
        {"arguments": ["--data=/home/hunter2/x.csv"]},
        {"files": ["a.csv", "/home/hunter2/b.csv"]},
        {"weights": {"/home/hunter2/b.csv": 1}},
        *({"data": path} for path in ("/home/hunter2", "~/hunter2/x", "../hunter2/x", r"C:\Users\hunter2 b\x.csv")),
        *({"data": path} for path in (r"\\hunter2\share\x.csv", "sqlite:////home/hunter2/x.db", "file:///hunter2/x")),
    ],
    ids=str,
)
def test_a_private_value_gets_a_stand_in_which_stays(kwargs):
    clean = masked(kwargs)
    assert "hunter2" not in str(clean) and "20260101" not in str(clean)
    assert masked(clean) == clean


def test_ordinary_values_stay_and_private_ones_stay_apart():
    plain = {"map_name": "8x8", "pair": "BTC/USD", "n_keys": 3, "use_key": True, "url": "https://example.com/a/b"}
    plain |= {"desc": ["SF", "FG"], "key_position": [1, 2], "level": "1-1", "ratio": "1 / 2", "file": "prices.csv"}
    plain |= {"max_tokens": 4096, "id": "ALE/Pong-v5", "map": "SFFFFFFFFFFFFFFFFFFFHFFG", "day": "2026/01/02"}
    plain |= {"moves": "0120120120120120120120", "robot": "FetchPickAndPlace2dV3Dense", "page": "https://a.org/b.csv"}
    assert masked(plain) == plain
    stand_ins = [value for _, value in leaves(masked([{"key": "a"}, {"key": "b"}, "/a/x.csv", "/b/x.csv"]), "")]
    assert len(set(stand_ins)) == 4 and all(map(is_withheld, stand_ins))


@pytest.mark.parametrize(
    ("command", "clean"),
    [
        ("arcadelab run '/home/me/my work/study.yaml'", "arcadelab run study.yaml"),
        ("arcadelab tune 'client x/search.yaml' --set trials=3", "arcadelab tune search.yaml --set trials=3"),
        ("arcadelab run s --set 'kwargs={api_key: ABC}'", "arcadelab run s --set kwargs=withheld"),
        ("arcadelab run s --set 'reuse=[clients/acme]'", "arcadelab run s --set reuse=withheld"),
        ("arcadelab run experiments/s.yaml --set 'reuse=[results/a]'", None),
        ("arcadelab train ALE/Pong-v5 dqn --seed 0", None),
    ],
)
def test_a_command_keeps_all_but_what_is_private(command, clean):
    assert scrubbed_command(command) == (clean or command)


def test_an_error_loses_its_folders_and_keys():
    error = "OSError: cannot copy /home/me/my work/a.csv to 'C:\\Users\\Jo Doe\\b.csv' with token=ABC"
    assert scrubbed(error) == "OSError: cannot copy a.csv to 'b.csv' with token=withheld"
    assert scrubbed("Is a directory: '/home/me'") == "Is a directory: '~'"
