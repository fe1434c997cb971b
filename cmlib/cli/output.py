"""How commands print and write their results."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click
import numpy as np

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
diagram_option = click.option(
    "--diagram", type=OUTPUT_FILE, help="Draw the machine to a .png, .pdf, .svg or .dot file."
)
save_option = click.option(
    "--save", type=OUTPUT_FILE, help="Write the machine to a .yaml or .json file."
)


def _strict(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return str(value) if isinstance(value, float) and math.isinf(value) else value


def print_json(result: Mapping[str, Any]) -> None:
    """Print strict JSON, in which infinity is the string "inf"."""
    click.echo(json.dumps(_strict(result), allow_nan=False))
