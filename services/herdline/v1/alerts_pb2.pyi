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

class Alert(_message.Message):
    __slots__ = ("id", "kind", "animal", "barn", "title", "reason", "severity", "state", "signs", "opened", "updated", "cleared", "snoozed_until", "note", "onset", "inseminate_from", "inseminate_until", "withdrawn", "actions", "assignee", "assignee_id", "revision", "changed", "deleted")
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    BARN_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    SEVERITY_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    SIGNS_FIELD_NUMBER: _ClassVar[int]
    OPENED_FIELD_NUMBER: _ClassVar[int]
    UPDATED_FIELD_NUMBER: _ClassVar[int]
    CLEARED_FIELD_NUMBER: _ClassVar[int]
    SNOOZED_UNTIL_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    ONSET_FIELD_NUMBER: _ClassVar[int]
    INSEMINATE_FROM_FIELD_NUMBER: _ClassVar[int]
    INSEMINATE_UNTIL_FIELD_NUMBER: _ClassVar[int]
    WITHDRAWN_FIELD_NUMBER: _ClassVar[int]
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    ASSIGNEE_FIELD_NUMBER: _ClassVar[int]
    ASSIGNEE_ID_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    CHANGED_FIELD_NUMBER: _ClassVar[int]
    DELETED_FIELD_NUMBER: _ClassVar[int]
    id: int
    kind: str
    animal: str
    barn: str
    title: str
    reason: str
    severity: str
    state: str
    signs: _containers.RepeatedCompositeFieldContainer[AlertSign]
    opened: _timestamp_pb2.Timestamp
    updated: _timestamp_pb2.Timestamp
    cleared: _timestamp_pb2.Timestamp
    snoozed_until: _timestamp_pb2.Timestamp
    note: str
    onset: _timestamp_pb2.Timestamp
    inseminate_from: _timestamp_pb2.Timestamp
    inseminate_until: _timestamp_pb2.Timestamp
    withdrawn: bool
    actions: _containers.RepeatedCompositeFieldContainer[AlertAction]
    assignee: str
    assignee_id: str
    revision: int
    changed: _timestamp_pb2.Timestamp
    deleted: bool
    def __init__(self, id: _Optional[int] = ..., kind: _Optional[str] = ..., animal: _Optional[str] = ..., barn: _Optional[str] = ..., title: _Optional[str] = ..., reason: _Optional[str] = ..., severity: _Optional[str] = ..., state: _Optional[str] = ..., signs: _Optional[_Iterable[_Union[AlertSign, _Mapping]]] = ..., opened: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., updated: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., cleared: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., snoozed_until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., note: _Optional[str] = ..., onset: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., inseminate_from: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., inseminate_until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., withdrawn: _Optional[bool] = ..., actions: _Optional[_Iterable[_Union[AlertAction, _Mapping]]] = ..., assignee: _Optional[str] = ..., assignee_id: _Optional[str] = ..., revision: _Optional[int] = ..., changed: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., deleted: _Optional[bool] = ...) -> None: ...

class AlertAction(_message.Message):
    __slots__ = ("time", "author", "state", "note", "what", "wrote", "assignee", "description")
    TIME_FIELD_NUMBER: _ClassVar[int]
    AUTHOR_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    WHAT_FIELD_NUMBER: _ClassVar[int]
    WROTE_FIELD_NUMBER: _ClassVar[int]
    ASSIGNEE_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    time: _timestamp_pb2.Timestamp
    author: str
    state: str
    note: str
    what: str
    wrote: bool
    assignee: str
    description: str
    def __init__(self, time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., author: _Optional[str] = ..., state: _Optional[str] = ..., note: _Optional[str] = ..., what: _Optional[str] = ..., wrote: _Optional[bool] = ..., assignee: _Optional[str] = ..., description: _Optional[str] = ...) -> None: ...

class AlertSign(_message.Message):
    __slots__ = ("rule", "reason", "strength", "animals")
    RULE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    STRENGTH_FIELD_NUMBER: _ClassVar[int]
    ANIMALS_FIELD_NUMBER: _ClassVar[int]
    rule: str
    reason: str
    strength: float
    animals: int
    def __init__(self, rule: _Optional[str] = ..., reason: _Optional[str] = ..., strength: _Optional[float] = ..., animals: _Optional[int] = ...) -> None: ...

class AlertEvent(_message.Message):
    __slots__ = ("farm", "sequence", "type", "timestamp", "alert")
    FARM_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    TIMESTAMP_FIELD_NUMBER: _ClassVar[int]
    ALERT_FIELD_NUMBER: _ClassVar[int]
    farm: str
    sequence: int
    type: str
    timestamp: _timestamp_pb2.Timestamp
    alert: Alert
    def __init__(self, farm: _Optional[str] = ..., sequence: _Optional[int] = ..., type: _Optional[str] = ..., timestamp: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., alert: _Optional[_Union[Alert, _Mapping]] = ...) -> None: ...

