"""Radius-2 automata at default settings, estimator included, against plain C."""

from collections.abc import Iterator
from statistics import mean

import numpy as np
import pandas as pd

import cmlib
from benchmarks.harness import Row, baseline_seconds, cpu_seconds

RULES = 400
BASELINE_RULES = 8  # its time hardly depends on the rule


def measure() -> Iterator[Row]:
    points = pd.DataFrame(
        {"rule": np.random.default_rng().integers(2**32, size=RULES), "radius": 2}
    )
    cmlib.sweep("cellular_automaton", points[:10], jobs=1)
    ours = cpu_seconds(lambda: cmlib.sweep("cellular_automaton", points, jobs=1), repeats=1)
    plain = mean(
        baseline_seconds("automaton", rule, 5e4, 5e4, 10)
        for rule in points["rule"][:BASELINE_RULES]
    )
    yield Row("radius-2 automaton, a point", ours / RULES, "plain C", plain, target_ratio=12)
