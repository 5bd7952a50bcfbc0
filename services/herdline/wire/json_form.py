"""Messages as the JSON that REST, webhooks and the command line give.

It is protobuf's JSON mapping, by a plan made once for each type: `json_format` works it out again for each value.
"""

from base64 import b64encode
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pydantic_core
from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from herdline.wire.text import is_map

Convert = Callable[[Any], Any]


def to_json(message: Message) -> str:
    """Field names as in the protos, zeros and empty lists written out, and every integer as a number."""
    return pydantic_core.to_json(_document(message), inf_nan_mode="strings").decode()


def _document(message: Any) -> dict[str, Any]:
    document = {}
    for name, optional, convert in _plan(message.DESCRIPTOR):
        if not optional or message.HasField(name):
            document[name] = convert(getattr(message, name)) if convert else getattr(message, name)
    return document


@cache
def _plan(message: Descriptor) -> list[tuple[str, bool, Convert | None]]:
    return [(field.name, field.has_presence, _of_field(field)) for field in message.fields]


def _of_field(field: Any) -> Convert | None:
    if is_map(field):
        if of_value := _of_item(field.message_type.fields_by_name["value"]):
            return lambda items: {key: of_value(items[key]) for key in items}
        return lambda items: {key: items[key] for key in items}
    convert = _of_item(field)
    if not field.is_repeated:
        return convert
    return (lambda items: list(map(convert, items))) if convert else list


def _of_item(field: Any) -> Convert | None:
    """None where the value is written as it is."""
    if field.message_type is Timestamp.DESCRIPTOR:
        return lambda stamp: _time(stamp.seconds, stamp.nanos)
    if field.message_type:
        return (
            json_format.MessageToDict if field.message_type.file.package == "google.protobuf" else _document
        )
    if field.enum_type:
        names = {value.number: value.name for value in field.enum_type.values}
        return lambda number: names.get(number, number)
    if field.type == FieldDescriptor.TYPE_FLOAT:
        # The fewest digits that give the same 32 bits.
        return lambda number: float(str(np.float32(number)))
    if field.type == FieldDescriptor.TYPE_BYTES:
        return lambda data: b64encode(data).decode()
    return None


@lru_cache(4096)
def _time(seconds: int, nanos: int) -> str:
    return Timestamp(seconds=seconds, nanos=nanos).ToJsonString()