class GetWorklistRequest(_message.Message):
    __slots__ = ("farm", "barn", "page_size", "assignee")
    FARM_FIELD_NUMBER: _ClassVar[int]
    BARN_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    ASSIGNEE_FIELD_NUMBER: _ClassVar[int]
    farm: str
    barn: str
    page_size: int
    assignee: str
    def __init__(self, farm: _Optional[str] = ..., barn: _Optional[str] = ..., page_size: _Optional[int] = ..., assignee: _Optional[str] = ...) -> None: ...

class Worklist(_message.Message):
    __slots__ = ("alerts", "total", "snoozed", "not_watched", "not_watched_since")
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    SNOOZED_FIELD_NUMBER: _ClassVar[int]
    NOT_WATCHED_FIELD_NUMBER: _ClassVar[int]
    NOT_WATCHED_SINCE_FIELD_NUMBER: _ClassVar[int]
    alerts: _containers.RepeatedCompositeFieldContainer[Alert]
    total: int
    snoozed: int
    not_watched: str
    not_watched_since: _timestamp_pb2.Timestamp
    def __init__(self, alerts: _Optional[_Iterable[_Union[Alert, _Mapping]]] = ..., total: _Optional[int] = ..., snoozed: _Optional[int] = ..., not_watched: _Optional[str] = ..., not_watched_since: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ListAlertsRequest(_message.Message):
    __slots__ = ("farm", "animal", "barn", "kind", "states", "start", "end", "page_size", "page_token", "changed_since")
    FARM_FIELD_NUMBER: _ClassVar[int]
    ANIMAL_FIELD_NUMBER: _ClassVar[int]
    BARN_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    CHANGED_SINCE_FIELD_NUMBER: _ClassVar[int]
    farm: str
    animal: str
    barn: str
    kind: str
    states: _containers.RepeatedScalarFieldContainer[str]
    start: _timestamp_pb2.Timestamp
    end: _timestamp_pb2.Timestamp
    page_size: int
    page_token: str
    changed_since: _timestamp_pb2.Timestamp
    def __init__(self, farm: _Optional[str] = ..., animal: _Optional[str] = ..., barn: _Optional[str] = ..., kind: _Optional[str] = ..., states: _Optional[_Iterable[str]] = ..., start: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., changed_since: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ListAlertsResponse(_message.Message):
    __slots__ = ("alerts", "next_page_token")
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    alerts: _containers.RepeatedCompositeFieldContainer[Alert]
    next_page_token: str
    def __init__(self, alerts: _Optional[_Iterable[_Union[Alert, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetAlertRequest(_message.Message):
    __slots__ = ("farm", "id")
    FARM_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    farm: str
    id: int
    def __init__(self, farm: _Optional[str] = ..., id: _Optional[int] = ...) -> None: ...

class UpdateAlertRequest(_message.Message):
    __slots__ = ("farm", "id", "state", "snooze_h", "note", "assignee", "revision")
    FARM_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    SNOOZE_H_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    ASSIGNEE_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    farm: str
    id: int
    state: str
    snooze_h: float
    note: str
    assignee: str
    revision: int
    def __init__(self, farm: _Optional[str] = ..., id: _Optional[int] = ..., state: _Optional[str] = ..., snooze_h: _Optional[float] = ..., note: _Optional[str] = ..., assignee: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class UndoAlertRequest(_message.Message):
    __slots__ = ("farm", "id", "revision")
    FARM_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    farm: str
    id: int
    revision: int
    def __init__(self, farm: _Optional[str] = ..., id: _Optional[int] = ..., revision: _Optional[int] = ...) -> None: ...

class ListAssigneesRequest(_message.Message):
    __slots__ = ("farm",)
    FARM_FIELD_NUMBER: _ClassVar[int]
    farm: str
    def __init__(self, farm: _Optional[str] = ...) -> None: ...

class ListAssigneesResponse(_message.Message):
    __slots__ = ("assignees",)
    ASSIGNEES_FIELD_NUMBER: _ClassVar[int]
    assignees: _containers.RepeatedCompositeFieldContainer[Assignee]
    def __init__(self, assignees: _Optional[_Iterable[_Union[Assignee, _Mapping]]] = ...) -> None: ...

class Assignee(_message.Message):
    __slots__ = ("id", "name")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...

class StreamAlertsRequest(_message.Message):
    __slots__ = ("farm", "after", "heartbeat")
    FARM_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    farm: str
    after: int
    heartbeat: bool
    def __init__(self, farm: _Optional[str] = ..., after: _Optional[int] = ..., heartbeat: _Optional[bool] = ...) -> None: ...

class AlertRule(_message.Message):
    __slots__ = ("name", "kind", "description", "enabled", "threshold", "unit", "hours", "changed", "own_threshold", "own_hours", "title", "exceptions", "lacks")
    NAME_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    ENABLED_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    HOURS_FIELD_NUMBER: _ClassVar[int]
    CHANGED_FIELD_NUMBER: _ClassVar[int]
    OWN_THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    OWN_HOURS_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    EXCEPTIONS_FIELD_NUMBER: _ClassVar[int]
    LACKS_FIELD_NUMBER: _ClassVar[int]
    name: str
    kind: str
    description: str
    enabled: bool
    threshold: float
    unit: str
    hours: float
    changed: bool
    own_threshold: bool
    own_hours: bool
    title: str
    exceptions: _containers.RepeatedCompositeFieldContainer[AlertRuleException]
    lacks: str
    def __init__(self, name: _Optional[str] = ..., kind: _Optional[str] = ..., description: _Optional[str] = ..., enabled: _Optional[bool] = ..., threshold: _Optional[float] = ..., unit: _Optional[str] = ..., hours: _Optional[float] = ..., changed: _Optional[bool] = ..., own_threshold: _Optional[bool] = ..., own_hours: _Optional[bool] = ..., title: _Optional[str] = ..., exceptions: _Optional[_Iterable[_Union[AlertRuleException, _Mapping]]] = ..., lacks: _Optional[str] = ...) -> None: ...

class AlertRuleException(_message.Message):
    __slots__ = ("barn", "stage", "enabled", "threshold")
    BARN_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    ENABLED_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    barn: str
    stage: str
    enabled: bool
    threshold: float
    def __init__(self, barn: _Optional[str] = ..., stage: _Optional[str] = ..., enabled: _Optional[bool] = ..., threshold: _Optional[float] = ...) -> None: ...

class ListAlertRulesRequest(_message.Message):
    __slots__ = ("farm",)
    FARM_FIELD_NUMBER: _ClassVar[int]
    farm: str
    def __init__(self, farm: _Optional[str] = ...) -> None: ...

class ListAlertRulesResponse(_message.Message):
    __slots__ = ("rules",)
    RULES_FIELD_NUMBER: _ClassVar[int]
    rules: _containers.RepeatedCompositeFieldContainer[AlertRule]
    def __init__(self, rules: _Optional[_Iterable[_Union[AlertRule, _Mapping]]] = ...) -> None: ...

class SetAlertRuleRequest(_message.Message):
    __slots__ = ("farm", "name", "enabled", "threshold", "hours", "barn", "stage")
    FARM_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    ENABLED_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    HOURS_FIELD_NUMBER: _ClassVar[int]
    BARN_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    farm: str
    name: str
    enabled: bool
    threshold: float
    hours: float
    barn: str
    stage: str
    def __init__(self, farm: _Optional[str] = ..., name: _Optional[str] = ..., enabled: _Optional[bool] = ..., threshold: _Optional[float] = ..., hours: _Optional[float] = ..., barn: _Optional[str] = ..., stage: _Optional[str] = ...) -> None: ...

class Webhook(_message.Message):
    __slots__ = ("id", "url", "secret", "created", "waiting", "failed", "last_error", "last_delivered")
    ID_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    SECRET_FIELD_NUMBER: _ClassVar[int]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    WAITING_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    LAST_ERROR_FIELD_NUMBER: _ClassVar[int]
    LAST_DELIVERED_FIELD_NUMBER: _ClassVar[int]
    id: int
    url: str
    secret: str
    created: _timestamp_pb2.Timestamp
    waiting: int
    failed: int
    last_error: str
    last_delivered: _timestamp_pb2.Timestamp
    def __init__(self, id: _Optional[int] = ..., url: _Optional[str] = ..., secret: _Optional[str] = ..., created: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., waiting: _Optional[int] = ..., failed: _Optional[int] = ..., last_error: _Optional[str] = ..., last_delivered: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class CreateWebhookRequest(_message.Message):
    __slots__ = ("farm", "url")
    FARM_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    farm: str
    url: str
    def __init__(self, farm: _Optional[str] = ..., url: _Optional[str] = ...) -> None: ...

class ListWebhooksRequest(_message.Message):
    __slots__ = ("farm",)
    FARM_FIELD_NUMBER: _ClassVar[int]
    farm: str
    def __init__(self, farm: _Optional[str] = ...) -> None: ...

class ListWebhooksResponse(_message.Message):
    __slots__ = ("webhooks",)
    WEBHOOKS_FIELD_NUMBER: _ClassVar[int]
    webhooks: _containers.RepeatedCompositeFieldContainer[Webhook]
    def __init__(self, webhooks: _Optional[_Iterable[_Union[Webhook, _Mapping]]] = ...) -> None: ...

class WebhookRequest(_message.Message):
    __slots__ = ("farm", "id")
    FARM_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    farm: str
    id: int
    def __init__(self, farm: _Optional[str] = ..., id: _Optional[int] = ...) -> None: ...

class DeleteWebhookResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class WebhookFailure(_message.Message):
    __slots__ = ("sequence", "attempts", "error", "last_attempt", "next_attempt")
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    LAST_ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    NEXT_ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    sequence: int
    attempts: int
    error: str
    last_attempt: _timestamp_pb2.Timestamp
    next_attempt: _timestamp_pb2.Timestamp
    def __init__(self, sequence: _Optional[int] = ..., attempts: _Optional[int] = ..., error: _Optional[str] = ..., last_attempt: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., next_attempt: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ListWebhookFailuresResponse(_message.Message):
    __slots__ = ("failures",)
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    failures: _containers.RepeatedCompositeFieldContainer[WebhookFailure]
    def __init__(self, failures: _Optional[_Iterable[_Union[WebhookFailure, _Mapping]]] = ...) -> None: ...
