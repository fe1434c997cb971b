"""A hidden Markov model, and everything that can be asked of it."""

from collections.abc import Hashable, Iterable
from functools import cached_property
from importlib import import_module
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cmlib.machines import filtering, sampling
from cmlib.machines.lumping import equivalent_states, lumped
from cmlib.machines.presentation import (
    Presentation,
    edge_entropy,
    entropy_terms,
    presentation_of,
    state_entropy,
)
from cmlib.machines.stationary import Floats, Integers
from cmlib.machines.validation import (
    checked_count,
    checked_matrices,
    recurrent_states,
    symbol_indices,
)


class Machine:
    """A stationary process given by matrices[symbol][from][to], unifilar or not."""

    def __init__(
        self,
        matrices: Any,
        *,
        alphabet: Iterable[Hashable] | None = None,
        states: Iterable[Hashable] | None = None,
    ) -> None:
        self.matrices, self.alphabet, self.states = checked_matrices(matrices, alphabet, states)
        self._recurrent = recurrent_states(self.matrices, self.states)

    @cached_property
    def _model(self) -> Presentation:
        return presentation_of(self.matrices[:, self._recurrent[:, None], self._recurrent])

    @property
    def n_states(self) -> int:
        return len(self.states)

    def is_unifilar(self) -> bool:
        return bool(np.count_nonzero(self.matrices, axis=2).max() <= 1)

    def stationary_distribution(self) -> Floats:
        stationary = np.zeros(self.n_states)
        stationary[self._recurrent] = self._model.stationary
        return stationary

    def log_likelihood(self, sequence: Any) -> float:
        return filtering.log_likelihood(self._model, symbol_indices(sequence, self.alphabet))

    def word_probability(self, word: Any) -> float:
        return 2.0 ** self.log_likelihood(word)

    def state_series(self, sequence: Any) -> Integers:
        series = filtering.state_series(self._model, symbol_indices(sequence, self.alphabet))
        return np.append(self._recurrent, -1)[series]

    def belief_series(self, sequence: Any) -> Floats:
        symbols = symbol_indices(sequence, self.alphabet)
        beliefs = np.zeros((len(symbols), self.n_states))
        beliefs[:, self._recurrent] = filtering.belief_series(self._model, symbols)
        return beliefs

    def sample(self, length: int, seed: int = 0) -> NDArray[Any]:
        symbols = sampling.sample(self._model, checked_count("length", length, most=2e9), seed)
        if self.alphabet == tuple(range(len(self.alphabet))):
            return symbols
        return np.array(self.alphabet)[symbols]

    def block_entropies(self, length: int) -> Floats:
        rows, entropies = self._model.stationary[None], [0.0]
        for _ in range(length):
            rows = np.concatenate(rows @ self._model.matrices)
            rows = rows[rows.any(axis=1)]
            entropies.append(entropy_terms(rows.sum(axis=1)).sum())
        return np.array(entropies)

    def entropy_rate(self) -> float:
        if not self._model.unifilar:
            raise NotImplementedError
        return edge_entropy(self._model)

    def statistical_complexity(self) -> float:
        if not self._model.unifilar:
            raise NotImplementedError
        return state_entropy(lumped(self._model, equivalent_states(self._model)))

    @staticmethod
    def named(name: str, **parameters: Any) -> "Machine":
        return _module("catalogue").named_machine(name, **parameters)

    @staticmethod
    def load(path: str | PathLike[str]) -> "Machine":
        return _module("files").load_machine(path)

    def save(self, path: str | PathLike[str]) -> None:
        _module("files").save_machine(self, path)

    def to_dot(self) -> str:
        return _module("diagram").to_dot(self)

    def draw(self, path: str | PathLike[str]) -> None:
        _module("diagram").draw(self, path)

    def _repr_svg_(self) -> str | None:
        return _module("diagram").to_svg(self)

    def mixed_state_dimensions(self, **options: Any) -> Any:
        return _module("dimensions").mixed_state_dimensions(self, **options)

    def feature_trade_off(self, **options: Any) -> Any:
        return _module("features").feature_trade_off(self, **options)


def _module(name: str) -> Any:
    """Import on use, so that drawing and file code stay out of start-up and the source digest."""
    return import_module(f"cmlib.machines.{name}")
