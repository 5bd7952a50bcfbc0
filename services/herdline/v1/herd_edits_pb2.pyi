import datetime

from google.api import annotations_pb2 as _annotations_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from herdline.v1 import access_pb2 as _access_pb2
from herdline.v1 import corrections_pb2 as _corrections_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class UpdateAnimalRequest(_message.Message):
    __slots__ = ("farm", "name", "new_name", "eid", "species", "breed", "sex", "birth_date", "due_date", "parity", "left_reason", "clear", "validate_only")
    FARM_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    NEW_NAME_FIELD_NUMBER: _ClassVar[int]
    EID_FIELD_NUMBER: _ClassVar[int]
    SPECIES_FIELD_NUMBER: _ClassVar[int]
    BREED_FIELD_NUMBER: _ClassVar[int]
    SEX_FIELD_NUMBER: _ClassVar[int]
    BIRTH_DATE_FIELD_NUMBER: _ClassVar[int]
    DUE_DATE_FIELD_NUMBER: _ClassVar[int]
    PARITY_FIELD_NUMBER: _ClassVar[int]
    LEFT_REASON_FIELD_NUMBER: _ClassVar[int]
    CLEAR_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_ONLY_FIELD_NUMBER: _ClassVar[int]
    farm: str
    name: str
    new_name: str
    eid: str
    species: str
    breed: str
    sex: str
    birth_date: str
    due_date: str
    parity: int
    left_reason: str
    clear: _containers.RepeatedScalarFieldContainer[str]
    validate_only: bool
    def __init__(self, farm: _Optional[str] = ..., name: _Optional[str] = ..., new_name: _Optional[str] = ..., eid: _Optional[str] = ..., species: _Optional[str] = ..., breed: _Optional[str] = ..., sex: _Optional[str] = ..., birth_date: _Optional[str] = ..., due_date: _Optional[str] = ..., parity: _Optional[int] = ..., left_reason: _Optional[str] = ..., clear: _Optional[_Iterable[str]] = ..., validate_only: _Optional[bool] = ...) -> None: ...

class DeleteAnimalRequest(_message.Message):
    __slots__ = ("farm", "name", "validate_only")
    FARM_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_ONLY_FIELD_NUMBER: _ClassVar[int]
    farm: str
    name: str
    validate_only: bool
    def __init__(self, farm: _Optional[str] = ..., name: _Optional[str] = ..., validate_only: _Optional[bool] = ...) -> None: ...

class PartAnimalRequest(_message.Message):
    __slots__ = ("farm", "name", "id", "sources", "validate_only")
    FARM_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_ONLY_FIELD_NUMBER: _ClassVar[int]
    farm: str
    name: str
    id: str
    sources: _containers.RepeatedScalarFieldContainer[int]
    validate_only: bool
    def __init__(self, farm: _Optional[str] = ..., name: _Optional[str] = ..., id: _Optional[str] = ..., sources: _Optional[_Iterable[int]] = ..., validate_only: _Optional[bool] = ...) -> None: ...

class Source(_message.Message):
    __slots__ = ("number", "id", "device", "kinds", "first", "last")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    number: int
    id: str
    device: str
    kinds: _containers.RepeatedScalarFieldContainer[str]
    first: _timestamp_pb2.Timestamp
    last: _timestamp_pb2.Timestamp
    def __init__(self, number: _Optional[int] = ..., id: _Optional[str] = ..., device: _Optional[str] = ..., kinds: _Optional[_Iterable[str]] = ..., first: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., last: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ListSourcesRequest(_message.Message):
    __slots__ = ("farm", "animal")
    FARM_FIELD_NUMBER: _ClassVar[int]
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    farm: str
    animal: str
    def __init__(self, farm: _Optional[str] = ..., animal: _Optional[str] = ...) -> None: ...

class ListSourcesResponse(_message.Message):
    __slots__ = ("sources",)
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    sources: _containers.RepeatedCompositeFieldContainer[Source]
    def __init__(self, sources: _Optional[_Iterable[_Union[Source, _Mapping]]] = ...) -> None: ...

class UpdateStayRequest(_message.Message):
    __slots__ = ("farm", "name", "start", "since", "barn", "production_system", "left", "clear", "validate_only")
    FARM_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    BARN_FIELD_NUMBER: _ClassVar[int]
    PRODUCTION_SYSTEM_FIELD_NUMBER: _ClassVar[int]
    LEFT_FIELD_NUMBER: _ClassVar[int]
    CLEAR_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_ONLY_FIELD_NUMBER: _ClassVar[int]
    farm: str
    name: str
    start: _timestamp_pb2.Timestamp
    since: _timestamp_pb2.Timestamp
    barn: str
    production_system: str
    left: _timestamp_pb2.Timestamp
    clear: _containers.RepeatedScalarFieldContainer[str]
    validate_only: bool
    def __init__(self, farm: _Optional[str] = ..., name: _Optional[str] = ..., start: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., since: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., barn: _Optional[str] = ..., production_system: _Optional[str] = ..., left: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., clear: _Optional[_Iterable[str]] = ..., validate_only: _Optional[bool] = ...) -> None: ...

class DeleteStayRequest(_message.Message):
    __slots__ = ("farm", "name", "start", "validate_only")
    FARM_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_ONLY_FIELD_NUMBER: _ClassVar[int]
    farm: str
    name: str
    start: _timestamp_pb2.Timestamp
    validate_only: bool
    def __init__(self, farm: _Optional[str] = ..., name: _Optional[str] = ..., start: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., validate_only: _Optional[bool] = ...) -> None: ...

class RenameBarnRequest(_message.Message):
    __slots__ = ("farm", "name", "new_name", "validate_only")
    FARM_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    NEW_NAME_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_ONLY_FIELD_NUMBER: _ClassVar[int]
    farm: str
    name: str
    new_name: str
    validate_only: bool
    def __init__(self, farm: _Optional[str] = ..., name: _Optional[str] = ..., new_name: _Optional[str] = ..., validate_only: _Optional[bool] = ...) -> None: ...

class DeleteBarnRequest(_message.Message):
    __slots__ = ("farm", "name", "into", "validate_only")
    FARM_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    INTO_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_ONLY_FIELD_NUMBER: _ClassVar[int]
    farm: str
    name: str
    into: str
    validate_only: bool
    def __init__(self, farm: _Optional[str] = ..., name: _Optional[str] = ..., into: _Optional[str] = ..., validate_only: _Optional[bool] = ...) -> None: ...
