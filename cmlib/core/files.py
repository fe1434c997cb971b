"""Reading YAML, checksums, and writing files that are either whole or absent."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import ScalarNode

from cmlib.core.errors import InputError

PARTIAL_PREFIX = ".partial-"


class _NamesStayText(SafeConstructor):
    """Reads 2024-01-02 and 007 as they are written: as numbers they would name something else."""

    def _integer(self, node: ScalarNode) -> int | str:
        padded = node.value.isdigit() and node.value != str(int(node.value))
        return cast(int | str, node.value if padded else self.construct_yaml_int(node))


_NamesStayText.add_constructor("tag:yaml.org,2002:int", _NamesStayText._integer)
_NamesStayText.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)


def read_yaml(path: Path, *, constructor: type = _NamesStayText) -> Any:
    """Parse a YAML 1.2 or JSON file, where `1e6` is a number and a repeated key is an error."""
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = constructor
    try:
        return yaml.load(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except MarkedYAMLError as error:
        raise InputError(f"{path}, line {error.problem_mark.line + 1}: {error.problem}") from None
    except YAMLError:
        raise InputError(f"{path} is not UTF-8 text") from None


def file_digest(path: Path) -> str:
    """The file's SHA-256, as `sha256sum` prints it."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Give a scratch path, with the same suffix, that becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f"{PARTIAL_PREFIX}{path.stem[:50]}-{uuid.uuid4().hex}{path.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write a text file whole."""
    with written_whole(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
