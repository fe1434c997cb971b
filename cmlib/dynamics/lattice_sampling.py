"""One point of the Ising lattice, from its couplings to its measures."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from cmlib.dynamics.lattice_ensemble import ALL_LANES, Ensemble, Look, order_parameters, spins
from cmlib.dynamics.lattice_equilibrium import Verdict, energies, is_noise, settle, standard_error
from cmlib.dynamics.lattice_kernels import LANES
from cmlib.dynamics.lattice_model import UNIFORM, Model, Pattern
from cmlib.estimation.lattice import LatticeEstimate, is_ordered, measure

_COUNTED_SITES = 0.4
"""Over tolerance²: with fewer sites, too many of the 65,536 blocks would go unseen."""
_MOST_LOOKS = 16
"""For each look that is counted. Past this they are spaced further apart instead."""


@dataclass(frozen=True)
class Equilibrium(LatticeEstimate):
    """The measures of one phase."""

    phase: str
    lattice_side: int


def simulate(model: Model, side: int, seed: int, *, tolerance: float, sweeps: int) -> Equilibrium:
    """Settle for at most `sweeps`, then sample until hμ is known to within `tolerance`."""
    ensemble = Ensemble(model, side, seed)
    verdict, race = settle(ensemble, sweeps)
    sites = _COUNTED_SITES / tolerance**2 / (3 if verdict.frozen or not verdict.settled else 1)
    counted = max(2, round(sites / (LANES * side**2)))
    looks, steady = _sample(ensemble, verdict, counted, tolerance, sweeps)
    estimate = _measure(looks, counted, model, verdict.pattern)
    simulate.debug = (len(looks), verdict.settled, steady, estimate.converged, order_parameters(looks, model.candidates[:1]).std().round(3), order_parameters(looks, model.candidates[:1]).mean().round(3))
    estimate = replace(estimate, converged=estimate.converged and steady)
    return Equilibrium(**vars(estimate), phase=_phase(model, verdict), lattice_side=side)


def _sample(
    ensemble: Ensemble, verdict: Verdict, counted: int, tolerance: float, sweeps: int
) -> tuple[list[Look], bool]:
    """Looks at the phase that won, and whether its energy is steady and known well enough."""
    gap, end = ensemble.elapsed // 16, ensemble.elapsed + sweeps
    if len(verdict.lanes) < LANES:
        ensemble.keep(verdict.lanes)
        ensemble.advance(4 * gap)  # for the copies to part ways
    looks = [ensemble.advance(gap) for _ in range(counted)]
    while verdict.settled:
        # In equilibrium du = T ds, so the energy in bits has the same noise as hμ.
        energy, half = energies(looks), len(looks) // 2
        noise = standard_error(energy.mean(axis=0))
        drift = energy[-half:].mean(axis=0) - energy[:half].mean(axis=0)
        steady = is_noise(drift) or abs(drift.mean()) < tolerance
        if (steady and noise <= tolerance) or ensemble.elapsed >= end:
            return looks, steady and noise <= 3 * tolerance
        if not steady:
            looks, gap = looks[half:], 2 * gap
        elif len(looks) >= _MOST_LOOKS * counted:
            looks, gap = looks[1::2], 2 * gap
        more = max(counted - len(looks), len(looks) // 4, 2)
        looks += [ensemble.advance(gap) for _ in range(more)]
    return looks, False


def _measure(
    looks: list[Look], counted: int, model: Model, pattern: Pattern | None
) -> LatticeEstimate:
    """Count the patterns in a few looks, and let the cheap moments of all of them steady that."""
    chosen = np.linspace(0, len(looks) - 1, counted).round().astype(int)
    lattices = spins([looks[index] for index in chosen], ALL_LANES)
    moments = np.array([look.moments.T for look in looks]).T  # (moment, lane, look)
    if model.field == 0:
        if pattern == UNIFORM:
            lattices[moments[2][:, chosen].ravel() < 0] ^= 1
        moments[2] = order_parameters(looks, [pattern or model.candidates[0]])[0].T
    surplus = moments[:, :, chosen] - moments.mean(axis=2, keepdims=True)
    return measure(lattices, spacing=model.spacing, controls=list(surplus.reshape(3, -1)))


def _phase(model: Model, verdict: Verdict) -> str:
    if verdict.pattern is None and not verdict.settled:
        return "undetermined"
    if model.field > 0 and verdict.pattern in (None, UNIFORM):
        return "polarised"
    return verdict.pattern.name if verdict.pattern else "paramagnet"
