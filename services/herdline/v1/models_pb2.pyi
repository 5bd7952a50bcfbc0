import datetime

from google.api import annotations_pb2 as _annotations_pb2
from google.api import httpbody_pb2 as _httpbody_pb2
from google.protobuf import empty_pb2 as _empty_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from herdline.v1 import access_pb2 as _access_pb2
from herdline.v1 import predictions_pb2 as _predictions_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ModelVersion(_message.Message):
    __slots__ = ("model", "created", "live", "settings", "examples", "held_out", "verdict", "in_use", "days", "origin")
    class SettingsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    MODEL_FIELD_NUMBER: _ClassVar[int]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    LIVE_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    HELD_OUT_FIELD_NUMBER: _ClassVar[int]
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    IN_USE_FIELD_NUMBER: _ClassVar[int]
    DAYS_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    model: _predictions_pb2.Model
    created: _timestamp_pb2.Timestamp
    live: bool
    settings: _containers.ScalarMap[str, str]
    examples: int
    held_out: Accuracy
    verdict: str
    in_use: Accuracy
    days: _containers.RepeatedCompositeFieldContainer[Accuracy]
    origin: ModelOrigin
    def __init__(self, model: _Optional[_Union[_predictions_pb2.Model, _Mapping]] = ..., created: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., live: _Optional[bool] = ..., settings: _Optional[_Mapping[str, str]] = ..., examples: _Optional[int] = ..., held_out: _Optional[_Union[Accuracy, _Mapping]] = ..., verdict: _Optional[str] = ..., in_use: _Optional[_Union[Accuracy, _Mapping]] = ..., days: _Optional[_Iterable[_Union[Accuracy, _Mapping]]] = ..., origin: _Optional[_Union[ModelOrigin, _Mapping]] = ...) -> None: ...

class ModelOrigin(_message.Message):
    __slots__ = ("description", "learned_here", "is_default", "farms", "file", "sha256", "note")
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    LEARNED_HERE_FIELD_NUMBER: _ClassVar[int]
    IS_DEFAULT_FIELD_NUMBER: _ClassVar[int]
    FARMS_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    SHA256_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    description: str
    learned_here: bool
    is_default: bool
    farms: _containers.RepeatedScalarFieldContainer[str]
    file: str
    sha256: str
    note: str
    def __init__(self, description: _Optional[str] = ..., learned_here: _Optional[bool] = ..., is_default: _Optional[bool] = ..., farms: _Optional[_Iterable[str]] = ..., file: _Optional[str] = ..., sha256: _Optional[str] = ..., note: _Optional[str] = ...) -> None: ...

class Accuracy(_message.Message):
    __slots__ = ("error", "baseline_error", "examples", "day")
    ERROR_FIELD_NUMBER: _ClassVar[int]
    BASELINE_ERROR_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    DAY_FIELD_NUMBER: _ClassVar[int]
    error: float
    baseline_error: float
    examples: int
    day: _timestamp_pb2.Timestamp
    def __init__(self, error: _Optional[float] = ..., baseline_error: _Optional[float] = ..., examples: _Optional[int] = ..., day: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Training(_message.Message):
    __slots__ = ("family", "time", "outcome", "next", "version")
    FAMILY_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    NEXT_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    family: str
    time: _timestamp_pb2.Timestamp
    outcome: str
    next: _timestamp_pb2.Timestamp
    version: int
    def __init__(self, family: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., outcome: _Optional[str] = ..., next: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., version: _Optional[int] = ...) -> None: ...

class LiveModel(_message.Message):
    __slots__ = ("family", "version")
    FAMILY_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    family: str
    version: int
    def __init__(self, family: _Optional[str] = ..., version: _Optional[int] = ...) -> None: ...

class ListModelsRequest(_message.Message):
    __slots__ = ("farm", "family")
    FARM_FIELD_NUMBER: _ClassVar[int]
    FAMILY_FIELD_NUMBER: _ClassVar[int]
    farm: str
    family: str
    def __init__(self, farm: _Optional[str] = ..., family: _Optional[str] = ...) -> None: ...

class ListModelsResponse(_message.Message):
    __slots__ = ("versions", "trainings", "error_names")
    class ErrorNamesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    TRAININGS_FIELD_NUMBER: _ClassVar[int]
    ERROR_NAMES_FIELD_NUMBER: _ClassVar[int]
    versions: _containers.RepeatedCompositeFieldContainer[ModelVersion]
    trainings: _containers.RepeatedCompositeFieldContainer[Training]
    error_names: _containers.ScalarMap[str, str]
    def __init__(self, versions: _Optional[_Iterable[_Union[ModelVersion, _Mapping]]] = ..., trainings: _Optional[_Iterable[_Union[Training, _Mapping]]] = ..., error_names: _Optional[_Mapping[str, str]] = ...) -> None: ...

class TrainModelRequest(_message.Message):
    __slots__ = ("farm", "family", "architecture", "overrides", "seed", "tune", "from_farm", "with_farms")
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
    TUNE_FIELD_NUMBER: _ClassVar[int]
    FROM_FARM_FIELD_NUMBER: _ClassVar[int]
    WITH_FARMS_FIELD_NUMBER: _ClassVar[int]
    farm: str
    family: str
    architecture: str
    overrides: _containers.ScalarMap[str, str]
    seed: int
    tune: int
    from_farm: str
    with_farms: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, farm: _Optional[str] = ..., family: _Optional[str] = ..., architecture: _Optional[str] = ..., overrides: _Optional[_Mapping[str, str]] = ..., seed: _Optional[int] = ..., tune: _Optional[int] = ..., from_farm: _Optional[str] = ..., with_farms: _Optional[_Iterable[str]] = ...) -> None: ...

