"""A run's config: read, checked, and resolved into sweeps and figures."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from cmlib.core.errors import InputError, unknown
from cmlib.core.files import read_yaml
from cmlib.core.validation import Count, StrictModel, located, validated
from cmlib.figures.registry import default_figures, parse_figure
from cmlib.figures.spec import FigureSpec
from cmlib.runs.paths import NAME_PATTERN, RunPaths
from cmlib.sweeps.definition import Sweep, SweepConfig


class RunConfig(StrictModel):
    """A cmlib run: sweeps to compute and figures to draw."""

    name: str = Field(description="Output goes to RESULTS_DIR/NAME.")
    results_dir: str = Field(
        default="results", description="Under the working folder, unless absolute."
    )
    inputs_dir: str = Field(
        default=".", description="What input paths are relative to, itself relative to the config."
    )
    seed: Count = Field(default=0, description="Every random number follows from it.")
    shard_seconds: float | None = Field(
        default=None, gt=0, description="The CPU time to aim at for one job."
    )
    explorer: bool = Field(default=True, description="Whether to write explorer.html.")
    sweeps: dict[str, SweepConfig] = Field(min_length=1, description="One table for each.")
    figures: dict[str, dict[str, Any]] | None = Field(
        default=None, description="Without this key, a mosaic of the sweeps is drawn."
    )


@dataclass(frozen=True)
class Run:
    """A config in which everything that can be checked before computing has been."""

    config: RunConfig
    folder: Path
    paths: RunPaths
    sweeps: dict[str, Sweep]
    figure_configs: dict[str, dict[str, Any]]
    figures: dict[str, FigureSpec]

    @classmethod
    def read(cls, files: Sequence[Path], overrides: Mapping[str, Any] | None = None) -> "Run":
        """Read config files, of which later ones extend earlier ones."""
        data: dict[str, Any] = {}
        for file in files:
            if not isinstance(content := read_yaml(file), dict):
                raise InputError(f"{file} is not a config: it needs `name:` and `sweeps:`")
            data = _merged(data, content)
        return cls.build(_merged(data, overrides or {}), files[0].parent)

    @classmethod
    def build(cls, data: Mapping[str, Any], config_folder: Path) -> "Run":
        """Check a config whose input paths are relative to `config_folder`."""
        config = validated(RunConfig, dict(data))
        folder = (config_folder / Path(config.inputs_dir).expanduser()).resolve()
        with located("name"):
            _check_names([config.name])
        if {"{", "}"} & set(config.results_dir):
            raise InputError("results_dir: Snakemake cannot work in a path with braces")
        sweeps = {}
        with located("sweeps"):
            _check_names(config.sweeps)
            for name, sweep in config.sweeps.items():
                with located(name):
                    sweeps[name] = Sweep.build(sweep, config.seed, folder)
        figure_configs = default_figures(sweeps) if config.figures is None else config.figures
        figures = {}
        with located("figures"):
            _check_names(figure_configs)
            for name, figure in figure_configs.items():
                with located(name):
                    figures[name] = _checked_figure(figure, sweeps)
        paths = RunPaths(Path(config.results_dir).expanduser() / config.name)
        return cls(config, folder, paths, sweeps, figure_configs, figures)


def _checked_figure(data: Mapping[str, Any], sweeps: Mapping[str, Sweep]) -> FigureSpec:
    figure = parse_figure(data)
    for name in figure.sweep_names():
        if name not in sweeps:
            raise InputError(unknown("sweep", name, sweeps))
    figure.check(sweeps)
    return figure


def _check_names(names: Iterable[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if not re.fullmatch(NAME_PATTERN, name) or len(name.encode()) > 100:
            raise InputError(
                f"{name!r} cannot name a file; use up to 100 letters, digits, spaces and _ . + -"
            )
        # Many file systems would give both the same file.
        if (other := seen.setdefault(name.casefold(), name)) != name:
            raise InputError(f"{other!r} and {name!r} differ only in letter case")


def _merged(base: Any, extension: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(extension, Mapping)):
        return extension
    return {**base, **{key: _merged(base.get(key), value) for key, value in extension.items()}}
