"""E = I[S₀; future] of one minimal unifilar model, or of many topological ε-machines at once."""

import numpy as np
from numpy.typing import NDArray

from cmlib.core.compiled import kernel
from cmlib.machines.bounded import Bounded, between
from cmlib.machines.observer import Observer, bracket_information, empty_observer
from cmlib.machines.presentation import Presentation
from cmlib.machines.stationary import Floats, solve_stationary

_ENTRIES = 1 << 22
_BUDGET = 1e9


def future_information(
    model: Presentation, roots: Floats, tolerance: float, *, effort: int
) -> Bounded:
    """Σ |u|·I[state; future | u] over the rows u of `roots`; `effort` is roughly milliseconds."""
    edges = model.edges
    entries = 4096 * effort + np.count_nonzero(roots) + 16 * model.n_states * model.n_symbols
    observer = empty_observer(model.n_states, model.n_symbols, entries=int(entries))
    observer.targets[edges.source, edges.symbol] = edges.target
    observer.chances[edges.source, edges.symbol] = edges.probability
    roots = roots[roots.any(axis=1)]
    lower, upper = bracket_information(observer, roots, tolerance, 40.0 * entries)
    return between((lower + upper) / 2, lower, upper)


def topological_excess_entropies(
    targets: NDArray[np.int8], tolerance: float
) -> tuple[Floats, Floats]:
    """E = I[S₀; future], and a bound on its error, for each of targets[machine, state, symbol].

    The machines are minimal and strongly connected, with equally likely branches and -1 for no
    edge. A bound exceeds `tolerance` only where some seconds of work on that machine fell short.
    """
    count, n_states, n_symbols = targets.shape
    bounds = np.empty((2, count))
    _bracket_each(
        np.ascontiguousarray(targets, dtype=np.int8),
        empty_observer(n_states, n_symbols, entries=_ENTRIES),
        np.empty((n_states, n_states)),
        np.empty((1, n_states)),
        float(tolerance),
        _BUDGET,
        bounds,
    )
    return bounds.mean(axis=0), (bounds[1] - bounds[0]) / 2


@kernel
def _bracket_each(
    targets: NDArray[np.int8],
    observer: Observer,
    chain: Floats,
    root: Floats,
    tolerance: float,
    budget: float,
    bounds: Floats,
) -> None:
    count, n_states, n_symbols = targets.shape
    for machine in range(count):
        for state in range(n_states):
            branches = 0
            for symbol in range(n_symbols):
                branches += targets[machine, state, symbol] >= 0
            for target in range(n_states):
                chain[state, target] = 0.0
            for symbol in range(n_symbols):
                target = targets[machine, state, symbol]
                chance = observer.chances[state, symbol] = (target >= 0) / branches
                observer.targets[state, symbol] = max(target, 0)
                chain[state, max(target, 0)] += chance
        solve_stationary(chain, root[0])
        bounds[0, machine], bounds[1, machine] = bracket_information(
            observer, root, tolerance, budget
        )
