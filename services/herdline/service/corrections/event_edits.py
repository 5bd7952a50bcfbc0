"""Changing and deleting single events."""

from collections.abc import Mapping

import polars as pl

from herdline.domain.errors import ConflictError, InvalidError, NotFoundError
from herdline.domain.event_keys import DETAIL
from herdline.domain.farm import Subject
from herdline.domain.ids import clean_id
from herdline.domain.kinds import EVENTS
from herdline.domain.readings import Readings
from herdline.domain.selection import Selection
from herdline.domain.time import local_text
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.herd import herds
from herdline.history.readings import twin_sources
from herdline.pipeline.corrections import removal
from herdline.service.core import Call, handles
from herdline.service.corrections.removal import correcting, verb
from herdline.v1 import corrections_pb2 as pb
from herdline.v1.readings_pb2 import Event, ReadingBatch
from herdline.wire.decode import decode
from herdline.wire.times import stamp, stamp_us

_DETAILS = [name for name in EVENTS.value_columns if name != "event"]
_KEY = ["event", DETAIL]


@handles("Corrections.DeleteEvent")
def delete_event(call: Call, request: pb.DeleteEventRequest) -> pb.CorrectionResult:
    with correcting(call, request.farm, request.validate_only) as (tx, result):
        rows = _stored(tx, request.event)
        result.what = f"{verb(request, 'delete')} the event {_words(tx, request.event, rows)}"
        result.removed = len(rows)
        if not request.validate_only:
            removal.remove_events(tx, call.service.pipeline.around, twin_sources.behind(tx, EVENTS, rows))
    return result


@handles("Corrections.UpdateEvent")
def update_event(call: Call, request: pb.UpdateEventRequest) -> pb.CorrectionResult:
    pipeline = call.service.pipeline
    with correcting(call, request.farm, request.validate_only) as (tx, result):
        rows, corrected = _stored(tx, request.event), _checked(tx, request.corrected)
        new = corrected.tables[EVENTS]
        # Readings register a name that is new. A slip in a correction must not, and is refused here.
        there = _stored_at(tx, new)
        if len(lost := _overwritten(there.join(rows, ["source_id", "time_us", *_KEY], "anti"), new)):
            raise ConflictError(
                f"there is an event {_words(tx, request.corrected, lost)} already; change or delete that one"
            )
        old_words, new_words = _words(tx, request.event, rows), _words(tx, request.corrected, new)
        result.what = f"{verb(request, 'change')} the event {old_words} to {new_words}"
        if not request.validate_only:
            removal.remove_events(tx, pipeline.around, twin_sources.behind(tx, EVENTS, rows))
            pipeline.store(tx, corrected)
    return result


def typed_event(time_us: int | None, columns: Mapping[str, str]) -> Event:
    """An event from a form or the command line, where every column is text and an empty one is left out."""
    event = Event(time=None if time_us is None else stamp(time_us))
    for name, text in columns.items():
        try:
            if text:
                setattr(event, name, float(text) if name in EVENTS.number_names else text)
        except ValueError:
            raise InvalidError(f"{name} must be a number, and is {text!r}") from None
    return event


def stored_event(farm: FarmHistory, event: Event) -> Event:
    """The one stored event that fits, with all its details."""
    whole = Event()
    whole.CopyFrom(event)
    with farm.read() as tx:
        details = _stored(tx, event).select(_DETAILS).row(0, named=True)
    whole.MergeFrom(Event(**details))
    return whole


def _checked(tx: Tx, event: Event) -> Readings:
    checked = decode([ReadingBatch(events=[event]).SerializeToString()], tx.now_us)
    for reject in checked.rejects:
        raise InvalidError(reject.reason)
    return checked


def _stored_at(tx: Tx, event: pl.DataFrame) -> pl.DataFrame:
    """The stored events that have this one's subject and time."""
    row = event.row(0, named=True)
    subject = next((one for one in (Subject.ANIMAL, Subject.BARN) if row[one.value]), None)
    subject_id = int(herds.load(tx).names[subject].find([row[subject.value]])[0]) if subject else 0
    start_us, end_us = row["time_us"], row["time_us"] + 1
    selection = Selection(EVENTS, subject, subject_id, row["device"] or "", start_us, end_us)
    return twin_sources.table(tx, EVENTS, selection.spans(herds.load(tx)).source, start_us, end_us)


def _overwritten(stored: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """Those of these events, of the new one's subject and time, in which storing it would replace a value."""
    row = new.row(0, named=True)
    differs = (pl.col(name) != row[name] for name in _DETAILS if row[name] is not None)
    return stored.filter(pl.any_horizontal(False, *differs), **{name: row[name] for name in _KEY})


def _stored(tx: Tx, event: Event) -> pl.DataFrame:
    """The event's rows. There are several only if the same one came from several sources."""
    given = _as_given(event)
    rows = _stored_at(tx, given).filter(event=given["event"][0])
    details = given.select(_DETAILS).row(0, named=True)
    if len(same := rows.filter(pl.col(name).eq_missing(value) for name, value in details.items())):
        return same
    rows = rows.filter(True, **{name: value for name, value in details.items() if value is not None})
    if rows.is_empty():
        raise NotFoundError(f"there is no event {_words(tx, event, given)}")
    if rows.select(_DETAILS).n_unique() > 1:
        raise ConflictError(f"{len(rows)} events fit {_words(tx, event, given)}; give its note or dose too")
    return rows


def _as_given(event: Event) -> pl.DataFrame:
    """Not checked as a new event is: one that was stored by mistake may break today's rules."""
    if not (event.event and event.HasField("time") and (event.animal or event.barn or event.device)):
        raise InvalidError("name the event, its time, and its animal or barn")
    present = {field.name: value for field, value in event.ListFields()}
    names = (*EVENTS.id_columns, *EVENTS.value_columns)
    present |= {name: clean_id(name, getattr(event, name)) or None for name in EVENTS.id_columns}
    return pl.DataFrame([{"time_us": stamp_us(event.time), **{name: present.get(name) for name in names}}])


def _words(tx: Tx, event: Event, rows: pl.DataFrame) -> str:
    row = rows.row(0, named=True)
    details = ", ".join(f"{name} {row[name]}" for name in _DETAILS if row[name] is not None)
    whose, when = event.animal or event.barn or event.device, local_text(row["time_us"], tx.farm.timezone)
    return f"{row['event']} of {whose} at {when}" + (f" ({details})" if details else "")
