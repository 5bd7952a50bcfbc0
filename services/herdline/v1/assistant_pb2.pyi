from google.api import annotations_pb2 as _annotations_pb2
from herdline.v1 import access_pb2 as _access_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ListQueriesRequest(_message.Message):
    __slots__ = ("farm",)
    FARM_FIELD_NUMBER: _ClassVar[int]
    farm: str
    def __init__(self, farm: _Optional[str] = ...) -> None: ...

class ListQueriesResponse(_message.Message):
    __slots__ = ("questions", "model", "own_words")
    QUESTIONS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    OWN_WORDS_FIELD_NUMBER: _ClassVar[int]
    questions: _containers.RepeatedCompositeFieldContainer[ReadyQuestion]
    model: str
    own_words: bool
    def __init__(self, questions: _Optional[_Iterable[_Union[ReadyQuestion, _Mapping]]] = ..., model: _Optional[str] = ..., own_words: _Optional[bool] = ...) -> None: ...

class ReadyQuestion(_message.Message):
    __slots__ = ("question", "query", "figure", "order")
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    FIGURE_FIELD_NUMBER: _ClassVar[int]
    ORDER_FIELD_NUMBER: _ClassVar[int]
    question: str
    query: str
    figure: str
    order: str
    def __init__(self, question: _Optional[str] = ..., query: _Optional[str] = ..., figure: _Optional[str] = ..., order: _Optional[str] = ...) -> None: ...

class RunQueryRequest(_message.Message):
    __slots__ = ("farm", "query", "animal", "barn", "first_day", "last_day", "behavior", "figure", "order", "event")
    FARM_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    BARN_FIELD_NUMBER: _ClassVar[int]
    FIRST_DAY_FIELD_NUMBER: _ClassVar[int]
    LAST_DAY_FIELD_NUMBER: _ClassVar[int]
    BEHAVIOR_FIELD_NUMBER: _ClassVar[int]
    FIGURE_FIELD_NUMBER: _ClassVar[int]
    ORDER_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    farm: str
    query: str
    animal: str
    barn: str
    first_day: str
    last_day: str
    behavior: str
    figure: str
    order: str
    event: str
    def __init__(self, farm: _Optional[str] = ..., query: _Optional[str] = ..., animal: _Optional[str] = ..., barn: _Optional[str] = ..., first_day: _Optional[str] = ..., last_day: _Optional[str] = ..., behavior: _Optional[str] = ..., figure: _Optional[str] = ..., order: _Optional[str] = ..., event: _Optional[str] = ...) -> None: ...

class QueryTable(_message.Message):
    __slots__ = ("query", "title", "summary", "columns", "rows")
    QUERY_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    query: str
    title: str
    summary: str
    columns: _containers.RepeatedScalarFieldContainer[str]
    rows: _containers.RepeatedCompositeFieldContainer[QueryRow]
    def __init__(self, query: _Optional[str] = ..., title: _Optional[str] = ..., summary: _Optional[str] = ..., columns: _Optional[_Iterable[str]] = ..., rows: _Optional[_Iterable[_Union[QueryRow, _Mapping]]] = ...) -> None: ...

class QueryRow(_message.Message):
    __slots__ = ("cells",)
    CELLS_FIELD_NUMBER: _ClassVar[int]
    cells: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, cells: _Optional[_Iterable[str]] = ...) -> None: ...

class AskRequest(_message.Message):
    __slots__ = ("farm", "question", "animal", "barn", "first_day", "last_day", "behavior")
    FARM_FIELD_NUMBER: _ClassVar[int]
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    BARN_FIELD_NUMBER: _ClassVar[int]
    FIRST_DAY_FIELD_NUMBER: _ClassVar[int]
    LAST_DAY_FIELD_NUMBER: _ClassVar[int]
    BEHAVIOR_FIELD_NUMBER: _ClassVar[int]
    farm: str
    question: str
    animal: str
    barn: str
    first_day: str
    last_day: str
    behavior: str
    def __init__(self, farm: _Optional[str] = ..., question: _Optional[str] = ..., animal: _Optional[str] = ..., barn: _Optional[str] = ..., first_day: _Optional[str] = ..., last_day: _Optional[str] = ..., behavior: _Optional[str] = ...) -> None: ...

class Answer(_message.Message):
    __slots__ = ("text", "tables")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    text: str
    tables: _containers.RepeatedCompositeFieldContainer[QueryTable]
    def __init__(self, text: _Optional[str] = ..., tables: _Optional[_Iterable[_Union[QueryTable, _Mapping]]] = ...) -> None: ...
