"""The causal states of a nonunifilar model: the distinct predictions that infinite pasts leave.

Marzen and Crutchfield, "Nearly maximally predictive features and their dimensions" (2017).
"""

import heapq
import math
from bisect import bisect
from dataclasses import dataclass

import numpy as np

from cmlib.machines.bounded import Bounded, between, exact
from cmlib.machines.filtering import belief_series
from cmlib.machines.lumping import minimal
from cmlib.machines.predictive import predictive_space, reset_word
from cmlib.machines.presentation import (
    Presentation,
    entropy_terms,
    gathered_edges,
    restricted,
    sparse_presentation,
    state_entropy,
)
from cmlib.machines.sampling import sample
from cmlib.machines.stationary import Floats

_NEAR = 1e-9
"""Beliefs closer than this are compared with care."""
_MOST_STATES = 70_000
_LN_2 = math.log(2)


@dataclass(frozen=True)
class CausalStates:
    """The ε-machine, as far as it can be written down."""

    machine: Presentation | None
    """If the states are countably infinite, the likeliest. None if they are uncountable."""
    finite: bool
    complexity: Bounded
    abridged: bool = False
    """Whether a loop of `machine` stands for a long run of causal states that count its turns."""


class CausalSearch:
    """Follows the beliefs from one causal state until they close, or the rest weigh little.

    If no word erases the past and the beliefs do not close up, they are taken to be uncountable.
    """

    def __init__(self, model: Presentation) -> None:
        self._graph = _Graph(model)
        self._limit = 256 + 4 * model.n_states
        first = self._graph.grow(self._limit)
        if self._graph.word is None and first.complexity.error > 1e-9:
            first = CausalStates(None, False, exact(math.inf))
        self._stages = [first]

    def within(self, tolerance: float) -> CausalStates:
        """The first stage of the search that gives Cμ to this tolerance, or else the last."""
        while self._stages[-1].complexity.error > tolerance and 2 * self._limit <= _MOST_STATES:
            self._limit *= 2
            self._stages.append(self._graph.grow(self._limit))
        good = (stage for stage in self._stages if stage.complexity.error <= tolerance)
        return next(good, self._stages[-1])


