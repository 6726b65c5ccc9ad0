from arcadelab.cli.terminal import percent


def test_only_a_perfect_rate_reads_as_one():
    assert list(map(percent, [0, 0.0001, 0.5, 0.9999, 1, None])) == ["0.0%", "0.1%", "50.0%", "99.9%", "100.0%", ""]
