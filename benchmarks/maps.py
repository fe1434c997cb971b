"""The logistic map, through `cmlib.sweep` at default settings, beside plain C."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import cmlib
from benchmarks.harness import Row, baseline_seconds, cpu_seconds

POINTS = 1000
PEER_POINTS = 50


def measure() -> Iterator[Row]:
    points = pd.DataFrame({"r": np.random.default_rng().uniform(3.2, 4, POINTS)})
    cmlib.sweep("logistic_map", [{"r": 3.5}, {"r": 3.58}], jobs=1)
    ours = cpu_seconds(lambda: cmlib.sweep("logistic_map", points, jobs=1), repeats=1)
    peer = np.mean([baseline_seconds("logistic", r, "1e7", 20) for r in points["r"][:PEER_POINTS]])
    yield Row("logistic map, a point", ours / POINTS, "plain.c", float(peer), target_ratio=2)
