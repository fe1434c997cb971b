"""The linear algebra of prediction: which beliefs mean the same, and which words erase the past."""

import heapq
from dataclasses import dataclass

import numpy as np

from cmlib.machines.presentation import Presentation
from cmlib.machines.stationary import Floats

_INDEPENDENT = 1e-11
_ROUNDING = 1e-14


@dataclass(frozen=True)
class PredictiveSpace:
    """Coordinates in which two beliefs that occur are equal just if they predict the same."""

    basis: Floats
    """basis[state, coordinate], with orthonormal columns."""
    maps: Floats
    """maps[symbol] acts on the coordinates as T(symbol) does on beliefs."""
    noise: float
    """The relative error that rounding leaves in both."""


def predictive_space(model: Presentation) -> PredictiveSpace:
    """The span of the vectors π T(w), seen through the span of the vectors T(w) 1.

    Schützenberger, "On the definition of a family of automata" (1961).
    """
    matrices, identity = model.matrices, np.eye(model.n_states)
    observable, first = _span(np.ones(model.n_states), matrices.transpose(0, 2, 1), identity)
    reachable, second = _span(model.stationary, matrices, observable)
    basis = observable @ reachable
    return PredictiveSpace(basis, basis.T @ matrices @ basis, min(first + second, 1e-9))


def _span(start: Floats, matrices: Floats, view: Floats) -> tuple[Floats, float]:
    """Orthonormal columns that span start · T(w) · view over all words, and their error."""
    size = view.shape[1]
    basis, weakest = np.empty((0, size)), 1.0
    vectors, residuals, fresh = np.empty((0, len(start))), np.empty((0, size)), start[None]
    while len(basis) < size:
        fresh = fresh[fresh.any(axis=1)]
        fresh = fresh / fresh.max(axis=1, keepdims=True)
        seen = fresh @ view
        vectors = np.concatenate([vectors, fresh])
        residuals = np.concatenate([residuals, seen - seen @ basis.T @ basis])
        # Taking the largest residual each time keeps rounding from passing for a new direction.
        norms = np.linalg.norm(residuals, axis=1)
        if norms[best := norms.argmax()] < _INDEPENDENT:
            return basis.T, _ROUNDING / weakest
        direction = residuals[best] - residuals[best] @ basis.T @ basis
        basis = np.concatenate([basis, [direction / np.linalg.norm(direction)]])
        residuals -= np.outer(residuals @ basis[-1], basis[-1])
        weakest, fresh = min(weakest, norms[best]), vectors[best] @ matrices
        vectors, residuals = vectors[norms >= _INDEPENDENT], residuals[norms >= _INDEPENDENT]
    return np.eye(size), _ROUNDING


def reset_word(space: PredictiveSpace) -> list[int] | None:
    """A word after which the prediction is the same whatever came before, if a search finds one.

    With such a word the causal states are countable. The search follows the span of the beliefs
    that are still possible, and tries the narrowest first.
    """
    size = space.basis.shape[1]
    scales = np.linalg.norm(space.maps, axis=(1, 2))
    probe = np.sin(np.arange(1.0, size + 1))
    queue: list[tuple[int, int, list[int], float, Floats]] = [
        (size, 0, [], space.noise, np.eye(size))
    ]
    seen: set[bytes] = set()
    while queue and len(seen) < 1000:
        rank, length, word, noise, span = heapq.heappop(queue)
        if rank == 1:
            return word
        for symbol, matrix in enumerate(space.maps):
            _, strengths, directions = np.linalg.svd(span @ matrix, full_matrices=False)
            image = directions[strengths > noise * scales[symbol]]
            name = (np.round(probe @ image.T @ image, 6) + 0.0).tobytes()
            if len(image) and name not in seen:
                seen.add(name)
                # A weak direction is known less well, and so is all that follows from it.
                blur = min(noise + space.noise * scales[symbol] / strengths[len(image) - 1], 1e-9)
                heapq.heappush(queue, (len(image), length + 1, [*word, symbol], blur, image))
    return None
