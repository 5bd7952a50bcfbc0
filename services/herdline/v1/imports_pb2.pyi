from google.api import annotations_pb2 as _annotations_pb2
from herdline.v1 import access_pb2 as _access_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ImportFileRequest(_message.Message):
    __slots__ = ("farm", "name", "encoded", "validate_only", "map", "kind", "animal", "barn", "device", "timezone", "dates", "decimal", "repeated_hour", "period", "sheet", "encoding", "columns", "date", "columns_only")
    FARM_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    ENCODED_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_ONLY_FIELD_NUMBER: _ClassVar[int]
    MAP_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    BARN_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    TIMEZONE_FIELD_NUMBER: _ClassVar[int]
    DATES_FIELD_NUMBER: _ClassVar[int]
    DECIMAL_FIELD_NUMBER: _ClassVar[int]
    REPEATED_HOUR_FIELD_NUMBER: _ClassVar[int]
    PERIOD_FIELD_NUMBER: _ClassVar[int]
    SHEET_FIELD_NUMBER: _ClassVar[int]
    ENCODING_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    DATE_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_ONLY_FIELD_NUMBER: _ClassVar[int]
    farm: str
    name: str
    encoded: bytes
    validate_only: bool
    map: _containers.RepeatedScalarFieldContainer[str]
    kind: str
    animal: str
    barn: str
    device: str
    timezone: str
    dates: str
    decimal: str
    repeated_hour: str
    period: str
    sheet: str
    encoding: str
    columns: str
    date: str
    columns_only: bool
    def __init__(self, farm: _Optional[str] = ..., name: _Optional[str] = ..., encoded: _Optional[bytes] = ..., validate_only: _Optional[bool] = ..., map: _Optional[_Iterable[str]] = ..., kind: _Optional[str] = ..., animal: _Optional[str] = ..., barn: _Optional[str] = ..., device: _Optional[str] = ..., timezone: _Optional[str] = ..., dates: _Optional[str] = ..., decimal: _Optional[str] = ..., repeated_hour: _Optional[str] = ..., period: _Optional[str] = ..., sheet: _Optional[str] = ..., encoding: _Optional[str] = ..., columns: _Optional[str] = ..., date: _Optional[str] = ..., columns_only: _Optional[bool] = ...) -> None: ...

class ImportFileResponse(_message.Message):
    __slots__ = ("kind", "accepted", "rejected", "rejects", "columns", "notes", "preview_columns", "preview", "import_number", "partly_rejected", "no_headings")
    KIND_FIELD_NUMBER: _ClassVar[int]
    ACCEPTED_FIELD_NUMBER: _ClassVar[int]
    REJECTED_FIELD_NUMBER: _ClassVar[int]
    REJECTS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    PREVIEW_COLUMNS_FIELD_NUMBER: _ClassVar[int]
    PREVIEW_FIELD_NUMBER: _ClassVar[int]
    IMPORT_NUMBER_FIELD_NUMBER: _ClassVar[int]
    PARTLY_REJECTED_FIELD_NUMBER: _ClassVar[int]
    NO_HEADINGS_FIELD_NUMBER: _ClassVar[int]
    kind: str
    accepted: int
    rejected: int
    rejects: _containers.RepeatedCompositeFieldContainer[RejectedRow]
    columns: _containers.RepeatedCompositeFieldContainer[FileColumn]
    notes: _containers.RepeatedScalarFieldContainer[str]
    preview_columns: _containers.RepeatedScalarFieldContainer[str]
    preview: _containers.RepeatedCompositeFieldContainer[PreviewRow]
    import_number: int
    partly_rejected: int
    no_headings: bool
    def __init__(self, kind: _Optional[str] = ..., accepted: _Optional[int] = ..., rejected: _Optional[int] = ..., rejects: _Optional[_Iterable[_Union[RejectedRow, _Mapping]]] = ..., columns: _Optional[_Iterable[_Union[FileColumn, _Mapping]]] = ..., notes: _Optional[_Iterable[str]] = ..., preview_columns: _Optional[_Iterable[str]] = ..., preview: _Optional[_Iterable[_Union[PreviewRow, _Mapping]]] = ..., import_number: _Optional[int] = ..., partly_rejected: _Optional[int] = ..., no_headings: _Optional[bool] = ...) -> None: ...

class RejectedRow(_message.Message):
    __slots__ = ("row", "reason", "partial")
    ROW_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    PARTIAL_FIELD_NUMBER: _ClassVar[int]
    row: int
    reason: str
    partial: bool
    def __init__(self, row: _Optional[int] = ..., reason: _Optional[str] = ..., partial: _Optional[bool] = ...) -> None: ...

class FileColumn(_message.Message):
    __slots__ = ("heading", "column", "unit", "examples")
    HEADING_FIELD_NUMBER: _ClassVar[int]
    COLUMN_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    heading: str
    column: str
    unit: str
    examples: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, heading: _Optional[str] = ..., column: _Optional[str] = ..., unit: _Optional[str] = ..., examples: _Optional[_Iterable[str]] = ...) -> None: ...

class PreviewRow(_message.Message):
    __slots__ = ("cells",)
    CELLS_FIELD_NUMBER: _ClassVar[int]
    cells: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, cells: _Optional[_Iterable[str]] = ...) -> None: ...
