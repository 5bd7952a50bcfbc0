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

class AnimalRecord(_message.Message):
    __slots__ = ("name", "eid", "other_ids", "species", "breed", "sex", "birth_date", "barn", "production_system", "left", "devices", "due_date", "parity", "left_reason")
    NAME_FIELD_NUMBER: _ClassVar[int]
    EID_FIELD_NUMBER: _ClassVar[int]
    OTHER_IDS_FIELD_NUMBER: _ClassVar[int]
    SPECIES_FIELD_NUMBER: _ClassVar[int]
    BREED_FIELD_NUMBER: _ClassVar[int]
    SEX_FIELD_NUMBER: _ClassVar[int]
    BIRTH_DATE_FIELD_NUMBER: _ClassVar[int]
    BARN_FIELD_NUMBER: _ClassVar[int]
    PRODUCTION_SYSTEM_FIELD_NUMBER: _ClassVar[int]
    LEFT_FIELD_NUMBER: _ClassVar[int]
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    DUE_DATE_FIELD_NUMBER: _ClassVar[int]
    PARITY_FIELD_NUMBER: _ClassVar[int]
    LEFT_REASON_FIELD_NUMBER: _ClassVar[int]
    name: str
    eid: str
    other_ids: _containers.RepeatedScalarFieldContainer[str]
    species: str
    breed: str
    sex: str
    birth_date: str
    barn: str
    production_system: str
    left: _timestamp_pb2.Timestamp
    devices: _containers.RepeatedScalarFieldContainer[str]
    due_date: str
    parity: int
    left_reason: str
    def __init__(self, name: _Optional[str] = ..., eid: _Optional[str] = ..., other_ids: _Optional[_Iterable[str]] = ..., species: _Optional[str] = ..., breed: _Optional[str] = ..., sex: _Optional[str] = ..., birth_date: _Optional[str] = ..., barn: _Optional[str] = ..., production_system: _Optional[str] = ..., left: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., devices: _Optional[_Iterable[str]] = ..., due_date: _Optional[str] = ..., parity: _Optional[int] = ..., left_reason: _Optional[str] = ...) -> None: ...

class BarnRecord(_message.Message):
    __slots__ = ("name", "animals", "devices")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ANIMALS_FIELD_NUMBER: _ClassVar[int]
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    name: str
    animals: int
    devices: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., animals: _Optional[int] = ..., devices: _Optional[_Iterable[str]] = ...) -> None: ...

class DeviceRecord(_message.Message):
    __slots__ = ("name", "animal", "barn")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    BARN_FIELD_NUMBER: _ClassVar[int]
    name: str
    animal: str
    barn: str
    def __init__(self, name: _Optional[str] = ..., animal: _Optional[str] = ..., barn: _Optional[str] = ...) -> None: ...

class ListAnimalsRequest(_message.Message):
    __slots__ = ("farm", "subjects", "barn", "search", "page_size", "page_token")
    FARM_FIELD_NUMBER: _ClassVar[int]
    SUBJECTS_FIELD_NUMBER: _ClassVar[int]
    BARN_FIELD_NUMBER: _ClassVar[int]
    SEARCH_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    farm: str
    subjects: _containers.RepeatedScalarFieldContainer[str]
    barn: str
    search: str
    page_size: int
    page_token: str
    def __init__(self, farm: _Optional[str] = ..., subjects: _Optional[_Iterable[str]] = ..., barn: _Optional[str] = ..., search: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListAnimalsResponse(_message.Message):
    __slots__ = ("animals", "next_page_token", "total")
    ANIMALS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    animals: _containers.RepeatedCompositeFieldContainer[AnimalRecord]
    next_page_token: str
    total: int
    def __init__(self, animals: _Optional[_Iterable[_Union[AnimalRecord, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., total: _Optional[int] = ...) -> None: ...

class SaveAnimalRequest(_message.Message):
    __slots__ = ("farm", "name", "eid", "add_ids", "remove_ids", "species", "breed", "sex", "birth_date", "barn", "production_system", "since", "left", "due_date", "parity", "left_reason")
    FARM_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    EID_FIELD_NUMBER: _ClassVar[int]
    ADD_IDS_FIELD_NUMBER: _ClassVar[int]
    REMOVE_IDS_FIELD_NUMBER: _ClassVar[int]
    SPECIES_FIELD_NUMBER: _ClassVar[int]
    BREED_FIELD_NUMBER: _ClassVar[int]
    SEX_FIELD_NUMBER: _ClassVar[int]
    BIRTH_DATE_FIELD_NUMBER: _ClassVar[int]
    BARN_FIELD_NUMBER: _ClassVar[int]
    PRODUCTION_SYSTEM_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    LEFT_FIELD_NUMBER: _ClassVar[int]
    DUE_DATE_FIELD_NUMBER: _ClassVar[int]
    PARITY_FIELD_NUMBER: _ClassVar[int]
    LEFT_REASON_FIELD_NUMBER: _ClassVar[int]
    farm: str
    name: str
    eid: str
    add_ids: _containers.RepeatedScalarFieldContainer[str]
    remove_ids: _containers.RepeatedScalarFieldContainer[str]
    species: str
    breed: str
    sex: str
    birth_date: str
    barn: str
    production_system: str
    since: _timestamp_pb2.Timestamp
    left: _timestamp_pb2.Timestamp
    due_date: str
    parity: int
    left_reason: str
    def __init__(self, farm: _Optional[str] = ..., name: _Optional[str] = ..., eid: _Optional[str] = ..., add_ids: _Optional[_Iterable[str]] = ..., remove_ids: _Optional[_Iterable[str]] = ..., species: _Optional[str] = ..., breed: _Optional[str] = ..., sex: _Optional[str] = ..., birth_date: _Optional[str] = ..., barn: _Optional[str] = ..., production_system: _Optional[str] = ..., since: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., left: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., due_date: _Optional[str] = ..., parity: _Optional[int] = ..., left_reason: _Optional[str] = ...) -> None: ...

class ListBarnsRequest(_message.Message):
    __slots__ = ("farm", "subjects", "page_size", "page_token")
    FARM_FIELD_NUMBER: _ClassVar[int]
    SUBJECTS_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    farm: str
    subjects: _containers.RepeatedScalarFieldContainer[str]
    page_size: int
    page_token: str
    def __init__(self, farm: _Optional[str] = ..., subjects: _Optional[_Iterable[str]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListBarnsResponse(_message.Message):
    __slots__ = ("barns", "next_page_token")
    BARNS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    barns: _containers.RepeatedCompositeFieldContainer[BarnRecord]
    next_page_token: str
    def __init__(self, barns: _Optional[_Iterable[_Union[BarnRecord, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class SaveBarnRequest(_message.Message):
    __slots__ = ("farm", "name")
    FARM_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    farm: str
    name: str
    def __init__(self, farm: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...

class ListDevicesRequest(_message.Message):
    __slots__ = ("farm", "unassigned", "page_size", "page_token")
    FARM_FIELD_NUMBER: _ClassVar[int]
    UNASSIGNED_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    farm: str
    unassigned: bool
    page_size: int
    page_token: str
    def __init__(self, farm: _Optional[str] = ..., unassigned: _Optional[bool] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListDevicesResponse(_message.Message):
    __slots__ = ("devices", "next_page_token")
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    devices: _containers.RepeatedCompositeFieldContainer[DeviceRecord]
    next_page_token: str
    def __init__(self, devices: _Optional[_Iterable[_Union[DeviceRecord, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...
