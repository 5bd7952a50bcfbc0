"""`to_json` against protobuf's own JSON mapping, for every message of the API."""

import json
import math

import pytest
from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor as Field
from google.protobuf.message_factory import GetMessageClass

from herdline.service.core import methods
from herdline.wire.json_form import to_json
from herdline.wire.text import is_map

TYPES = {t.full_name: t for method in methods().values() for t in (method.input_type, method.output_type)}
del TYPES["google.api.HttpBody"]  # It is sent as a file.
LONG = 2**53 + 1


def filled(message, number, depth=0):
    if message.DESCRIPTOR.full_name == "google.protobuf.Timestamp":
        message.seconds, message.nanos = 1_800_000_000, 250_000_000
        return message
    values = {
        Field.TYPE_STRING: 'küh "7"\n',
        Field.TYPE_BYTES: b"\xff\x00",
        Field.TYPE_BOOL: True,
        Field.TYPE_FLOAT: number,
        Field.TYPE_DOUBLE: number,
        Field.TYPE_INT64: LONG,
        Field.TYPE_UINT64: LONG,
    }
    for field in message.DESCRIPTOR.fields if depth < 5 else ():
        own = getattr(message, field.name)
        item = field.message_type.fields_by_name["value"] if is_map(field) else field
        if item.message_type:
            part = own["a"] if is_map(field) else own.add() if field.is_repeated else own
            filled(part, number, depth + 1)
        elif is_map(field):
            own["a"] = values.get(item.type, 1)
        elif field.is_repeated:
            own.append(values.get(item.type, 1))
        else:
            setattr(message, field.name, values.get(item.type, 1))
    return message


@pytest.mark.parametrize("number", [None, 0.0, 0.1, 1 / 3, 1e-20, math.nan, -math.inf])
def test_it_is_protobufs_mapping_with_integers_as_numbers(number):
    for name, described in TYPES.items():
        message = GetMessageClass(described)()
        if number is not None:
            filled(message, number)
        theirs = json_format.MessageToJson(
            message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True
        )
        ours = json.loads(to_json(message))
        assert json_format.ParseDict(ours, type(message)()).SerializeToString() == message.SerializeToString()
        # A zero has no marker to find it by, so an empty message is compared with its zeros unquoted.
        assert ours == json.loads(theirs.replace(f'"{LONG}"', str(LONG)).replace('"0"', "0")), name
