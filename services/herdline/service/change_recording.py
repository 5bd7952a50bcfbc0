"""Writing the change log. `Service.call` does it for every call that changes something, so no handler can forget.

The entry is written before the change and completed after it, so that a crash cannot leave a change without one.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Any

from google.api import annotations_pb2
from google.protobuf.descriptor import FieldDescriptor, MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from herdline.domain.access import Caller, Scope
from herdline.domain.errors import HerdlineError, PartlyDoneError, UnavailableError
from herdline.history.access import change_log, people
from herdline.history.database import History
from herdline.service.rights import scope_of
from herdline.v1.corrections_pb2 import CorrectionResult
from herdline.wire.text import is_map

TOPICS = ("records", "rules", "models", "alerts", "farms", "access")
_TOPIC_OF = {
    "Alerts.SetAlertRule": "rules",
    "Alerts": "alerts",
    "Notifications": "alerts",
    "Models": "models",
    "Analyses": "models",
    **dict.fromkeys(("Farms.CreateFarm", "Farms.UpdateFarm", "Farms.DeleteFarm"), "farms"),
    **dict.fromkeys(("People", "Keys", "Tenants"), "access"),
}
"""By method, or else by service. The rest are about records."""
_SENDING = ("Readings.Ingest", "Uplinks.ReceiveUplink", "Uplinks.ReceiveUplinks", "Icar.SendIcarResources")
"""The last of these logs for itself whatever in a batch corrects the farm's records."""
_SECRET = re.compile("url|secret|password|token")
_UNSAID = ("farm", "confirm", "revision")
_OF_PEOPLE = ("assignee ", "person ", "people ")
"""Details that may give people by their ids, which would tell a reader nothing."""
_NAMING = ("name", "email", "import_number", "version")
"""Fields of an answer that say what a request named only by an id, or not at all."""
_DETAILS_MAX, _VALUE_CHARS_MAX = 20, 200


def recorded(
    history: History, caller: Caller, method: MethodDescriptor, request: Any, run: Callable[[], Any]
) -> Any:
    """Return what `run` does, and log it if the method changes something."""
    if not _may_change(method) or getattr(request, "validate_only", False):
        return run()
    name = f"{method.containing_service.name}.{method.name}"
    if _is_routine(caller, name, request):
        return run()
    # A deleted farm's entries go with it, and this one must stay.
    farm = "" if name == "Farms.DeleteFarm" else getattr(request, "farm", "")
    details = list(islice(_details(request, _UNSAID if farm else ("confirm",)), _DETAILS_MAX))
    topic = _TOPIC_OF.get(name) or _TOPIC_OF.get(method.containing_service.name, "records")
    with history.connect(write=True) as connection:
        if any(detail.startswith(_OF_PEOPLE) for detail in details):
            details = _with_names(details, people.names(connection, caller.tenant))
        who = change_log.author(connection, caller), caller.person_id or caller.key_id
        entry = change_log.Change(
            history.clock(), farm[:64], *who, topic, name, _words(method, details), False
        )
        sequence = change_log.add(connection, caller.tenant, entry)

    def finish(what: str) -> None:
        # The caller must still learn how her call ended.
        with suppress(UnavailableError), history.connect(write=True) as connection:
            change_log.finish(connection, caller.tenant, sequence, what)

    try:
        answer = run()
    except HerdlineError as error:
        # A refusal changes nothing. After a server's failure nobody knows, so the entry stays unfinished.
        if not isinstance(error, UnavailableError):
            finish(f"{entry.what}; it stopped: {error}" if isinstance(error, PartlyDoneError) else "")
        raise
    finish(_outcome(method, details, answer))
    return answer


@cache
def _may_change(method: MethodDescriptor) -> bool:
    verb = method.GetOptions().Extensions[annotations_pb2.http].WhichOneof("pattern")
    streams = method.client_streaming or method.server_streaming
    # These need only the read scope, so that a viewer may choose her own.
    notifying = method.containing_service.name == "Notifications" and method.name != "TestChannel"
    return verb != "get" and (notifying or scope_of(method) is not Scope.READ) and not streams


def _is_routine(caller: Caller, name: str, request: Any) -> bool:
    """A machine's readings, and a person's changes to her own notifications."""
    if not caller.person:
        return name in _SENDING
    return hasattr(request, "person") and caller.person.is_named(request.person or caller.person_id)


def _outcome(method: MethodDescriptor, details: list[str], answer: object) -> str:
    if isinstance(answer, CorrectionResult):
        return answer.what
    if getattr(answer, "accepted", None) == 0:
        return ""
    named = (f"{name.replace('_', ' ')} {value}" for name in _NAMING if (value := getattr(answer, name, "")))
    return _words(method, list(dict.fromkeys([*details, *named])))


def _words(method: MethodDescriptor, details: list[str]) -> str:
    """As in "set alert rule: name fever, threshold 40.1"."""
    action = re.sub(r"(?<=.)(?=[A-Z])", " ", method.name).lower()
    return f"{action}: {', '.join(details)}" if details else action


def _details(message: Message, unsaid: tuple[str, ...] = ()) -> Iterator[str]:
    for field, value in message.ListFields():
        if field.name in unsaid or _is_withheld(field):
            continue
        label = field.name.replace("_", " ")
        if is_map(field):
            yield from (f"{name} {item}"[:_VALUE_CHARS_MAX] for name, item in value.items())
        elif isinstance(value, Timestamp):
            yield f"{label} {_time(value)}"
        elif field.message_type:
            for item in value if field.is_repeated else [value]:
                yield from _details(item)
        else:
            items = value[:_DETAILS_MAX] if field.is_repeated else [value]
            yield f"{label} {' '.join(map(_text, items))}"[:_VALUE_CHARS_MAX]


def _with_names(details: list[str], names: dict[str, str]) -> list[str]:
    return [
        " ".join(names.get(word, word) for word in detail.split())
        if detail.startswith(_OF_PEOPLE)
        else detail
        for detail in details
    ]


def _is_withheld(field: FieldDescriptor) -> bool:
    return (
        field.type == field.TYPE_BYTES or field.GetOptions().debug_redact or bool(_SECRET.search(field.name))
    )


def _time(time: Timestamp) -> str:
    try:
        return f"{time.ToDatetime():%Y-%m-%d %H:%M} UTC"
    except (ValueError, OverflowError):  # The handler will refuse it.
        return "out of range"


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.7g}" if isinstance(value, float) else str(value).replace("\0", "")
