import runpy
from pathlib import Path

import mpmath
import pytest

import cmlib
from tests.stored_tables import store

EXAMPLES = Path(__file__).parents[2] / "config" / "examples"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.txt").write_text("ab" * 500)
    (tmp_path / "b.txt").write_text("aabb" * 500 + "\n" + "abba" * 100)
    return tmp_path


def test_a_glob_gives_one_row_a_file(folder):
    table = cmlib.sweep("data", [{"path": str(folder / "*.txt")}], jobs=1)
    assert [Path(path).name for path in table["path"]] == ["a.txt", "b.txt"]
    assert table["excess_entropy"].tolist() == pytest.approx([1, 2], abs=0.01)
    assert table[["symbols", "series", "alphabet_size"]].to_numpy().tolist() == [
        [1000, 1, 2],
        [2400, 2, 2],
    ]


def test_paths_are_relative_to_the_config(folder):
    (folder / "alphabet").write_text("ab")
    settings = {"alphabet_file": "alphabet", "lines": "join"}
    sweep = {"system": "data", "parameters": {"path": "b.txt"}, "settings": settings}
    table = store(folder, "mine", sweep)
    assert table.read(["series"])["series"].tolist() == [1]
    portrait = table.portrait({"path": "b.txt", "replicate": 0})
    assert (portrait.codes[:5].tolist(), portrait.alphabet) == ([0, 0, 1, 1, 0], ["a", "b"])


def test_a_file_that_cannot_be_read_is_named(folder):
    (folder / "c.txt").write_text("0.1 0.5 0.2")
    with pytest.raises(ValueError, match=r"c\.txt.*real values"):
        cmlib.sweep("data", [{"path": str(folder / "*.txt")}], jobs=1)


def test_the_digits_of_pi_are_right_and_look_random():
    digits = runpy.run_path(str(EXAMPLES / "pi_digits.py"))["binary_digits"](20_000)
    with mpmath.workprec(20_100):
        assert int(digits, 2) == int(mpmath.ldexp(mpmath.pi - 3, 20_000))
    result = cmlib.estimate(digits)
    assert result.entropy_rate == pytest.approx(1, abs=0.002)
    assert result.excess_entropy < 0.01
