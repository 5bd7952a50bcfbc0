"""The variables that come straight from readings, and how several readings in a step become one value."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.kind import Kind, Number
from herdline.domain.kind import Reduce as Reduce
from herdline.domain.kinds.weather import LEVELS

Floats = NDArray[np.float64]
Columns = Mapping[str, Floats]

VISITS = "visits"
"""Counted among a farm's columns, as `KIND.visits`, once it has sent a reading with no period."""


ANIMAL_KINDS = tuple(
    kind
    for kind in kinds.STORED.values()
    if Subject.ANIMAL in kind.subjects and any(n.reduce for n in kind.numbers)
)
"""The kinds that an animal's features are made from."""
VISIT_KINDS = tuple(kind for kind in ANIMAL_KINDS if kind.visits)
WEATHER_LEVELS = LEVELS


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


def _measures(kind: Kind) -> Iterator[Measure]:
    for number in kind.numbers:
        if number.reduce:
            yield _with_stand_ins(_column(kind, number, number.reduce))
    if counted := kind.counted:
        needs = tuple((name,) for name in counted)
        yield Measure(
            f"{kind.name}_coverage",
            kind,
            Reduce.COVERAGE,
            needs,
            lambda c: np.fmax.reduce([c[n] for n in counted]),
        )
    if kind in ANIMAL_KINDS:
        needs = tuple((name,) for name in kind.number_names)
        yield Measure(readings_of(kind), kind, Reduce.COUNT, needs, lambda c: np.ones_like(c["period_s"]))


def _column(kind: Kind, number: Number, reduce: Reduce) -> Measure:
    return Measure(number.variable, kind, reduce, ((number.name,),), lambda c: c[number.name], number.weight)


def _visits(kind: Kind) -> Measure:
    return Measure(
        f"{kind.name}_visits", kind, Reduce.SUM, ((VISITS,),), lambda c: np.where(c["period_s"], np.nan, 1)
    )


def _with_stand_ins(measure: Measure) -> Measure:
    """A few variables can be worked out from other columns where their own is empty."""
    name, level = measure.name, measure.name.removesuffix("_min").removesuffix("_max")

    def otherwise(columns: tuple[str, ...], stand_in: Callable[[Columns], Floats]) -> Measure:
        return replace(
            measure,
            needs=(*measure.needs, columns),
            value=lambda c: np.where(np.isnan(c[name]), stand_in(c), c[name]),
        )

    if name == "dmi_kg":
        return otherwise(("feed_kg", "dry_matter_pct"), lambda c: c["feed_kg"] * c["dry_matter_pct"] / 100)
    if measure.kind is not kinds.WEATHER or level not in WEATHER_LEVELS:
        return measure
    if name == level:
        return otherwise((f"{name}_min", f"{name}_max"), lambda c: (c[f"{name}_min"] + c[f"{name}_max"]) / 2)
    # A whole day's mean says nothing of its extremes.
    return otherwise((level,), lambda c: np.where(c["period_s"] > 6 * 3600, np.nan, c[level]))


MEASURES = (
    *(measure for kind in kinds.STORED.values() for measure in _measures(kind)),
    *map(_visits, VISIT_KINDS),
)
"""Where two share a name, the first with a value wins: what a tag reports comes before what we derive."""
