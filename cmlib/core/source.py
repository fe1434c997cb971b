"""Fingerprints of source code, so that nothing cached outlives the code that made it."""

import hashlib
import re
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parents[2]
# A pattern is enough because relative imports are banned, and it is far quicker than parsing.
_IMPORT = re.compile(r"^ *(?:from|import) (cmlib[\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)


@cache
def _source(module: str) -> str:
    path = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
    return path.read_text(encoding="utf-8") if path.is_file() else ""


@cache
def _imported_by(module: str) -> set[str]:
    candidates = set()
    for parent, names in _IMPORT.findall(_source(module)):
        candidates.add(parent)
        if not _source(parent):
            candidates.update(f"{parent}.{name}" for name in re.findall(r"\w+", names))
    return {candidate for candidate in candidates if _source(candidate)}


@cache
def source_digest(*modules: str) -> str:
    """Hash the named modules and every cmlib module that they import, however indirectly."""
    reached = frontier = set(modules)
    while frontier:
        frontier = set().union(*map(_imported_by, frontier)) - reached
        reached = reached | frontier
    text = "\0".join(_source(module) for module in sorted(reached))
    return hashlib.sha256(text.encode()).hexdigest()[:16]
