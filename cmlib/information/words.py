"""The distinct words of one length and their counts, in memory proportional to their number."""

import numpy as np
from numpy.typing import NDArray

from cmlib.core.compiled import kernel
from cmlib.core.errors import InputError
from cmlib.information.symbols import Joined

MOST_WORD_SYMBOLS = 2**26
_MULTIPLIER = 0x9E3779B97F4A7C15


def distinct_words(
    data: Joined, length: int
) -> tuple[NDArray[np.unsignedinteger], NDArray[np.int64]]:
    """The words as rows of symbols, oldest first, and how often each occurs.

    Words are told apart by a 64-bit polynomial hash (Karp and Rabin 1987).
    """
    dropped_weight = np.uint64(pow(_MULTIPLIER, length, 2**64))
    bits = 13
    while True:
        hashes, places = np.empty(1 << bits, np.uint64), np.zeros((1 << bits, 2), np.int32)
        if _tally(data.codes, data.bounds, length, dropped_weight, 64 - bits, hashes, places):
            break
        if len(hashes) // 2 * length > MOST_WORD_SYMBOLS:
            raise InputError(
                f"the data has over {len(hashes) // 2:,} different words of {length} symbols, "
                "too many to list; choose a shorter length"
            )
        bits += 2
    counts, starts = places[places[:, 0] > 0].T
    return data.codes[starts[:, None] + np.arange(length, dtype=np.int32)], counts.astype(np.int64)


@kernel
def _tally(
    codes: NDArray[np.unsignedinteger],
    bounds: NDArray[np.int64],
    length: int,
    dropped_weight: np.uint64,
    shift: int,
    hashes: NDArray[np.uint64],
    places: NDArray[np.int32],
) -> bool:
    """Fill a hash table with each word's count and first start, unless it gets over half full."""
    free = len(hashes) // 2
    for series in range(len(bounds) - 1):
        word, first = np.uint64(0), bounds[series]
        for index in range(first, bounds[series + 1]):
            start = index - length + 1
            change = np.uint64(codes[np.uint64(index)])
            if start > first:
                change -= dropped_weight * np.uint64(codes[np.uint64(start - 1)])
            word = word * np.uint64(_MULTIPLIER) + change
            if start < first:
                continue
            slot = word * np.uint64(_MULTIPLIER) >> np.uint64(shift)
            while places[slot, 0] and hashes[slot] != word:
                slot = (slot + np.uint64(1)) & np.uint64(len(hashes) - 1)
            if places[slot, 0] == 0:
                if free == 0:
                    return False
                free -= 1
                hashes[slot], places[slot, 1] = word, start
            places[slot, 0] += 1
    return True
