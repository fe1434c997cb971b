"""What the Snakemake rules ask of a run. Importing this costs a cluster job next to nothing."""

import atexit
import os
import re
import sys
import uuid
from collections.abc import Callable, Mapping
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from snakemake.io import ancient

from cmlib.core.errors import InputError
from cmlib.core.validation import located
from cmlib.runs.lock import RunLock
from cmlib.runs.paths import CONFIG_VARIABLE, DRAFT_CONFIG
from cmlib.runs.requests import requested_megabytes, requested_minutes

if TYPE_CHECKING:
    from cmlib.runs.plan import Plan


class Job:
    """The answers inside a cluster job, which reads the frozen plan and never the config."""

    folder_pattern = ".+"

    def targets(self, _wildcards: Any) -> list[str]:
        return []

    def inputs(self, rule: str) -> Callable[[Any], list[Any]]:
        return lambda _wildcards: []

    def caption(self, _wildcards: Any) -> str:
        return ""

    def cost(self, rule: str, wildcards: Any) -> tuple[float, float]:
        """Estimated CPU seconds and megabytes."""
        return 0.0, 0.0

    def memory(self, rule: str) -> Callable[..., int]:
        return lambda wildcards, attempt: requested_megabytes(
            self.cost(rule, wildcards)[1], attempt
        )

    def runtime(self, rule: str) -> Callable[..., int]:
        return lambda wildcards, attempt: requested_minutes(self.cost(rule, wildcards)[0], attempt)


class Controller(Job):
    """The answers in the process that plans the run and starts its jobs."""

    def __init__(self, workflow: Any, plan: "Plan") -> None:
        self._workflow, self._plan, self._paths = workflow, plan, plan.run.paths
        self._shards = {
            (name, shard.key): shard for name, cut in plan.sweeps.items() for shard in cut.shards
        }
        self.folder_pattern = re.escape(str(self._paths.root))

    def targets(self, _wildcards: Any) -> list[str]:
        return [str(path) for job in self._plan.products for path in self._paths.outputs(*job)]

    def inputs(self, rule: str) -> Callable[[Any], list[Any]]:
        def files(wildcards: Any) -> list[Any]:
            job = (rule, wildcards.get("name", ""))
            stale = job in self._stale
            product = self._plan.products[job]
            if rule == "table":
                keys = dict.fromkeys(shard.key for shard in self._plan.sweeps[product.name].shards)
                paths = [self._paths.shard(product.name, key, ".done") for key in keys]
            else:
                paths = [self._paths.table(sweep) for sweep in product.sweeps]
            return [*map(str, paths), self._clock if stale else ancient(self._clock)]

        return files

    def caption(self, wildcards: Any) -> str:
        """A figure's caption, escaped so that the report shows users' words as they are."""
        return re.sub(r"([^\w\s]|_)", r"\\\1", self._plan.run.figures[wildcards.name].caption())

    def cost(self, rule: str, wildcards: Any) -> tuple[float, float]:
        if rule == "shard":
            shard = self._shards[wildcards.name, wildcards.key]
            return shard.seconds, shard.megabytes
        product = self._plan.products[rule, wildcards.get("name", "")]
        return product.seconds, product.megabytes

    @cached_property
    def _clock(self) -> str:
        """A file newer than any output. As an input, it makes Snakemake redo a stale one."""
        clock = Path(".snakemake", "cmlib-clock")
        clock.parent.mkdir(exist_ok=True)
        clock.write_text(uuid.uuid4().hex)
        return str(clock)

    @cached_property
    def _stale(self) -> set[tuple[str, str]]:
        """Start the run, and find the outputs that it must write.

        This waits for the first question about inputs. Only then does Snakemake know whether it
        will execute anything, and `onstart` would be skipped where this workflow is a module.
        """
        plan, workflow = self._plan, self._workflow
        executing = workflow.executor_plugin is not None and not workflow.dryrun
        try:
            if executing:
                self._begin()
            stale = {job for job, product in plan.products.items() if not plan.is_current(product)}
            for name in (name for rule, name in stale if rule == "table" and executing):
                for shard in plan.unfinished_shards(name):
                    self._paths.shard(name, shard.key, ".done").unlink(missing_ok=True)
        except (InputError, OSError) as error:
            print(f"Error: {error}", file=sys.stderr, flush=True)
            os._exit(1)  # Snakemake would wrap even SystemExit in a traceback here
        return stale

    def _begin(self) -> None:
        if self._workflow.local_exec:
            for name, sharded in self._plan.sweeps.items():
                with located("sweeps", name):
                    sharded.tasks.refuse_beyond_memory()
        lock = RunLock(self._paths)
        lock.acquire()
        atexit.register(lock.release)
        self._plan.freeze()


def connect(workflow: Any, config: Mapping[str, Any]) -> Job:
    """Check the config that Snakemake was given and plan its run, or stop with one message."""
    if not workflow.is_main_process:
        return Job()
    planning, run_type = import_module("cmlib.runs.plan"), import_module("cmlib.runs.config").Run
    try:
        if config and not workflow.modifier.is_main_snakefile():
            run = run_type.build(config, Path.cwd())
        else:
            # Read again: Snakemake's YAML 1.1 drops repeated keys and misreads `no` and `010`.
            named = [Path(os.environ[CONFIG_VARIABLE])] if CONFIG_VARIABLE in os.environ else []
            files = [*named, *workflow.overwrite_configfiles]
            run = run_type.read(files or [DRAFT_CONFIG], workflow.config_settings.config)
        return Controller(workflow, planning.Plan.of(run))
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
