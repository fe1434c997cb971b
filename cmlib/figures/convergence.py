"""Entropy growth H(L) and entropy convergence h(L), after Crutchfield and Feldman (2003)."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from cmlib.figures.labels import axis_label
from cmlib.figures.style import COLOURS, GUIDE, panel_grid, plain


def _word_length_axis(axes: Axes) -> None:
    axes.set_xlabel(axis_label("word_length"))
    axes.xaxis.set_major_locator(MaxNLocator(nbins=6, integer=True))
    axes.set_xlim(left=0)
    top = 1.05 * max(axes.dataLim.y1, 1)
    axes.set_ylim(-0.02 * top, top)


def draw_entropy_growth(
    axes: Axes, block_entropies: ArrayLike, *, entropy_rate: float, excess_entropy: float | None
) -> None:
    """H(0), H(1), … beneath their asymptote E + hμ L, which is left out where E is not finite."""
    curve = np.asarray(block_entropies, dtype=float)
    lengths = np.arange(len(curve))
    axes.plot(lengths, curve, "o-", color=COLOURS[0], markersize=2, label="$H(L)$")
    if excess_entropy is not None and math.isfinite(excess_entropy):
        label = f"$E + h_μ L$, with $E$ = {excess_entropy:.4g}"
        axes.plot(lengths, excess_entropy + entropy_rate * lengths, "--", color=GUIDE, label=label)
    axes.set_ylabel("Block entropy $H(L)$ (bits)")
    _word_length_axis(axes)
    axes.legend()


def draw_entropy_convergence(
    axes: Axes, block_entropies: ArrayLike, *, entropy_rate: float
) -> None:
    """h(L) = H(L) − H(L−1) falling to hμ. The shaded area between them sums to E."""
    gains = np.diff(np.asarray(block_entropies, dtype=float))
    lengths = np.arange(1, len(gains) + 1)
    axes.plot(lengths, gains, "o-", color=COLOURS[0], markersize=2, label="$h(L)$")
    axes.axhline(entropy_rate, linestyle="--", color=GUIDE, label=f"$h_μ$ = {entropy_rate:.4g}")
    edges = np.arange(len(gains) + 1) + 0.5
    axes.stairs(gains, edges, baseline=entropy_rate, fill=True, color=COLOURS[0], alpha=0.15)
    axes.set_ylabel("Entropy gain $h(L)$ (bits/symbol)")
    _word_length_axis(axes)
    axes.legend()


def convergence_figure(
    block_entropies: ArrayLike,
    *,
    entropy_rate: float,
    excess_entropy: float | None,
    title: str = "",
) -> Figure:
    """Both curves side by side. The title is shown as the text that it is."""
    figure, (growth, convergence) = panel_grid(2)
    draw_entropy_growth(
        growth, block_entropies, entropy_rate=entropy_rate, excess_entropy=excess_entropy
    )
    draw_entropy_convergence(convergence, block_entropies, entropy_rate=entropy_rate)
    if title:
        figure.suptitle(plain(title))
    return figure
