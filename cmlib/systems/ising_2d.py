"""The square Ising lattice, with bonds one and two sites long along its axes, by Monte Carlo."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from cmlib.core.validation import Count, StrictModel
from cmlib.dynamics.lattice_model import DegeneratePhase, Model
from cmlib.dynamics.lattice_sampling import simulate, typical_lattice
from cmlib.estimation.lattice import LATTICE_COLUMNS
from cmlib.estimation.result import as_columns
from cmlib.systems.base import Batch, Columns, Parameter, System, Work
from cmlib.systems.portraits import Lattice

_UNFRUSTRATED_PATIENCE = 32


class Settings(StrictModel):
    """How large a lattice to simulate, and how hard to try."""

    side: Annotated[Count, Field(ge=16, le=2000)] = 100
    tolerance: Annotated[float, Field(ge=1e-4, le=0.01)] = 5e-4
    sweeps: Annotated[Count, Field(ge=64, le=10**8)] = 2048
    degenerate_phase: DegeneratePhase = "either"


def _models(points: pd.DataFrame, settings: Settings) -> list[Model]:
    rows = zip(*(points[name].tolist() for name in ("J1", "J2", "B", "T")), strict=True)
    return [Model.at(J1, J2, B, T, settings.degenerate_phase) for J1, J2, B, T in rows]


def _side(model: Model, settings: Settings) -> int:
    return -(-settings.side // model.period) * model.period


def _sweeps(model: Model, settings: Settings) -> int:
    return settings.sweeps * (1 if model.frustrated else _UNFRUSTRATED_PATIENCE)


def _compute(batch: Batch, settings: Settings) -> Columns:
    return as_columns(
        [
            simulate(model, _side(model, settings), int(seed), tolerance=settings.tolerance, sweeps=_sweeps(model, settings))
            for model, seed in zip(_models(batch.points, settings), batch.seeds, strict=True)
        ]
    )


def _work(points: pd.DataFrame, settings: Settings) -> Work:
    return Work(seconds=0.015)


def _portrait(batch: Batch, settings: Settings) -> Lattice:
    (model,) = _models(batch.points, settings)
    side, sweeps = _side(model, settings), _sweeps(model, settings)
    lattice = typical_lattice(model, side, int(batch.seeds[0]), sweeps=sweeps)
    return Lattice(lattice ^ np.uint8(batch.points["B"].iloc[0] < 0))


SYSTEM = System(
    title="Ising lattice",
    parameters={
        "J1": Parameter("real"),
        "J2": Parameter("real", default=0.0),
        "B": Parameter("real", default=0.0),
        "T": Parameter("real", above=0),
    },
    settings=Settings,
    compute=_compute,
    work=_work,
    portrait=_portrait,
    columns={**LATTICE_COLUMNS, "phase": "text", "lattice_side": "integer"},
)
