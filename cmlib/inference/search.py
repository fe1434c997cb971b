"""Run CSSR or subtree merging at many settings, and rank the machines by the data."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from cmlib.core.errors import InputError
from cmlib.inference.determinisation import determinise
from cmlib.inference.fitted import most_states
from cmlib.inference.paths import Track, edge_counts
from cmlib.inference.scoring import log_score
from cmlib.inference.settings import LONGEST_HISTORY, InferenceSettings
from cmlib.inference.splitting import Classes, split_histories
from cmlib.inference.tree import MOST_CELLS, Indices, ParseTree, Weights, deepest_tree
from cmlib.information.symbols import Joined

_SIGNIFICANCES = (1e-4, 0.02, 0.5)
_MORPH_LENGTHS = (1, 2, 3, 4, 6)
_LONGEST_CHOSEN = 256
_FEWEST_NODES, _MOST_NODES = 2**12, 2**18
_LARGE = 64
"""States beyond which a try is slow enough to give up on a ladder that has stopped improving."""
_PATIENCE = 2


@dataclass(frozen=True)
class Candidate:
    """An automaton with its transient states, and the settings that first gave it."""

    targets: Indices
    counts: Weights
    score: float
    history_length: int
    morph_length: int
    significance: float


@dataclass(frozen=True)
class _Ladder:
    """One setting of everything but the history length."""

    build: Callable[[int], Indices]
    morph_length: int
    significance: float


def parse(data: Joined, settings: InferenceSettings) -> ParseTree:
    """The tree that the settings need, as deep as the data can fill: about a node a symbol."""
    longest = int(data.lengths.max()) - 1
    beyond = (settings.morph_length or 1) - 1
    needed = (settings.history_length or 0) + beyond
    if needed > longest:
        raise InputError(
            f"these lengths need a series of {needed + 1:,} symbols; the longest has {longest + 1:,}"
        )
    if settings.method == "subtree" and settings.morph_length is None:
        beyond = max(_MORPH_LENGTHS) - 1
    given = settings.history_length if settings.max_history is None else settings.max_history
    wanted = min(_LONGEST_CHOSEN if given is None else given, LONGEST_HISTORY) + beyond
    room = min(max(len(data.codes), _FEWEST_NODES), _MOST_NODES)
    tree = deepest_tree(data, depth=max(min(wanted, longest), 1), most_nodes=room)
    if tree.depth < needed:
        tree = deepest_tree(data, depth=needed, most_nodes=MOST_CELLS // 8)
    if tree.depth < needed:
        raise InputError(
            f"the data has too many histories of {needed:,} symbols; the limit is {tree.depth:,}"
        )
    return tree


def ranked_candidates(
    track: Track, tree: ParseTree, settings: InferenceSettings
) -> list[Candidate]:
    """Every distinct automaton found, best first."""
    ladders = _subtree_ladders if settings.method == "subtree" else _cssr_ladders
    found: dict[bytes, Candidate] = {}
    for ladder in ladders(tree, settings):
        best, idle = -np.inf, 0
        for length in _history_lengths(tree.depth - ladder.morph_length + 1, settings):
            targets = ladder.build(length)
            if (key := targets.tobytes()) not in found:
                counts = edge_counts(track, targets)
                found[key] = Candidate(
                    targets, counts, log_score(counts), length, ladder.morph_length,
                    ladder.significance,
                )  # fmt: skip
            idle = 0 if found[key].score > best else idle + 1
            best = max(best, found[key].score)
            if idle >= _PATIENCE and len(targets) > _LARGE:
                break
    return sorted(found.values(), key=lambda candidate: -candidate.score)


def _history_lengths(deepest: int, settings: InferenceSettings) -> Iterator[int]:
    if settings.history_length is not None:
        if settings.history_length <= deepest:
            yield settings.history_length
        return
    if settings.max_history is not None:
        deepest = min(deepest, settings.max_history)
    length = 0
    while length < deepest:
        yield length
        length += 1 if length < 24 else length // 4
    if deepest >= 0:
        yield deepest


def _significances(settings: InferenceSettings) -> tuple[float, ...]:
    return _SIGNIFICANCES if settings.significance is None else (settings.significance,)


def _determiniser(
    tree: ParseTree, settings: InferenceSettings, significance: float
) -> Callable[..., Indices]:
    return partial(
        determinise,
        tree,
        significance=significance,
        kolmogorov=settings.test == "ks",
        most_states=most_states(tree.counts.shape[1]),
    )


def _cssr_ladders(tree: ParseTree, settings: InferenceSettings) -> Iterator[_Ladder]:
    """Split histories by the next symbol, then determinise. Shalizi and Klinkner (2004)."""

    def build(make: Callable[..., Indices], length: int) -> Indices:
        return make(depth=length, lookahead=length)

    for significance in _significances(settings):
        classes = split_histories(
            tree,
            significance=significance,
            kolmogorov=settings.test == "ks",
            most_classes=most_states(tree.counts.shape[1]),
        )
        for markov in (True, False):
            make = partial(_determiniser(tree, settings, significance), classes, markov=markov)
            yield _Ladder(partial(build, make), 1, significance)


def _subtree_ladders(tree: ParseTree, settings: InferenceSettings) -> Iterator[_Ladder]:
    """Merge the nodes whose subtrees, or morphs, are alike. Crutchfield and Young (1989)."""
    apart = np.arange(len(tree.counts), dtype=np.int32)

    def build(make: Callable[..., Indices], beyond: int, length: int) -> Indices:
        # No history is presumed like another, and each up to that length is compared.
        needed_from = np.where(tree.lengths <= length, 0, tree.depth + 1).astype(np.int32)
        return make(Classes(apart, needed_from), depth=length + beyond, lookahead=beyond)

    for significance in _significances(settings):
        make = partial(_determiniser(tree, settings, significance), markov=False)
        for morph in (settings.morph_length,) if settings.morph_length else _MORPH_LENGTHS:
            yield _Ladder(partial(build, make, morph - 1), morph, significance)
