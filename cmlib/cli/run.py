"""cmlib run: the workflow, from any folder."""

import os
import re
import sys
from pathlib import Path

import click

from cmlib.runs.paths import CONFIG_VARIABLE, SNAKEFILE, WORKFLOW_ROOT

_SETS_CORES = re.compile(r"-[cj]|--(cores|jobs)\b")


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("config", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def command(config: Path, options: tuple[str, ...]) -> None:
    """Run the sweeps of CONFIG and draw its figures, doing only what is not yet done.

    OPTIONS go to Snakemake: -n for a dry run, --cores N (all by default), --profile FOLDER for a
    cluster, --report FILE.html, and so on.
    """
    profile = WORKFLOW_ROOT / "profiles" / "default"
    arguments = ["--snakefile", str(SNAKEFILE), "--workflow-profile", str(profile)]
    if not any(_SETS_CORES.match(option) for option in options):
        arguments += ["--cores", "all"]
    # Not --configfile, which would make every waiting cluster job read the file again.
    environment = {**os.environ, CONFIG_VARIABLE: str(config.absolute())}
    # Becoming Snakemake, instead of starting it, lets signals and the exit code pass through.
    python = sys.executable
    os.execve(python, [python, "-P", "-m", "snakemake", *arguments, *options], environment)
