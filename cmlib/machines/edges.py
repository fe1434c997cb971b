"""A machine as a list of labelled edges."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from cmlib.core.errors import InputError
from cmlib.machines.machine import Machine

Edge = tuple[Any, Any, Any, float]
"""The state left, the symbol emitted, the state entered and the probability."""

_MOST_ENTRIES = 2**27  # a gigabyte of matrices


def from_edges(edges: Iterable[Edge], *, alphabet: Sequence[Any], states: Sequence[Any]) -> Machine:
    """The machine with these edges and no others."""
    if len(alphabet) * len(states) ** 2 > _MOST_ENTRIES:
        raise InputError(
            f"{len(states):,} states and {len(alphabet):,} symbols are too many: "
            f"symbols × states² can be at most {_MOST_ENTRIES:,}"
        )
    symbol_index = {symbol: index for index, symbol in enumerate(alphabet)}
    state_index = {state: index for index, state in enumerate(states)}
    matrices = np.zeros((len(alphabet), len(states), len(states)))
    for source, symbol, target, probability in edges:
        matrices[symbol_index[symbol], state_index[source], state_index[target]] = probability
    return Machine(matrices, alphabet=alphabet, states=states)


def labelled_edges(machine: Machine) -> list[Edge]:
    """The edges of positive probability, ordered by the state that they leave."""
    by_source = machine.matrices.transpose(1, 0, 2)
    states, alphabet = machine.states, machine.alphabet
    return [
        (states[source], alphabet[symbol], states[target], float(by_source[source, symbol, target]))
        for source, symbol, target in zip(*np.nonzero(by_source), strict=True)
    ]
