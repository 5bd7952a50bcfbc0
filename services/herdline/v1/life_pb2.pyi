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

class AnimalLife(_message.Message):
    __slots__ = ("animal", "barn", "stage", "parity", "days_in_milk", "pregnant", "dry", "under_treatment", "calved", "last_heat", "inseminated", "due_date", "days_to_due", "treated", "milk_withheld_until", "meat_withheld_until", "changed", "heat")
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    BARN_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    PARITY_FIELD_NUMBER: _ClassVar[int]
    DAYS_IN_MILK_FIELD_NUMBER: _ClassVar[int]
    PREGNANT_FIELD_NUMBER: _ClassVar[int]
    DRY_FIELD_NUMBER: _ClassVar[int]
    UNDER_TREATMENT_FIELD_NUMBER: _ClassVar[int]
    CALVED_FIELD_NUMBER: _ClassVar[int]
    LAST_HEAT_FIELD_NUMBER: _ClassVar[int]
    INSEMINATED_FIELD_NUMBER: _ClassVar[int]
    DUE_DATE_FIELD_NUMBER: _ClassVar[int]
    DAYS_TO_DUE_FIELD_NUMBER: _ClassVar[int]
    TREATED_FIELD_NUMBER: _ClassVar[int]
    MILK_WITHHELD_UNTIL_FIELD_NUMBER: _ClassVar[int]
    MEAT_WITHHELD_UNTIL_FIELD_NUMBER: _ClassVar[int]
    CHANGED_FIELD_NUMBER: _ClassVar[int]
    HEAT_FIELD_NUMBER: _ClassVar[int]
    animal: str
    barn: str
    stage: str
    parity: int
    days_in_milk: int
    pregnant: bool
    dry: bool
    under_treatment: bool
    calved: _timestamp_pb2.Timestamp
    last_heat: _timestamp_pb2.Timestamp
    inseminated: _timestamp_pb2.Timestamp
    due_date: str
    days_to_due: int
    treated: _timestamp_pb2.Timestamp
    milk_withheld_until: _timestamp_pb2.Timestamp
    meat_withheld_until: _timestamp_pb2.Timestamp
    changed: _timestamp_pb2.Timestamp
    heat: Heat
    def __init__(self, animal: _Optional[str] = ..., barn: _Optional[str] = ..., stage: _Optional[str] = ..., parity: _Optional[int] = ..., days_in_milk: _Optional[int] = ..., pregnant: _Optional[bool] = ..., dry: _Optional[bool] = ..., under_treatment: _Optional[bool] = ..., calved: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., last_heat: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., inseminated: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., due_date: _Optional[str] = ..., days_to_due: _Optional[int] = ..., treated: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., milk_withheld_until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., meat_withheld_until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., changed: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., heat: _Optional[_Union[Heat, _Mapping]] = ...) -> None: ...

class Heat(_message.Message):
    __slots__ = ("onset", "alert_id", "inseminate_from", "inseminate_until")
    ONSET_FIELD_NUMBER: _ClassVar[int]
    ALERT_ID_FIELD_NUMBER: _ClassVar[int]
    INSEMINATE_FROM_FIELD_NUMBER: _ClassVar[int]
    INSEMINATE_UNTIL_FIELD_NUMBER: _ClassVar[int]
    onset: _timestamp_pb2.Timestamp
    alert_id: int
    inseminate_from: _timestamp_pb2.Timestamp
    inseminate_until: _timestamp_pb2.Timestamp
    def __init__(self, onset: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., alert_id: _Optional[int] = ..., inseminate_from: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., inseminate_until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ListLivesRequest(_message.Message):
    __slots__ = ("farm", "subjects", "time", "page_size", "page_token")
    FARM_FIELD_NUMBER: _ClassVar[int]
    SUBJECTS_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    farm: str
    subjects: _containers.RepeatedScalarFieldContainer[str]
    time: _timestamp_pb2.Timestamp
    page_size: int
    page_token: str
    def __init__(self, farm: _Optional[str] = ..., subjects: _Optional[_Iterable[str]] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListLivesResponse(_message.Message):
    __slots__ = ("lives", "next_page_token")
    LIVES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    lives: _containers.RepeatedCompositeFieldContainer[AnimalLife]
    next_page_token: str
    def __init__(self, lives: _Optional[_Iterable[_Union[AnimalLife, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetListsRequest(_message.Message):
    __slots__ = ("farm", "barn", "page_size")
    FARM_FIELD_NUMBER: _ClassVar[int]
    BARN_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    farm: str
    barn: str
    page_size: int
    def __init__(self, farm: _Optional[str] = ..., barn: _Optional[str] = ..., page_size: _Optional[int] = ...) -> None: ...

class Lists(_message.Message):
    __slots__ = ("in_heat", "due", "fresh", "under_treatment")
    IN_HEAT_FIELD_NUMBER: _ClassVar[int]
    DUE_FIELD_NUMBER: _ClassVar[int]
    FRESH_FIELD_NUMBER: _ClassVar[int]
    UNDER_TREATMENT_FIELD_NUMBER: _ClassVar[int]
    in_heat: AnimalList
    due: AnimalList
    fresh: AnimalList
    under_treatment: AnimalList
    def __init__(self, in_heat: _Optional[_Union[AnimalList, _Mapping]] = ..., due: _Optional[_Union[AnimalList, _Mapping]] = ..., fresh: _Optional[_Union[AnimalList, _Mapping]] = ..., under_treatment: _Optional[_Union[AnimalList, _Mapping]] = ...) -> None: ...

class AnimalList(_message.Message):
    __slots__ = ("animals", "total")
    ANIMALS_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    animals: _containers.RepeatedCompositeFieldContainer[AnimalLife]
    total: int
    def __init__(self, animals: _Optional[_Iterable[_Union[AnimalLife, _Mapping]]] = ..., total: _Optional[int] = ...) -> None: ...
