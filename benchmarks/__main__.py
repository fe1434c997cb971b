"""Runs the benchmarks and prints their ratios: `python -m benchmarks [TOPIC ...]`."""

import os
import pkgutil
import sys
from importlib import import_module
from pathlib import Path

from tabulate import tabulate

from benchmarks.harness import Row


def _verdict(row: Row) -> str:
    if row.target_ratio is not None and row.peer_seconds is not None:
        met = row.peer_seconds >= row.target_ratio * row.seconds
        return f"{row.target_ratio:g}x {'met' if met else 'MISSED'}"
    if row.limit_seconds is not None:
        return f"{row.limit_seconds:g} s {'met' if row.seconds <= row.limit_seconds else 'MISSED'}"
    return ""


def _cells(row: Row) -> list[str]:
    peer = row.peer_seconds
    beside = ["", ""] if peer is None else [f"{peer:.3g}", f"{peer / row.seconds:,.1f}x"]
    return [row.job, f"{row.seconds:.3g}", row.peer, *beside, _verdict(row)]


def main(topics: list[str]) -> None:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    known = [module.name for module in modules if module.name not in ("__main__", "harness")]
    if set(topics) - set(known):
        sys.exit(f"choose topics from: {' '.join(known)}")
    headers = ["Job", "cmlib, s", "Peer", "Peer, s", "Ratio", "Target"]
    for topic in topics or known:
        rows = [_cells(row) for row in import_module(f"benchmarks.{topic}").measure()]
        print(
            f"\n{topic}\n\n{tabulate(rows, headers, 'github', disable_numparse=True)}", flush=True
        )


main(sys.argv[1:])
