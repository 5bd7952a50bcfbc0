"""The samples in one uplink, each with its time and its period."""

from dataclasses import dataclass
from typing import Any

from herdline.domain.errors import InvalidError
from herdline.domain.kind import PERIOD_S_MAX
from herdline.domain.time import EARLIEST_US, SECOND_US
from herdline.domain.validation import CLOCK_SKEW_US, TOO_EARLY, TOO_LATE
from herdline.service.uplinks import columns, fields
from herdline.v1 import uplinks_pb2 as pb

SAMPLES_MAX = 500


@dataclass(frozen=True)
class Sample:
    time_us: int
    """As the device or the network gave it, which for a period is usually its end."""
    period_s: int
    values: dict[str, Any]
    """By path, as they were decoded."""


def samples_of(
    mapping: pb.ReadingMapping, decoded: dict[str, Any], received_us: int, now_us: int, problems: list[str]
) -> list[Sample]:
    """Oldest first. One whose time cannot be told adds to `problems` instead."""
    found = {path: fields.find(decoded, path) for path in columns.paths_of(mapping)}
    lists = {path: v for path, v in found.items() if fields.has_samples(path) and isinstance(v, list)}
    count = max([1, *map(len, lists.values())])
    if count > SAMPLES_MAX:
        problems.append(f"an uplink may have {SAMPLES_MAX} samples at most")
        return []
    measured = [column.field for column in mapping.columns]
    samples: list[Sample] = []
    for back in range(count):
        values = found | {path: _item(items, back, mapping.newest_first) for path, items in lists.items()}
        # A value beside the list, such as the battery's level, is of the present, and is taken once below.
        values |= {path: None for path in measured if path not in lists}
        _add(samples, problems, mapping, values, back, received_us, now_us)
    _add(samples, problems, mapping, found | dict.fromkeys(lists), None, received_us, now_us)
    return sorted(samples, key=lambda sample: sample.time_us)


def _item(items: list[Any], back: int, newest_first: bool) -> Any:
    return items[back if newest_first else -1 - back] if back < len(items) else None


def _add(
    samples: list[Sample],
    problems: list[str],
    mapping: pb.ReadingMapping,
    values: dict[str, Any],
    back: int | None,
    received_us: int,
    now_us: int,
) -> None:
    """`back` counts a list's samples from the newest. It is None for the values beside the list."""
    if all(values[column.field] is None for column in mapping.columns):
        return
    try:
        period_s = _period_s(mapping, values, back)
        time_us = _time_us(mapping, values, back, received_us, period_s)
        if not EARLIEST_US <= time_us <= now_us + CLOCK_SKEW_US:
            raise InvalidError(TOO_EARLY if time_us < EARLIEST_US else TOO_LATE)
        samples.append(Sample(time_us, period_s, values))
    except InvalidError as error:
        problems.append(str(error))


def _period_s(mapping: pb.ReadingMapping, values: dict[str, Any], back: int | None) -> int:
    path = mapping.period_field
    if (period_s := _seconds(mapping, values, path)) is not None:
        return period_s
    if path and not mapping.period_s and (back is not None or not fields.has_samples(path)):
        raise InvalidError(f"the period's field {path} is missing")
    return mapping.period_s


def _time_us(
    mapping: pb.ReadingMapping, values: dict[str, Any], back: int | None, received_us: int, period_s: int
) -> int:
    path = mapping.time_field or mapping.age_field
    if mapping.time_field:
        own_us = fields.as_time_us(path, values[path], mapping.timezone)
    else:
        age_s = _seconds(mapping, values, path, most_s=received_us // SECOND_US)
        own_us = None if age_s is None else received_us - age_s * SECOND_US
    if back is not None and fields.has_samples(path):
        if own_us is None:
            raise InvalidError(f"a sample has no {path}")
        return own_us
    if own_us is None:
        # The network's time is always the period's end, whatever the device's would have been.
        own_us = received_us - (period_s * SECOND_US if mapping.time_is_start else 0)
    if back and not (mapping.spacing_s or period_s):
        raise InvalidError("several samples need times, and their period is 0")
    return own_us - (back or 0) * (mapping.spacing_s or period_s) * SECOND_US


def _seconds(
    mapping: pb.ReadingMapping, values: dict[str, Any], path: str, most_s: int = PERIOD_S_MAX
) -> int | None:
    if (number := fields.as_number(path, values.get(path))) is None:
        return None
    if not 0 <= (seconds := number * columns.unit_of("duration_s", mapping.duration_unit).scale) <= most_s:
        raise InvalidError(f"{path} {number:g} is outside 0 to {most_s:,} s")
    return round(seconds)
