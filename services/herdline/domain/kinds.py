"""The kinds of reading and their columns. Tables, validation, files and export all follow this."""

from dataclasses import dataclass

from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject


@dataclass(frozen=True)
class Number:
    """A numeric column, and the range outside which a value cannot be true."""

    name: str
    low: float
    high: float


@dataclass(frozen=True)
class Kind:
    name: str
    subjects: tuple[Subject, ...]
    numbers: tuple[Number, ...] = ()
    texts: tuple[str, ...] = ()
    times: tuple[str, ...] = ()
    """Times beside `time` itself. In a table each is an integer column `NAME_us`."""
    has_period: bool = False
    required: tuple[str, ...] = ()
    """Columns that every row needs. Where there are none, a row needs any one value."""

    @property
    def number_names(self) -> tuple[str, ...]:
        return tuple(number.name for number in self.numbers)

    @property
    def id_columns(self) -> tuple[str, ...]:
        return (*(subject.value for subject in self.subjects if subject is not Subject.FARM), "device")

    @property
    def value_columns(self) -> tuple[str, ...]:
        return (*self.number_names, *self.texts, *(f"{name}_us" for name in self.times))


MINUTES = ("active_min", "feeding_min", "rumination_min", "resting_min", "intense_min", "drinking_min")
"""Time budgets that do not overlap. `lying_min` overlaps them, and so is not one."""
COUNTED = (*MINUTES, "steps", "activity_index", "lying_min", "lying_bouts")
"""What a tag counts over a period, and so adds up."""
PERIOD_S_MAX = 25 * 3600
"""The longest local day."""

_ANIMAL = (Subject.ANIMAL,)
_MINUTES = tuple(Number(name, 0, PERIOD_S_MAX / 60) for name in MINUTES)
_DURATION = Number("duration_s", 0, PERIOD_S_MAX)
_BATTERY = Number("battery_pct", 0, 100)
_OUTDOORS = (
    Number("temp_c", -90, 60),
    Number("rh_pct", 0, 100),
    Number("pressure_hpa", 400, 1100),
    Number("wind_ms", 0, 120),
)

ACCELERATION = Kind(
    "acceleration",
    _ANIMAL,
    tuple(Number(axis, -32, 32) for axis in ("x_g", "y_g", "z_g")),
    texts=("behavior",),
    required=("x_g", "y_g", "z_g"),
)
LABELS = Kind("labels", _ANIMAL, texts=("behavior",), times=("end",), required=("behavior", "end_us"))
ACTIVITY = Kind(
    "activity",
    _ANIMAL,
    (
        *_MINUTES,
        Number("steps", 0, 200_000),
        Number("body_temp_c", 20, 46),
        Number("activity_index", 0, 1e9),
        Number("lying_min", 0, PERIOD_S_MAX / 60),
        Number("lying_bouts", 0, 1000),
        Number("rumen_ph", 3, 10),
        _BATTERY,
    ),
    has_period=True,
)
CLIMATE = Kind(
    "climate",
    (Subject.BARN,),
    (
        Number("temp_c", -60, 70),
        Number("rh_pct", 0, 100),
        Number("co2_ppm", 0, 100_000),
        Number("nh3_ppm", 0, 1000),
        Number("pm25_ugm3", 0, 100_000),
        Number("pm10_ugm3", 0, 100_000),
        Number("light_lux", 0, 200_000),
        Number("air_speed_ms", 0, 60),
        Number("outdoor_temp_c", -90, 60),
        Number("outdoor_rh_pct", 0, 100),
        _BATTERY,
    ),
)
WEATHER = Kind(
    "weather",
    (Subject.FARM,),
    (
        *(Number(n.name + suffix, n.low, n.high) for n in _OUTDOORS for suffix in ("", "_min", "_max")),
        Number("precip_mm", 0, 2000),
        Number("radiation_wm2", 0, 2000),
        _BATTERY,
    ),
    has_period=True,
)
WEIGHTS = Kind("weights", _ANIMAL, (Number("weight_kg", 0.01, 2500), _BATTERY))
WATER = Kind("water", _ANIMAL, (Number("water_l", 0, 400), _DURATION, _BATTERY), has_period=True)
FEED = Kind(
    "feed",
    _ANIMAL,
    (
        Number("dmi_kg", 0, 100),
        Number("feed_kg", 0, 300),
        Number("dry_matter_pct", 0, 100),
        _DURATION,
        _BATTERY,
    ),
    has_period=True,
)
MILK = Kind(
    "milk",
    _ANIMAL,
    (
        Number("milk_kg", 0, 150),
        Number("conductivity_mscm", 0.5, 30),
        Number("fat_pct", 0, 25),
        Number("protein_pct", 0, 25),
        Number("lactose_pct", 0, 10),
        Number("somatic_cells_per_ml", 0, 1e8),
        _BATTERY,
    ),
    has_period=True,
)
BATTERY = Kind("battery", _ANIMAL, (_BATTERY,))
EVENTS = Kind(
    "events",
    (Subject.ANIMAL, Subject.BARN),
    (Number("milk_withheld_days", 0, 1000), Number("meat_withheld_days", 0, 1000)),
    texts=("event", "state", "note", "dose"),
    required=("event",),
)
ANIMALS = Kind(
    "animals",
    _ANIMAL,
    (Number("parity", 0, 100),),
    texts=(
        "barn",
        "species",
        "breed",
        "sex",
        "birth_date",
        "production_system",
        "eid",
        "due_date",
        "left_reason",
    ),
    times=("left",),
    required=("animal",),
)

KINDS = {
    kind.name: kind
    for kind in (
        ACCELERATION,
        LABELS,
        ACTIVITY,
        CLIMATE,
        WEATHER,
        WEIGHTS,
        WATER,
        FEED,
        MILK,
        BATTERY,
        EVENTS,
        ANIMALS,
    )
}
"""What users send."""

BUDGETS = Kind(
    "budgets",
    _ANIMAL,
    (*_MINUTES, Number("vm_g", 0, 56), Number("delta_vm_g", 0, 56), Number("collar_coverage", 0, 1)),
    has_period=True,
)
"""Hourly time budgets that Herdline adds up from per-second behavior."""


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        raise InvalidError(f"{name!r} is not a kind of reading: choose from {', '.join(KINDS)}")
    return KINDS[name]
