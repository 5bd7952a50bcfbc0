"""The text in requests."""

from enum import StrEnum
from typing import TypeVar

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from herdline.domain.errors import InvalidError

Word = TypeVar("Word", bound=StrEnum)


def parse_word(words: type[Word], field: str, text: str) -> Word:
    if text not in list(words):
        raise InvalidError(f"{text!r} is not a {field}: choose from {', '.join(words)}")
    return words(text)


def check_text(request: Message) -> None:
    """Refuse NUL, which PostgreSQL cannot even compare. Readings are left to be refused one by one."""
    for field, value in request.ListFields():
        if field.type == field.TYPE_STRING or (
            field.message_type and field.message_type.name != "ReadingBatch"
        ):
            items = [*value, *value.values()] if is_map(field) else value if field.is_repeated else [value]
            for item in items:
                if isinstance(item, Message):
                    check_text(item)
                elif isinstance(item, str) and "\0" in item:
                    raise InvalidError(f"{field.name} holds a NUL character")


def is_map(field: FieldDescriptor) -> bool:
    return field.message_type is not None and field.message_type.GetOptions().map_entry
