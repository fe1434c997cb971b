"""Cμ = H[S] of the states that CSSR finds, quickly enough for every point of a sweep."""

import math
from dataclasses import dataclass

import numpy as np

from cmlib.inference.determinisation import determinise
from cmlib.inference.paths import Track, counts_after_opening, lay_track
from cmlib.inference.scoring import log_score
from cmlib.inference.splitting import Classes, split_histories
from cmlib.inference.tree import ParseTree, Weights, deepest_tree
from cmlib.information.entropy import entropy
from cmlib.information.symbols import Joined

# Strict, because nothing here weighs a machine against the data and undoes a false split.
_SIGNIFICANCE = 1e-4
_GROWTH = 0.05
"""Bits by which Cμ must rise with the history length to count as growing."""


@dataclass(frozen=True)
class Complexity:
    """The statistical complexity of a reconstructed machine, in bits."""

    value: float
    error: float
    """The sampling error combined with the change from histories a quarter shorter."""
    history_length: int
    growing: bool


def reconstruct_complexity(
    data: Joined, history_length: int, *, most_histories: int = 4096
) -> Complexity:
    """Reconstruct from histories of that length, or less if there are over `most_histories`."""
    tree = deepest_tree(data, depth=max(history_length, 1), most_nodes=most_histories)
    classes = split_histories(
        tree, significance=_SIGNIFICANCE, kolmogorov=False, most_classes=len(tree.counts)
    )
    track = lay_track(data)
    depth = min(tree.depth, history_length, int(data.lengths.max()) - 1)
    counts = _best_counts(track, tree, classes, depth)
    occupation = counts.sum(axis=1) / counts.sum()
    value = float(entropy(occupation))
    shorter = _best_counts(track, tree, classes, depth * 3 // 4)
    change = value - float(entropy(shorter.sum(axis=1)))
    surprise = -np.log2(np.maximum(occupation, 1e-300))
    variance = float(occupation @ (surprise - value) ** 2) / counts.sum()
    return Complexity(
        value=value,
        error=math.sqrt(variance + change**2),
        history_length=depth,
        growing=change > _GROWTH,
    )


def _best_counts(track: Track, tree: ParseTree, classes: Classes, depth: int) -> Weights:
    """Counts of [state, symbol] for the better of the two ways to determinise."""
    fits: dict[bytes, Weights] = {}
    for markov in (False, True):
        targets = determinise(
            tree,
            classes,
            depth=depth,
            lookahead=depth,
            markov=markov,
            significance=_SIGNIFICANCE,
            kolmogorov=False,
            most_states=len(tree.counts),
        )
        if (key := targets.tobytes()) not in fits:
            fits[key] = counts_after_opening(track, targets, least=depth)
    return max(fits.values(), key=log_score)
