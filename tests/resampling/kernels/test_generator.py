import numpy as np
from numba import njit

from boot.kernels.multinomial import key_of, next_words, open_stream
from boot.kernels.vectors import QUARTER, store


@njit
def first_words(key, number, start, out):
    state = open_stream(key, number)
    store(start, 0, state[0])
    store(start, 1, state[1])
    store(start, 2, state[2])
    for row in range(len(out)):
        words, state = next_words(state)
        store(out, row, words)


def stream(key, number):
    start, out = np.empty((3, QUARTER), np.uint64), np.empty((50, QUARTER), np.uint64)
    first_words(key, number, start, out)
    return start, out


def test_each_generator_is_numpys_sfc64():
    start, out = stream(key_of(7, ("polis",), "run"), 3)
    for generator in range(QUARTER):
        reference = np.random.SFC64()
        state = np.append(start[:, generator], np.uint64(1))
        reference.state = {**reference.state, "state": {"state": state}}
        assert (reference.random_raw(len(out)) == out[:, generator]).all()


def test_states_come_from_splitmix64():
    # The first outputs of the reference implementation from the seed 0.
    zeros = np.zeros((3, QUARTER), np.uint64)
    assert stream(zeros, 1)[0][0, 0] == 0xE220A8397B1DCDAF
    assert stream(zeros, 2)[0][0, 0] == 0x6E789E6AA1B965F4


def test_keys_that_read_alike_give_other_streams():
    parts = [(1,), (1, 0), (1, ("0",)), (1, ("a", "b")), (1, ("ab",)), (1, ("a,b",)), (10,)]
    words = np.array([stream(key_of(*each), number)[1] for each in parts for number in (0, 1)])
    assert len(np.unique(words)) == words.size
