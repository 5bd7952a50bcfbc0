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

class ListResidualIntakeRequest(_message.Message):
    __slots__ = ("farm", "start", "end", "page_size", "page_token")
    FARM_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    farm: str
    start: _timestamp_pb2.Timestamp
    end: _timestamp_pb2.Timestamp
    page_size: int
    page_token: str
    def __init__(self, farm: _Optional[str] = ..., start: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListResidualIntakeResponse(_message.Message):
    __slots__ = ("animals", "target", "start", "end", "next_page_token")
    ANIMALS_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    animals: _containers.RepeatedCompositeFieldContainer[ResidualIntake]
    target: str
    start: _timestamp_pb2.Timestamp
    end: _timestamp_pb2.Timestamp
    next_page_token: str
    def __init__(self, animals: _Optional[_Iterable[_Union[ResidualIntake, _Mapping]]] = ..., target: _Optional[str] = ..., start: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ResidualIntake(_message.Message):
    __slots__ = ("animal", "not_enough_data", "residual_kg", "lower_kg", "upper_kg", "flag", "intake_kg", "weight_kg", "gain_kg", "days", "estimated")
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    NOT_ENOUGH_DATA_FIELD_NUMBER: _ClassVar[int]
    RESIDUAL_KG_FIELD_NUMBER: _ClassVar[int]
    LOWER_KG_FIELD_NUMBER: _ClassVar[int]
    UPPER_KG_FIELD_NUMBER: _ClassVar[int]
    FLAG_FIELD_NUMBER: _ClassVar[int]
    INTAKE_KG_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_KG_FIELD_NUMBER: _ClassVar[int]
    GAIN_KG_FIELD_NUMBER: _ClassVar[int]
    DAYS_FIELD_NUMBER: _ClassVar[int]
    ESTIMATED_FIELD_NUMBER: _ClassVar[int]
    animal: str
    not_enough_data: str
    residual_kg: float
    lower_kg: float
    upper_kg: float
    flag: str
    intake_kg: float
    weight_kg: float
    gain_kg: float
    days: int
    estimated: bool
    def __init__(self, animal: _Optional[str] = ..., not_enough_data: _Optional[str] = ..., residual_kg: _Optional[float] = ..., lower_kg: _Optional[float] = ..., upper_kg: _Optional[float] = ..., flag: _Optional[str] = ..., intake_kg: _Optional[float] = ..., weight_kg: _Optional[float] = ..., gain_kg: _Optional[float] = ..., days: _Optional[int] = ..., estimated: _Optional[bool] = ...) -> None: ...
