"""What a device type may map, and a decoded number in its column's unit."""

import math
from collections.abc import Mapping
from typing import Any

from herdline.domain import kinds
from herdline.domain.errors import InvalidError, LimitError
from herdline.domain.farm import Subject, check_timezone
from herdline.domain.kind import BATTERY_PCT, PERIOD_S_MAX, Kind, Reduce
from herdline.domain.own_values import Type, own_variables
from herdline.importers import units
from herdline.service.uplinks.fields import EACH, has_samples
from herdline.v1 import uplinks_pb2 as pb

_BYTES_MAX = 8000
_PATH_CHARS_MAX = 200
_MAPPABLE = [
    name
    for name, kind in kinds.KINDS.items()
    if kind in (kinds.BATTERY, *kinds.OWN_KINDS.values()) or (kind.sensors and kind is not kinds.ACCELERATION)
]


def converted(column: pb.ColumnMapping, sent: float) -> float:
    value = sent * (column.scale if column.HasField("scale") else 1) + column.offset
    if column.HasField("full"):
        value = min(max(100 * (value - column.empty) / (column.full - column.empty), 0), 100)
    unit = unit_of(column.column, column.unit)
    return round(value * unit.scale + unit.shift, 6)


def unit_of(column: str, name: str) -> units.Unit:
    if not name:
        return units.Unit("")
    known = {key: u for key, u in units.units_of(column).items() if not (u.is_clock_face or u.is_daily)}
    if units.key(name) not in known:
        choices = ", ".join(dict.fromkeys(unit.name for unit in known.values())) or "none"
        raise InvalidError(f"{name!r} is not a unit of {column}: choose from {choices}, or give a scale")
    return known[units.key(name)]


def check(device_type: pb.DeviceType, farm_settings: Mapping[str, Any]) -> None:
    """Refuse a mapping that could only lose or distort its readings."""
    if device_type.ByteSize() > _BYTES_MAX:
        raise LimitError(f"a device type may have {_BYTES_MAX:,} bytes at most")
    for mapping in device_type.readings:
        if mapping.kind not in _MAPPABLE:
            raise InvalidError(f"uplinks cannot give {mapping.kind!r}: choose from {', '.join(_MAPPABLE)}")
        kind = kinds.KINDS[mapping.kind]
        if not mapping.columns or len({column.column for column in mapping.columns}) < len(mapping.columns):
            raise InvalidError(f"the mapping of {kind.name} needs columns, each of them once")
        _check_paths(mapping)
        _check_times(kind, mapping)
        for column in mapping.columns:
            _check_column(kind, mapping, column, _columns_of(kind, farm_settings))


def paths_of(mapping: pb.ReadingMapping) -> list[str]:
    others = mapping.time_field, mapping.age_field, mapping.period_field, mapping.animal_field
    return [*(column.field for column in mapping.columns), *filter(None, others)]


def _check_paths(mapping: pb.ReadingMapping) -> None:
    for path in paths_of(mapping):
        if not (0 < len(path) <= _PATH_CHARS_MAX and path.isprintable()) or path.split(".").count(EACH) > 1:
            raise InvalidError(f"{path!r} is not a field: write it as air.temperature or samples.*.steps")
    if mapping.animal_field and Subject.ANIMAL not in kinds.KINDS[mapping.kind].subjects:
        raise InvalidError(f"{mapping.kind} is not about an animal, so it takes no animal_field")


def _check_times(kind: Kind, mapping: pb.ReadingMapping) -> None:
    has_period = mapping.period_s or mapping.period_field
    if has_period and not kind.has_period:
        raise InvalidError(f"{kind.name} has no period; for the time between samples, give spacing_s")
    if max(mapping.period_s, mapping.spacing_s) > PERIOD_S_MAX:
        raise InvalidError("period_s and spacing_s may be a day at most")
    if mapping.time_field and mapping.age_field:
        raise InvalidError("give a time_field or an age_field, not both")
    timed = has_samples(mapping.time_field) or has_samples(mapping.age_field)
    if any(map(has_samples, paths_of(mapping))) and not (timed or has_period or mapping.spacing_s):
        raise InvalidError(f"several samples need times: give spacing_s, or a time_field with {EACH}")
    if mapping.timezone:
        check_timezone(mapping.timezone)
    unit_of("duration_s", mapping.duration_unit)


def _columns_of(kind: Kind, farm_settings: Mapping[str, Any]) -> dict[str, bool]:
    """For each column, whether it is an amount. Those of a farm's own kinds are its declared variables."""
    if kind in kinds.OWN_KINDS.values():
        return {n: v.type is Type.AMOUNT for n, v in own_variables(farm_settings, kind.subjects[0]).items()}
    return {number.name: number.reduce is Reduce.SUM for number in kind.numbers}


def _check_column(
    kind: Kind, mapping: pb.ReadingMapping, column: pb.ColumnMapping, is_amount: dict[str, bool]
) -> None:
    name = column.column
    if name not in is_amount:
        choices = f"choose from {', '.join(is_amount)}" if is_amount else "see `herdline variable set`"
        raise InvalidError(f"{kind.name} has no column {name!r}: {choices}")
    if column.unit and kind in kinds.OWN_KINDS.values():
        raise InvalidError(
            f"{name} is the farm's own variable, so Herdline knows no units for it: give a scale"
        )
    unit_of(name, column.unit)
    numbers = column.scale, column.offset, column.empty, column.full
    if not all(map(math.isfinite, numbers)) or (column.HasField("scale") and not column.scale):
        raise InvalidError(f"{name} needs finite numbers, and a scale other than 0")
    if (column.HasField("empty") or column.HasField("full")) and not (
        name == BATTERY_PCT.name and column.HasField("empty") and column.empty < column.full
    ):
        raise InvalidError("empty and full are for battery_pct, and go together, with empty the lower")
    if column.cumulative:
        if not (is_amount[name] and kind.has_period) or mapping.animal_field:
            raise InvalidError(
                f"{name} cannot be cumulative: that is for an amount over a period, with no animal_field"
            )
    elif name in kind.counted and not (mapping.period_s or mapping.period_field):
        raise InvalidError(
            f"{name} is counted over a period: give period_s or period_field, or mark it cumulative"
        )