class _Graph:
    """A graph of beliefs that grows from a causal state, the likeliest edge first."""

    def __init__(self, model: Presentation) -> None:
        self._model, self._space = model, predictive_space(model)
        self.word = reset_word(self._space)
        symbols = np.array(self.word or [0])
        if not self.word:
            # The filter forgets its start, to the last digit, along a long typical sequence.
            symbols = sample(model, 2000 + 1_000_000 // len(model.edges.source), 0)
        self._beliefs: list[Floats] = []
        self._marks: list[list[float]] = []
        self._chances: list[list[float]] = []
        self._successors: list[list[int]] = []
        self._tangents: dict[int, Floats] = {}
        self._counters: dict[int, float] = {}
        self._parents: dict[tuple[int, int], int] = {}
        # The nodes in order of their marks' shadows on one line, to find near ones by bisection.
        self._line = np.sin(np.arange(1.0, model.n_states + 1))
        self._shadows: list[float] = []
        self._by_shadow: list[int] = []
        self._queue: list[tuple[float, int, int]] = []
        root = belief_series(model, symbols)[-1]
        if self.word is None:
            root[root < 1e-30] = 0  # states that an infinite past would have ruled out
        self._add(root, *self._mark(root), 1.0, listed=True)

    def _mark(self, belief: Floats) -> tuple[list[float], float]:
        """Coordinates that are equal for equal predictions, and their shadow.

        Logarithms, where they serve, keep beliefs apart near the edges of the simplex.
        """
        mark = np.log(belief + 1e-300) if self._space.faithful else belief @ self._space.basis
        return mark.tolist(), float(mark @ self._line[: len(mark)])

    def _add(
        self, belief: Floats, mark: list[float], shadow: float, weight: float, *, listed: bool
    ) -> int:
        node = len(self._beliefs)
        self._beliefs.append(belief)
        self._marks.append(mark)
        self._chances.append((belief @ self._model.symbol_probabilities).tolist())
        self._successors.append([-1] * self._model.n_symbols)
        for symbol, chance in enumerate(self._chances[node]):
            if chance > 0:
                heapq.heappush(self._queue, (-weight * chance, node, symbol))
        if listed:
            place = bisect(self._shadows, shadow)
            self._shadows.insert(place, shadow)
            self._by_shadow.insert(place, node)
        return node

    def _follow(self, parent: int, symbol: int, weight: float) -> int:
        """The node that `symbol` leads to, which is new unless its prediction is exactly known.

        Beliefs that differ can converge until no digit tells them apart, and are still distinct
        causal states. Two become equal only if the symbol wipes out the direction in which they
        differed, so that direction is carried along as a tangent.
        """
        belief = self._beliefs[parent] @ self._model.matrices[symbol]
        belief /= belief.sum()
        if self._only_counts(parent, symbol, belief):
            stay = self._chances[parent][symbol]
            leave = math.fsum([*self._chances[parent], -stay])
            self._counters[parent] = -math.log2(leave) - stay * math.log1p(-leave) / leave / _LN_2
            return parent
        mark, shadow = self._mark(belief)
        place = bisect(self._shadows, shadow)
        nearby = self._by_shadow[max(0, place - 2) : place + 2]
        distance, twin = min((math.dist(mark, self._marks[node]), node) for node in nearby)
        same = distance <= max(1e-11, 10 * self._space.noise)
        if distance > _NEAR and not same:
            return self._add(belief, mark, shadow, weight, listed=True)
        if (other := self._parents.get((twin, symbol))) is None:
            tangent = self._difference(belief, self._beliefs[twin])
        else:
            apart = self._difference(self._beliefs[parent], self._beliefs[other])
            if math.dist(self._marks[parent], self._marks[other]) < _NEAR:
                apart = self._tangents.get(parent, self._tangents.get(other, apart))
            same = same and self._wiped_out(apart, self._beliefs[parent], symbol)
            tangent = apart @ self._space.maps[symbol]
        if same:
            return twin
        node = self._add(belief, mark, shadow, weight, listed=distance > 1e-13)
        if (tangent := _across(tangent, belief @ self._space.basis)).any():
            self._tangents[node] = tangent / math.hypot(*tangent)
        return node

    def _only_counts(self, parent: int, symbol: int, belief: Floats) -> bool:
        """Whether a long run of `symbol` now only counts, until any other symbol erases the count.

        The count is then geometric, and its entropy has a closed form.
        """
        chances, before = self._chances[parent], self._beliefs[parent]
        if chances[symbol] < 0.999 or (belief > before * (1 + 1e-15)).any():
            return False
        apart = self._tangents.get(parent, self._difference(belief, before))
        others = [other for other, chance in enumerate(chances) if chance > 0 and other != symbol]
        if not others or self._wiped_out(apart, before, symbol):
            return False
        return all(self._wiped_out(apart, before, other) for other in others)

    def _difference(self, belief: Floats, other: Floats) -> Floats:
        """The direction from one belief to another, clear of the rounding in large entries."""
        common = (belief * other).argmax()
        difference = belief - other * (belief[common] / other[common] if other[common] else 1)
        difference[abs(difference) <= 5e-14 * belief] = 0
        return (difference / (abs(difference).max() or 1)) @ self._space.basis

    def _wiped_out(self, apart: Floats, belief: Floats, symbol: int) -> bool:
        kept = self._space.kept[symbol]
        # States that cannot emit the symbol go first: their rounding could swamp all that is left.
        belief = belief * (self._model.symbol_probabilities[:, symbol] > 0)
        left = _across(apart @ kept, belief / belief.max() @ self._space.basis @ kept)
        return math.hypot(*left) <= 1e-5 * math.hypot(*apart)

    def grow(self, limit: int) -> CausalStates:
        """Extend the graph to `limit` nodes. Edges that still lead out of it go to the root."""
        while self._queue and len(self._beliefs) < limit:
            weight, parent, symbol = heapq.heappop(self._queue)
            child = self._successors[parent][symbol] = self._follow(parent, symbol, -weight)
            self._parents.setdefault((child, symbol), parent)
        chances, successors = np.array(self._chances), np.array(self._successors)
        source, symbols = chances.nonzero()
        edges = gathered_edges(
            source,
            symbols,
            successors[source, symbols].clip(0),
            chances[source, symbols],
            n_states=len(chances),
            n_symbols=self._model.n_symbols,
        )
        machine = sparse_presentation(edges)
        if not self._queue and not self._counters:
            machine = minimal(restricted(machine, machine.stationary > 0))
            return CausalStates(machine, True, exact(state_entropy(machine)))
        flows = machine.stationary[:, None] * chances
        self._queue = sorted((-flows[node, x], node, x) for _, node, x in self._queue)
        return self._truncated(machine, float(flows[successors < 0].sum()))

    def _truncated(self, machine: Presentation, escaping: float) -> CausalStates:
        """Bound Cμ, naming each state left out by the edge it left by and the symbols since."""
        wait = machine.n_states if self.word is None else _longest_wait(self._model, self.word)
        missing = min(1.0, escaping * wait) if escaping else 0.0
        counts = sum(machine.stationary[node] * bits for node, bits in self._counters.items())
        value = state_entropy(machine) + counts
        name = math.log2(machine.n_states * machine.n_symbols * math.e * wait) + wait * math.log2(
            machine.n_symbols
        )
        split = entropy_terms(np.array([missing, 1 - missing])).sum() if missing < 0.5 else 1.0
        upper = value + split + missing * name if missing else value
        lower = value * (1 - missing) - split - missing * math.log2(machine.n_states)
        return CausalStates(machine, False, between(value, lower, upper), bool(self._counters))


def _across(vector: Floats, direction: Floats) -> Floats:
    """The part of `vector` at right angles to `direction`."""
    length = direction @ direction
    return vector - direction * (vector @ direction / length) if length else vector


def _longest_wait(model: Presentation, word: list[int]) -> float:
    """A bound on the mean time until `word` has been emitted, from any state.

    It counts only tries that do not overlap, with a random pause that keeps them out of step with
    any period.
    """
    step, identity = model.matrices.sum(axis=0), np.eye(model.n_states)
    success = identity
    for symbol in word:
        success = success @ model.matrices[symbol]
    if model.stationary @ success.sum(axis=1) < 1e-13:
        return math.inf
    failure = (np.linalg.matrix_power(step, len(word)) - success) @ (identity + step) / 2
    return (len(word) + 1) * float(np.linalg.solve(identity - failure, np.ones(len(step))).max())
