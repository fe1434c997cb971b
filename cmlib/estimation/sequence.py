"""The estimator that every sampled one-dimensional system, and every user's data, goes through."""

import math

import numpy as np
from numpy.typing import NDArray

from cmlib.core.errors import InputError
from cmlib.core.validation import validated
from cmlib.estimation.limits import PERIODIC, Limits, at_word_length, find_limits
from cmlib.estimation.result import Estimate
from cmlib.estimation.settings import SequenceSettings
from cmlib.inference.complexity import reconstruct_complexity
from cmlib.information.symbols import Joined, Series, join

_LONGEST_CHOSEN_HISTORY = 64
_MOST_CHOSEN_HISTORIES, _MOST_HISTORIES = 2**12, 2**16
_SHORT_MEMORY = 16
_COUNTS_PER_WORD = 16


def estimate_series(
    series: Series,
    alphabet_size: int,
    *,
    word_length: int | None = None,
    history_length: int | None = None,
) -> Estimate:
    """hμ, E and Cμ, with errors, of the one stationary process that gave all the series."""
    lengths = {"word_length": word_length, "history_length": history_length}
    settings = validated(SequenceSettings, lengths)
    data = join(series, alphabet_size)
    return complete_estimate(find_limits(data), data, settings)


def estimate_bits(
    words: NDArray[np.uint64],
    length: int,
    *,
    word_length: int | None = None,
    history_length: int | None = None,
) -> Estimate:
    """The same for rows of `length` bits, where symbol i is bit i % 64 of word i // 64."""
    rows = unpack_bits(words, length)
    return estimate_series(rows, 2, word_length=word_length, history_length=history_length)


def unpack_bits(words: NDArray[np.uint64], length: int) -> NDArray[np.uint8]:
    """The first `length` bits of each row of words, lowest first, as a row of codes."""
    octets = np.ascontiguousarray(np.atleast_2d(words), dtype="<u8").view(np.uint8)
    return np.unpackbits(octets, axis=1, count=length, bitorder="little")


def complete_estimate(limits: Limits, data: Joined, settings: SequenceSettings) -> Estimate:
    """Add Cμ to the limits found in `data`, and apply the lengths that the user fixed."""
    reported = limits
    if settings.word_length is not None:
        reported = at_word_length(limits, data, settings.word_length)
    if limits.method == PERIODIC:
        history = limits.word_length - 1
        complexity, error, growing = limits.excess_entropy, limits.excess_entropy_error, False
    else:
        history = settings.history_length or _history_length(limits, data)
        if history >= data.lengths.max():
            raise InputError(
                f"history_length must be less than the longest series' "
                f"{data.lengths.max():,} symbols, not {history}"
            )
        most = _MOST_HISTORIES if settings.history_length else _MOST_CHOSEN_HISTORIES
        states = reconstruct_complexity(data, history, most_histories=most)
        history = states.history_length
        complexity, error, growing = states.value, states.error, states.growing
    # Cμ ≥ E is a theorem, so states that fall short of E are not all the states.
    shortfall = reported.excess_entropy - complexity
    if shortfall > 0:
        growing = growing or shortfall > 3 * math.hypot(error, reported.excess_entropy_error)
        complexity = reported.excess_entropy
        error = max(math.hypot(error, reported.excess_entropy_error), shortfall)
    return Estimate(
        **vars(reported),
        statistical_complexity=float(complexity),
        statistical_complexity_error=float(error),
        history_length=history,
        complexity_growing=bool(growing),
    )


def _history_length(limits: Limits, data: Joined) -> int:
    """A little more than the memory that was seen, as far as about 2√N typical words allow."""
    size = len(data.codes)
    lengths = np.arange(1, min(_LONGEST_CHOSEN_HISTORY + 1, data.lengths.max()) + 1)
    curve = limits.block_entropies
    beyond = np.maximum(lengths - len(curve) + 1, 0)
    entropies = curve[lengths - beyond] + beyond * (curve[-1] - curve[-2])
    affordable = np.count_nonzero(entropies <= math.log2(2 * math.sqrt(size)))
    if limits.word_length <= _SHORT_MEMORY:
        # A short memory is worth covering in full, however many words that takes.
        sampled = np.count_nonzero(entropies <= math.log2(size / _COUNTS_PER_WORD))
        affordable = max(affordable, min(sampled, limits.word_length))
    return int(min(max(affordable, 2), limits.word_length + 4, len(lengths))) - 1
