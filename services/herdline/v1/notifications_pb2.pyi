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

class NotificationChoices(_message.Message):
    __slots__ = ("email", "kinds", "severity", "quiet_from", "quiet_until", "urgent_when_quiet", "morning_at")
    EMAIL_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    SEVERITY_FIELD_NUMBER: _ClassVar[int]
    QUIET_FROM_FIELD_NUMBER: _ClassVar[int]
    QUIET_UNTIL_FIELD_NUMBER: _ClassVar[int]
    URGENT_WHEN_QUIET_FIELD_NUMBER: _ClassVar[int]
    MORNING_AT_FIELD_NUMBER: _ClassVar[int]
    email: bool
    kinds: _containers.RepeatedScalarFieldContainer[str]
    severity: str
    quiet_from: str
    quiet_until: str
    urgent_when_quiet: bool
    morning_at: str
    def __init__(self, email: _Optional[bool] = ..., kinds: _Optional[_Iterable[str]] = ..., severity: _Optional[str] = ..., quiet_from: _Optional[str] = ..., quiet_until: _Optional[str] = ..., urgent_when_quiet: _Optional[bool] = ..., morning_at: _Optional[str] = ...) -> None: ...

class NotificationChannel(_message.Message):
    __slots__ = ("id", "service", "waiting", "last_error", "last_delivered")
    ID_FIELD_NUMBER: _ClassVar[int]
    SERVICE_FIELD_NUMBER: _ClassVar[int]
    WAITING_FIELD_NUMBER: _ClassVar[int]
    LAST_ERROR_FIELD_NUMBER: _ClassVar[int]
    LAST_DELIVERED_FIELD_NUMBER: _ClassVar[int]
    id: int
    service: str
    waiting: int
    last_error: str
    last_delivered: _timestamp_pb2.Timestamp
    def __init__(self, id: _Optional[int] = ..., service: _Optional[str] = ..., waiting: _Optional[int] = ..., last_error: _Optional[str] = ..., last_delivered: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class PersonNotifications(_message.Message):
    __slots__ = ("person", "choices", "channels")
    PERSON_FIELD_NUMBER: _ClassVar[int]
    CHOICES_FIELD_NUMBER: _ClassVar[int]
    CHANNELS_FIELD_NUMBER: _ClassVar[int]
    person: str
    choices: NotificationChoices
    channels: _containers.RepeatedCompositeFieldContainer[NotificationChannel]
    def __init__(self, person: _Optional[str] = ..., choices: _Optional[_Union[NotificationChoices, _Mapping]] = ..., channels: _Optional[_Iterable[_Union[NotificationChannel, _Mapping]]] = ...) -> None: ...

class GetNotificationsRequest(_message.Message):
    __slots__ = ("farm", "person")
    FARM_FIELD_NUMBER: _ClassVar[int]
    PERSON_FIELD_NUMBER: _ClassVar[int]
    farm: str
    person: str
    def __init__(self, farm: _Optional[str] = ..., person: _Optional[str] = ...) -> None: ...

class SetNotificationsRequest(_message.Message):
    __slots__ = ("farm", "person", "choices")
    FARM_FIELD_NUMBER: _ClassVar[int]
    PERSON_FIELD_NUMBER: _ClassVar[int]
    CHOICES_FIELD_NUMBER: _ClassVar[int]
    farm: str
    person: str
    choices: NotificationChoices
    def __init__(self, farm: _Optional[str] = ..., person: _Optional[str] = ..., choices: _Optional[_Union[NotificationChoices, _Mapping]] = ...) -> None: ...

class AddChannelRequest(_message.Message):
    __slots__ = ("farm", "person", "url")
    FARM_FIELD_NUMBER: _ClassVar[int]
    PERSON_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    farm: str
    person: str
    url: str
    def __init__(self, farm: _Optional[str] = ..., person: _Optional[str] = ..., url: _Optional[str] = ...) -> None: ...

class ChannelRequest(_message.Message):
    __slots__ = ("farm", "person", "id")
    FARM_FIELD_NUMBER: _ClassVar[int]
    PERSON_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    farm: str
    person: str
    id: int
    def __init__(self, farm: _Optional[str] = ..., person: _Optional[str] = ..., id: _Optional[int] = ...) -> None: ...

class DeleteChannelResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Escalation(_message.Message):
    __slots__ = ("people", "after_min")
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    AFTER_MIN_FIELD_NUMBER: _ClassVar[int]
    people: _containers.RepeatedScalarFieldContainer[str]
    after_min: int
    def __init__(self, people: _Optional[_Iterable[str]] = ..., after_min: _Optional[int] = ...) -> None: ...

class GetEscalationRequest(_message.Message):
    __slots__ = ("farm",)
    FARM_FIELD_NUMBER: _ClassVar[int]
    farm: str
    def __init__(self, farm: _Optional[str] = ...) -> None: ...

class SetEscalationRequest(_message.Message):
    __slots__ = ("farm", "people", "after_min")
    FARM_FIELD_NUMBER: _ClassVar[int]
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    AFTER_MIN_FIELD_NUMBER: _ClassVar[int]
    farm: str
    people: _containers.RepeatedScalarFieldContainer[str]
    after_min: int
    def __init__(self, farm: _Optional[str] = ..., people: _Optional[_Iterable[str]] = ..., after_min: _Optional[int] = ...) -> None: ...
