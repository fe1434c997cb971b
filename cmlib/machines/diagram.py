"""State diagrams. An edge reads "symbol | probability"."""

import subprocess
import sys
from collections import defaultdict
from fractions import Fraction
from math import log10
from os import PathLike
from pathlib import Path

import numpy as np

from cmlib.core.errors import InputError
from cmlib.core.files import written_whole
from cmlib.machines.edges import labelled_edges
from cmlib.machines.machine import Machine

MOST_STATES = 64
MOST_EDGES = 160
_LAYOUT_SECONDS = 20
_PICTURES = (".png", ".pdf", ".svg")
_LONGEST_LABEL = 200
# Graphviz runs in a process of its own, where it can be timed out and its font library's
# complaints about the system's configuration do not reach the terminal.
_RENDER = """import sys, pygraphviz
graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
graph.graph_attr.update(dpi=sys.argv[2], size="30,30")
sys.stdout.buffer.write(graph.draw(format=sys.argv[1], prog="dot"))"""
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def probability_text(probability: float, *, denominator: int = 24) -> str:
    """1/3 for a simple fraction, else four digits, or as many as tell it from 1."""
    fraction = Fraction(probability).limit_denominator(denominator)
    if fraction.denominator % 5 and abs(fraction - probability) <= 1e-12 * probability:
        return str(fraction)
    nines = int(-log10(1 - probability)) if probability < 1 else 0
    return f"{probability:.{max(4, nines + 2)}g}"


def _text(name: object) -> str:
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(name))
    if len(shown) > _LONGEST_LABEL:
        shown = shown[:_LONGEST_LABEL] + "…"
    return shown.translate(_ESCAPES)


def to_dot(machine: Machine) -> str:
    """The diagram in Graphviz's DOT language, at any size."""
    node = {state: f"s{index}" for index, state in enumerate(machine.states)}
    labels = defaultdict(list)
    for source, symbol, target, probability in labelled_edges(machine):
        labels[node[source], node[target]].append(
            f" {_text(symbol)} | {probability_text(probability)} "
        )
    shape = "circle" if all(len(str(state)) <= 4 for state in node) else "ellipse"
    lines = [
        "digraph machine {",
        f"  rankdir=LR; ranksep={0.3 * min(3, max(map(len, labels.values()))):g}; pad=0.1;",
        f'  node [shape={shape}, style=filled, fillcolor="#e8eef5", fontname="DejaVu Sans"];',
        '  edge [arrowsize=0.7, fontsize=12, fontname="DejaVu Sans"];',
        *(f'  {name} [label="{_text(state)}"];' for state, name in node.items()),
    ]
    for (source, target), parallel in labels.items():
        label = "\\n".join(parallel)
        lines.append(f'  {source} -> {target} [label="{label}"];')
    return "\n".join([*lines, "}\n"])


def can_draw(machine: Machine) -> bool:
    """Whether the machine is small enough to lay out quickly, and to read."""
    return machine.n_states <= MOST_STATES and int(np.count_nonzero(machine.matrices)) <= MOST_EDGES


def _render(machine: Machine, picture_format: str, dpi: int = 72) -> bytes:
    advice = "write it as .dot instead"
    if not can_draw(machine):
        raise InputError(
            f"a diagram holds at most {MOST_STATES} states and {MOST_EDGES} edges, and this machine"
            f" has {machine.n_states:,} and {np.count_nonzero(machine.matrices):,}; {advice}"
        )
    try:
        return subprocess.run(
            [sys.executable, "-P", "-c", _RENDER, picture_format, str(dpi)],
            input=to_dot(machine).encode(),
            capture_output=True,
            timeout=_LAYOUT_SECONDS,
            check=True,
        ).stdout
    except subprocess.TimeoutExpired:
        raise InputError(f"no layout was found in {_LAYOUT_SECONDS} s; {advice}") from None
    except subprocess.CalledProcessError as failure:
        raise RuntimeError(f"Graphviz failed: {failure.stderr.decode(errors='replace')}") from None


def to_svg(machine: Machine) -> str:
    """The diagram as an SVG document."""
    return _render(machine, "svg").decode()


def to_png(machine: Machine, *, dpi: int = 200) -> bytes:
    """The diagram as the bytes of a PNG file."""
    return _render(machine, "png", dpi)


def draw(machine: Machine, path: str | PathLike[str]) -> None:
    """Write the diagram to a .png, .pdf, .svg or .dot file."""
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix == ".dot":
        content = to_dot(machine).encode()
    elif suffix in _PICTURES:
        content = to_png(machine) if suffix == ".png" else _render(machine, suffix[1:])
    else:
        raise InputError(f"cannot draw to {path}: use {', '.join(_PICTURES)} or .dot")
    with written_whole(path) as scratch:
        scratch.write_bytes(content)
