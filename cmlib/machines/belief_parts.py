"""Small parts of the kernels that carry beliefs."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cmlib.core.compiled import inlined

Indices = NDArray[np.uint32]
Index = Any
"""A machine integer. Kernels cast to int64 where unsigned arithmetic would give floats."""


@inlined
def weighted_log(mass: float) -> float:
    """m ln m."""
    return mass * math.log(mass) if mass > 0 else 0.0


@inlined
def probe(table: Indices, cells: NDArray[np.uint64], slots: int, cell: np.uint64) -> Index:
    """The slot of a hash table that holds the index of `cell` in `cells`, or else a 0."""
    slot = np.int64(cell >> np.uint64(1)) & (slots - 1)
    while table[slot] and cells[table[slot]] != cell:
        slot = (slot + 1) & (slots - 1)
    return slot
