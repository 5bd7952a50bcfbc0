import datetime

from google.api import annotations_pb2 as _annotations_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from herdline.v1 import access_pb2 as _access_pb2
from herdline.v1 import models_pb2 as _models_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class MeasureImportanceRequest(_message.Message):
    __slots__ = ("farm", "family", "architecture", "overrides", "seed", "seeds")
    class OverridesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    FARM_FIELD_NUMBER: _ClassVar[int]
    FAMILY_FIELD_NUMBER: _ClassVar[int]
    ARCHITECTURE_FIELD_NUMBER: _ClassVar[int]
    OVERRIDES_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    SEEDS_FIELD_NUMBER: _ClassVar[int]
    farm: str
    family: str
    architecture: str
    overrides: _containers.ScalarMap[str, str]
    seed: int
    seeds: int
    def __init__(self, farm: _Optional[str] = ..., family: _Optional[str] = ..., architecture: _Optional[str] = ..., overrides: _Optional[_Mapping[str, str]] = ..., seed: _Optional[int] = ..., seeds: _Optional[int] = ...) -> None: ...

class CorrelateLagsRequest(_message.Message):
    __slots__ = ("farm", "variable", "lag_h_max", "start", "end")
    FARM_FIELD_NUMBER: _ClassVar[int]
    VARIABLE_FIELD_NUMBER: _ClassVar[int]
    LAG_H_MAX_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    farm: str
    variable: str
    lag_h_max: int
    start: _timestamp_pb2.Timestamp
    end: _timestamp_pb2.Timestamp
    def __init__(self, farm: _Optional[str] = ..., variable: _Optional[str] = ..., lag_h_max: _Optional[int] = ..., start: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class CorrelateLagsResponse(_message.Message):
    __slots__ = ("correlations", "variable", "start", "end", "simulated")
    CORRELATIONS_FIELD_NUMBER: _ClassVar[int]
    VARIABLE_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    SIMULATED_FIELD_NUMBER: _ClassVar[int]
    correlations: _containers.RepeatedCompositeFieldContainer[LagCorrelation]
    variable: str
    start: _timestamp_pb2.Timestamp
    end: _timestamp_pb2.Timestamp
    simulated: bool
    def __init__(self, correlations: _Optional[_Iterable[_Union[LagCorrelation, _Mapping]]] = ..., variable: _Optional[str] = ..., start: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., simulated: _Optional[bool] = ...) -> None: ...

class LagCorrelation(_message.Message):
    __slots__ = ("air", "lag_h", "pairs", "correlation", "without_routine")
    AIR_FIELD_NUMBER: _ClassVar[int]
    LAG_H_FIELD_NUMBER: _ClassVar[int]
    PAIRS_FIELD_NUMBER: _ClassVar[int]
    CORRELATION_FIELD_NUMBER: _ClassVar[int]
    WITHOUT_ROUTINE_FIELD_NUMBER: _ClassVar[int]
    air: str
    lag_h: int
    pairs: int
    correlation: float
    without_routine: float
    def __init__(self, air: _Optional[str] = ..., lag_h: _Optional[int] = ..., pairs: _Optional[int] = ..., correlation: _Optional[float] = ..., without_routine: _Optional[float] = ...) -> None: ...
