"""The built-in systems by name. Each loads only when a sweep asks for it."""

from importlib import import_module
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


def module_of(name: str) -> str:
    """The module that defines the system `name`."""
    if name not in SYSTEM_NAMES:
        raise InputError(unknown("system", name, SYSTEM_NAMES))
    return f"cmlib.systems.{name}"


def built_in_system(name: str) -> System[Any]:
    """The system that configs call `name`."""
    system: System[Any] = import_module(module_of(name)).SYSTEM
    return system
