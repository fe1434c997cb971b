import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmlib.core.errors import InputError
from cmlib.core.validation import validated
from cmlib.data.objects import encode
from cmlib.data.options import Reading


def symbols(sequence, **options):
    data = encode(sequence, validated(Reading, options))
    return [[data.alphabet[code] for code in codes] for codes in data.series]


def test_thresholds():
    values = [0.5, 0.6, np.nan, -3.0, 0.7, 100.0]
    assert symbols(values, threshold=0.5) == [[0, 1], [0, 1, 1]]
    assert symbols(values, threshold=0) == [[1, 1], [0, 1, 1]]
    assert symbols(values, threshold="median") == [[0, 0], [0, 1, 1]]
    assert symbols(values, threshold="mean") == [[0, 0], [0, 0, 1]]


def test_quantiles_are_equally_likely_and_shared_by_all_series():
    values = np.random.default_rng(0).lognormal(size=1000)
    first, second = symbols([values[:300], values[300:]], quantiles=4)
    assert first + second == (values.argsort().argsort() // 250).tolist()


def test_a_median_at_the_top_still_parts_the_values():
    assert symbols([5, 5, 1, 5, 5], threshold="median") == [[1, 1, 0, 1, 1]]


def test_a_declared_missing_number_moves_no_edge():
    assert symbols([1, 2, -999, -999, 3, 4], quantiles=2, missing=-999) == [[0, 0], [1, 1]]


@given(st.lists(st.integers(0, 5), min_size=6, max_size=40), st.integers(2, 6))
def test_ordinal_patterns_are_stable_ranks(values, order):
    windows = np.lib.stride_tricks.sliding_window_view(values, order)
    ranks = windows.argsort(kind="stable").argsort()
    assert symbols(values, ordinal=order) == [["".join(map(str, row)) for row in ranks]]


def test_no_pattern_spans_two_series():
    assert symbols([[1, 2, 3], [2, 1], [7]], ordinal=2) == [["01", "01"], ["10"]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": 1, "ordinal": 3}, "exclude each other"),
        ({"threshold": "middle"}, "number, median or mean"),
        ({"quantile": 4}, "did you mean 'quantiles'"),
        ({"ordinal": 20}, "ordinal"),
        ({"encoding": "klingon"}, "unknown text encoding"),
        ({"threshold": 1}, "only numbers"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        symbols(["a", "b"], **options)
