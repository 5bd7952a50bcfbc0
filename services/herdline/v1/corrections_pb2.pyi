import datetime

from google.api import annotations_pb2 as _annotations_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from herdline.v1 import access_pb2 as _access_pb2
from herdline.v1 import readings_pb2 as _readings_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Import(_message.Message):
    __slots__ = ("number", "time", "author", "file_name", "kind", "rows", "first", "last", "finished", "undone")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    AUTHOR_FIELD_NUMBER: _ClassVar[int]
    FILE_NAME_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    FINISHED_FIELD_NUMBER: _ClassVar[int]
    UNDONE_FIELD_NUMBER: _ClassVar[int]
    number: int
    time: _timestamp_pb2.Timestamp
    author: str
    file_name: str
    kind: str
    rows: int
    first: _timestamp_pb2.Timestamp
    last: _timestamp_pb2.Timestamp
    finished: bool
    undone: _timestamp_pb2.Timestamp
    def __init__(self, number: _Optional[int] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., author: _Optional[str] = ..., file_name: _Optional[str] = ..., kind: _Optional[str] = ..., rows: _Optional[int] = ..., first: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., last: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., finished: _Optional[bool] = ..., undone: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ListImportsRequest(_message.Message):
    __slots__ = ("farm", "page_size", "page_token")
    FARM_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    farm: str
    page_size: int
    page_token: str
    def __init__(self, farm: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListImportsResponse(_message.Message):
    __slots__ = ("imports", "next_page_token")
    IMPORTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    imports: _containers.RepeatedCompositeFieldContainer[Import]
    next_page_token: str
    def __init__(self, imports: _Optional[_Iterable[_Union[Import, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class UndoImportRequest(_message.Message):
    __slots__ = ("farm", "number", "validate_only")
    FARM_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_ONLY_FIELD_NUMBER: _ClassVar[int]
    farm: str
    number: int
    validate_only: bool
    def __init__(self, farm: _Optional[str] = ..., number: _Optional[int] = ..., validate_only: _Optional[bool] = ...) -> None: ...

class RemoveReadingsRequest(_message.Message):
    __slots__ = ("farm", "kind", "animal", "barn", "device", "start", "end", "validate_only", "variable")
    FARM_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    BARN_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_ONLY_FIELD_NUMBER: _ClassVar[int]
    VARIABLE_FIELD_NUMBER: _ClassVar[int]
    farm: str
    kind: str
    animal: str
    barn: str
    device: str
    start: _timestamp_pb2.Timestamp
    end: _timestamp_pb2.Timestamp
    validate_only: bool
    variable: str
    def __init__(self, farm: _Optional[str] = ..., kind: _Optional[str] = ..., animal: _Optional[str] = ..., barn: _Optional[str] = ..., device: _Optional[str] = ..., start: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., validate_only: _Optional[bool] = ..., variable: _Optional[str] = ...) -> None: ...

class UpdateEventRequest(_message.Message):
    __slots__ = ("farm", "event", "corrected", "validate_only")
    FARM_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_ONLY_FIELD_NUMBER: _ClassVar[int]
    farm: str
    event: _readings_pb2.Event
    corrected: _readings_pb2.Event
    validate_only: bool
    def __init__(self, farm: _Optional[str] = ..., event: _Optional[_Union[_readings_pb2.Event, _Mapping]] = ..., corrected: _Optional[_Union[_readings_pb2.Event, _Mapping]] = ..., validate_only: _Optional[bool] = ...) -> None: ...

class DeleteEventRequest(_message.Message):
    __slots__ = ("farm", "event", "validate_only")
    FARM_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_ONLY_FIELD_NUMBER: _ClassVar[int]
    farm: str
    event: _readings_pb2.Event
    validate_only: bool
    def __init__(self, farm: _Optional[str] = ..., event: _Optional[_Union[_readings_pb2.Event, _Mapping]] = ..., validate_only: _Optional[bool] = ...) -> None: ...

class ChangeTimezoneRequest(_message.Message):
    __slots__ = ("farm", "timezone", "validate_only", "keep_imports")
    FARM_FIELD_NUMBER: _ClassVar[int]
    TIMEZONE_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_ONLY_FIELD_NUMBER: _ClassVar[int]
    KEEP_IMPORTS_FIELD_NUMBER: _ClassVar[int]
    farm: str
    timezone: str
    validate_only: bool
    keep_imports: bool
    def __init__(self, farm: _Optional[str] = ..., timezone: _Optional[str] = ..., validate_only: _Optional[bool] = ..., keep_imports: _Optional[bool] = ...) -> None: ...

class CorrectionResult(_message.Message):
    __slots__ = ("what", "notes", "removed", "restored", "animals", "barns", "import_number")
    WHAT_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    REMOVED_FIELD_NUMBER: _ClassVar[int]
    RESTORED_FIELD_NUMBER: _ClassVar[int]
    ANIMALS_FIELD_NUMBER: _ClassVar[int]
    BARNS_FIELD_NUMBER: _ClassVar[int]
    IMPORT_NUMBER_FIELD_NUMBER: _ClassVar[int]
    what: str
    notes: _containers.RepeatedScalarFieldContainer[str]
    removed: int
    restored: int
    animals: _containers.RepeatedScalarFieldContainer[str]
    barns: _containers.RepeatedScalarFieldContainer[str]
    import_number: int
    def __init__(self, what: _Optional[str] = ..., notes: _Optional[_Iterable[str]] = ..., removed: _Optional[int] = ..., restored: _Optional[int] = ..., animals: _Optional[_Iterable[str]] = ..., barns: _Optional[_Iterable[str]] = ..., import_number: _Optional[int] = ...) -> None: ...

class Correction(_message.Message):
    __slots__ = ("time", "author", "what")
    TIME_FIELD_NUMBER: _ClassVar[int]
    AUTHOR_FIELD_NUMBER: _ClassVar[int]
    WHAT_FIELD_NUMBER: _ClassVar[int]
    time: _timestamp_pb2.Timestamp
    author: str
    what: str
    def __init__(self, time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., author: _Optional[str] = ..., what: _Optional[str] = ...) -> None: ...

class ListCorrectionsRequest(_message.Message):
    __slots__ = ("farm", "page_size", "page_token")
    FARM_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    farm: str
    page_size: int
    page_token: str
    def __init__(self, farm: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListCorrectionsResponse(_message.Message):
    __slots__ = ("corrections", "next_page_token")
    CORRECTIONS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    corrections: _containers.RepeatedCompositeFieldContainer[Correction]
    next_page_token: str
    def __init__(self, corrections: _Optional[_Iterable[_Union[Correction, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...
