"""Messages, as protobuf or JSON, to checked readings. A bad reading never takes its neighbors with it."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from herdline.domain.errors import InvalidError
from herdline.domain.ids import TEXT_CHARS_MAX, clean_id
from herdline.domain.kinds import ACCELERATION, BATTERY, KINDS, LABELS, Kind, battery
from herdline.domain.readings import Readings, Reject, Signal, schema, to_milli_g
from herdline.domain.time import EARLIEST_US, FOREVER_US, SECOND_US
from herdline.domain.validation import CLOCK_SKEW_US, TOO_EARLY, TOO_LATE, admit
from herdline.v1 import readings_pb2 as pb
from herdline.wire import json_input
from herdline.wire.times import stamp, stamp_us

MESSAGE_BYTES_MAX = 4_000_000
READINGS_MAX = 100_000
"""In one message."""
_ROW_BITS = 32
_TIME_CHARS_MAX = 40
_PLAIN = frozenset((str, int, float))
_remembered_time = lru_cache(4096)(json_input.parse_time)

Numbered = list[tuple[int, Any]]


def decode(messages: Sequence[bytes | pb.ReadingBatch], now_us: int) -> Readings:
    """All the messages as one batch, in their order. `to_reject` tells where a reject's row was."""
    readings = Readings()
    found: dict[Kind, Numbered] = defaultdict(list)
    for number, message in enumerate(messages):
        try:
            for kind, rows in _split(message, number << _ROW_BITS, readings.rejects).items():
                found[kind] += rows
        except InvalidError as error:
            readings.rejects.append(Reject("", number << _ROW_BITS, str(error)))
    if blocks := found.pop(ACCELERATION, None):
        for kind, carried in _admit_blocks(readings, blocks, now_us).items():
            readings.accepted -= len(carried)
            found[kind] += carried
    for kind, rows in found.items():
        admit(readings, kind, _table(kind, rows), now_us)
    readings.rejects.sort(key=lambda reject: (reject.row >> _ROW_BITS, reject.kind, reject.row))
    return readings


def to_reject(reject: Reject, numbers: Sequence[int]) -> pb.Reject:
    """`numbers` are what the sender knows the decoded messages by."""
    message, index = divmod(reject.row, 1 << _ROW_BITS)
    return pb.Reject(
        kind=reject.kind,
        index=index,
        reason=reject.reason,
        partial=reject.partial,
        message=numbers[message],
        animal=reject.animal,
        barn=reject.barn,
        device=reject.device,
        time=None if reject.time_us is None else stamp(reject.time_us),
    )


def from_reject(told: pb.Reject) -> Reject:
    """As history keeps it, with its position in its own message for a row."""
    time_us = stamp_us(told.time) if told.HasField("time") else None
    return Reject(
        told.kind, told.index, told.reason, told.partial, told.animal, told.barn, told.device, time_us
    )


def _refused(kind_name: str, row: int, reason: str, item: Any, partial: bool = False) -> Reject:
    """For a reading that reached no table: a block of acceleration, or any JSON value."""
    given = item if isinstance(item, dict) else {}
    names = [given.get(name, getattr(item, name, "")) for name in ("animal", "barn", "device")]
    animal, barn, device = (
        n[:TEXT_CHARS_MAX] if isinstance(n, str) and n.isprintable() else "" for n in names
    )
    time_us = stamp_us(item.time) if hasattr(item, "time") else 0
    return Reject(
        kind_name, row, reason, partial, animal, barn, device, time_us if 0 < time_us < FOREVER_US else None
    )


def _split(message: bytes | pb.ReadingBatch, first_row: int, rejects: list[Reject]) -> dict[Kind, Numbered]:
    if isinstance(message, bytes):
        if len(message) > MESSAGE_BYTES_MAX:
            raise InvalidError(f"the message is over {MESSAGE_BYTES_MAX:,} bytes; send smaller batches")
        not_json = None
        # A protobuf message can start with these bytes too: "\n{" is a 123-byte block of acceleration.
        if message.removeprefix(b"\xef\xbb\xbf").lstrip()[:1] in (b"{", b"["):
            try:
                return _split_json(json.loads(message), first_row, rejects)
            except (ValueError, RecursionError) as error:
                not_json = f"the message is not valid JSON: {error}"
        try:
            message = pb.ReadingBatch.FromString(message)
        except DecodeError:
            raise InvalidError(
                not_json or "the message is neither a protobuf ReadingBatch nor JSON"
            ) from None
    fields = message.ListFields()
    _check_count(sum(len(items) for _, items in fields))
    if not fields and len(UnknownFieldSet(message)):
        raise InvalidError("the message is protobuf, but not a ReadingBatch")
    return {KINDS[field.name]: list(enumerate(items, first_row)) for field, items in fields}


def _split_json(document: Any, first_row: int, rejects: list[Reject]) -> dict[Kind, Numbered]:
    if not isinstance(document, dict):
        raise InvalidError('a JSON message is an object of lists by kind, as in {"weights": [...]}')
    _check_count(sum(len(items) if isinstance(items, list) else 1 for items in document.values()))
    found: dict[Kind, Numbered] = defaultdict(list)
    batch = pb.ReadingBatch()
    for name, items in document.items():
        if name not in KINDS or not isinstance(items, list | None):
            reason = f"{name[:40]!r} is not a list of readings of a known kind: {', '.join(KINDS)}"
            rejects.append(Reject("", first_row, reason))
            continue
        kind, add = KINDS[name], getattr(batch, name).add
        for row, item in enumerate(items or (), first_row):
            try:
                reading = _from_json(name, item, add)
                found[kind].append((row, reading))
            except InvalidError as error:
                rejects.append(_refused(name, row, str(error), item))
    return found