class EvaluateModelRequest(_message.Message):
    __slots__ = ("farm", "family", "architecture", "overrides", "seed", "from_farm", "test_from", "share", "keep_predictions", "leave_one_domain_out", "with_farms", "seeds")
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
    FROM_FARM_FIELD_NUMBER: _ClassVar[int]
    TEST_FROM_FIELD_NUMBER: _ClassVar[int]
    SHARE_FIELD_NUMBER: _ClassVar[int]
    KEEP_PREDICTIONS_FIELD_NUMBER: _ClassVar[int]
    LEAVE_ONE_DOMAIN_OUT_FIELD_NUMBER: _ClassVar[int]
    WITH_FARMS_FIELD_NUMBER: _ClassVar[int]
    SEEDS_FIELD_NUMBER: _ClassVar[int]
    farm: str
    family: str
    architecture: str
    overrides: _containers.ScalarMap[str, str]
    seed: int
    from_farm: str
    test_from: _timestamp_pb2.Timestamp
    share: float
    keep_predictions: bool
    leave_one_domain_out: bool
    with_farms: _containers.RepeatedScalarFieldContainer[str]
    seeds: int
    def __init__(self, farm: _Optional[str] = ..., family: _Optional[str] = ..., architecture: _Optional[str] = ..., overrides: _Optional[_Mapping[str, str]] = ..., seed: _Optional[int] = ..., from_farm: _Optional[str] = ..., test_from: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., share: _Optional[float] = ..., keep_predictions: _Optional[bool] = ..., leave_one_domain_out: _Optional[bool] = ..., with_farms: _Optional[_Iterable[str]] = ..., seeds: _Optional[int] = ...) -> None: ...

class EvaluationRequest(_message.Message):
    __slots__ = ("farm", "family")
    FARM_FIELD_NUMBER: _ClassVar[int]
    FAMILY_FIELD_NUMBER: _ClassVar[int]
    farm: str
    family: str
    def __init__(self, farm: _Optional[str] = ..., family: _Optional[str] = ...) -> None: ...

class Evaluation(_message.Message):
    __slots__ = ("request", "time", "outcome", "tables", "predictions", "simulated", "importance")
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    PREDICTIONS_FIELD_NUMBER: _ClassVar[int]
    SIMULATED_FIELD_NUMBER: _ClassVar[int]
    IMPORTANCE_FIELD_NUMBER: _ClassVar[int]
    request: EvaluateModelRequest
    time: _timestamp_pb2.Timestamp
    outcome: str
    tables: _containers.RepeatedCompositeFieldContainer[MetricTable]
    predictions: int
    simulated: bool
    importance: bool
    def __init__(self, request: _Optional[_Union[EvaluateModelRequest, _Mapping]] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., outcome: _Optional[str] = ..., tables: _Optional[_Iterable[_Union[MetricTable, _Mapping]]] = ..., predictions: _Optional[int] = ..., simulated: _Optional[bool] = ..., importance: _Optional[bool] = ...) -> None: ...

class MetricTable(_message.Message):
    __slots__ = ("title", "columns", "rows")
    TITLE_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    title: str
    columns: _containers.RepeatedScalarFieldContainer[str]
    rows: _containers.RepeatedCompositeFieldContainer[MetricRow]
    def __init__(self, title: _Optional[str] = ..., columns: _Optional[_Iterable[str]] = ..., rows: _Optional[_Iterable[_Union[MetricRow, _Mapping]]] = ...) -> None: ...

class MetricRow(_message.Message):
    __slots__ = ("texts", "numbers")
    class TextsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class NumbersEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    NUMBERS_FIELD_NUMBER: _ClassVar[int]
    texts: _containers.ScalarMap[str, str]
    numbers: _containers.ScalarMap[str, float]
    def __init__(self, texts: _Optional[_Mapping[str, str]] = ..., numbers: _Optional[_Mapping[str, float]] = ...) -> None: ...

