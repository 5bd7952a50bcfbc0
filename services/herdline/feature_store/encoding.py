"""Feast's online format, made for many rows at once.

Features are doubles, which NumPy packs a table at a time. `tests/features/test_online_store.py` holds these
bytes to those of Feast's own writer.
"""

import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache
from typing import Any

import numpy as np
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto
from google.protobuf.message_factory import GetMessages

from herdline.domain.farm import Farm
from herdline.features.measures import Floats

Cell = bytes | None
"""A serialized `feast.types.Value`. An empty one is a gap, and None was never written."""

DOUBLE = np.dtype([("tag", "u1"), ("value", "<f8")])
DOUBLE_TAG = 0x29
_GAP = struct.pack("<Bd", DOUBLE_TAG, np.nan)
_STRING_TYPE = 2


class Type(Enum):
    """The other fields of `feast.types.Value` that are used: each one's number and type."""

    BYTES = 1, FieldDescriptorProto.TYPE_BYTES
    STRING = 2, FieldDescriptorProto.TYPE_STRING
    INT64 = 4, FieldDescriptorProto.TYPE_INT64
    UNIX_TIMESTAMP = 8, FieldDescriptorProto.TYPE_INT64

    def cells(self, values: Iterable[Any]) -> list[bytes]:
        """None is a gap."""
        name = self.name
        return [_Value(**{name: value}).SerializeToString() for value in values]

    def read(self, cell: Cell) -> Any:
        """A gap is 0 or empty."""
        return getattr(_Value.FromString(cell or b""), self.name)


def _value_message() -> Any:
    """Declared here, since importing Feast's own class would import all of Feast."""
    file = FileDescriptorProto(name="value.proto")
    fields = file.message_type.add(name="Value").field
    for kind in Type:
        fields.add(name=kind.name, number=kind.value[0], type=kind.value[1])
    return GetMessages([file])["Value"]


_Value = _value_message()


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


def doubles(cells: Iterable[Cell]) -> Floats:
    return np.frombuffer(b"".join([cell or _GAP for cell in cells]), DOUBLE)["value"].copy()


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
