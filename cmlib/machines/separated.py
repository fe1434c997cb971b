"""Exact dimensions for two states, where each symbol leads to its own interval of beliefs.

A word w shrinks the interval of beliefs by |det T(w)| / P(w)². The box-counting dimension is the s
at which the sum of these factors to the power s neither grows nor decays (Bowen 1979), and the
information dimension is hμ over their mean rate of decay.
"""

import math

import numpy as np

from cmlib.machines.presentation import Presentation
from cmlib.machines.stationary import Floats

_MOST_WORDS = 2**16


def separated_dimensions(model: Presentation) -> tuple[Floats, Floats] | None:
    """The values (d₀, d₁) and their errors, or None where the formulas do not apply."""
    matrices = model.matrices[model.matrices.any(axis=(1, 2))]
    longest = int(math.log(_MOST_WORDS, max(len(matrices), 2)))
    if model.n_states != 2 or len(matrices) < 2 or longest < 4:
        return None
    determinants = np.abs(np.linalg.det(matrices))
    if not (determinants.all() and _disjoint_images(matrices)):
        return None
    beliefs, log_chances, log_determinants = model.stationary[np.newaxis], np.zeros(1), np.zeros(1)
    lengths = []
    for _ in range(longest):
        reached = beliefs @ matrices
        steps = reached.sum(axis=2)
        beliefs = np.concatenate(reached / steps[..., np.newaxis])
        log_chances = (log_chances + np.log(steps)).ravel()
        log_determinants = (log_determinants + np.log(determinants)[:, np.newaxis]).ravel()
        lengths.append((log_chances, log_determinants - 2 * log_chances))
    # Two symbols apart, because a map that reverses the interval makes the sums alternate.
    best, rough = (_dimensions(lengths[end - 3], lengths[end - 1]) for end in (0, longest // 2 + 1))
    return best, np.abs(best - rough) + 1e-9


def _disjoint_images(matrices: Floats) -> bool:
    ends = np.array([0.0, 1.0])
    for _ in range(200):
        reached = np.column_stack([ends, 1 - ends]) @ matrices
        images = np.sort(reached[..., 0] / reached.sum(axis=2))
        ends = np.array([images.min(), images.max()])
    images = images[images[:, 0].argsort()]
    return bool((images[1:, 0] >= images[:-1, 1]).all() and ends[1] - ends[0] > 1e-9)


def _dimensions(shorter: tuple[Floats, Floats], longer: tuple[Floats, Floats]) -> Floats:
    """From the logarithms of the probability and of the factor, for the words of two lengths."""
    low, high = 0.0, 1.0
    while high - low > 1e-10:
        middle = (low + high) / 2
        before, after = (np.logaddexp.reduce(middle * factors) for _, factors in (shorter, longer))
        low, high = (middle, high) if after > before else (low, middle)
    means = [np.array(words) @ np.exp(words[0]) for words in (shorter, longer)]
    entropy, shrinking = means[0] - means[1]
    return np.array([high, entropy / shrinking])
