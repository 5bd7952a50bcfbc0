import datetime

from google.api import annotations_pb2 as _annotations_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from herdline.v1 import access_pb2 as _access_pb2
from herdline.v1 import predictions_pb2 as _predictions_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GetTimelinesRequest(_message.Message):
    __slots__ = ("farm", "animals", "barns", "grid", "start", "end", "share_long_readings")
    FARM_FIELD_NUMBER: _ClassVar[int]
    ANIMALS_FIELD_NUMBER: _ClassVar[int]
    BARNS_FIELD_NUMBER: _ClassVar[int]
    GRID_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    SHARE_LONG_READINGS_FIELD_NUMBER: _ClassVar[int]
    farm: str
    animals: _containers.RepeatedScalarFieldContainer[str]
    barns: _containers.RepeatedScalarFieldContainer[str]
    grid: str
    start: _timestamp_pb2.Timestamp
    end: _timestamp_pb2.Timestamp
    share_long_readings: bool
    def __init__(self, farm: _Optional[str] = ..., animals: _Optional[_Iterable[str]] = ..., barns: _Optional[_Iterable[str]] = ..., grid: _Optional[str] = ..., start: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., share_long_readings: _Optional[bool] = ...) -> None: ...

class GetTimelinesResponse(_message.Message):
    __slots__ = ("timelines",)
    TIMELINES_FIELD_NUMBER: _ClassVar[int]
    timelines: _containers.RepeatedCompositeFieldContainer[Timeline]
    def __init__(self, timelines: _Optional[_Iterable[_Union[Timeline, _Mapping]]] = ...) -> None: ...

class Timeline(_message.Message):
    __slots__ = ("subject", "last_seen", "steps", "period_h", "newest", "newest_activity")
    class PeriodHEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    SUBJECT_FIELD_NUMBER: _ClassVar[int]
    LAST_SEEN_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    PERIOD_H_FIELD_NUMBER: _ClassVar[int]
    NEWEST_FIELD_NUMBER: _ClassVar[int]
    NEWEST_ACTIVITY_FIELD_NUMBER: _ClassVar[int]
    subject: str
    last_seen: _timestamp_pb2.Timestamp
    steps: _containers.RepeatedCompositeFieldContainer[TimelineStep]
    period_h: _containers.ScalarMap[str, float]
    newest: _timestamp_pb2.Timestamp
    newest_activity: _timestamp_pb2.Timestamp
    def __init__(self, subject: _Optional[str] = ..., last_seen: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., steps: _Optional[_Iterable[_Union[TimelineStep, _Mapping]]] = ..., period_h: _Optional[_Mapping[str, float]] = ..., newest: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., newest_activity: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class TimelineStep(_message.Message):
    __slots__ = ("time", "values")
    class ValuesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    TIME_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    time: _timestamp_pb2.Timestamp
    values: _containers.ScalarMap[str, float]
    def __init__(self, time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., values: _Optional[_Mapping[str, float]] = ...) -> None: ...

class GetForecastsRequest(_message.Message):
    __slots__ = ("farm", "family", "subjects", "start", "end", "steps_ahead")
    FARM_FIELD_NUMBER: _ClassVar[int]
    FAMILY_FIELD_NUMBER: _ClassVar[int]
    SUBJECTS_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    STEPS_AHEAD_FIELD_NUMBER: _ClassVar[int]
    farm: str
    family: str
    subjects: _containers.RepeatedScalarFieldContainer[str]
    start: _timestamp_pb2.Timestamp
    end: _timestamp_pb2.Timestamp
    steps_ahead: int
    def __init__(self, farm: _Optional[str] = ..., family: _Optional[str] = ..., subjects: _Optional[_Iterable[str]] = ..., start: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., steps_ahead: _Optional[int] = ...) -> None: ...

class GetForecastsResponse(_message.Message):
    __slots__ = ("forecasts",)
    FORECASTS_FIELD_NUMBER: _ClassVar[int]
    forecasts: _containers.RepeatedCompositeFieldContainer[Forecast]
    def __init__(self, forecasts: _Optional[_Iterable[_Union[Forecast, _Mapping]]] = ...) -> None: ...

class Forecast(_message.Message):
    __slots__ = ("subject", "past", "newest", "steps_ahead", "past_models")
    SUBJECT_FIELD_NUMBER: _ClassVar[int]
    PAST_FIELD_NUMBER: _ClassVar[int]
    NEWEST_FIELD_NUMBER: _ClassVar[int]
    STEPS_AHEAD_FIELD_NUMBER: _ClassVar[int]
    PAST_MODELS_FIELD_NUMBER: _ClassVar[int]
    subject: str
    past: _containers.RepeatedCompositeFieldContainer[_predictions_pb2.Estimate]
    newest: _predictions_pb2.Prediction
    steps_ahead: int
    past_models: _containers.RepeatedCompositeFieldContainer[PastModel]
    def __init__(self, subject: _Optional[str] = ..., past: _Optional[_Iterable[_Union[_predictions_pb2.Estimate, _Mapping]]] = ..., newest: _Optional[_Union[_predictions_pb2.Prediction, _Mapping]] = ..., steps_ahead: _Optional[int] = ..., past_models: _Optional[_Iterable[_Union[PastModel, _Mapping]]] = ...) -> None: ...

class PastModel(_message.Message):
    __slots__ = ("model", "count")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    model: _predictions_pb2.Model
    count: int
    def __init__(self, model: _Optional[_Union[_predictions_pb2.Model, _Mapping]] = ..., count: _Optional[int] = ...) -> None: ...

class GetBehaviorTimelineRequest(_message.Message):
    __slots__ = ("farm", "animal", "start", "end")
    FARM_FIELD_NUMBER: _ClassVar[int]
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    farm: str
    animal: str
    start: _timestamp_pb2.Timestamp
    end: _timestamp_pb2.Timestamp
    def __init__(self, farm: _Optional[str] = ..., animal: _Optional[str] = ..., start: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class BehaviorTimeline(_message.Message):
    __slots__ = ("start", "lanes")
    START_FIELD_NUMBER: _ClassVar[int]
    LANES_FIELD_NUMBER: _ClassVar[int]
    start: _timestamp_pb2.Timestamp
    lanes: _containers.RepeatedCompositeFieldContainer[BehaviorLane]
    def __init__(self, start: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., lanes: _Optional[_Iterable[_Union[BehaviorLane, _Mapping]]] = ...) -> None: ...

class BehaviorLane(_message.Message):
    __slots__ = ("behavior", "indicator", "seconds")
    BEHAVIOR_FIELD_NUMBER: _ClassVar[int]
    INDICATOR_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    behavior: str
    indicator: str
    seconds: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, behavior: _Optional[str] = ..., indicator: _Optional[str] = ..., seconds: _Optional[_Iterable[int]] = ...) -> None: ...
