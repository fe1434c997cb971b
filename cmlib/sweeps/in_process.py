"""A sweep from Python, with no files."""

from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from joblib import Parallel, delayed
from tqdm import tqdm

from cmlib.core.errors import InputError
from cmlib.sweeps.compute import compute_rows
from cmlib.sweeps.points import completed_points, listed_points
from cmlib.sweeps.recipe import Recipe
from cmlib.sweeps.tasks import Tasks


def sweep(
    system: str | Callable[..., Any],
    points: pd.DataFrame | Iterable[Mapping[str, Any]],
    seed: int = 0,
    jobs: int = -1,
    **settings: Any,
) -> pd.DataFrame:
    """Compute a system at the given points, and return the table that a run would store.

    `system` is a built-in system's name, "FILE.py:FUNCTION", or such a function itself. `jobs`
    counts cores as joblib does, and never changes a value.
    """
    if not isinstance(seed, Integral):
        raise InputError(f"seed must be a whole number, not {seed!r}")
    if not isinstance(jobs, Integral) or jobs == 0:
        raise InputError(f"jobs must be a number of cores, or -1 for all, not {jobs!r}")
    recipe = Recipe.build(system, settings, int(seed), Path.cwd())
    tasks = Tasks.of(recipe, completed_points(recipe, listed_points(recipe, points)))
    tasks.refuse_beyond_memory()
    batches = tasks.batches()
    pool = Parallel(
        n_jobs=jobs if len(batches) > 1 else 1,
        prefer="threads" if recipe.system.thread_safe else "processes",
        return_as="generator",
    )
    tables = pool(delayed(compute_rows)(recipe, batch) for batch in batches)
    progress = tqdm(tables, recipe.system_name, len(batches), unit="batch", delay=2, disable=None)
    return pa.concat_tables(list(progress)).to_pandas()
