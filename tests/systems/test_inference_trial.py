import pytest

import cmlib
from cmlib.machines.catalogue import named_machine
from cmlib.systems.inference_trial import word_error


def test_word_error_of_two_coins():
    coins = named_machine("fair_coin"), named_machine("biased_coin", p=0.7)
    assert word_error(*coins, 2) == pytest.approx(0.24 + 2 * 0.04 + 0.16)


def test_rows_depend_on_their_own_point_alone():
    points = [{"process": "even", "p": 0.3, "replicate": 1}, {"process": "nond", "symbols": 500}]
    table = cmlib.sweep("inference_trial", points, jobs=1)
    alone = cmlib.sweep("inference_trial", points[:1], jobs=1)
    assert table.word_error[0] == alone.word_error[0]
    assert table.word_error[0] == pytest.approx(table.noise_floor[0], abs=0.003)
    truth = named_machine("even", p=0.3).entropy_rate()
    assert abs(table.entropy_rate[0] - truth) < 4 * table.entropy_rate_error[0] < 0.03
    assert table.noise_floor.isna().tolist() == [False, True]
    assert table.mean_states.isna().all()


@pytest.mark.parametrize("method", ["cssr", "subtree", "bayes"])
def test_a_sample_may_lack_a_symbol(method):
    points = [{"process": "biased_coin", "p": p, "symbols": 3} for p in (1e-9, 1 - 1e-9)]
    table = cmlib.sweep("inference_trial", points, jobs=1, method=method)
    assert table.n_states.tolist() == [1, 1]
