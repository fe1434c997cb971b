"""The Ising lattice at default settings, estimator included, against plain C."""

from collections.abc import Iterator
from statistics import mean

import numpy as np
import pandas as pd

import cmlib
from benchmarks.harness import Row, baseline_seconds, cpu_seconds

POINTS = 500
BASELINE_POINTS = 8  # its time hardly depends on the point


def measure() -> Iterator[Row]:
    draws = np.random.default_rng().uniform([-3, -3, 0.05], [0, 0, 4.05], (POINTS, 3))
    points = pd.DataFrame(draws, columns=["J1", "J2", "T"])
    cmlib.sweep("ising_2d", points[:10], jobs=1)
    ours = cpu_seconds(lambda: cmlib.sweep("ising_2d", points, jobs=1), repeats=1)
    plain = mean(
        baseline_seconds("ising2d", *point, 100, 5000, 1000, 10)
        for point in draws[:BASELINE_POINTS]
    )
    yield Row("Ising lattice, a point", ours / POINTS, "plain C", plain, target_ratio=10)
