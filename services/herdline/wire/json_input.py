"""JSON into messages. Protobuf's parser takes `true` for 1 and any digits for an offset, so this looks first."""

import difflib
import re
from typing import Any, TypeVar

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from herdline.domain.errors import InvalidError
from herdline.domain.time import check_offset
from herdline.wire.text import is_map

M = TypeVar("M", bound=Message)

_REASON_CHARS_MAX = 600
_SHOWN_CHARS_MAX = 40
_TIME = re.compile(r"[\d-]+T[\d:]+(\.\d*)?(Z|[+-]\d\d?:\d\d?)")
_TEXTS = (FieldDescriptor.TYPE_STRING, FieldDescriptor.TYPE_BYTES)


def parse(document: dict[str, Any], message: M, what: str) -> M:
    """Fill in a message, or raise an `InvalidError`. `what` is the message as the docs name it."""
    try:
        _check_object(document, message.DESCRIPTOR, what)  # type: ignore[arg-type]
        return json_format.ParseDict(document, message)
    except (
        InvalidError,
        json_format.ParseError,
        ValueError,
        TypeError,
        OverflowError,
        RecursionError,
        SystemError,
    ) as error:
        raise InvalidError(
            ascii(" ".join(str(error).split()))[1:-1].replace("\\'", "'")[:_REASON_CHARS_MAX]
        ) from None


def parse_time(text: Any, name: str = "time") -> Timestamp:
    time = Timestamp()
    try:
        if not isinstance(text, str) or not _TIME.fullmatch(text):
            raise ValueError(text)
        time.FromJsonString(text)
    except ValueError:
        raise InvalidError(
            f"{name} {_shown(text)} is not a time with an offset: write it as 2026-03-31T14:00:00+02:00"
        ) from None
    check_offset(text)
    return time


def _check_object(document: dict[str, Any], message: Descriptor, what: str) -> None:
    for name, value in document.items():
        field: Any = message.fields_by_name.get(name) or message.fields_by_camelcase_name.get(name)
        if field is None:
            names = list(message.fields_by_name)
            like = difflib.get_close_matches(name[:_SHOWN_CHARS_MAX].lower(), names, 1)
            hint = f"did you mean {like[0]}? Its fields are" if like else "its fields are"
            raise InvalidError(f"{what} has no field {_shown(name)}: {hint} {', '.join(names)}")
        items = value if field.is_repeated and isinstance(value, list) else [value]
        if is_map(field) and isinstance(value, dict):
            field, items = field.message_type.fields_by_name["value"], list(value.values())
        for item in items:
            if item is not None:
                _check_value(item, field, name)


def _check_value(value: Any, field: Any, name: str) -> None:
    if field.message_type is Timestamp.DESCRIPTOR:
        parse_time(value, name)
    elif field.message_type:
        if isinstance(value, dict) and field.message_type.file.package != "google.protobuf":
            _check_object(value, field.message_type, name)
    elif field.type in _TEXTS:
        if not isinstance(value, str):
            raise InvalidError(f"{name} {_shown(value)} is not text: put it in quotes")
    elif isinstance(value, bool) and field.type != FieldDescriptor.TYPE_BOOL:
        raise InvalidError(f"{name} {str(value).lower()} is not a number")


def _shown(value: Any) -> str:
    return f'"{value[:_SHOWN_CHARS_MAX]}"' if isinstance(value, str) else str(value)[:_SHOWN_CHARS_MAX]
