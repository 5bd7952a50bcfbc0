from google.api import annotations_pb2 as _annotations_pb2
from google.protobuf import empty_pb2 as _empty_pb2
from herdline.v1 import access_pb2 as _access_pb2
from herdline.v1 import corrections_pb2 as _corrections_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ListDeclarationsRequest(_message.Message):
    __slots__ = ("farm",)
    FARM_FIELD_NUMBER: _ClassVar[int]
    farm: str
    def __init__(self, farm: _Optional[str] = ...) -> None: ...

class ListDeclarationsResponse(_message.Message):
    __slots__ = ("variables", "features")
    VARIABLES_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    variables: _containers.RepeatedCompositeFieldContainer[DeclaredVariable]
    features: _containers.RepeatedCompositeFieldContainer[DeclaredFeature]
    def __init__(self, variables: _Optional[_Iterable[_Union[DeclaredVariable, _Mapping]]] = ..., features: _Optional[_Iterable[_Union[DeclaredFeature, _Mapping]]] = ...) -> None: ...

class DeclaredVariable(_message.Message):
    __slots__ = ("name", "subject", "type", "low", "high", "unit", "label")
    NAME_FIELD_NUMBER: _ClassVar[int]
    SUBJECT_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    name: str
    subject: str
    type: str
    low: float
    high: float
    unit: str
    label: str
    def __init__(self, name: _Optional[str] = ..., subject: _Optional[str] = ..., type: _Optional[str] = ..., low: _Optional[float] = ..., high: _Optional[float] = ..., unit: _Optional[str] = ..., label: _Optional[str] = ...) -> None: ...

class SetVariableRequest(_message.Message):
    __slots__ = ("farm", "name", "subject", "type", "low", "high", "unit", "label")
    FARM_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    SUBJECT_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    farm: str
    name: str
    subject: str
    type: str
    low: float
    high: float
    unit: str
    label: str
    def __init__(self, farm: _Optional[str] = ..., name: _Optional[str] = ..., subject: _Optional[str] = ..., type: _Optional[str] = ..., low: _Optional[float] = ..., high: _Optional[float] = ..., unit: _Optional[str] = ..., label: _Optional[str] = ...) -> None: ...

class DeleteVariableRequest(_message.Message):
    __slots__ = ("farm", "name", "validate_only")
    FARM_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_ONLY_FIELD_NUMBER: _ClassVar[int]
    farm: str
    name: str
    validate_only: bool
    def __init__(self, farm: _Optional[str] = ..., name: _Optional[str] = ..., validate_only: _Optional[bool] = ...) -> None: ...

class DeclaredFeature(_message.Message):
    __slots__ = ("name", "view", "variable", "transform", "window")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    VARIABLE_FIELD_NUMBER: _ClassVar[int]
    TRANSFORM_FIELD_NUMBER: _ClassVar[int]
    WINDOW_FIELD_NUMBER: _ClassVar[int]
    name: str
    view: str
    variable: str
    transform: str
    window: str
    def __init__(self, name: _Optional[str] = ..., view: _Optional[str] = ..., variable: _Optional[str] = ..., transform: _Optional[str] = ..., window: _Optional[str] = ...) -> None: ...

class AddFeatureRequest(_message.Message):
    __slots__ = ("farm", "view", "variable", "transform", "window")
    FARM_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    VARIABLE_FIELD_NUMBER: _ClassVar[int]
    TRANSFORM_FIELD_NUMBER: _ClassVar[int]
    WINDOW_FIELD_NUMBER: _ClassVar[int]
    farm: str
    view: str
    variable: str
    transform: str
    window: str
    def __init__(self, farm: _Optional[str] = ..., view: _Optional[str] = ..., variable: _Optional[str] = ..., transform: _Optional[str] = ..., window: _Optional[str] = ...) -> None: ...

class DeleteFeatureRequest(_message.Message):
    __slots__ = ("farm", "view", "name")
    FARM_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    farm: str
    view: str
    name: str
    def __init__(self, farm: _Optional[str] = ..., view: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...
