import numpy as np

from arcadelab.envs.random_stream import integer, next_bits, seed_stream, uniform


def seeded(seed):
    stream = np.zeros(1, np.uint64)
    seed_stream(stream, seed)
    return stream


def plain_splitmix(state):
    while True:
        bits = state = (state + 0x9E3779B97F4A7C15) % 2**64
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        yield bits ^ bits >> 31


def test_seed_zero_gives_the_known_start_of_splitmix64():
    stream = seeded(0)
    assert [next_bits(stream) for _ in range(3)] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]


def test_the_largest_seed_loses_no_bits():
    stream, plain = seeded(2**63 - 1), plain_splitmix(2**63 - 1)
    assert [uniform(stream) for _ in range(100)] == [(next(plain) >> 11) / 2**53 for _ in range(100)]


def test_integers_cover_their_range_evenly_and_leave_out_its_end():
    stream = seeded(1)
    values, counts = np.unique([integer(stream, -3, 3) for _ in range(6000)], return_counts=True)
    assert values.tolist() == [-3, -2, -1, 0, 1, 2]
    assert np.abs(counts - 1000).max() < 4 * np.sqrt(6000 * 1 / 6 * 5 / 6)
