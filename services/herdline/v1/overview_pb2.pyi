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

class SearchHerdRequest(_message.Message):
    __slots__ = ("farm", "search", "barn", "left", "sort", "descending", "page_size", "page_token", "stage")
    FARM_FIELD_NUMBER: _ClassVar[int]
    SEARCH_FIELD_NUMBER: _ClassVar[int]
    BARN_FIELD_NUMBER: _ClassVar[int]
    LEFT_FIELD_NUMBER: _ClassVar[int]
    SORT_FIELD_NUMBER: _ClassVar[int]
    DESCENDING_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    farm: str
    search: str
    barn: str
    left: bool
    sort: str
    descending: bool
    page_size: int
    page_token: str
    stage: str
    def __init__(self, farm: _Optional[str] = ..., search: _Optional[str] = ..., barn: _Optional[str] = ..., left: _Optional[bool] = ..., sort: _Optional[str] = ..., descending: _Optional[bool] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., stage: _Optional[str] = ...) -> None: ...

class SearchHerdResponse(_message.Message):
    __slots__ = ("rows", "next_page_token", "total", "figures", "stages", "figure_times")
    class FigureTimesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _timestamp_pb2.Timestamp
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...
    ROWS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    STAGES_FIELD_NUMBER: _ClassVar[int]
    FIGURE_TIMES_FIELD_NUMBER: _ClassVar[int]
    rows: _containers.RepeatedCompositeFieldContainer[HerdRow]
    next_page_token: str
    total: int
    figures: _containers.RepeatedScalarFieldContainer[str]
    stages: _containers.RepeatedScalarFieldContainer[str]
    figure_times: _containers.MessageMap[str, _timestamp_pb2.Timestamp]
    def __init__(self, rows: _Optional[_Iterable[_Union[HerdRow, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., total: _Optional[int] = ..., figures: _Optional[_Iterable[str]] = ..., stages: _Optional[_Iterable[str]] = ..., figure_times: _Optional[_Mapping[str, _timestamp_pb2.Timestamp]] = ...) -> None: ...

class HerdRow(_message.Message):
    __slots__ = ("animal", "eid", "barn", "last_seen", "figures", "stage")
    class FiguresEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    EID_FIELD_NUMBER: _ClassVar[int]
    BARN_FIELD_NUMBER: _ClassVar[int]
    LAST_SEEN_FIELD_NUMBER: _ClassVar[int]
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    animal: str
    eid: str
    barn: str
    last_seen: _timestamp_pb2.Timestamp
    figures: _containers.ScalarMap[str, float]
    stage: str
    def __init__(self, animal: _Optional[str] = ..., eid: _Optional[str] = ..., barn: _Optional[str] = ..., last_seen: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., figures: _Optional[_Mapping[str, float]] = ..., stage: _Optional[str] = ...) -> None: ...

class ListSensorsRequest(_message.Message):
    __slots__ = ("farm", "kind", "search", "page_size", "page_token", "count_kinds")
    FARM_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SEARCH_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    COUNT_KINDS_FIELD_NUMBER: _ClassVar[int]
    farm: str
    kind: str
    search: str
    page_size: int
    page_token: str
    count_kinds: bool
    def __init__(self, farm: _Optional[str] = ..., kind: _Optional[str] = ..., search: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., count_kinds: _Optional[bool] = ...) -> None: ...

class ListSensorsResponse(_message.Message):
    __slots__ = ("sensors", "next_page_token", "total", "quiet", "kind", "kinds", "counts")
    SENSORS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    QUIET_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    sensors: _containers.RepeatedCompositeFieldContainer[Sensor]
    next_page_token: str
    total: int
    quiet: int
    kind: str
    kinds: _containers.RepeatedScalarFieldContainer[str]
    counts: _containers.RepeatedCompositeFieldContainer[SensorCount]
    def __init__(self, sensors: _Optional[_Iterable[_Union[Sensor, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., total: _Optional[int] = ..., quiet: _Optional[int] = ..., kind: _Optional[str] = ..., kinds: _Optional[_Iterable[str]] = ..., counts: _Optional[_Iterable[_Union[SensorCount, _Mapping]]] = ...) -> None: ...

class SensorCount(_message.Message):
    __slots__ = ("kind", "total", "quiet")
    KIND_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    QUIET_FIELD_NUMBER: _ClassVar[int]
    kind: str
    total: int
    quiet: int
    def __init__(self, kind: _Optional[str] = ..., total: _Optional[int] = ..., quiet: _Optional[int] = ...) -> None: ...

class Sensor(_message.Message):
    __slots__ = ("device", "subject", "last_seen", "quiet", "coverage", "readings", "battery_pct")
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    SUBJECT_FIELD_NUMBER: _ClassVar[int]
    LAST_SEEN_FIELD_NUMBER: _ClassVar[int]
    QUIET_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    READINGS_FIELD_NUMBER: _ClassVar[int]
    BATTERY_PCT_FIELD_NUMBER: _ClassVar[int]
    device: str
    subject: str
    last_seen: _timestamp_pb2.Timestamp
    quiet: bool
    coverage: float
    readings: int
    battery_pct: float
    def __init__(self, device: _Optional[str] = ..., subject: _Optional[str] = ..., last_seen: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., quiet: _Optional[bool] = ..., coverage: _Optional[float] = ..., readings: _Optional[int] = ..., battery_pct: _Optional[float] = ...) -> None: ...
