"""Random and closed-form models, and slow plain ways to measure them."""

import itertools

import numpy as np
from hypothesis import strategies as st
from numpy.polynomial import chebyshev
from scipy.sparse.csgraph import connected_components

EVEN = [[[0.5, 0], [0, 0]], [[0, 0.5], [1, 0]]]
GOLDEN_MEAN = [[[0, 0.5], [0, 0]], [[0.5, 0], [1, 0]]]


def normalised(weights):
    return weights / weights.sum(axis=(0, 2))[:, None]


def _irreducible(weights):
    connected = connected_components(weights.sum(axis=0), connection="strong")[0] == 1
    return connected and weights.any(axis=(0, 2)).all()


def random_unifilar(seed, states, symbols=2, missing=0.3):
    rng = np.random.default_rng(seed)
    while True:
        edges = rng.integers(states, size=(symbols, states, 1)) == np.arange(states)
        weights = rng.uniform(0.2, 1, (symbols, states, 1)) * edges
        weights *= rng.random((symbols, states, 1)) > missing
        if _irreducible(weights):
            return normalised(weights)


def random_hidden(seed, states, symbols=2, missing=0.0):
    rng = np.random.default_rng(seed)
    while True:
        shape = (symbols, states, states)
        weights = rng.uniform(0.05, 1, shape) * (rng.random(shape) >= missing)
        if _irreducible(weights):
            return normalised(weights)


seeds = st.integers(0, 10**6)
unifilar_models = st.builds(random_unifilar, seeds, st.integers(1, 4), st.integers(2, 3))
hidden_models = st.builds(random_hidden, seeds, st.integers(2, 4), st.integers(2, 3))
models = unifilar_models | hidden_models


def markov_chain(order, seed=0):
    states = np.arange(2**order)
    zeros = np.random.default_rng(seed).uniform(0.1, 0.9, len(states))
    matrices = np.zeros((2, len(states), len(states)))
    matrices[0, states, 2 * states % len(states)] = zeros
    matrices[1, states, (2 * states + 1) % len(states)] = 1 - zeros
    return matrices


def noisy_chain(flip, noise):
    """A two-state Markov chain seen through a noisy channel."""
    chain = np.array([[1 - flip, flip], [flip, 1 - flip]])
    return np.array([chain * [1 - noise, noise], chain * [noise, 1 - noise]])


def split_states(matrices, seed=0):
    """Two copies of each state, which every edge enters in its own random proportion."""
    matrices = np.tile(matrices, (1, 2, 1))
    share = np.random.default_rng(seed).uniform(0.1, 0.9, matrices.shape)
    return np.concatenate([matrices * share, matrices * (1 - share)], axis=2)


def entropy(probabilities):
    positive = np.asarray(probabilities)[np.asarray(probabilities) > 0]
    return float(-(positive * np.log2(positive)).sum())


def stationary(matrices):
    chain = np.sum(matrices, axis=0)
    equations = np.vstack([chain.T - np.eye(len(chain)), np.ones(len(chain))])
    return np.linalg.lstsq(equations, np.eye(len(chain) + 1)[-1])[0]


def joint(matrices, length):
    """P[word, first state, last state] for every word of this length, in lexicographic order."""
    matrices = np.asarray(matrices, dtype=float)
    paths = np.diag(stationary(matrices))[None]
    for _ in range(length):
        paths = (paths[:, None] @ matrices).reshape(-1, *paths.shape[1:])
    return paths


def block_entropies(matrices, length):
    return np.array([entropy(joint(matrices, n).sum(axis=(1, 2))) for n in range(length + 1)])


def words(symbols, length):
    return list(itertools.product(range(symbols), repeat=length))


def two_state_limits(matrices, nodes=300):
    """hμ, E and T of a dense two-state model, by Chebyshev collocation over its beliefs."""
    x = np.cos(np.pi * (np.arange(nodes) + 0.5) / nodes)
    to_series = np.linalg.inv(chebyshev.chebvander(x, nodes - 1))
    step = surprise = 0
    for matrix in matrices:
        masses = np.column_stack([1 + x, 1 - x]) / 2 @ matrix
        chance = masses.sum(axis=1)
        surprise = surprise - chance * np.log2(chance)
        landing = chebyshev.chebvander((masses[:, 0] - masses[:, 1]) / chance, nodes - 1)
        step = step + chance[:, None] * landing @ to_series
    weights = chebyshev.chebvander(stationary(matrices) @ [1, -1], nodes - 1)[0] @ to_series
    rates = []
    for _ in range(200):
        rates.append(weights @ surprise / weights.sum())
        weights = weights @ step
    excess = np.array(rates) - rates[-1]
    return rates[-1], excess.sum(), excess @ np.arange(1, 201)
