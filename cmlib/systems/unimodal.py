"""What the logistic and tent maps share: from a map and a partition to a row of the table."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from pydantic import Field

from cmlib.core.validation import Count
from cmlib.dynamics.maps import (
    LANES,
    Cycle,
    Itineraries,
    UnimodalMap,
    attracting_cycle,
    itineraries,
    orbit,
    points_on_attractor,
)
from cmlib.estimation.limits import Limits, cycle_limits, find_limits
from cmlib.estimation.result import ESTIMATE_COLUMNS, Estimate, as_columns
from cmlib.estimation.sequence import complete_estimate, unpack_bits
from cmlib.estimation.settings import LONGEST_WORD, SequenceSettings
from cmlib.information.cycles import primitive_cycle
from cmlib.information.symbols import Joined, join
from cmlib.systems.base import Batch, Columns, Parameter, System, Work
from cmlib.systems.portraits import Orbit

_FIRST_SAMPLE = 2**17
_GROWTH = 4
_LEAST_COUNT = 48
_STATE_SAMPLE = 2**17
"""Cμ is reconstructed from this many symbols, unless `history_length` is given."""
_RATE_TOLERANCE_SHARE = 0.07
_PORTRAIT_LENGTH = 1000


class MapSettings(SequenceSettings):
    """How much of a chaotic orbit to read."""

    symbols: Count = Field(default=10**7, ge=10**5, le=10**8)
    """The length of all orbits together."""
    tolerance: float = Field(default=0.01, ge=0)
    """Stop counting words once the error of E is below this, and that of hμ below 7% of it."""


@dataclass(frozen=True)
class MapEstimate(Estimate):
    """A row of a map's table."""

    lyapunov_exponent: float
    period: int | None
    """That of the attracting cycle, which may be a multiple of the symbols' period."""


def map_system(title: str, name: str, height: Parameter, *, tent: bool) -> System[MapSettings]:
    """The system of one of the two maps, whose height is the parameter `name`."""
    partition = Parameter("real", default=0.5, minimum=0, maximum=1)
    return System(
        title=title,
        parameters={name: height, "partition": partition},
        settings=MapSettings,
        compute=partial(_compute, name, tent),
        work=partial(_work, name, tent),
        portrait=partial(_portrait, name, tent),
        columns={**ESTIMATE_COLUMNS, "lyapunov_exponent": "real", "period": "integer"},
    )


def _compute(name: str, tent: bool, batch: Batch, settings: MapSettings) -> Columns:
    rules = [UnimodalMap(tent, height) for height in batch.points[name].tolist()]
    points = zip(rules, batch.points["partition"].tolist(), batch.seeds, strict=True)
    return as_columns([_measure(*point, settings) for point in points])


def _measure(
    rule: UnimodalMap, partition: float, seed: np.uint64, settings: MapSettings
) -> MapEstimate:
    points = points_on_attractor(rule, seed)
    if cycle := attracting_cycle(rule, points[0]):
        return _measure_cycle(cycle, partition, settings)
    sample = itineraries(rule, points, partition, settings.symbols // LANES)
    # Pesin's identity, which gives the symbols' entropy rate only if the partition is generating.
    limits, data = _settle(sample, settings, generating=partition == 0.5)
    if settings.word_length is None and settings.history_length is None:
        data = data.head(_STATE_SAMPLE)
    estimate = complete_estimate(limits, data, settings)
    exponent = float(sample.lyapunov_exponents.mean())
    return MapEstimate(**vars(estimate), lyapunov_exponent=exponent, period=None)


def _measure_cycle(cycle: Cycle, partition: float, settings: MapSettings) -> MapEstimate:
    codes = primitive_cycle((cycle.values > partition).astype(np.uint8))
    data = join([np.resize(codes, len(codes) + LONGEST_WORD)], 2)
    return MapEstimate(
        **vars(complete_estimate(cycle_limits(codes), data, settings)),
        lyapunov_exponent=cycle.lyapunov_exponent,
        period=len(cycle.values),
    )


def _settle(
    sample: Itineraries, settings: MapSettings, *, generating: bool
) -> tuple[Limits, Joined]:
    """Count the words of more and more orbits, until the errors are small enough."""
    exponents = sample.lyapunov_exponents
    everything = settings.tolerance == 0 or settings.word_length or settings.history_length
    lanes = LANES if everything else -(-_FIRST_SAMPLE // sample.length)
    while True:
        data = join(unpack_bits(sample.words[:lanes], sample.length), 2)
        known_rate = max(exponents[:lanes].mean(), 0.0) if generating else None
        limits = find_limits(data, least_count=_LEAST_COUNT, known_rate=known_rate)
        rate_error = 0 if generating else limits.entropy_rate_error
        error = max(limits.excess_entropy_error, rate_error / _RATE_TOLERANCE_SHARE)
        if lanes >= LANES or error <= settings.tolerance:
            break
        lanes *= _GROWTH
    if generating:
        limits = replace(
            limits,
            entropy_rate=min(max(float(exponents.mean()), 0.0), 1.0),
            entropy_rate_error=float(exponents.std(ddof=1)) / math.sqrt(LANES),
            method="Lyapunov exponent and context tree",
        )
    return limits, data


def _work(name: str, tent: bool, points: pd.DataFrame, settings: MapSettings) -> Work:
    chaotic = points[name].to_numpy() > (1 if tent else 3.5699)
    everything = settings.tolerance == 0 or settings.word_length or settings.history_length
    typical = np.where(points["partition"] == 0.5, 5e5, 4e6)
    counted = settings.symbols if everything else np.minimum(settings.symbols, typical)
    seconds = 1e-3 + 2e-10 * settings.symbols + 1.5e-8 * counted
    return Work(seconds=np.where(chaotic, seconds, 3e-4), megabytes=1.2e-5 * settings.symbols)


def _portrait(name: str, tent: bool, batch: Batch, _settings: MapSettings) -> Orbit:
    rule = UnimodalMap(tent, float(batch.points[name].iloc[0]))
    start = points_on_attractor(rule, batch.seeds[0])[0]
    return Orbit(orbit(rule, start, _PORTRAIT_LENGTH), float(batch.points["partition"].iloc[0]))
