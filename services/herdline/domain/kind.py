"""What the declaration of a kind of reading says. The declarations are in `domain/kinds/`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, auto
from functools import cached_property

import polars as pl

from herdline.domain.farm import Subject

PERIOD_S_MAX = 25 * 3600
"""The longest local day."""


class Reduce(Enum):
    """How several readings in a step become one value."""

    SUM = auto()
    MEAN = auto()
    MEDIAN = auto()
    MIN = auto()
    MAX = auto()
    LOWEST = auto()
    """The least that any device reported, however little of the step it covers."""
    COVERAGE = auto()
    COUNT = auto()


@dataclass(frozen=True, eq=False)
class Number:
    """A numeric column, and the range outside which a value cannot be true. Its name ends in its unit."""

    name: str
    low: float
    high: float
    reduce: Reduce | None = None
    """With this the column is a variable, and has features."""
    label: str = ""
    """With this the variable is charted."""
    unit: str = ""
    decimals: int = 0
    _: KW_ONLY
    short: str = ""
    """For a narrow column, where the label is too long."""
    also: tuple[str, ...] = ()
    """Other headings that it has in files."""
    units: Mapping[str, float] = field(default_factory=dict)
    """Units beside those that its name's ending gives: their spellings, apart by spaces, and their scale."""
    marks: bool = True
    """Whether a file with this column is of this kind."""
    whole: bool = False
    renamed: str = ""
    """The variable's name, where other kinds have a column of this name too."""
    weight: str = ""
    """The column by which its mean is weighted."""
    hourly: bool = True
    """Whether it is measured often enough to have hourly statistics and a daily rhythm."""
    trends: bool = False
    """Whether its daily features are the full set of rolling statistics, lags and powers."""

    @property
    def variable(self) -> str:
        return self.renamed or self.name


@dataclass(frozen=True)
class Check:
    """When a row is impossible, and why."""

    when: pl.Expr
    why: pl.Expr | str
    columns: tuple[str, ...] = ()
    """The values at fault, where the row's others can be kept."""


@dataclass(frozen=True)
class Sensors:
    """What sends a kind, for the Sensors page."""

    title: str
    quiet_after_us: int
    occasional: bool = False
    """It reports only when an animal comes to it, so it has no coverage."""


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    subjects: tuple[Subject, ...]
    numbers: tuple[Number, ...] = ()
    _: KW_ONLY
    texts: tuple[str, ...] = ()
    dates: tuple[str, ...] = ()
    """The texts that are dates, as in 2024-03-31."""
    times: tuple[str, ...] = ()
    """Times beside `time` itself. In a table each is an integer column `NAME_us`."""
    also: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Other headings that its texts and times have in files."""
    has_period: bool = False
    counted: tuple[str, ...] = ()
    """The numbers that mean nothing without a period."""
    required: tuple[str, ...] = ()
    """Columns that every row needs; such a row is taken whole or not at all. With none, any one value will do."""
    stations: bool = False
    """Its devices stand still and an animal goes from one to another, so their amounts add up."""
    visits: bool = False
    """Its visits are counted, and an animal that made none while its barn did had zero."""
    sensors: Sensors | None = None
    checks: Callable[[int], Iterable[Check]] = lambda now_us: ()
    """What else is impossible, beside a number outside its range."""

    def __repr__(self) -> str:
        return f"<kind {self.name}>"

    @cached_property
    def number_names(self) -> tuple[str, ...]:
        return tuple(number.name for number in self.numbers)

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """What it measures of its subject. A battery's level is about the device."""
        return tuple(n.variable for n in self.numbers if n.reduce and n.name != BATTERY_PCT.name)

    @property
    def id_columns(self) -> tuple[str, ...]:
        return (*(subject.value for subject in self.subjects if subject is not Subject.FARM), "device")

    @property
    def value_columns(self) -> tuple[str, ...]:
        return (*self.number_names, *self.texts, *(f"{name}_us" for name in self.times))


BATTERY_PCT = Number(
    "battery_pct", 0, 100, Reduce.LOWEST, "Battery", "%", also=("battery_level",), marks=False, hourly=False
)
STATION_BATTERY_PCT = Number("battery_pct", 0, 100, marks=False)
"""A trough's or a scale's level says nothing of the animal that came to it, so it is no feature of hers."""


def visit_duration(renamed: str) -> Number:
    return Number("duration_s", 0, PERIOD_S_MAX, Reduce.SUM, renamed=renamed, marks=False, hourly=False)


def fits_period(name: str, unit_s: int, period_s: pl.Expr) -> Check:
    """A length of time cannot be longer than the period that it is part of."""
    too_long = (period_s > 0) & (pl.col(name) * unit_s > period_s + 0.5)
    return Check(
        too_long, pl.format(f"{name} {{}} does not fit in a period of {{}} s", name, period_s), (name,)
    )
