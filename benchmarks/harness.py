"""Timing, and the rows that every benchmark reports."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Row:
    """One job's time, beside a peer's from the same run or beside a limit."""

    job: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    target_ratio: float | None = None
    limit_seconds: float | None = None


def cpu_seconds(job: Callable[[], object], *, repeats: int = 3) -> float:
    """The least CPU time of `job` over some repeats. Warm it up first."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


@cache
def _baseline_folder() -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory()
    source = Path(__file__).with_name("plain.c")
    subprocess.run(
        ["cc", "-O3", "-march=native", source, "-lm", "-o", f"{folder.name}/plain"], check=True
    )
    return folder


def baseline_seconds(*arguments: object) -> float:
    """CPU time of one point in plain.c."""
    command = [f"{_baseline_folder().name}/plain", *map(str, arguments)]
    return float(json.loads(subprocess.check_output(command))["cpu_seconds"])