def _from_json(kind_name: str, item: Any, add: Callable[..., Any]) -> Any:
    """`parse` takes ten times as long, so it gets only what the message's own constructor cannot take."""
    if not isinstance(item, dict):
        raise InvalidError("a reading is a JSON object")
    if _PLAIN.issuperset(map(type, item.values())) and len(str(item.get("time"))) <= _TIME_CHARS_MAX:
        with suppress(InvalidError, ValueError, TypeError, OverflowError, AttributeError):
            return add(**item | {"time": _remembered_time(item.get("time"))})
    if type(item.get("dose")) in (int, float):
        item = item | {"dose": str(item["dose"])}
    return json_input.parse(item, add(), kind_name)


def _check_count(count: int) -> None:
    if count > READINGS_MAX:
        raise InvalidError(f"the message holds over {READINGS_MAX:,} readings; send smaller batches")


def _table(kind: Kind, rows: Numbered) -> pl.DataFrame:
    items = [item for _, item in rows]
    fields, types = items[0].DESCRIPTOR.fields_by_name, schema(kind)

    def column(name: str) -> Iterable[Any]:
        if name.endswith("_us"):
            name = name.removesuffix("_us")
            return (stamp_us(getattr(item, name)) if item.HasField(name) else None for item in items)
        if fields[name].has_presence:
            return (getattr(item, name) if item.HasField(name) else None for item in items)
        return (getattr(item, name) for item in items)

    names = [name for name in types if name.removesuffix("_us") in fields]
    columns = {"row": [row for row, _ in rows], **{name: list(column(name)) for name in names}}
    return pl.DataFrame(columns, {name: types[name] for name in columns})


def _admit_blocks(readings: Readings, blocks: Numbered, now_us: int) -> dict[Kind, Numbered]:
    """Add the good blocks as one signal; return the labels and battery levels that they carry."""
    wearers, starts_us, rates_hz, packed = [], [], [], []
    carried: dict[Kind, Numbered] = defaultdict(list)
    for row, block in blocks:
        try:
            wearer = clean_id("animal", block.animal), clean_id("device", block.device)
            samples, rate_hz, start_us = _packed(block), block.rate_hz, stamp_us(block.time)
            behavior = block.behavior and clean_id("behavior", block.behavior)
            if wearer == ("", ""):
                raise InvalidError("names no animal or device")
            if not 9.5 <= rate_hz <= 105:
                raise InvalidError(f"rate_hz {rate_hz:g} is outside 10 to 100")
            if start_us < EARLIEST_US:
                raise InvalidError(TOO_EARLY if block.HasField("time") else "has no time")
            end_us = start_us + round(len(samples) // 6 * SECOND_US / rate_hz)
            if end_us > now_us + CLOCK_SKEW_US:
                raise InvalidError(TOO_LATE)
        except InvalidError as error:
            readings.rejects.append(_refused(ACCELERATION.name, row, str(error), block))
            continue
        wearers.append(wearer)
        starts_us.append(start_us)
        rates_hz.append(rate_hz)
        packed.append(samples)
        if behavior:
            names = {"animal": block.animal, "device": block.device, "behavior": block.behavior}
            carried[LABELS].append((row, pb.Label(time=block.time, end=stamp(end_us), **names)))
        if block.HasField("battery_pct"):
            if 0 <= block.battery_pct <= 100:
                time = stamp(start_us - start_us % battery.EVERY_US)
                level = pb.Battery(
                    animal=block.animal, device=block.device, time=time, battery_pct=block.battery_pct
                )
                carried[BATTERY].append((row, level))
            else:
                reason = f"battery_pct {block.battery_pct} is outside 0 to 100; the other values were kept"
                readings.rejects.append(_refused(ACCELERATION.name, row, reason, block, partial=True))
    if wearers:
        counts = np.array([len(samples) // 6 for samples in packed])
        wearer_of = np.repeat(np.arange(len(counts)), counts)
        position = np.arange(len(wearer_of)) - np.repeat(counts.cumsum() - counts, counts)
        offset_us = np.rint(position * np.repeat(SECOND_US / np.array(rates_hz), counts)).astype(np.int64)
        milli_g = np.frombuffer(b"".join(packed), "<i2").reshape(-1, 3)
        readings.signals.append(Signal(wearers, wearer_of, np.repeat(starts_us, counts) + offset_us, milli_g))
        readings.accepted += len(wearers)
    return carried


def _packed(block: pb.Acceleration) -> bytes:
    if samples := block.samples_mg:
        if len(samples) % 6 or block.x_g:
            raise InvalidError("samples_mg must be 6 bytes a sample, and given without x_g, y_g and z_g")
        return samples
    if not 0 < len(block.x_g) == len(block.y_g) == len(block.z_g):
        raise InvalidError("needs samples_mg, or x_g, y_g and z_g of one length")
    g = np.array([block.x_g, block.y_g, block.z_g]).T
    if not (np.abs(g) <= 32).all():
        raise InvalidError("a sample is outside -32 to 32 g")
    return to_milli_g(g).astype("<i2").tobytes()
