"""Block entropies beside NumPy that counts once and folds, and the whole estimator."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

import cmlib
from benchmarks.harness import Row, cpu_seconds


def count_once_and_fold(bits: NDArray[np.uint8], length: int) -> list[float]:
    words = np.zeros(len(bits) - length + 1, np.int64)
    for offset in range(length):
        words <<= 1
        words |= bits[offset : offset + len(words)]
    counts = np.bincount(words, minlength=2**length)
    entropies = []
    for _ in range(length):
        shares = counts[counts > 0] / len(words)
        entropies.append(-float(shares @ np.log2(shares)))
        counts = counts[::2] + counts[1::2]
    return entropies[::-1]


def measure() -> Iterator[Row]:
    bits = np.random.default_rng().integers(2, size=10**7, dtype=np.uint8)
    cmlib.block_entropies(bits[:1000], 4)
    for length in (16, 24):
        yield Row(
            f"H(0..{length}) of 10^7 bits",
            cpu_seconds(partial(cmlib.block_entropies, bits, length)),
            "NumPy",
            cpu_seconds(partial(count_once_and_fold, bits, length)),
            target_ratio=4,
        )
    cmlib.estimate(bits[:1000])
    yield Row("estimate, 10^6 bits", cpu_seconds(partial(cmlib.estimate, bits[: 10**6])))
