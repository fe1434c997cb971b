"""What a job asks a scheduler for. Both requests double at each retry."""

import math

_INTERPRETER_MEGABYTES = 700
_START_UP_MINUTES = 5
_SLOW_MACHINE_FACTOR = 4


def requested_megabytes(working_megabytes: float, attempt: int = 1) -> int:
    return math.ceil(_INTERPRETER_MEGABYTES + 1.25 * working_megabytes) << (attempt - 1)


def requested_minutes(cpu_seconds: float, attempt: int = 1) -> int:
    return math.ceil(_START_UP_MINUTES + _SLOW_MACHINE_FACTOR * cpu_seconds / 60) << (attempt - 1)
