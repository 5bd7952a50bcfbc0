"""Messages as the JSON that REST, webhooks and the command line give."""

import json
from functools import cache
from typing import Any

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message

from herdline.wire.text import is_map

_LONG = (FieldDescriptor.CPPTYPE_INT64, FieldDescriptor.CPPTYPE_UINT64)


def to_json(message: Message) -> str:
    """Field names as in the protos, zeros and empty lists written out, and every integer as a number."""
    document = json_format.MessageToDict(
        message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True
    )
    return json.dumps(_unquoted(message.DESCRIPTOR, document))


def _unquoted(message: Any, document: Any) -> Any:
    for field in _with_longs(message):
        if (value := document.get(field.name)) is None:
            continue
        if is_map(field):
            inner = field.message_type.fields_by_name["value"]
            document[field.name] = {key: _number(inner, item) for key, item in value.items()}
        else:
            document[field.name] = (
                [_number(field, v) for v in value] if field.is_repeated else _number(field, value)
            )
    return document


def _number(field: FieldDescriptor, value: Any) -> Any:
    return _unquoted(field.message_type, value) if field.message_type else int(value)


@cache
def _with_longs(message: Descriptor, within: frozenset[Descriptor] = frozenset()) -> list[Any]:
    """The fields that are, or hold, 64-bit integers: protobuf writes those as strings."""
    if message.file.package == "google.protobuf" or message in within:
        return []
    return [
        field
        for field in message.fields
        if field.cpp_type in _LONG
        or (field.message_type and _with_longs(field.message_type, within | {message}))
    ]
