"""ActiGraph's .gt3x: a zip of `info.txt` and `log.bin`, as its maker's GT3X-File-Format describes them."""

import re
import struct
from collections.abc import Iterator
from datetime import tzinfo
from pathlib import Path
from typing import IO

import numpy as np
import polars as pl
from numpy.typing import NDArray

from herdline.domain.errors import InvalidError
from herdline.domain.time import DAY_US, SECOND_US
from herdline.importers.clocks import offset_at_us
from herdline.importers.formats.archive import open_archive
from herdline.importers.table import ROWS_PER_PART, Parts, Table
from herdline.importers.zones import zone_named

_RECORD = struct.Struct("<BBIH")
"""Separator, type, the device's clock in seconds since 1970, and the payload's size. A checksum follows."""
_SEPARATOR, _PACKED, _EVENT, _PLAIN = 0x1E, 0x00, 0x03, 0x1A
_DAMAGED, _DAMAGED_COUNT = -1, -32_768
"""A record that fails its checksum becomes one sample of this, which is then rejected."""
_FALLS_ASLEEP, _WAKES = b"\x08", b"\x09"
_COUNTS_PER_G = {"NEO": 341, "CLE": 341, "MOS": 256, "TAS": 256}
_BIT_VALUES = np.array([-2048, *(1 << bit for bit in range(10, -1, -1))], np.int16)
_SLEEP_S_MAX = 7 * DAY_US // SECOND_US
_ALL_SLEEP_DAYS_MAX = 366
"""Longer than any device's battery lasts."""

Counts = NDArray[np.int16]
"""[sample, axis]"""


def open_table(path: Path, zone: tzinfo | None) -> Table:
    """`zone`, where given, is believed over the offset that the file states."""
    with open_archive(path) as archive:
        if not {"info.txt", "log.bin"} <= set(archive.namelist()):
            raise InvalidError("this .gt3x file has no log.bin, as old firmware wrote: export it as raw CSV")
        if "calibration.json" in archive.namelist():
            with archive.open("calibration.json") as file:
                if re.search(rb'(?i)"isCalibrated"\s*:\s*false', file.read(100_000)):
                    raise InvalidError(
                        "this device's samples need its maker's calibration: export them as raw CSV"
                    )
        with archive.open("info.txt") as file:
            lines = file.read(100_000).decode(errors="replace").splitlines()
    info = {name.strip(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    try:
        rate_hz = int(info["Sample Rate"])
        scale = float(
            info.get("Acceleration Scale", "").replace(",", ".") or _COUNTS_PER_G[info["Serial Number"][:3]]
        )
        stated = info["TimeZone"].removesuffix(":00")
        clock = zone or zone_named(stated if stated.startswith("-") else f"+{stated.removeprefix('+')}")
        if not (0 < rate_hz <= 1000 and scale > 0):
            raise ValueError
    except (KeyError, ValueError):
        raise InvalidError("the .gt3x file's info.txt lacks its sample rate, scale or time zone") from None

    def read() -> Parts:
        with open_archive(path) as archive, archive.open("log.bin") as log:
            size, row, offset_us = archive.getinfo("log.bin").file_size, 1, None
            for batch in _batches(_seconds(log, rate_hz)):
                if offset_us is None:
                    offset_us = offset_at_us(clock, batch[0][0] * SECOND_US)
                part = _part(batch, rate_hz, scale, offset_us, row)
                row += len(part)
                yield part, min(log.tell() / size, 0.999)
        if row == 1:
            raise InvalidError(
                "log.bin holds no acceleration in a packing that Herdline knows: export it as raw CSV"
            )

    notes = (
        [] if zone else [f"took the device's clock to be {clock}, as the file says; --timezone gives another"]
    )
    return Table(["time", "x_g", "y_g", "z_g"], read, notes=notes)


def _records(log: IO[bytes]) -> Iterator[tuple[int, int, bytes]]:
    while first := log.read(1):
        if first == b"\0":
            continue
        head = first + log.read(_RECORD.size - 1)
        separator, kind, second, size = _RECORD.unpack(head.ljust(_RECORD.size, b"\0"))
        body = log.read(size + 1)
        checksum = np.bitwise_xor.reduce(np.frombuffer(head + body, np.uint8))
        if separator != _SEPARATOR:
            raise InvalidError(f"log.bin is damaged before byte {log.tell():,}: download the device again")
        yield (kind if len(body) > size and checksum == 0xFF else _DAMAGED), second, body[:-1]


def _seconds(log: IO[bytes], rate_hz: int) -> Iterator[tuple[int, Counts]]:
    """In idle sleep the device lies still and writes nothing, so its last sample holds until it wakes."""
    last: tuple[int, Counts] | None = None
    asleep, slept_s = False, 0
    for kind, second, payload in _records(log):
        if kind == _DAMAGED:
            yield second, np.full((1, 3), _DAMAGED_COUNT, np.int16)
            continue
        counts = _counts(kind, payload)
        if asleep and last and (len(counts) or (kind, payload) == (_EVENT, _WAKES)):
            still, asleep = np.repeat(last[1][-1:], rate_hz, axis=0), False
            if 0 < second - last[0] <= _SLEEP_S_MAX:
                slept_s += second - last[0]
                if slept_s * SECOND_US > _ALL_SLEEP_DAYS_MAX * DAY_US:
                    raise InvalidError(f"log.bin holds over {_ALL_SLEEP_DAYS_MAX} days of idle sleep")
                yield from ((slept, still) for slept in range(last[0] + 1, second))
        asleep |= (kind, payload) == (_EVENT, _FALLS_ASLEEP)
        if len(counts):
            last, asleep = (second, counts[:rate_hz].copy()), False
            yield last


def _counts(kind: int, payload: bytes) -> Counts:
    if kind == _PLAIN:
        return np.frombuffer(payload, "<i2", len(payload) // 6 * 3).reshape(-1, 3)
    if kind != _PACKED:
        return np.empty((0, 3), np.int16)
    # Twelve signed bits a value, in the order y, x, z.
    bits = np.unpackbits(np.frombuffer(payload, np.uint8), count=len(payload) * 8 // 36 * 36)
    return (bits.astype(np.int16).reshape(-1, 3, 12) @ _BIT_VALUES)[:, [1, 0, 2]]


def _batches(seconds: Iterator[tuple[int, Counts]]) -> Iterator[list[tuple[int, Counts]]]:
    batch, samples = [], 0
    for second in seconds:
        batch.append(second)
        samples += len(second[1])
        if samples >= ROWS_PER_PART:
            yield batch
            batch, samples = [], 0
    if batch:
        yield batch


def _part(
    batch: list[tuple[int, Counts]], rate_hz: int, scale: float, offset_us: int, row: int
) -> pl.DataFrame:
    within_us = np.arange(rate_hz) * SECOND_US // rate_hz - offset_us
    time_us = np.concatenate([second * SECOND_US + within_us[: len(counts)] for second, counts in batch])
    g = np.concatenate([counts for _, counts in batch]) / scale
    columns = {
        "0": pl.Series(time_us).cast(pl.Datetime("us", "UTC")),
        "1": g[:, 0],
        "2": g[:, 1],
        "3": g[:, 2],
    }
    reason = pl.when(pl.col("1") == _DAMAGED_COUNT / scale).then(pl.lit("a record of log.bin is damaged"))
    return pl.DataFrame(columns).with_columns(row=pl.int_range(row, row + len(g)), reason=reason)
