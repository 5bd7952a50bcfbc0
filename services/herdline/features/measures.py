"""The variables that come straight from readings, and how several readings in a step become one value."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from herdline.domain import kinds
from herdline.domain.kinds import Kind

Floats = NDArray[np.float64]
Columns = Mapping[str, Floats]

VISITS = "visits"
"""Counted among a farm's columns, as `KIND.visits`, once it has sent a reading with no period."""


class Reduce(Enum):
    SUM = auto()
    MEAN = auto()
    MEDIAN = auto()
    MIN = auto()
    MAX = auto()
    COVERAGE = auto()
    COUNT = auto()


@dataclass(frozen=True)
class Measure:
    name: str
    kind: Kind
    reduce: Reduce
    needs: tuple[tuple[str, ...], ...]
    """The farm has this variable if it has all the columns of any one of these."""
    value: Callable[[Columns], Floats]
    weight: str = ""
    """The column by which a mean is weighted, where each of a step's readings has it."""

    def is_in(self, columns: Collection[str]) -> bool:
        return any(all(f"{self.kind.name}.{name}" in columns for name in need) for need in self.needs)


def readings_of(kind: Kind) -> str:
    """The name of the variable that counts a kind's readings."""
    return f"{kind.name}_readings"


def _column(kind: Kind, column: str, reduce: Reduce, name: str = "") -> Measure:
    return Measure(name or column, kind, reduce, ((column,),), lambda c: c[column])


def _either(first: Floats, second: Floats) -> Floats:
    return np.where(np.isnan(first), second, first)


def _visits(kind: Kind) -> Measure:
    needs = ((VISITS,),)
    return Measure(
        f"{kind.name}_visits", kind, Reduce.SUM, needs, lambda c: np.where(c["period_s"], np.nan, 1)
    )


def _weather(name: str) -> list[Measure]:
    low, high = f"{name}_min", f"{name}_max"

    def extreme(column: str) -> Callable[[Columns], Floats]:
        # A whole day's mean says nothing of its extremes.
        return lambda c: _either(c[column], np.where(c["period_s"] > 6 * 3600, np.nan, c[name]))

    def mean(c: Columns) -> Floats:
        return _either(c[name], (c[low] + c[high]) / 2)

    return [
        Measure(name, kinds.WEATHER, Reduce.MEAN, ((name,), (low, high)), mean),
        Measure(low, kinds.WEATHER, Reduce.MIN, ((name,), (low,)), extreme(low)),
        Measure(high, kinds.WEATHER, Reduce.MAX, ((name,), (high,)), extreme(high)),
    ]


def _count(kind: Kind) -> Measure:
    needs = tuple((name,) for name in kind.number_names)
    return Measure(readings_of(kind), kind, Reduce.COUNT, needs, lambda c: np.ones_like(c["period_s"]))


ANIMAL_KINDS = (kinds.ACTIVITY, kinds.BUDGETS, kinds.WATER, kinds.FEED, kinds.WEIGHTS, kinds.MILK)
VISIT_KINDS = (kinds.WATER, kinds.FEED)
WEATHER_LEVELS = ("temp_c", "rh_pct", "pressure_hpa", "wind_ms")
_AMOUNTS = kinds.COUNTED

# Where two share a name, the first with a value wins: what a tag reports comes before what we derive.
MEASURES = (
    *(_column(kinds.ACTIVITY, name, Reduce.SUM) for name in _AMOUNTS),
    _column(kinds.ACTIVITY, "body_temp_c", Reduce.MEAN),
    _column(kinds.ACTIVITY, "rumen_ph", Reduce.MEAN),
    _column(kinds.MILK, "milk_kg", Reduce.SUM),
    *(
        replace(_column(kinds.MILK, name, Reduce.MEAN), weight="milk_kg")
        for name in kinds.MILK.number_names[1:-1]
    ),
    Measure(
        "activity_coverage",
        kinds.ACTIVITY,
        Reduce.COVERAGE,
        tuple((name,) for name in _AMOUNTS),
        lambda c: np.fmax.reduce([c[name] for name in _AMOUNTS]),
    ),
    *(_column(kinds.BUDGETS, name, Reduce.SUM) for name in kinds.MINUTES),
    _column(kinds.BUDGETS, "vm_g", Reduce.MEAN),
    _column(kinds.BUDGETS, "delta_vm_g", Reduce.MEAN),
    _column(kinds.BUDGETS, "collar_coverage", Reduce.COVERAGE, "activity_coverage"),
    _column(kinds.WEIGHTS, "weight_kg", Reduce.MEDIAN),
    _column(kinds.WATER, "water_l", Reduce.SUM),
    _column(kinds.WATER, "duration_s", Reduce.SUM, "water_duration_s"),
    Measure(
        "dmi_kg",
        kinds.FEED,
        Reduce.SUM,
        (("dmi_kg",), ("feed_kg", "dry_matter_pct")),
        lambda c: _either(c["dmi_kg"], c["feed_kg"] * c["dry_matter_pct"] / 100),
    ),
    _column(kinds.FEED, "feed_kg", Reduce.SUM),
    _column(kinds.FEED, "duration_s", Reduce.SUM, "feed_duration_s"),
    *(_visits(kind) for kind in VISIT_KINDS),
    *(_count(kind) for kind in ANIMAL_KINDS),
    *(_column(kinds.CLIMATE, name, Reduce.MEAN) for name in kinds.CLIMATE.number_names[:-1]),
    *(measure for name in WEATHER_LEVELS for measure in _weather(name)),
    _column(kinds.WEATHER, "precip_mm", Reduce.SUM),
    _column(kinds.WEATHER, "radiation_wm2", Reduce.MEAN),
)
