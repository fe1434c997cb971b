"""The series in a text of any layout."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cmlib.core.errors import InputError
from cmlib.data import characters
from cmlib.data.assemble import assemble
from cmlib.data.coded import CodedSeries, counted
from cmlib.data.columns import is_index
from cmlib.data.layout import Layout, with_chosen_columns
from cmlib.data.options import Reading
from cmlib.data.pieces import Stretch
from cmlib.data.recognise import find_layout
from cmlib.data.text import Text

_FEW_SYMBOLS = 24
_EMPTY_LINE = re.compile(r"^[ \t,;]*\n", re.MULTILINE)


def text_series(text: Text, reading: Reading, *, tabular: bool = False) -> CodedSeries:
    """Read and symbolise a text. `tabular` says that its file is named like a table."""
    layout = find_layout(text, reading, tabular=tabular)
    notes = _notes(layout)
    if layout.format == "table":
        layout = with_chosen_columns(layout, reading, notes)
    if reading.empty_lines is None:
        reading = reading.model_copy(update={"empty_lines": _empty_lines(layout, reading)})
    stretches: Iterator[Stretch]
    if layout.format == "prose":
        return assemble(characters.prose_pieces(text, layout), reading, notes)
    if layout.format == "fasta":
        nucleotides = characters.are_nucleotides(characters.fasta_sample(text, layout), kinds=0)
        reading = characters.for_molecule(reading, notes, nucleotides=nucleotides)
        return assemble(characters.fasta_pieces(text, layout), reading, notes)
    if layout.format == "characters":
        stretches = characters.character_pieces(text, layout, reading)
    else:
        from cmlib.data import separated  # noqa: PLC0415 - Arrow is slow to import

        if layout.format == "tokens":
            stretches = separated.token_stretches(text, layout, reading)
        else:
            stretches = separated.table_stretches(text, layout, reading)
    if not reading.alphabet and characters.are_nucleotides(layout.sample, kinds=3):
        reading = characters.for_molecule(reading, notes, nucleotides=True)
    data = assemble(stretches, reading, notes)
    body = text.head.rstrip().split("\n", layout.start)[-1]
    if len(data.series) > 1 and reading.empty_lines == "break" and _EMPTY_LINE.search(body):
        data = replace(data, notes=(*data.notes, "empty lines break it, unless --empty-lines skip"))
    declared = reading.as_symbols or reading.symbolises or reading.alphabet
    if declared or len(data.alphabet) > _FEW_SYMBOLS:
        return data
    return _checked_for_slips(data, reading)


def _notes(layout: Layout) -> list[str]:
    kinds = {
        "fasta": "FASTA",
        "prose": "prose: each character a symbol, white space as one",
        "characters": "each character a symbol",
        "tokens": "separated tokens",
        "table": "table" if layout.delimiter else "one value a line",
    }
    notes = [kinds[layout.format]]
    if layout.format in ("characters", "tokens") and layout.many_lines:
        notes.append("lines joined" if layout.lines == "join" else "one series a line")
    if titles := layout.start - (layout.header is not None):
        notes.append(f"{counted(titles, 'line')} skipped at the top")
    return notes


def _empty_lines(layout: Layout, reading: Reading) -> str:
    """An empty line may be a missing value or part two series, and a break does little harm."""
    # In a table, a missing value would have left its row's number or time behind.
    others = set(range(len(layout.names[:3]))) - set(layout.chosen)
    indexed = any(is_index(layout.values(place)) for place in others)
    return "skip" if indexed or layout.double_spaced or reading.alphabet_file else "break"


def _checked_for_slips(data: CodedSeries, reading: Reading) -> CodedSeries:
    """Among a few symbols, refuse two spellings of one, and point out any that occurs once."""
    spellings: dict[str, str] = {}
    for symbol in map(str, data.alphabet if reading.case is None else ()):
        if (other := spellings.setdefault(symbol.upper(), symbol)) != symbol:
            raise InputError(
                f"{other!r} and {symbol!r} differ only in letter case; say --case fold if they "
                "are one symbol, or --case keep if they are two"
            )
    if data.n_symbols < 20 * len(data.alphabet):
        return data
    codes = data.series[0] if len(data.series) == 1 else np.concatenate(data.series)
    once = [s for code, s in enumerate(data.alphabet) if np.count_nonzero(codes == code) == 1]
    if (last := data.alphabet[codes[-1]]) in once:
        raise InputError(
            f"the last value, {last!r:.40}, occurs nowhere else. If it belongs to a total or a "
            "footer, remove that; if it is a symbol, say --as-symbols"
        )
    return replace(data, notes=(*data.notes, *(f"{slip!r:.40} occurs only once" for slip in once)))
