"""A sweep's fingerprint covers the code that computes it."""

import pytest

from cmlib.core import source
from cmlib.sweeps.recipe import Recipe
from cmlib.systems.registry import SYSTEM_NAMES


@pytest.mark.parametrize(
    ("system", "module"),
    [
        *((name, f"systems.{name}") for name in SYSTEM_NAMES),
        ("logistic_map", "systems.unimodal"),
        ("tent_map", "estimation.sequence"),
        (lambda: "01", "systems.custom"),
        (lambda: "01", "estimation.lattice"),
    ],
)
def test_editing_a_systems_code_changes_its_fingerprint(system, module, tmp_path, monkeypatch):
    recipe, read = Recipe.build(system, {}, 0, tmp_path), source._source
    before = recipe.described()["code"]
    monkeypatch.setattr("cmlib.sweeps.recipe.source_digest", source.source_digest.__wrapped__)
    assert recipe.described()["code"] == before
    monkeypatch.setattr(
        source, "_source", lambda name: read(name) + "#" * (name == f"cmlib.{module}")
    )
    assert recipe.described()["code"] != before
