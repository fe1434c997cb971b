"""cmlib init: a config to start from."""

import shlex
from pathlib import Path

import click

from cmlib.core.errors import InputError
from cmlib.runs.paths import DRAFT_CONFIG, WORKFLOW_ROOT


@click.command()
@click.argument("path", default="config.yaml", type=click.Path(path_type=Path))
@click.option("--paper", is_flag=True, help="Start from the full-scale config, not the draft.")
@click.option("--slurm", is_flag=True, help="Write only a Slurm profile, to slurm/config.yaml.")
def command(path: Path, paper: bool, slurm: bool) -> None:
    """Write a starter config to PATH (config.yaml by default). Nothing is overwritten."""
    target = path if path.suffix in (".yaml", ".yml") else path / "config.yaml"
    source = DRAFT_CONFIG.with_name("paper.yaml") if paper else DRAFT_CONFIG
    next_step = ["cmlib", "run", str(target)]
    if slurm:
        source = WORKFLOW_ROOT / "workflow" / "profiles" / "slurm" / "config.yaml"
        target = target.parent / "slurm" / "config.yaml"
        next_step += ["--profile", str(target.parent)]
    if target.exists():
        raise InputError(f"{target} already exists, and was left as it is")
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(source.read_bytes())
    click.echo(f"Wrote {target}. Next: {shlex.join(next_step)}")
