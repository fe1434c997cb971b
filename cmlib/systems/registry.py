"""The systems by name. Each loads only when a sweep asks for it."""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from cmlib.core.errors import InputError, unknown
from cmlib.systems.base import System

SYSTEM_NAMES = (
    "logistic_map",
    "tent_map",
    "ising_1d",
    "ising_2d",
    "cellular_automaton",
    "markov_chain",
    "topological_machine",
    "periodic_word",
    "hidden_markov",
    "inference_trial",
    "data",
)


def find_system(name: str | Callable[..., Any], folder: Path) -> System[Any]:
    """A built-in system, or the user's own: a function, or "FILE.py:FUNCTION" under `folder`."""
    if callable(name) or ".py" in str(name):
        return import_module("cmlib.systems.custom").custom_system(name, folder)
    if name not in SYSTEM_NAMES:
        raise InputError(unknown("system", name, SYSTEM_NAMES))
    module = import_module(f"cmlib.systems.{name}")
    return replace(module.SYSTEM, modules=(module.__name__, *module.SYSTEM.modules))
