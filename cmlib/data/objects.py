"""The series in Python objects."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from typing import Any

import numpy as np

from cmlib.core.errors import InputError
from cmlib.data.arrays import array_stretches, frame_stretches
from cmlib.data.assemble import assemble
from cmlib.data.coded import CodedSeries
from cmlib.data.options import DEFAULT_READING, Reading
from cmlib.data.pieces import GAP, Stretch, piece_of_objects


def encode(sequence: Any, reading: Reading | None = None) -> CodedSeries:
    """Code a string, list, array, Series or data frame, or a list of these."""
    if isinstance(sequence, CodedSeries):
        return sequence
    notes: list[str] = []
    reading = reading or DEFAULT_READING
    return assemble(_stretches(sequence, reading, notes), reading, notes)


def _stretches(sequence: Any, reading: Reading, notes: list[str]) -> Iterator[Stretch]:
    if isinstance(sequence, str):
        yield piece_of_objects(sequence)
    elif hasattr(sequence, "__array__"):
        yield from array_stretches(np.asanyarray(sequence), reading, notes)
    else:
        with suppress(TypeError, ValueError):
            yield np.frombuffer(bytearray(sequence), np.uint8)
            return
        if len(sequence) and hasattr(sequence[0], "__len__") and not isinstance(sequence[0], str):
            for one in sequence:
                yield from _stretches(one, reading, notes)
                yield GAP
        else:
            yield piece_of_objects(sequence)
