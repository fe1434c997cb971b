"""Which gains to believe, and how much is left beyond them.

Gains are pooled by octaves of their context's count, not by its length. An octave examines about
one more bit of the past whatever the entropy rate, so the oscillations and plateaus of h(L) at low
entropy even out, and the gains of successive octaves fall off roughly geometrically.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cmlib.estimation.gains import Gains, Reals

_SIGNIFICANT_DEVIATIONS = 3.5
_WINDOW_BITS = 2.5
_FASTEST_DECAY, _SLOWEST_DECAY = 0.3, 0.75
"""Limits on the ratio of the gains in successive windows."""


@dataclass(frozen=True)
class Tail:
    """The gains beyond those that were believed."""

    gain: float
    """Their likely sum, which is the bias of hμ."""
    length: float
    """Their likely mean context length. The bias of E is the product of the two."""


def octaves_of(gains: Gains, least_count: int) -> NDArray[np.intp]:
    """Number the octaves from 0, for the most frequent contexts."""
    heights = np.frexp(gains.count / least_count)[1].astype(np.intp)
    return heights.max(initial=0) - heights


def believed_gains(gains: Gains, octaves: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Evident gains, and faint ones down to the last run of octaves whose sum is beyond chance."""
    faint = np.bincount(octaves, gains.score)
    variance = np.bincount(octaves, gains.variance)
    cut = 0
    while cut < len(faint):
        deviations = faint[cut:].cumsum() / np.sqrt(variance[cut:].cumsum() + 1e-30)
        if deviations.max() < _SIGNIFICANT_DEVIATIONS:
            break
        cut += int(deviations.argmax()) + 1
    return gains.evident | ((octaves < cut) & (gains.variance > 0))


def remaining_tail(
    gains: Gains, octaves: NDArray[np.intp], believed: NDArray[np.bool_], rate: float, size: int
) -> Tail:
    """Continue the believed gains geometrically, then scale that to what later octaves allow."""
    explored = _running_total(octaves, gains.explored)
    later = int(octaves[believed].max(initial=-1)) + 1
    reached = explored[later]
    window, decay, expected, length = 1.0, 0.5, rate, 0.0
    if reached > 0:
        window = min(_WINDOW_BITS, reached / 2)
        edges = reached - window * np.array([2, 1, 0])
        kept = np.where(believed, gains.gain, 0)
        before, last = np.diff(np.interp(edges, explored, _running_total(octaves, kept)))
        moments = np.interp(edges, explored, _running_total(octaves, kept * gains.length))
        last = max(last, 1 / size)
        decay = min(max(last / max(before, last), _FASTEST_DECAY), _SLOWEST_DECAY)
        expected = min(last * decay / (1 - decay), rate)
        length = max((moments[2] - moments[1]) / last, 1)
    length += window / (1 - decay) / max(rate, 1 / size)

    # A Gaussian update of the scale, from 1 ± 1, by the gains seen in the later octaves.
    predicted = -expected * np.diff(decay ** ((explored[later:] - reached) / window))
    seen = np.bincount(octaves, gains.score)[later:]
    variance = np.bincount(octaves, gains.variance)[later:] + size**-2.0
    precision = 1 + (predicted**2 / variance).sum()
    scale = (1 + (predicted * seen / variance).sum()) / precision
    return Tail(expected * math.hypot(max(scale, 0), math.sqrt(0.5 / precision)), float(length))


def _running_total(octaves: NDArray[np.intp], values: Reals) -> Reals:
    return np.concatenate(([0], np.bincount(octaves, values).cumsum()))
