"""Points that a user lists in a file."""

from pathlib import Path

import pandas as pd

from cmlib.sweeps.points import parameters_of
from cmlib.sweeps.recipe import Recipe


def read_points(path: Path, recipe: Recipe) -> pd.DataFrame:
    """The file's rows, under the parameters' own names whatever their letter case."""
    rows = pd.read_csv(path, dtype=str)
    parameters = parameters_of(recipe)
    spelled = {name.lower(): name for name in parameters}
    return rows.rename(
        columns=lambda name: name if name in parameters else spelled.get(name.lower(), name)
    )
