"""Recording what a run computed, and with what."""

import json
from typing import Any

from ruamel.yaml import YAML

from cmlib.core.files import file_digest, write_text, written_whole
from cmlib.runs.paths import RunPaths


def write(paths: RunPaths, plan: dict[str, Any], name: str, product: dict[str, Any]) -> None:
    record_path, config_path = paths.outputs("provenance", name)
    tables = {
        sweep: {
            "sha256": file_digest(paths.table(sweep)),
            "code": plan["sweeps"][sweep]["recipe"]["code"],
            "inputs": plan["sweeps"][sweep]["inputs"],
        }
        for sweep in product["sweeps"]
    }
    record = {"versions": product["spec"]["versions"], "tables": tables}
    write_text(record_path, json.dumps(record, indent=2) + "\n")
    with written_whole(config_path) as scratch:
        YAML().dump(product["spec"]["config"], scratch)
