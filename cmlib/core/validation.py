"""Checked settings: pydantic models whose failures are one sentence that names the key."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal, InvalidOperation
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from cmlib.core.errors import InputError, unknown


def _spelled_number(value: Any) -> Any:
    if isinstance(value, bool):
        raise InputError(f"expected a number, not {str(value).lower()}")
    if isinstance(value, str):  # YAML 1.1 and `--config` leave 1e6 a string
        with suppress(InvalidOperation):
            return float(Decimal(value)) if "e" in value.lower() else value
    return value


Count = Annotated[int, BeforeValidator(_spelled_number)]
"""A whole number, which may be written 1e6."""

ONE_OR_MANY = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
"""Lets a single value stand for a list of one."""


class StrictModel(BaseModel):
    """A frozen model that refuses unknown keys and suggests the near miss."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise InputError(unknown("key", key, cls.model_fields))
        return data


class LocatedError(InputError):
    """Bad input at a known key, such as sweeps.chaos.parameters.r."""

    def __init__(self, keys: tuple[str, ...], problem: str) -> None:
        super().__init__(keys, problem)
        self.keys, self.problem = keys, problem

    def __str__(self) -> str:
        return f"{'.'.join(self.keys)}: {self.problem}" if self.keys else self.problem


@contextmanager
def located(*keys: str) -> Iterator[None]:
    """Name the key under which any bad input inside the block was found."""
    try:
        yield
    except LocatedError as error:
        raise LocatedError(keys + error.keys, error.problem) from None
    except InputError as error:
        raise LocatedError(keys, str(error)) from None


Model = TypeVar("Model", bound=BaseModel)


def validated(model: type[Model], data: Any) -> Model:
    """Build `model` from `data`, or raise an InputError about the first thing that is wrong."""
    try:
        return model.model_validate(data)
    except ValidationError as failure:
        first = failure.errors()[0]
    with located(*map(str, first["loc"])):
        cause = first.get("ctx", {}).get("error")
        if isinstance(cause, InputError):
            raise cause
        if first["type"] == "missing":
            raise InputError("this key is required")
        if first["type"] in ("model_type", "dict_type"):
            raise InputError(f"expected keys with values, not {first['input']!r:.60}")
        expectation = first["msg"].removeprefix("Input ").removeprefix("Value error, ")
        raise InputError(f"{expectation}, not {first['input']!r:.60}")
