import random

import numpy as np
import pandas as pd

import cmlib


def test_numpy_scalars_and_an_index_give_the_rows_of_plain_points():
    plain = [{"order": 1, "ensemble": "sliding", "replicate": replicate} for replicate in (7, 3)]
    frame = pd.DataFrame(
        {np.str_("replicate"): [7.0, 3.0], "ensemble": np.str_("sliding"), "order": np.uint8(1)},
        index=["b", "b"],
    )
    expected = cmlib.sweep("markov_chain", plain, seed=2, jobs=1)
    assert cmlib.sweep("markov_chain", frame, seed=np.int16(2), jobs=1).equals(expected)


def test_global_generators_are_seeded_for_a_point_and_restored_for_the_caller():
    def coin():
        return (np.random.random() < random.uniform(0.3, 0.7) for _ in range(2000))

    def rate_and_next_draws(callers_seed, *, sweep=True):
        np.random.seed(callers_seed)
        random.seed(callers_seed)
        rate = sweep and cmlib.sweep(coin, [{}], jobs=1)["entropy_rate"][0]
        return rate, (np.random.random(), random.random())

    rate, draws = rate_and_next_draws(1)
    assert rate == rate_and_next_draws(2)[0]
    assert draws == rate_and_next_draws(1, sweep=False)[1]


def test_a_whole_default_takes_counts_written_as_1e3_and_fractions_too():
    def coin(rng, length=500, scale=1):
        return rng.random(length) < scale / 2

    table = cmlib.sweep(coin, [{"length": 1e3, "scale": 0.5}], jobs=1)
    assert (table["length"].dtype, table["scale"][0]) == (np.int64, 0.5)
