"""Management events: logging, changing and deleting one, and listing them."""

from typing import Any

import polars as pl
from fastapi import Response
from google.protobuf import json_format
from google.protobuf.timestamp_pb2 import Timestamp

from herdline.domain import events as meanings
from herdline.domain.errors import ConflictError, InvalidError, NotFoundError
from herdline.domain.kinds import EVENTS
from herdline.domain.period import Period
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.visit import Visit, redirect
from herdline.service.corrections.event_edits import typed_event
from herdline.v1.readings_pb2 import Event, ReadingBatch
from herdline.wire.timelines import during
from herdline.wire.times import stamp_us

_USUAL = (*meanings.Event, "feeding", "cleaning", "vaccination", "hoof trimming", "fan", "heater", "exhaust")
_COLUMNS = ("animal", "barn", *EVENTS.texts, *EVENTS.number_names)
_DAYS = 7
_FORM_TIME = "%Y-%m-%dT%H:%M"


def of(visit: Visit, subjects: list[str], **times: Timestamp) -> list[Any]:
    """The events of some animals and barns, or of all, from any `start` to any `end`; the newest first."""
    found, token = [], None
    while token != "":
        asked = {"kind": "events", "subjects": subjects, "page_size": 10_000, "page_token": token}
        answer = visit.call("Readings.ListReadings", **asked, **times)
        found += answer.batch.events
        token = answer.next_page_token
    return found[::-1]


def times_shown(visit: Visit, period: Period) -> dict[str, Timestamp]:
    """With no dates chosen, a page ends with its readings, but its events and alerts go on to the present."""
    return during(period) if visit.has_dates else {"start": during(period)["start"]}


@page("/farms/{farm}/events")
def events(visit: Visit) -> Response:
    return _events_page(visit)


def _events_page(visit: Visit, problem: str = "", preview: str = "") -> Response:
    """With `edit` in the address or the form, which holds a stored event as JSON, the form changes that event."""
    period = visit.period(_DAYS)
    found = of(visit, [], **during(period))
    if visit.text("download"):
        types = {name: pl.Float64 if name in EVENTS.number_names else pl.String for name in _COLUMNS}
        rows = [{"time_us": stamp_us(event.time), **_columns(event)} for event in found]
        return visit.download("events", pl.DataFrame(rows, {"time_us": pl.Int64, **types}))
    form: dict[str, Any] = {name: visit.text(name) for name in (*_COLUMNS, "time")}
    if visit.text("edit") and not visit.form:
        edited = _edited(visit)
        form |= _columns(edited) | {"time": f"{visit.calendar.local(edited.time):{_FORM_TIME}}"}
    return visit.render(
        "events",
        400 if problem else 200,
        problem=problem,
        preview=preview,
        form=form | {"time": form["time"] or f"{visit.calendar.now:{_FORM_TIME}}"},
        events=found,
        as_json=lambda event: json_format.MessageToJson(event, indent=None),
        period=period,
        names=dict.fromkeys([*_USUAL, *(event.event for event in found[:1000])]),
        barns=visit.call("Herds.ListBarns").barns,
    )


@page("/farms/{farm}/events", "POST")
def save_event(visit: Visit) -> Response:
    """The actions `change` and `delete` show a preview, which `save` and `confirm` carry out."""
    try:
        if not visit.text("edit"):
            return _log(visit, _typed(visit))
        stored, action = _edited(visit), visit.text("action")
        asked = {"event": stored, "validate_only": action not in ("save", "confirm")}
        if action in ("change", "save"):
            result = visit.call("Corrections.UpdateEvent", corrected=_corrected(visit, stored), **asked)
        else:
            result = visit.call("Corrections.DeleteEvent", **asked)
        if asked["validate_only"]:
            return _events_page(visit, preview=result.what)
    except (InvalidError, NotFoundError, ConflictError) as error:
        return _events_page(visit, str(error))
    shown = {name: visit.text(name) for name in ("from", "to", "days", "moved")}
    return redirect(visit.to("events", done="corrected", **shown))


def _log(visit: Visit, event: Event) -> Response:
    # Readings register a name that is new, and a slip of the finger must not.
    if event.animal:
        visit.call("Herds.ListAnimals", subjects=[event.animal])
    elif event.barn not in (known.name for known in visit.call("Herds.ListBarns").barns):
        raise NotFoundError(f"this farm has no barn {event.barn!r}")
    batch = ReadingBatch(events=[event])
    # An event with one impossible value would be stored without it.
    for validate_only in (True, False):
        for reject in visit.call("Readings.Ingest", batch=batch, validate_only=validate_only).rejects:
            raise InvalidError(reject.reason)
    # The list must reach back to an event that is logged late.
    late = stamp_us(event.time) < visit.period(_DAYS).start_us
    first = {"from": visit.calendar.local(event.time).date()} if late else {}
    return redirect(visit.to("events", done="logged", **first))


def _typed(visit: Visit) -> Event:
    if bool(visit.text("animal")) == bool(visit.text("barn")):
        raise InvalidError("name either an animal or a barn")
    return typed_event(
        visit.calendar.parse(visit.text("time")), {name: visit.text(name) for name in _COLUMNS}
    )


def _corrected(visit: Visit, stored: Event) -> Event:
    """The form shows minutes, no device and no line breaks, and must not lose what it does not show."""
    corrected = _typed(visit)
    if visit.text("time") == f"{visit.calendar.local(stored.time):{_FORM_TIME}}":
        corrected.time.CopyFrom(stored.time)
    if corrected.note == stored.note.replace("\r", "").replace("\n", "") != "":
        corrected.note = stored.note
    if (corrected.animal, corrected.barn) == (stored.animal, stored.barn):
        corrected.device = stored.device
    return corrected


def _edited(visit: Visit) -> Event:
    try:
        return json_format.Parse(visit.text("edit"), Event())
    except json_format.ParseError:
        raise InvalidError("this address names no event; choose one from the list") from None


def _columns(event: Event) -> dict[str, Any]:
    return {field.name: value for field, value in event.ListFields() if field.name in _COLUMNS}
