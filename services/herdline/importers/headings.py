"""Which of Herdline's columns a file's heading stands for, and in which unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from herdline.domain.errors import InvalidError
from herdline.domain.kinds import KINDS
from herdline.importers.units import Unit, key, unit_names, units_of, words

NUMBERS = {name for kind in KINDS.values() for name in kind.number_names} | {"period_s"}
COLUMNS = NUMBERS | {"time", "date"}
COLUMNS |= {name for kind in KINDS.values() for name in (*kind.id_columns, *kind.texts, *kind.times)}

_OTHER_NAMES = {
    "animal": "animal_id animal_no animal_number cow cow_id cow_no cow_number tag tag_id ear_tag vid",
    "barn": "barn_id pen pen_id house shed room section",
    "device": "device_id sensor sensor_id collar collar_id",
    "time": "timestamp date_time start start_time",
    "end": "end_time",
    "eid": "rfid electronic_id",
    "behavior": "behaviour",
    "birth_date": "date_of_birth dob born",
    "weight_kg": "live_weight body_weight",
    "water_l": "water_intake",
    "feed_kg": "feed_intake",
    "dmi_kg": "dry_matter_intake",
    "body_temp_c": "body_temperature",
    "temp_c": "temperature air_temperature",
    "temp_c_min": "temp_min min_temp tmin min_temperature temperature_min",
    "temp_c_max": "temp_max max_temp tmax max_temperature temperature_max",
    "outdoor_temp_c": "outdoor_temperature outside_temperature outside_temp",
    "rh_pct": "humidity relative_humidity",
    "outdoor_rh_pct": "outdoor_humidity outside_humidity",
    "nh3_ppm": "ammonia",
    "wind_ms": "wind_speed",
    "precip_mm": "precipitation rain rainfall",
    "radiation_wm2": "solar_radiation",
    "rumination_min": "ruminating rumination_time",
    "feeding_min": "eating feeding_time eating_time",
    **{
        f"{stem}_{unit}_{end}": f"{stem}_{end} {end}_{stem}"
        for stem, unit in (("rh", "pct"), ("wind", "ms"), ("pressure", "hpa"))
        for end in ("min", "max")
    },
    **{f"{axis}_g": f"acc_{axis} accel_{axis} accelerometer_{axis}" for axis in "xyz"},
}
_EXACT = {key(column): column for column in COLUMNS}
_STEMS = {key(name): column for column, names in _OTHER_NAMES.items() for name in names.split()}
_STEMS |= {key(column): column for column in COLUMNS - NUMBERS} | {"steps": "steps"}
_STEMS |= {
    key(column.rpartition("_")[0]): column
    for column in NUMBERS
    if "_" in column and column.rpartition("_")[0] not in NUMBERS and units_of(column)
}
_ONE_USUAL_UNIT = ("_pct", "_ppm", "_ugm3", "_lux")


class Claim(IntEnum):
    """Where two headings stand for one column, the higher claim wins."""

    NO_UNIT = 0
    OTHER_NAME = 1
    OWN_NAME = 2
    MAPPED = 3


@dataclass(frozen=True)
class Meaning:
    column: str
    """Empty for a heading that `--map` leaves out."""
    claim: Claim
    unit: Unit | None = None
    """None where only the column's name gives it."""


class Vocabulary:
    """Herdline's names, other usual ones, and those that `--map` gives."""

    def __init__(self, mappings: Sequence[str]) -> None:
        self._mappings = mappings
        self._mapped = dict(_mapping(text) for text in mappings)

    def meaning(self, heading: str) -> Meaning | None:
        parts = words(heading)
        whole = "".join(parts)
        if whole in self._mapped:
            return self._mapped[whole]
        if whole in _EXACT:
            return Meaning(_EXACT[whole], Claim.OWN_NAME)
        if column := _STEMS.get(whole):
            needs_unit = column in NUMBERS and not any(unit in column for unit in _ONE_USUAL_UNIT)
            return Meaning(column, Claim.NO_UNIT if needs_unit else Claim.OTHER_NAME)
        for cut in range(min(len(parts) - 1, 4), 0, -1):
            column = _STEMS.get("".join(parts[:cut]))
            if column and (unit := units_of(column).get("".join(parts[cut:]))):
                return Meaning(column, Claim.OTHER_NAME, unit)
        return None

    def unused(self, headings: Sequence[str]) -> list[str]:
        """Notes, not errors, since one `--map` may be meant for another of several files."""
        keys = set(map(key, headings))
        return [
            f'--map "{text}" matches no heading' for text in self._mappings if _mapping(text)[0] not in keys
        ]

    def fitness(self, cells: Sequence[str]) -> tuple[int, int]:
        """Greatest for the row that holds the headings, not a title, a note or data."""
        filled = [cell for cell in cells if cell.strip()]
        known = len({meaning.column for cell in filled if (meaning := self.meaning(cell))})
        return known if known > 1 else 0, len(filled) if known < 2 else 0


def _mapping(text: str) -> tuple[str, Meaning]:
    heading, equals, target = text.rpartition("=")
    name, _, unit = target.partition(":")
    if not equals or not key(heading):
        raise InvalidError(
            f'--map {text!r}: write HEADING=COLUMN or HEADING=COLUMN:UNIT, as in "Wt=weight_kg:lb"'
        )
    column = _EXACT.get(key(name), "")
    if name.strip() and not column:
        raise InvalidError(
            f"--map {text!r}: there is no column {name!r}; choose from {', '.join(sorted(COLUMNS))}"
        )
    if unit.strip() and key(unit) not in units_of(column):
        raise InvalidError(f"--map {text!r}: {column} takes {', '.join(unit_names(column)) or 'no unit'}")
    return key(heading), Meaning(column, Claim.MAPPED, units_of(column).get(key(unit)))
