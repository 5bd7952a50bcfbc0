"""Feast's online format, made for many rows at once.

Its own writer builds a protobuf object for each value. `tests/features/test_online_store.py` holds these
bytes to that writer's.
"""

import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache
from typing import Any

import numpy as np

from herdline.domain.farm import Farm
from herdline.features.measures import Floats

Cell = bytes | None
"""A serialized `feast.types.Value`. An empty one is a gap, and None was never written."""

DOUBLE = np.dtype([("tag", "u1"), ("value", "<f8")])
DOUBLE_TAG = 0x29
_GAP = struct.pack("<Bd", DOUBLE_TAG, np.nan)
_STRING_TYPE = 2


class Type(Enum):
    """The other fields of `feast.types.Value` that are used, by their tags on the wire."""

    BYTES = b"\x0a"
    STRING = b"\x12"
    INT64 = b"\x20"
    UNIX_TIMESTAMP = b"\x40"

    def cells(self, values: Iterable[Any]) -> list[bytes]:
        """None is a gap."""
        tag = self.value
        if self is Type.STRING:
            values = map(str.encode, values)
        elif self is not Type.BYTES:
            return [b"" if value is None else tag + _varint(value) for value in values]
        return [b"".join((tag, _varint(len(value)), value)) for value in values]


@dataclass(frozen=True)
class Rows:
    """Rows of one feature view."""

    view: str
    keys: list[bytes]
    stamps_us: list[int]
    columns: Mapping[str, tuple[Type, Sequence[Any]]]
    number_names: tuple[str, ...] = ()
    numbers: Floats = field(default_factory=lambda: np.empty((0, 0)))
    """`[row, name]`, NaN for a gap."""


def entity_keys(columns: Sequence[str], farm: Farm, subjects: Iterable[str]) -> list[bytes]:
    """Version 3 of Feast's keys. The columns are the tenant, the farm and, if there is a third, the subject."""
    before, after = _around_subject(tuple(columns), farm.tenant, farm.name)
    return [before + _sized(subject) + after if len(columns) > 2 else before for subject in subjects]


def integer(cell: Cell) -> int:
    """An INT64 or a UNIX_TIMESTAMP; 0 for a gap."""
    number = 0
    for byte in reversed((cell or b"")[1:]):
        number = number << 7 | byte & 0x7F
    return number - (number >> 63 << 64)


def content(cell: Cell) -> bytes:
    """What a BYTES or a STRING holds."""
    if not cell:
        return b""
    end = 1
    while cell[end] & 0x80:
        end += 1
    return cell[end + 1 :]


def doubles(cells: Iterable[Cell]) -> Floats:
    return np.frombuffer(b"".join([cell or _GAP for cell in cells]), DOUBLE)["value"].copy()


@lru_cache(4096)
def _varint(number: int) -> bytes:
    number, encoded = number & (1 << 64) - 1, bytearray()
    while number > 0x7F:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*encoded, number])


def _sized(text: str) -> bytes:
    encoded = text.encode()
    return struct.pack("<II", _STRING_TYPE, len(encoded)) + encoded


@lru_cache(4096)
def _around_subject(columns: tuple[str, ...], tenant: str, farm: str) -> tuple[bytes, bytes]:
    """A key is the count of its columns, their names in order, then their values in that order."""
    known, names = {"tenant": tenant, "farm": farm}, sorted(columns)
    parts = [struct.pack("<I", len(names)) + b"".join(map(_sized, names))]
    for name in names:
        if name in known:
            parts[-1] += _sized(known[name])
        else:
            parts.append(b"")
    return parts[0], b"".join(parts[1:])
