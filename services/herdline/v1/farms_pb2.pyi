import datetime

from google.api import annotations_pb2 as _annotations_pb2
from google.api import httpbody_pb2 as _httpbody_pb2
from google.protobuf import empty_pb2 as _empty_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from herdline.v1 import access_pb2 as _access_pb2
from herdline.v1 import corrections_pb2 as _corrections_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Farm(_message.Message):
    __slots__ = ("name", "timezone", "simulated", "settings")
    NAME_FIELD_NUMBER: _ClassVar[int]
    TIMEZONE_FIELD_NUMBER: _ClassVar[int]
    SIMULATED_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    name: str
    timezone: str
    simulated: bool
    settings: FarmSettings
    def __init__(self, name: _Optional[str] = ..., timezone: _Optional[str] = ..., simulated: _Optional[bool] = ..., settings: _Optional[_Union[FarmSettings, _Mapping]] = ...) -> None: ...

class FarmSettings(_message.Message):
    __slots__ = ("behavior_map", "ration_nem_mcal_kg", "units")
    class BehaviorMapEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    BEHAVIOR_MAP_FIELD_NUMBER: _ClassVar[int]
    RATION_NEM_MCAL_KG_FIELD_NUMBER: _ClassVar[int]
    UNITS_FIELD_NUMBER: _ClassVar[int]
    behavior_map: _containers.ScalarMap[str, str]
    ration_nem_mcal_kg: float
    units: str
    def __init__(self, behavior_map: _Optional[_Mapping[str, str]] = ..., ration_nem_mcal_kg: _Optional[float] = ..., units: _Optional[str] = ...) -> None: ...

class Assignment(_message.Message):
    __slots__ = ("device", "animal", "barn", "start", "end")
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    BARN_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    device: str
    animal: str
    barn: str
    start: _timestamp_pb2.Timestamp
    end: _timestamp_pb2.Timestamp
    def __init__(self, device: _Optional[str] = ..., animal: _Optional[str] = ..., barn: _Optional[str] = ..., start: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class CreateFarmRequest(_message.Message):
    __slots__ = ("name", "timezone")
    NAME_FIELD_NUMBER: _ClassVar[int]
    TIMEZONE_FIELD_NUMBER: _ClassVar[int]
    name: str
    timezone: str
    def __init__(self, name: _Optional[str] = ..., timezone: _Optional[str] = ...) -> None: ...

class ListFarmsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListFarmsResponse(_message.Message):
    __slots__ = ("farms",)
    FARMS_FIELD_NUMBER: _ClassVar[int]
    farms: _containers.RepeatedCompositeFieldContainer[Farm]
    def __init__(self, farms: _Optional[_Iterable[_Union[Farm, _Mapping]]] = ...) -> None: ...

class GetFarmRequest(_message.Message):
    __slots__ = ("farm",)
    FARM_FIELD_NUMBER: _ClassVar[int]
    farm: str
    def __init__(self, farm: _Optional[str] = ...) -> None: ...

class ExportFarmRequest(_message.Message):
    __slots__ = ("farm",)
    FARM_FIELD_NUMBER: _ClassVar[int]
    farm: str
    def __init__(self, farm: _Optional[str] = ...) -> None: ...

class DeleteFarmRequest(_message.Message):
    __slots__ = ("farm", "confirm")
    FARM_FIELD_NUMBER: _ClassVar[int]
    CONFIRM_FIELD_NUMBER: _ClassVar[int]
    farm: str
    confirm: str
    def __init__(self, farm: _Optional[str] = ..., confirm: _Optional[str] = ...) -> None: ...

class UpdateFarmRequest(_message.Message):
    __slots__ = ("farm", "settings")
    FARM_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    farm: str
    settings: FarmSettings
    def __init__(self, farm: _Optional[str] = ..., settings: _Optional[_Union[FarmSettings, _Mapping]] = ...) -> None: ...

class AssignDeviceRequest(_message.Message):
    __slots__ = ("farm", "assignment")
    FARM_FIELD_NUMBER: _ClassVar[int]
    ASSIGNMENT_FIELD_NUMBER: _ClassVar[int]
    farm: str
    assignment: Assignment
    def __init__(self, farm: _Optional[str] = ..., assignment: _Optional[_Union[Assignment, _Mapping]] = ...) -> None: ...

class ListAssignmentsRequest(_message.Message):
    __slots__ = ("farm", "device", "animal", "barn", "page_size", "page_token")
    FARM_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    BARN_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    farm: str
    device: str
    animal: str
    barn: str
    page_size: int
    page_token: str
    def __init__(self, farm: _Optional[str] = ..., device: _Optional[str] = ..., animal: _Optional[str] = ..., barn: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListAssignmentsResponse(_message.Message):
    __slots__ = ("assignments", "next_page_token")
    ASSIGNMENTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    assignments: _containers.RepeatedCompositeFieldContainer[Assignment]
    next_page_token: str
    def __init__(self, assignments: _Optional[_Iterable[_Union[Assignment, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class DeleteAssignmentRequest(_message.Message):
    __slots__ = ("farm", "device", "start", "validate_only")
    FARM_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_ONLY_FIELD_NUMBER: _ClassVar[int]
    farm: str
    device: str
    start: _timestamp_pb2.Timestamp
    validate_only: bool
    def __init__(self, farm: _Optional[str] = ..., device: _Optional[str] = ..., start: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., validate_only: _Optional[bool] = ...) -> None: ...
