"""Protobuf timestamps."""

from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from herdline.domain.time import FOREVER_US, SECOND_US


def stamp(time_us: int) -> Timestamp:
    seconds, micros = divmod(int(time_us), SECOND_US)
    return Timestamp(seconds=seconds, nanos=micros * 1000)


def stamp_us(timestamp: Timestamp) -> int:
    """Times before 1970 or after 2100 become those, which no reading has."""
    time_us = timestamp.seconds * SECOND_US + timestamp.nanos // 1000
    return time_us if 0 <= time_us <= FOREVER_US else FOREVER_US * (time_us > 0)


def field_us(message: Message, name: str, unset_us: int) -> int:
    return stamp_us(getattr(message, name)) if message.HasField(name) else unset_us
