"""Each feature through each interface, on a tiny input and a large one.

Commands and workflows are timed on the wall clock with start-up included; Python calls in CPU time.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import cmlib
from benchmarks.harness import Row, cpu_seconds

SIZES = {"10^3": 10**3, "10^7": 10**7}


def wall_seconds(folder: Path, *arguments: object, cache: Path | None = None) -> float:
    """The time of one cmlib command."""
    environment = os.environ | ({"NUMBA_CACHE_DIR": str(cache)} if cache else {})
    command = [sys.executable, "-m", "cmlib", *map(str, arguments)]
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder, rng = Path(name), np.random.default_rng()
        yield from _draft(folder)
        yield from _machines(folder, rng)
        yield from _data(folder, rng)
        yield from _sweeps(folder)


def _command(folder: Path, job: str, *arguments: object, limit: float | None = None) -> Row:
    seconds = min(wall_seconds(folder, *arguments) for _ in range(2))
    return Row(f"command: {job}", seconds, limit_seconds=limit)


def _python(job: str, call: Callable[[], object]) -> Row:
    return Row(f"Python: {job}", cpu_seconds(call, repeats=2))


def _workflow(folder: Path, job: str, sweep: dict[str, object]) -> Row:
    """A run of one sweep with its default figure and explorer."""
    name = f"run-{time.time_ns()}"
    (folder / "one.yaml").write_text(json.dumps({"name": name, "sweeps": {"one": sweep}}))
    return Row(f"workflow: {job}", wall_seconds(folder, "run", "one.yaml"))


def _draft(folder: Path) -> Iterator[Row]:
    yield _command(folder, "--help", "--help", limit=0.3)
    wall_seconds(folder, "init")
    run = partial(wall_seconds, folder, "run", "config.yaml", cache=folder / "cache")
    yield Row("workflow: draft, compiling", run("--config", "name=first"), limit_seconds=90)
    yield Row("workflow: draft", run(), limit_seconds=45)
    yield Row("workflow: draft, nothing to do", run())
    yield _command(folder, "plan the draft", "plan", "config.yaml")
    yield _command(folder, "plot the draft", "plot", "config.yaml")
    for size, sweep in {"2,001": "logistic_map", "1,169,275": "topological_machines"}.items():
        table = f"results/draft/tables/{sweep}.parquet"
        yield _command(folder, f"show, {size} rows", "show", table, "--row", 2000)
        yield _command(folder, f"verify, {size} rows", "verify", table)
        export = wall_seconds(folder, "export", table, "-o", f"{sweep}.csv")
        yield Row(f"command: export, {size} rows", export)
    config = {"system": "ising_2d", "samples": 10_000, "parameters": {"J1": 1, "T": 3}}
    many = {"name": "many", "shard_seconds": 1e-6, "sweeps": {"many": config}}
    (folder / "many.yaml").write_text(json.dumps(many))
    dry_run = wall_seconds(folder, "run", "many.yaml", "--dry-run")
    yield Row("workflow: dry run of 10,000 shards", dry_run, limit_seconds=60)


def _machines(folder: Path, rng: np.random.Generator) -> Iterator[Row]:
    dense = rng.random((2, 6, 6))
    machines = {
        "Even process": cmlib.Machine.named("even"),
        "dense 6-state model": cmlib.Machine(dense / dense.sum(axis=(0, 2), keepdims=True)),
    }
    for job, machine in machines.items():
        machine.save(folder / "machine.yaml")
        yield _python(f"machine, {job}", lambda m=machine: cmlib.Machine(m.matrices).measures())
        limit = 1 if machine.n_states == 2 else None
        yield _command(folder, f"machine, {job}", "machine", "machine.yaml", limit=limit)
        sweep = {"system": "hidden_markov", "parameters": {"path": "machine.yaml"}}
        yield _workflow(folder, f"machine, {job}", sweep)


def _data(folder: Path, rng: np.random.Generator) -> Iterator[Row]:
    source = cmlib.Machine.named("seven_state")
    for size, length in SIZES.items():
        symbols = source.sample(length, seed=int(rng.integers(2**32)))
        (symbols + ord("0")).astype(np.uint8).tofile(folder / "data.txt")
        yield _python(f"estimate, {size} symbols", partial(cmlib.estimate, symbols))
        yield _command(folder, f"analyze, {size} symbols", "analyze", "data.txt")
        sweep = {"system": "data", "parameters": {"path": "data.txt"}}
        yield _workflow(folder, f"data, {size} symbols", sweep)
        for method in ("cssr", "subtree", "bayes"):
            job = f"infer by {method}, {size} symbols"
            yield _python(job, partial(cmlib.infer, symbols, method=method))
            yield _command(folder, job, "infer", "data.txt", "--method", method)


def _sweeps(folder: Path) -> Iterator[Row]:
    """Ten times the points should take at most ten times as long."""
    for size, count in {"10": 10, "10^5": 10**5, "10^6": 10**6}.items():
        points = pd.DataFrame({"replicate": range(count)})
        job = f"sweep, {size} Markov chains"
        yield _python(job, partial(cmlib.sweep, "markov_chain", points, jobs=1))
        yield _workflow(folder, job, {"system": "markov_chain", "samples": count})
