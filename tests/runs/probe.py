"""A user's system that tells the tests what was computed, and that they can hold or break."""

import os
import resource
import time
from pathlib import Path

HERE = Path(__file__).parent


def coin(rng, p: float):
    with (HERE / "started").open("a") as started:
        started.write(f"{p} {os.getpid()}\n")
    deadline = time.monotonic() + 240
    while (HERE / f"hold-{p}").exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    if (HERE / f"no-space-{p}").exists():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
    if (HERE / f"fail-{p}").exists():
        raise RuntimeError("the coin rolled away")
    return rng.random(2000) < p
