"""The units that a column's numbers may come in."""

import re
import unicodedata
from dataclasses import KW_ONLY, dataclass, replace
from functools import cache

from herdline.domain.kind import Reduce
from herdline.domain.kinds import STORED

CLOCK_FACE = "h:mm:ss"


@dataclass(frozen=True)
class Unit:
    """A number in this unit, times `scale` plus `shift`, is in its column's own."""

    name: str
    scale: float = 1
    shift: float = 0
    _: KW_ONLY
    is_daily: bool = False
    """Whether it is an amount per day, such as kg/day."""

    @property
    def is_clock_face(self) -> bool:
        """Whether its cells are written like 8:30."""
        return self.name in (CLOCK_FACE, "h:mm", "m:ss")

    @property
    def converts(self) -> bool:
        return (self.scale, self.shift) != (1, 0)


def words(text: str) -> list[str]:
    """Lowercase letters and digits, split at anything else and at camel case."""
    text = unicodedata.normalize("NFKC", text.replace("º", "°")).replace("μ", "u").replace("%", " pct ")
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())


def key(text: str) -> str:
    """The same for `m/s²` and `M/S2`, or for `Weight (kg)` and `weight_kg`."""
    return "".join(words(text))


def _units(*rows: tuple[str, *tuple[float, ...]]) -> dict[str, Unit]:
    """Each row is a unit's spellings, then its scale and any shift."""
    return {key(name): Unit(row[0].split()[0], *row[1:]) for row in rows for name in row[0].split()}


def _durations(own_s: int) -> dict[str, Unit]:
    return _units(
        ("s sec secs seconds", 1 / own_s),
        ("min mins minutes", 60 / own_s),
        ("h hr hrs hour hours", 3600 / own_s),
        (f"{CLOCK_FACE} hh:mm:ss", 1),
        ("h:mm hh:mm", 1),
        ("m:ss mm:ss", 1),
    )


_THOUSANDS = [
    f"{k}{per}"
    for k in ("1000", "x1000", "000", "000s", "10³", "x10³", "k", "thousand", "thousands")
    for per in ("/ml", "cells/ml", "")
]
_BY_ENDING = {
    "kg": _units(("kg kgs kilograms", 1), ("lb lbs pounds", 0.45359237), ("g grams", 0.001)),
    "c": _units(("°C degC celsius", 1), ("°F degF fahrenheit", 5 / 9, -160 / 9), ("K kelvin", 1, -273.15)),
    "g": _units(("g", 1), ("m/s²", 1 / 9.80665), ("mg", 0.001)),
    "l": _units(
        ("l liters litres kg", 1), ("gal gallons usgal", 3.785411784), ("impgal", 4.54609), ("ml", 0.001)
    ),
    "min": _durations(60),
    "s": _durations(1),
    "pct": _units(("% percent %RH", 1), ("fraction", 100)),
    "hpa": _units(("hPa mbar mb", 1), ("inHg", 33.86389), ("kPa", 10), ("Pa", 0.01), ("mmHg", 1.333224)),
    "ms": _units(
        ("m/s", 1),
        ("mph", 0.44704),
        ("km/h kph", 1 / 3.6),
        ("kn kt knots", 1852 / 3600),
        ("ft/min fpm", 0.00508),
    ),
    "mm": _units(("mm", 1), ("in inch inches", 25.4), ("cm", 10)),
    "wm2": _units(
        ("W/m²", 1), ("MJ/m²/day", 1e6 / 86_400), ("kWh/m²/day", 1000 / 24), ("MJ/m²/h", 1e6 / 3600)
    ),
    "ppm": _units(("ppm", 1), ("ppb", 0.001)),
    "ugm3": _units(("µg/m³", 1), ("mg/m³", 1000)),
    "lux": _units(("lux lx", 1)),
    "mscm": _units(("mS/cm", 1), ("µS/cm", 0.001), ("S/m", 10)),
    "per_ml": _units(("cells/ml /ml per_ml", 1), (" ".join([*_THOUSANDS, "cells/µl"]), 1000)),
    "days": _units(("days day d", 1), ("h hr hrs hours", 1 / 24)),
    "steps": _units(("steps count n", 1)),
}
_ONE_USUAL_UNIT = ("pct", "ppm", "ugm3", "lux", "mscm", "steps")
_PER_DAY = ("/day", "/d", " per day", "/24h")

LOCAL = Unit("local")
_CLOCKS = {"utc": Unit("UTC"), "gmt": Unit("UTC"), "local": LOCAL}
TIMES = {"time", "date", *(name for kind in STORED.values() for name in kind.times)}


@cache
def units_of(column: str) -> dict[str, Unit]:
    """By `key`; none for a column of text. A time's unit is its clock."""
    if column in TIMES:
        return _CLOCKS
    numbers = [number for kind in STORED.values() for number in kind.numbers if number.name == column]
    units = _BY_ENDING.get(_ending(column), {}) | _units(*(row for n in numbers for row in n.units.items()))
    if any(number.reduce is Reduce.SUM for number in numbers):
        units |= {
            name + key(per): replace(unit, is_daily=True) for name, unit in units.items() for per in _PER_DAY
        }
    return units


def unit_names(column: str) -> list[str]:
    return list(dict.fromkeys(unit.name for unit in units_of(column).values()))


def needs_unit(column: str) -> bool:
    """Whether a heading that gives no unit, such as Weight, could be in several."""
    return _ending(column) not in ("", *_ONE_USUAL_UNIT)


def stem_of(column: str) -> str:
    """Its name without its unit."""
    return column.removesuffix(f"_{_ending(column)}")


def _ending(column: str) -> str:
    """The unit in its name, or nothing. In temp_c_min, min is not minutes."""
    name = "_" + re.sub(r"(_c|_pct|_hpa|_ms)_(min|max)$", r"\1", column)
    return next((ending for ending in _BY_ENDING if name.endswith(f"_{ending}")), "")
