"""Messages as JSON."""

from google.protobuf import json_format
from google.protobuf.message import Message


def to_json(message: Message) -> str:
    """Field names as in the protos, with zeros and empty lists written out."""
    return json_format.MessageToJson(
        message, preserving_proto_field_name=True, indent=None, always_print_fields_with_no_presence=True
    )
