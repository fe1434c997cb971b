"""Legends that hide no points."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cmlib.figures.marks import Key

_GAP = 0.02
_PLACES = sorted(
    product(np.linspace(1, 0, 7), repeat=2),
    key=lambda place: sum(0 < share < 1 for share in place),
)
"""How far up and how far across its free room a legend stands: corners, edges, then the rest."""


def add_legend(axes: Axes, keys: Sequence[Key], clouds: Sequence[pd.DataFrame]) -> None:
    """Put the legend where it covers least. Matplotlib's own search is slow on a dense cloud."""
    if not keys:
        return
    legend = axes.legend(*zip(*keys, strict=True), loc="upper right", ncols=1 + len(keys) // 12)
    size = legend.get_window_extent().size / axes.get_window_extent().size + 2 * _GAP
    points = pd.concat(clouds)[["x", "y"]].to_numpy(dtype=float)
    x, y = (axes.transData - axes.transAxes).transform(points).T

    def middle(place: tuple[float, ...]) -> np.ndarray:
        return size / 2 + (1 - size) * place[::-1]

    def covered(place: tuple[float, ...]) -> int:
        across, up = middle(place)
        return np.count_nonzero((abs(x - across) < size[0] / 2) & (abs(y - up) < size[1] / 2))

    up, across = best = min(_PLACES, key=covered)
    # Anchoring by the nearer sides keeps it in its corner when the layout resizes the panel.
    vertical, horizontal = "upper" if up > 0.5 else "lower", "right" if across > 0.5 else "left"
    legend.set_loc(f"{vertical} {horizontal}")
    legend.set_bbox_to_anchor(middle(best) + size / 2 * np.where([across > 0.5, up > 0.5], 1, -1))


def add_names(figure: Figure, names: Sequence[Key]) -> None:
    """One legend beneath all panels for the named points."""
    distinct = {
        (label, line.get_color(), line.get_marker()): (line, label) for line, label in names
    }
    if distinct:
        lines, labels = zip(*distinct.values(), strict=True)
        across = max(1, int(figure.get_figwidth() * 16 / (max(map(len, labels)) + 6)))
        figure.legend(lines, labels, loc="outside lower center", ncols=across)
