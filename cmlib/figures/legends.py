"""Legends that hide no points."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.transforms import ScaledTranslation

from cmlib.figures.marks import HOLLOW, Key

_GAP = 0.025
_STRETCH = 0.14
_MOST_COLUMNS = 4
_AXIS_LABEL_INCHES = 0.36
_PLACES = sorted(
    product(np.linspace(1, 0, 13), repeat=2),
    key=lambda place: sum(0 < share < 1 for share in place),
)
"""How far up and how far across its free room a legend stands: corners, edges, then the rest."""


def add_legend(
    axes: Axes, keys: Sequence[Key], clouds: Sequence[pd.DataFrame], *, stretch: bool = False
) -> None:
    """Put the legend on an empty part of the panel, or else beneath it.

    With `stretch`, the y axis may grow a little to make room. Matplotlib's own search is slow on a
    dense cloud, and settles for hiding points.
    """
    if not keys:
        return
    points = pd.concat(clouds)[["x", "y"]].to_numpy(dtype=float)
    lines, labels = zip(*keys, strict=True)
    low, high = axes.get_ylim()
    widest = 1
    for top in [high, high + _STRETCH * (high - low)] if stretch else [high]:
        axes.set_ylim(low, top)
        for columns in range(1, min(len(keys), _MOST_COLUMNS) + 1):
            legend = axes.legend(lines, labels, loc="center", ncols=columns)
            size = np.divide(legend.get_window_extent().size, axes.bbox.size) + 2 * _GAP
            widest = columns if size[0] <= 1 else widest
            if size.max() <= 1 and _moved_clear(axes, legend, size, points):
                return
    axes.set_ylim(low, high)
    _put_beneath(axes, axes.legend(lines, labels, loc="upper center", ncols=widest))


def _moved_clear(axes: Axes, legend: Legend, size: np.ndarray, points: np.ndarray) -> bool:
    """Move a legend, whose size is a share of the panel's, to where it hides no point."""
    x, y = (axes.transData - axes.transAxes).transform(points).T
    for up, across in _PLACES:
        middle = size / 2 + (1 - size) * (across, up)
        if not np.any((abs(x - middle[0]) < size[0] / 2) & (abs(y - middle[1]) < size[1] / 2)):
            # Anchored by its nearer sides, it keeps its corner when the layout resizes the panel.
            sides = ("upper" if up > 0.5 else "lower", "right" if across > 0.5 else "left")
            legend.set(loc=" ".join(sides))
            legend.set_bbox_to_anchor(middle + size * (np.greater((across, up), 0.5) - 0.5))
            return True
    return False


def _put_beneath(axes: Axes, legend: Legend) -> None:
    figure = axes.get_figure(root=True)
    assert figure is not None
    shift = ScaledTranslation(0, -_AXIS_LABEL_INCHES, figure.dpi_scale_trans)
    legend.set_bbox_to_anchor((0.5, 0), axes.transAxes + shift)
    figure.set_figheight(figure.get_figheight() + legend.get_window_extent().height / figure.dpi)


def add_names(figure: Figure, names: Sequence[Key]) -> None:
    """One legend beneath all panels for the named points."""
    distinct = {
        (label, line.get_color(), line.get_marker()): (line, label) for line, label in names
    }
    if distinct:
        lines, labels = zip(*sorted(distinct.values(), key=lambda k: k[1] == HOLLOW), strict=True)
        across = max(1, int(figure.get_figwidth() * 16 / (max(map(len, labels)) + 6)))
        figure.legend(lines, labels, loc="outside lower center", ncols=across)
