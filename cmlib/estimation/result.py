"""What an estimator returns."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Estimate:
    """The measures of a sequence in bits, named like the table's columns."""

    entropy_rate: float
    entropy_rate_error: float
    excess_entropy: float
    excess_entropy_error: float
    statistical_complexity: float
    statistical_complexity_error: float
    method: str
    converged: bool
    block_entropies: NDArray[np.float64]
    """H(0), H(1), … as far as the data supports."""
    word_length: int
    """The L at which hμ and E were read."""
    history_length: int
    """The length of the histories from which Cμ was reconstructed."""
    complexity_growing: bool
    """Whether Cμ was still rising with that length."""


ESTIMATE_COLUMNS: dict[str, Any] = {
    "word_length": "integer",
    "history_length": "integer",
    "complexity_growing": "flag",
}
"""What a sampled 1D system adds to the columns that every table has."""


def as_columns(estimates: Sequence[Any]) -> dict[str, list[Any]]:
    """Turn a list of result dataclasses, one for each point, into a system's columns."""
    names = [field.name for field in fields(estimates[0])]
    return {name: [getattr(estimate, name) for estimate in estimates] for name in names}
