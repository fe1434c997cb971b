"""CSSR and Bayesian structural inference through `cmlib.infer`, against sofic."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sofic.generators.epsilon_inference import cssr
from sofic.generators.topological_epsilon_enumeration import iter_topological_epsilon_machines
from sofic.inference.bayesian import ModelComparisonEM

import cmlib
from benchmarks.harness import Row, cpu_seconds
from cmlib.machines.catalogue import named_machine


def _warm_seconds(sequence: list[int], **options: object) -> float:
    job = partial(cmlib.infer, sequence, **options)
    job()
    return cpu_seconds(job)


def measure() -> Iterator[Row]:
    seed = int(np.random.default_rng().integers(2**32))
    # sofic needs minutes for seven_state.
    for name in ("golden_mean", "even"):
        long = named_machine(name).sample(10**6, seed=seed).tolist()
        ours = _warm_seconds(long, max_history=10)
        theirs = cpu_seconds(partial(cssr, long, Lmax=10, alpha=0.001), repeats=1)
        job = f"CSSR, 10^6 symbols of {name}, history 10"
        yield Row(job, ours, "sofic", theirs, target_ratio=300)
    yield Row("CSSR, 10^6 symbols, history chosen", _warm_seconds(long), limit_seconds=1)

    short = long[: 10**4]
    # sofic's enumeration stays outside its time; ours is inside.
    machines = [m for states in (2, 3, 4) for m in iter_topological_epsilon_machines(2, states)]
    topological = partial(_warm_seconds, short, method="bayes", candidates="topological")
    theirs = cpu_seconds(
        lambda: ModelComparisonEM(machines, short, beta=4.0).model_probabilities(), repeats=1
    )
    job = "Bayesian inference, 10^4 symbols"
    yield Row(f"{job}, 1,474 machines", topological(max_states=4), "sofic", theirs, target_ratio=20)
    yield Row(f"{job}, 36,660 machines", topological(max_states=5), limit_seconds=2)
