"""A user's folder in which the real workflow runs."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

import pyarrow.parquet as pq
from click.testing import CliRunner

import cmlib
from cmlib.cli.main import main

ROOT = Path(__file__).parents[2]
CMLIB = [sys.executable, "-m", "cmlib"]
SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile")]
BIASES = [0.2, 0.4, 0.6]


def call(command, folder, *, fails=False, **options):
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, timeout=900, **options
    )
    output = done.stdout + done.stderr
    assert (done.returncode != 0) == fails, output
    assert "Traceback" not in output, output
    return output


def invoke(arguments, folder, *, fails=False):
    """Like `call`, for a command that starts no workflow and so needs no process of its own."""
    with chdir(folder):
        done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert (done.exit_code != 0) == fails, done.output
    return done.output


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)


class Project:
    """Sweeps the probe's coin, one point a shard."""

    def __init__(self, folder):
        self.folder = folder
        self.results = folder / "results" / "run"
        self.table = self.results / "tables" / "coins.parquet"
        folder.mkdir(exist_ok=True)
        shutil.copy(Path(__file__).with_name("probe.py"), folder)
        (folder / "started").touch()
        self.configure()

    def configure(self, biases=BIASES, *, more_sweeps=(), **changes):
        coins = {"system": "probe.py:coin", "parameters": {"p": biases}}
        config = {
            "name": "run",
            "seed": 7,
            "shard_seconds": 0.1,
            "explorer": False,
            "figures": {},
            "sweeps": {"coins": coins, **dict(more_sweeps)},
        }
        (self.folder / "config.yaml").write_text(json.dumps(config | changes))

    def run(self, *options, **expectations):
        return call([*CMLIB, "run", "config.yaml", *options], self.folder, **expectations)

    @contextmanager
    def running(self, command):
        """The command in its own process group, which ends with the block."""
        with (self.folder / "output").open("w") as output:
            process = subprocess.Popen(
                command, cwd=self.folder, stdout=output, stderr=output, start_new_session=True
            )
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, 9)
            process.wait()

    def flag(self, name):
        path = self.folder / name
        path.touch()
        return path

    def started(self):
        """(bias, process id) of every computation begun so far."""
        lines = (self.folder / "started").read_text().splitlines()
        return [(float(bias), int(process)) for bias, process in map(str.split, lines)]

    def computed(self):
        return sorted(bias for bias, _ in self.started())

    def finished_shards(self):
        return sorted(self.results.glob("shards/coins/[!.]*.parquet"))

    def assert_table_is_right(self, biases=BIASES, seed=7):
        """Compare with a sweep that had no workflow, shards or faults."""
        source = f"{self.folder}/undisturbed/probe.py"
        Path(source).parent.mkdir(exist_ok=True)
        shutil.copy(self.folder / "probe.py", source)
        expected = cmlib.sweep(f"{source}:coin", [{"p": p} for p in biases], seed=seed, jobs=1)
        stored = pq.read_table(self.table).to_pandas()
        assert stored.to_json(double_precision=15) == expected.to_json(double_precision=15)
        assert not list(self.results.rglob(".partial-*"))
