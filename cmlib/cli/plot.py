"""cmlib plot: figures from stored tables, with no computing."""

from pathlib import Path

import click

from cmlib.core.errors import InputError, unknown
from cmlib.core.validation import validated
from cmlib.figures.pictures import check_picture_path, save_picture
from cmlib.figures.registry import parse_figure
from cmlib.figures.saving import save_figure
from cmlib.runs.config import Run
from cmlib.runs.paths import RunPaths
from cmlib.sweeps.definition import Sweep, SweepConfig
from cmlib.sweeps.stored import StoredTable


@click.command()
@click.argument("sources", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--figure", "names", multiple=True, help="Only this figure of the config. May repeat."
)
@click.option("-x", metavar="COLUMN", help="For tables: the horizontal axis.")
@click.option("-y", metavar="COLUMN", help="For tables: the vertical axis.")
@click.option("--colour", "--color", metavar="COLUMN", help="For tables: what sets the colour.")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="For tables, the picture (mosaic.png); for a config, a folder (the run's own).",
)
def command(
    sources: tuple[Path, ...], names: tuple[str, ...], output: Path | None, **axes: str | None
) -> None:
    """Redraw figures from the tables as they are stored.

    SOURCES is a config or a run's folder, whose figures are drawn, or Parquet tables, which become
    the panels of one mosaic.
    """
    chosen = {option: column for option, column in axes.items() if column}
    if all(source.suffix == ".parquet" for source in sources) and not names:
        _plot_tables(sources, chosen, output or Path("mosaic.png"))
    elif len(sources) == 1 and sources[0].suffix != ".parquet" and not chosen:
        _plot_run(sources[0], names, output)
    else:
        raise InputError("give one config or run, with --figure; or tables, with -x, -y, --colour")


def _plot_tables(paths: tuple[Path, ...], options: dict[str, str], output: Path) -> None:
    check_picture_path(output)
    distinct = len({path.stem for path in paths}) == len(paths)
    tables = {path.stem if distinct else str(path): StoredTable(path) for path in paths}
    figure = parse_figure({"panels": [{"sweeps": name, **options} for name in tables]})
    figure.check({name: _first_point_of(table) for name, table in tables.items()})
    save_picture(lambda: figure.draw(tables), output)
    click.echo(f"Wrote {output}")


def _first_point_of(table: StoredTable) -> Sweep:
    """Enough of the table's sweep to check a figure's columns against."""
    config = validated(SweepConfig, table.description["sweep"])
    return Sweep(config, table.recipe, table.take([0], table.parameters).to_pandas())


def _plot_run(source: Path, names: tuple[str, ...], output: Path | None) -> None:
    run = Run.read([RunPaths(source).resolved_config if source.is_dir() else source])
    paths = RunPaths(source) if source.is_dir() else run.paths
    for name in names or run.figures:
        if name not in run.figures:
            raise InputError(unknown("figure", name, run.figures))
        figure, stem = run.figures[name], output / name if output else paths.figure(name)
        tables = {sweep: StoredTable(paths.table(sweep)) for sweep in figure.sweep_names()}
        for sweep, table in tables.items():
            if table.system_name != run.sweeps[sweep].system_name:
                raise InputError(f"{table.path} holds another system than the config's; run it")
        save_figure(figure, tables, stem)
        click.echo(f"Wrote {stem}.png and .pdf")
