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

class IcarIdentifier(_message.Message):
    __slots__ = ("scheme", "id")
    SCHEME_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    scheme: str
    id: str
    def __init__(self, scheme: _Optional[str] = ..., id: _Optional[str] = ...) -> None: ...

class IcarFarm(_message.Message):
    __slots__ = ("farm", "timezone", "locations")
    FARM_FIELD_NUMBER: _ClassVar[int]
    TIMEZONE_FIELD_NUMBER: _ClassVar[int]
    LOCATIONS_FIELD_NUMBER: _ClassVar[int]
    farm: str
    timezone: str
    locations: _containers.RepeatedCompositeFieldContainer[IcarIdentifier]
    def __init__(self, farm: _Optional[str] = ..., timezone: _Optional[str] = ..., locations: _Optional[_Iterable[_Union[IcarIdentifier, _Mapping]]] = ...) -> None: ...

class ListIcarLocationsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListIcarLocationsResponse(_message.Message):
    __slots__ = ("farms",)
    FARMS_FIELD_NUMBER: _ClassVar[int]
    farms: _containers.RepeatedCompositeFieldContainer[IcarFarm]
    def __init__(self, farms: _Optional[_Iterable[_Union[IcarFarm, _Mapping]]] = ...) -> None: ...

class SetIcarLocationsRequest(_message.Message):
    __slots__ = ("farm", "locations")
    FARM_FIELD_NUMBER: _ClassVar[int]
    LOCATIONS_FIELD_NUMBER: _ClassVar[int]
    farm: str
    locations: _containers.RepeatedCompositeFieldContainer[IcarIdentifier]
    def __init__(self, farm: _Optional[str] = ..., locations: _Optional[_Iterable[_Union[IcarIdentifier, _Mapping]]] = ...) -> None: ...

class SendIcarResourcesRequest(_message.Message):
    __slots__ = ("farm", "collection", "resources")
    FARM_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    farm: str
    collection: str
    resources: bytes
    def __init__(self, farm: _Optional[str] = ..., collection: _Optional[str] = ..., resources: _Optional[bytes] = ...) -> None: ...

class SendIcarResourcesResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[IcarResult]
    def __init__(self, results: _Optional[_Iterable[_Union[IcarResult, _Mapping]]] = ...) -> None: ...

class IcarResult(_message.Message):
    __slots__ = ("id", "source", "source_id", "modified", "messages")
    ID_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    SOURCE_ID_FIELD_NUMBER: _ClassVar[int]
    MODIFIED_FIELD_NUMBER: _ClassVar[int]
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    id: str
    source: str
    source_id: str
    modified: _timestamp_pb2.Timestamp
    messages: _containers.RepeatedCompositeFieldContainer[IcarMessage]
    def __init__(self, id: _Optional[str] = ..., source: _Optional[str] = ..., source_id: _Optional[str] = ..., modified: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., messages: _Optional[_Iterable[_Union[IcarMessage, _Mapping]]] = ...) -> None: ...

class IcarMessage(_message.Message):
    __slots__ = ("severity", "type", "detail")
    SEVERITY_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    severity: str
    type: str
    detail: str
    def __init__(self, severity: _Optional[str] = ..., type: _Optional[str] = ..., detail: _Optional[str] = ...) -> None: ...

class ListIcarResourcesRequest(_message.Message):
    __slots__ = ("farm", "collection", "modified_from", "modified_to", "date_from", "date_to", "animal_scheme", "animal_id", "location_scheme", "location_id", "page_size", "page_token")
    FARM_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    MODIFIED_FROM_FIELD_NUMBER: _ClassVar[int]
    MODIFIED_TO_FIELD_NUMBER: _ClassVar[int]
    DATE_FROM_FIELD_NUMBER: _ClassVar[int]
    DATE_TO_FIELD_NUMBER: _ClassVar[int]
    ANIMAL_SCHEME_FIELD_NUMBER: _ClassVar[int]
    ANIMAL_ID_FIELD_NUMBER: _ClassVar[int]
    LOCATION_SCHEME_FIELD_NUMBER: _ClassVar[int]
    LOCATION_ID_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    farm: str
    collection: str
    modified_from: _timestamp_pb2.Timestamp
    modified_to: _timestamp_pb2.Timestamp
    date_from: str
    date_to: str
    animal_scheme: str
    animal_id: str
    location_scheme: str
    location_id: str
    page_size: int
    page_token: str
    def __init__(self, farm: _Optional[str] = ..., collection: _Optional[str] = ..., modified_from: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., modified_to: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., date_from: _Optional[str] = ..., date_to: _Optional[str] = ..., animal_scheme: _Optional[str] = ..., animal_id: _Optional[str] = ..., location_scheme: _Optional[str] = ..., location_id: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListIcarResourcesResponse(_message.Message):
    __slots__ = ("resources", "next_page_token")
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    resources: _containers.RepeatedScalarFieldContainer[str]
    next_page_token: str
    def __init__(self, resources: _Optional[_Iterable[str]] = ..., next_page_token: _Optional[str] = ...) -> None: ...
