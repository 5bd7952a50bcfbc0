from google.api import annotations_pb2 as _annotations_pb2
from herdline.v1 import access_pb2 as _access_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ReceiveUplinkRequest(_message.Message):
    __slots__ = ("farm", "encoded", "event")
    FARM_FIELD_NUMBER: _ClassVar[int]
    ENCODED_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    farm: str
    encoded: bytes
    event: str
    def __init__(self, farm: _Optional[str] = ..., encoded: _Optional[bytes] = ..., event: _Optional[str] = ...) -> None: ...

class ReceiveUplinksRequest(_message.Message):
    __slots__ = ("farm", "messages")
    FARM_FIELD_NUMBER: _ClassVar[int]
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    farm: str
    messages: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, farm: _Optional[str] = ..., messages: _Optional[_Iterable[bytes]] = ...) -> None: ...

class UplinkResult(_message.Message):
    __slots__ = ("accepted", "rejected", "ignored", "reasons")
    ACCEPTED_FIELD_NUMBER: _ClassVar[int]
    REJECTED_FIELD_NUMBER: _ClassVar[int]
    IGNORED_FIELD_NUMBER: _ClassVar[int]
    REASONS_FIELD_NUMBER: _ClassVar[int]
    accepted: int
    rejected: int
    ignored: int
    reasons: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, accepted: _Optional[int] = ..., rejected: _Optional[int] = ..., ignored: _Optional[int] = ..., reasons: _Optional[_Iterable[str]] = ...) -> None: ...

class DeviceType(_message.Message):
    __slots__ = ("name", "readings")
    NAME_FIELD_NUMBER: _ClassVar[int]
    READINGS_FIELD_NUMBER: _ClassVar[int]
    name: str
    readings: _containers.RepeatedCompositeFieldContainer[ReadingMapping]
    def __init__(self, name: _Optional[str] = ..., readings: _Optional[_Iterable[_Union[ReadingMapping, _Mapping]]] = ...) -> None: ...

class ReadingMapping(_message.Message):
    __slots__ = ("kind", "columns", "ports", "period_s", "period_field", "time_field", "timezone", "time_is_start", "age_field", "duration_unit", "spacing_s", "newest_first", "animal_field")
    KIND_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    PORTS_FIELD_NUMBER: _ClassVar[int]
    PERIOD_S_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_FIELD_NUMBER: _ClassVar[int]
    TIMEZONE_FIELD_NUMBER: _ClassVar[int]
    TIME_IS_START_FIELD_NUMBER: _ClassVar[int]
    AGE_FIELD_FIELD_NUMBER: _ClassVar[int]
    DURATION_UNIT_FIELD_NUMBER: _ClassVar[int]
    SPACING_S_FIELD_NUMBER: _ClassVar[int]
    NEWEST_FIRST_FIELD_NUMBER: _ClassVar[int]
    ANIMAL_FIELD_FIELD_NUMBER: _ClassVar[int]
    kind: str
    columns: _containers.RepeatedCompositeFieldContainer[ColumnMapping]
    ports: _containers.RepeatedScalarFieldContainer[int]
    period_s: int
    period_field: str
    time_field: str
    timezone: str
    time_is_start: bool
    age_field: str
    duration_unit: str
    spacing_s: int
    newest_first: bool
    animal_field: str
    def __init__(self, kind: _Optional[str] = ..., columns: _Optional[_Iterable[_Union[ColumnMapping, _Mapping]]] = ..., ports: _Optional[_Iterable[int]] = ..., period_s: _Optional[int] = ..., period_field: _Optional[str] = ..., time_field: _Optional[str] = ..., timezone: _Optional[str] = ..., time_is_start: _Optional[bool] = ..., age_field: _Optional[str] = ..., duration_unit: _Optional[str] = ..., spacing_s: _Optional[int] = ..., newest_first: _Optional[bool] = ..., animal_field: _Optional[str] = ...) -> None: ...

class ColumnMapping(_message.Message):
    __slots__ = ("column", "field", "unit", "scale", "offset", "cumulative", "missing", "empty", "full")
    COLUMN_FIELD_NUMBER: _ClassVar[int]
    FIELD_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    CUMULATIVE_FIELD_NUMBER: _ClassVar[int]
    MISSING_FIELD_NUMBER: _ClassVar[int]
    EMPTY_FIELD_NUMBER: _ClassVar[int]
    FULL_FIELD_NUMBER: _ClassVar[int]
    column: str
    field: str
    unit: str
    scale: float
    offset: float
    cumulative: bool
    missing: _containers.RepeatedScalarFieldContainer[float]
    empty: float
    full: float
    def __init__(self, column: _Optional[str] = ..., field: _Optional[str] = ..., unit: _Optional[str] = ..., scale: _Optional[float] = ..., offset: _Optional[float] = ..., cumulative: _Optional[bool] = ..., missing: _Optional[_Iterable[float]] = ..., empty: _Optional[float] = ..., full: _Optional[float] = ...) -> None: ...

class SetDeviceTypeRequest(_message.Message):
    __slots__ = ("farm", "device_type")
    FARM_FIELD_NUMBER: _ClassVar[int]
    DEVICE_TYPE_FIELD_NUMBER: _ClassVar[int]
    farm: str
    device_type: DeviceType
    def __init__(self, farm: _Optional[str] = ..., device_type: _Optional[_Union[DeviceType, _Mapping]] = ...) -> None: ...

class ListDeviceTypesRequest(_message.Message):
    __slots__ = ("farm",)
    FARM_FIELD_NUMBER: _ClassVar[int]
    farm: str
    def __init__(self, farm: _Optional[str] = ...) -> None: ...

class ListDeviceTypesResponse(_message.Message):
    __slots__ = ("device_types", "waiting")
    DEVICE_TYPES_FIELD_NUMBER: _ClassVar[int]
    WAITING_FIELD_NUMBER: _ClassVar[int]
    device_types: _containers.RepeatedCompositeFieldContainer[DeviceType]
    waiting: _containers.RepeatedCompositeFieldContainer[WaitingType]
    def __init__(self, device_types: _Optional[_Iterable[_Union[DeviceType, _Mapping]]] = ..., waiting: _Optional[_Iterable[_Union[WaitingType, _Mapping]]] = ...) -> None: ...

class WaitingType(_message.Message):
    __slots__ = ("name", "uplinks", "devices", "example")
    NAME_FIELD_NUMBER: _ClassVar[int]
    UPLINKS_FIELD_NUMBER: _ClassVar[int]
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    EXAMPLE_FIELD_NUMBER: _ClassVar[int]
    name: str
    uplinks: int
    devices: int
    example: str
    def __init__(self, name: _Optional[str] = ..., uplinks: _Optional[int] = ..., devices: _Optional[int] = ..., example: _Optional[str] = ...) -> None: ...

class DeleteDeviceTypeRequest(_message.Message):
    __slots__ = ("farm", "name")
    FARM_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    farm: str
    name: str
    def __init__(self, farm: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...