class CompareModelsRequest(_message.Message):
    __slots__ = ("farm", "family", "versions")
    FARM_FIELD_NUMBER: _ClassVar[int]
    FAMILY_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    farm: str
    family: str
    versions: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, farm: _Optional[str] = ..., family: _Optional[str] = ..., versions: _Optional[_Iterable[int]] = ...) -> None: ...

class CompareModelsResponse(_message.Message):
    __slots__ = ("versions", "scores", "not_scored")
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    NOT_SCORED_FIELD_NUMBER: _ClassVar[int]
    versions: _containers.RepeatedCompositeFieldContainer[ModelVersion]
    scores: _containers.RepeatedCompositeFieldContainer[Accuracy]
    not_scored: str
    def __init__(self, versions: _Optional[_Iterable[_Union[ModelVersion, _Mapping]]] = ..., scores: _Optional[_Iterable[_Union[Accuracy, _Mapping]]] = ..., not_scored: _Optional[str] = ...) -> None: ...

class PromoteModelRequest(_message.Message):
    __slots__ = ("farm", "family", "version")
    FARM_FIELD_NUMBER: _ClassVar[int]
    FAMILY_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    farm: str
    family: str
    version: int
    def __init__(self, farm: _Optional[str] = ..., family: _Optional[str] = ..., version: _Optional[int] = ...) -> None: ...

class RollBackModelRequest(_message.Message):
    __slots__ = ("farm", "family", "from_version")
    FARM_FIELD_NUMBER: _ClassVar[int]
    FAMILY_FIELD_NUMBER: _ClassVar[int]
    FROM_VERSION_FIELD_NUMBER: _ClassVar[int]
    farm: str
    family: str
    from_version: int
    def __init__(self, farm: _Optional[str] = ..., family: _Optional[str] = ..., from_version: _Optional[int] = ...) -> None: ...

class ExportModelRequest(_message.Message):
    __slots__ = ("farm", "family", "version", "note")
    FARM_FIELD_NUMBER: _ClassVar[int]
    FAMILY_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    farm: str
    family: str
    version: int
    note: str
    def __init__(self, farm: _Optional[str] = ..., family: _Optional[str] = ..., version: _Optional[int] = ..., note: _Optional[str] = ...) -> None: ...

class ImportModelRequest(_message.Message):
    __slots__ = ("farm", "name", "encoded")
    FARM_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    ENCODED_FIELD_NUMBER: _ClassVar[int]
    farm: str
    name: str
    encoded: bytes
    def __init__(self, farm: _Optional[str] = ..., name: _Optional[str] = ..., encoded: _Optional[bytes] = ...) -> None: ...

class ImportModelResponse(_message.Message):
    __slots__ = ("version", "model", "missing_inputs")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    MISSING_INPUTS_FIELD_NUMBER: _ClassVar[int]
    version: int
    model: ModelVersion
    missing_inputs: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, version: _Optional[int] = ..., model: _Optional[_Union[ModelVersion, _Mapping]] = ..., missing_inputs: _Optional[_Iterable[str]] = ...) -> None: ...

class DefaultModel(_message.Message):
    __slots__ = ("family", "architecture", "created", "origin")
    FAMILY_FIELD_NUMBER: _ClassVar[int]
    ARCHITECTURE_FIELD_NUMBER: _ClassVar[int]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    family: str
    architecture: str
    created: _timestamp_pb2.Timestamp
    origin: ModelOrigin
    def __init__(self, family: _Optional[str] = ..., architecture: _Optional[str] = ..., created: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., origin: _Optional[_Union[ModelOrigin, _Mapping]] = ...) -> None: ...

class SetDefaultModelRequest(_message.Message):
    __slots__ = ("farm", "family", "version")
    FARM_FIELD_NUMBER: _ClassVar[int]
    FAMILY_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    farm: str
    family: str
    version: int
    def __init__(self, farm: _Optional[str] = ..., family: _Optional[str] = ..., version: _Optional[int] = ...) -> None: ...

class SetDefaultModelResponse(_message.Message):
    __slots__ = ("model", "farms")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    FARMS_FIELD_NUMBER: _ClassVar[int]
    model: DefaultModel
    farms: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, model: _Optional[_Union[DefaultModel, _Mapping]] = ..., farms: _Optional[_Iterable[str]] = ...) -> None: ...

class ListDefaultModelsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListDefaultModelsResponse(_message.Message):
    __slots__ = ("models",)
    MODELS_FIELD_NUMBER: _ClassVar[int]
    models: _containers.RepeatedCompositeFieldContainer[DefaultModel]
    def __init__(self, models: _Optional[_Iterable[_Union[DefaultModel, _Mapping]]] = ...) -> None: ...

class ClearDefaultModelRequest(_message.Message):
    __slots__ = ("family",)
    FAMILY_FIELD_NUMBER: _ClassVar[int]
    family: str
    def __init__(self, family: _Optional[str] = ...) -> None: ...
