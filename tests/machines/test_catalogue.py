import json

import numpy as np
import pytest

from cmlib import InputError
from cmlib.machines.catalogue import named_machine


def test_every_reference_machine_is_there_under_its_name(reference):
    for name, entry in json.loads((reference / "machines.json").read_text()).items():
        np.testing.assert_allclose(
            named_machine(name).matrices, entry["matrices"], rtol=1e-14, err_msg=name
        )


@pytest.mark.parametrize(
    ("name", "parameters", "word", "probability"),
    [
        ("biased_coin", {"p": 0.2}, [1, 1, 0], 0.032),
        ("biased_coin", {"p": 1}, [1, 1], 1),
        ("golden_mean", {"p": 0.25}, [0], 0.25 / 1.25),
        ("even", {"p": 0.25}, [0], 0.25 / 1.75),
        ("every_other_one", {"p": 0.3}, [0, 1, 0], 0.045),
        ("random_random_xor", {"p": 1, "q": 0}, [1, 0, 1], 1 / 3),
        ("two_state_markov", {"p": 0.1, "q": 0.3}, [0, 1], 0.075),
        ("simple_nonunifilar_source", {"p": 0.1, "q": 0.3}, [1], 0.075),
        ("cantor", {"p": 0.7, "q": 0.3}, [0, 0], 0.35),
        ("mess3", {"x": 0.1, "alpha": 1}, [0, 2], 0.1 / 3),
        ("periodic", {"word": "0012"}, [1, 2, 0], 1 / 4),
        ("periodic", {"word": "abracadabra" * 3}, "abra", 2 / 11),
        ("island_weather", {}, ["sun", "sun"], 2 / 5),
    ],
)
def test_parameters_mean_what_they_say(name, parameters, word, probability):
    assert named_machine(name, **parameters).word_probability(word) == pytest.approx(probability)


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("golden mean", {}, "did you mean 'golden_mean'"),
        ("mess3", {"alfa": 0.5}, "did you mean 'alpha'"),
        ("fair_coin", {"p": 0.5}, "unknown parameter 'p'"),
        ("even", {"p": 1.5}, "from 0 to 1"),
        ("even", {"p": float("nan")}, "from 0 to 1"),
        ("mess3", {"x": 0.6}, "at most 0.5"),
        ("cantor", {"p": 0.8}, "at most 1"),
        ("periodic", {"word": 11}, "text in quotes"),
        ("periodic", {"word": ""}, "1 to 1024 symbols"),
    ],
)
def test_mistakes_are_named(name, parameters, message):
    with pytest.raises(InputError, match=message):
        named_machine(name, **parameters)
