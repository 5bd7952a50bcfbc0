"""One uplink to readings, in the JSON form that `Readings.Ingest` takes."""

from collections import defaultdict
from itertools import islice
from typing import Any

from herdline.domain import kinds
from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.kind import BATTERY_PCT, PERIOD_S_MAX, Kind
from herdline.domain.time import MINUTE_US, SECOND_US, from_us
from herdline.domain.uplinks import Device, Uplink
from herdline.history.readings.batteries import LOOK_BACK_US
from herdline.service.uplinks import columns, fields
from herdline.service.uplinks.samples import Sample, samples_of
from herdline.v1 import uplinks_pb2 as pb

_LEVEL = BATTERY_PCT.name
_STATIONS = (kinds.WEIGHTS, *(kind for kind in kinds.KINDS.values() if kind.stations))
"""Their readings are an animal's visits, so one with only a battery's level would be a visit that nobody made."""
_LEVEL_KINDS = {
    kinds.ACTIVITY: kinds.BATTERY,
    kinds.OWN_KINDS[Subject.ANIMAL]: kinds.BATTERY,
    kinds.OWN_KINDS[Subject.BARN]: kinds.CLIMATE,
}
"""Where a battery's level goes by itself, if not in a reading of the device's own kind."""
_ROUNDED_FROM_US, _DRIFT_US_MAX = 5 * MINUTE_US, 2 * MINUTE_US
_FIELDS_LISTED_MAX = 20


class Mapped:
    """What an uplink gives under its device type. Making one updates what is remembered of the device."""

    def __init__(self, device_type: pb.DeviceType, uplink: Uplink, device: Device, now_us: int) -> None:
        self.problems: list[str] = []
        self.understood = False
        """Whether any value was read. If not, and there are problems, another mapping may do better."""
        self._device = device
        self._values: dict[tuple[Kind, str, int, int], dict[str, float]] = defaultdict(dict)
        own_level = any(c.column == _LEVEL for mapping in device_type.readings for c in mapping.columns)
        # The network's level is a second estimate, and the two would take turns.
        if uplink.battery and device_type.readings and not own_level:
            self._add_level(kinds.KINDS[device_type.readings[0].kind], *uplink.battery)
        mappings = [m for m in device_type.readings if not m.ports or uplink.port in m.ports]
        if uplink.decoded is None or not mappings:
            return
        received_us, found = device.first_received_us(uplink), False
        for mapping in mappings:
            for sample in samples_of(mapping, uplink.decoded, received_us, now_us, self.problems):
                found = True
                self._add_sample(mapping, sample)
        if not (found or self.problems):
            self.problems.append(f"it has none of the fields of {device_type.name!r}; {contents(uplink)}")

    def readings(self) -> list[tuple[str, dict[str, Any]]]:
        """Each with the name of its kind."""
        found = []
        for (kind, animal, time_us, period_s), values in self._values.items():
            reading: dict[str, Any] = {"device": self._device.name, "time": from_us(time_us).isoformat()}
            reading |= {name: given for name, given in (("animal", animal), ("period_s", period_s)) if given}
            level = self._device.battery
            if kind in _STATIONS and level and abs(time_us - level[0]) < LOOK_BACK_US:
                reading[_LEVEL] = level[1]
            if kind in kinds.OWN_KINDS.values():
                found += [(kind.name, reading | {"variable": n, "value": v}) for n, v in values.items()]
            else:
                found.append((kind.name, reading | values))
        return found

    def _add_sample(self, mapping: pb.ReadingMapping, sample: Sample) -> None:
        kind, values = kinds.KINDS[mapping.kind], {}
        for column in mapping.columns:
            try:
                sent = fields.as_number(column.field, sample.values[column.field])
            except InvalidError as error:
                self.problems.append(str(error))
                continue
            if sent is None or sent in column.missing:
                continue
            self.understood = True
            if column.cumulative:
                self._add_rise(kind, column, sample.time_us, sent)
            else:
                values[column.column] = columns.converted(column, sent)
        if values.keys() == {_LEVEL}:
            self._add_level(kind, sample.time_us, values[_LEVEL])
        elif values:
            start_us = sample.time_us - (0 if mapping.time_is_start else sample.period_s * SECOND_US)
            animal = fields.as_text(sample.values.get(mapping.animal_field))
            self._values[kind, animal, start_us, sample.period_s] |= values

    def _add_level(self, kind: Kind, time_us: int, level: float) -> None:
        if kind not in _STATIONS:
            self._values[_LEVEL_KINDS.get(kind, kind), "", time_us, 0][_LEVEL] = level
        elif not 0 <= level <= 100:
            self.problems.append(f"{_LEVEL} {level:g} is outside 0 to 100")
        elif not self._device.battery or self._device.battery[0] <= time_us:
            self._device.battery = time_us, level

    def _add_rise(self, kind: Kind, column: pb.ColumnMapping, time_us: int, total: float) -> None:
        """A reading for the time since the last total. The first total, and one that has started again, give none."""
        key = f"{kind.name}.{column.column} {column.field}"
        if not (last := self._device.totals.get(key)):
            self._device.totals[key] = time_us, time_us, total
            return
        last_us, start_us, before = last
        end_us = _period_end_us(start_us, last_us, time_us)
        # An older total's rise is already in the reading that a later one gave.
        if time_us <= last_us or (period_s := (end_us - start_us) // SECOND_US) <= 0:
            return
        self._device.totals[key] = time_us, end_us, total
        if period_s > PERIOD_S_MAX and total > before:
            self.problems.append(f"{column.field} rose by {total - before:g} in over a day with no uplink")
        elif period_s <= PERIOD_S_MAX and total >= before:
            rise = columns.converted(column, total) - columns.converted(column, before)
            self._values[kind, "", start_us, period_s][column.column] = round(rise, 6)


def _period_end_us(start_us: int, last_us: int, time_us: int) -> int:
    """Periods follow on from each other and last whole minutes, for as long as that keeps near the clock.

    Uplinks come a few seconds early or late. A period of 3,601 s would be in no hourly feature, and one of
    3,599 s could not hold 60 minutes of lying.
    """
    end_us = start_us + round((time_us - last_us) / MINUTE_US) * MINUTE_US
    return (
        end_us
        if time_us - last_us >= _ROUNDED_FROM_US and abs(end_us - time_us) <= _DRIFT_US_MAX
        else time_us
    )


def contents(uplink: Uplink) -> str:
    """For a reason: what a mapping could take from it."""
    if uplink.decoded is None:
        return "it gives the battery's level"
    if not uplink.decoded:
        return "the network server decoded nothing: give the device a codec, or payload formatter, there"
    paths = ", ".join(
        repr(path[:60])[1:-1] for path in islice(fields.paths_in(uplink.decoded), _FIELDS_LISTED_MAX)
    )
    return f"on port {uplink.port} it has {paths}"
