import json
import math

import pytest
from click.testing import CliRunner

from cmlib.cli.main import main
from cmlib.machines.catalogue import CATALOGUE


def run(*arguments):
    return CliRunner().invoke(main, ["machine", *map(str, arguments)], catch_exceptions=False)


def as_json(*arguments):
    return json.loads(run(*arguments, "--json").stdout, parse_constant=pytest.fail)


def test_text_names_the_quantities():
    lines = [" ".join(line.split()) for line in run("even", "--words", 3).stdout.splitlines()]
    assert lines[0] == "even: 2 states, unifilar, alphabet 0 1"
    assert "Entropy rate hμ 0.66666667 bits/symbol" in lines
    assert "Markov order infinite" in lines
    assert "010 0" in lines


def test_json_is_strict_and_has_the_tables_names():
    result = as_json("cantor")
    assert (result["n_states"], result["statistical_complexity"]) == (2, "inf")
    assert result["excess_entropy"] == pytest.approx(0.004468228, abs=1e-6)
    assert result["information_dimension"] == pytest.approx(0.6196, abs=1e-3)
    assert result["converged"] is True


def test_parameters():
    assert as_json("biased_coin", "-p", "p=1/4")["entropy_rate"] == pytest.approx(0.811278124)
    assert as_json("periodic", "-p", "word=001")["excess_entropy"] == pytest.approx(math.log2(3))


def test_a_saved_machine_gives_the_same_answers(tmp_path):
    saved, drawn = tmp_path / "saved.yaml", tmp_path / "saved.dot"
    first = as_json("period_2_in_4_states", "--minimise", "--save", saved, "--diagram", drawn)
    assert first["n_states"] == 2
    assert as_json(saved) == first
    assert run(saved, "--dot").stdout == drawn.read_text()


def test_features_are_tabulated():
    lines = [line.split() for line in run("golden_mean", "--features").stdout.splitlines()]
    assert ["0.5", "2", "0.9182958", "0", "0"] in lines


def test_the_list_has_every_process():
    assert set(CATALOGUE) <= set(run("--list").stdout.split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["golden-mean"], "did you mean 'golden_mean'"),
        (["absent.yaml"], "No such file"),
        (["even", "-p", "0.3"], "KEY=VALUE"),
        (["even", "-p", "q=0.3"], "unknown parameter 'q'"),
        (["even", "-p", "p=half"], "not 'half'"),
        (["even", "-p", "p=0.1", "-p", "p=0.2"], "twice"),
        (["even", "--words", "40"], "at most 10,000 words"),
        (["even", "--tolerance", "0"], "tolerance"),
        ([__file__, "-p", "p=1"], "takes none"),
    ],
)
def test_mistakes_get_one_line(arguments, message):
    result = run(*arguments)
    assert result.exit_code == 1
    assert message in result.stderr
    assert result.stderr.count("\n") == 1
