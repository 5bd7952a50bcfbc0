import datetime

from google.api import annotations_pb2 as _annotations_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from herdline.v1 import access_pb2 as _access_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Bout(_message.Message):
    __slots__ = ("animal", "behavior", "start", "end", "confidence", "open")
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    BEHAVIOR_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    OPEN_FIELD_NUMBER: _ClassVar[int]
    animal: str
    behavior: str
    start: _timestamp_pb2.Timestamp
    end: _timestamp_pb2.Timestamp
    confidence: float
    open: bool
    def __init__(self, animal: _Optional[str] = ..., behavior: _Optional[str] = ..., start: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., confidence: _Optional[float] = ..., open: _Optional[bool] = ...) -> None: ...

class ListBoutsRequest(_message.Message):
    __slots__ = ("farm", "subjects", "behaviors", "start", "end", "page_size", "page_token")
    FARM_FIELD_NUMBER: _ClassVar[int]
    SUBJECTS_FIELD_NUMBER: _ClassVar[int]
    BEHAVIORS_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    farm: str
    subjects: _containers.RepeatedScalarFieldContainer[str]
    behaviors: _containers.RepeatedScalarFieldContainer[str]
    start: _timestamp_pb2.Timestamp
    end: _timestamp_pb2.Timestamp
    page_size: int
    page_token: str
    def __init__(self, farm: _Optional[str] = ..., subjects: _Optional[_Iterable[str]] = ..., behaviors: _Optional[_Iterable[str]] = ..., start: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListBoutsResponse(_message.Message):
    __slots__ = ("bouts", "next_page_token")
    BOUTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    bouts: _containers.RepeatedCompositeFieldContainer[Bout]
    next_page_token: str
    def __init__(self, bouts: _Optional[_Iterable[_Union[Bout, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...
