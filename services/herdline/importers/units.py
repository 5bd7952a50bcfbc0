"""The units that a column's numbers may come in."""

import re
import unicodedata
from dataclasses import dataclass


@dataclass(frozen=True)
class Unit:
    """A number in this unit, times `scale` plus `shift`, is in its column's own."""

    name: str
    scale: float = 1
    shift: float = 0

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
        ("s sec secs seconds", 1 / own_s), ("min mins minutes", 60 / own_s), ("h hr hrs hours", 3600 / own_s)
    )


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
    "steps": _units(("steps count n", 1)),
}
UTC = Unit("UTC")
_CLOCKS = {"utc": UTC, "gmt": UTC, "local": Unit("local")}


def units_of(column: str) -> dict[str, Unit]:
    """By `key`; none for a column of text. A time's unit is its clock."""
    if column in ("time", "date", "end", "left"):
        return _CLOCKS
    ending = re.sub(r"(_c|_pct|_hpa|_ms)_(min|max)$", r"\1", column).rpartition("_")[2]
    return _BY_ENDING.get(ending, {})


def unit_names(column: str) -> list[str]:
    return list(dict.fromkeys(unit.name for unit in units_of(column).values()))
