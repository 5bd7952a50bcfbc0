"""Management events: logging one, and listing them."""

from typing import Any

import polars as pl
from fastapi import Response

from herdline.domain.errors import InvalidError, NotFoundError
from herdline.domain.period import Period
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.visit import Visit, redirect
from herdline.v1.readings_pb2 import Event, ReadingBatch
from herdline.wire.timelines import during
from herdline.wire.times import stamp, stamp_us

_USUAL = (
    "feeding",
    "cleaning",
    "vaccination",
    "treatment",
    "hoof trimming",
    "regrouping",
    "fan",
    "heater",
    "exhaust",
)


def of(visit: Visit, subjects: list[str], period: Period) -> list[Any]:
    """The events of some animals and barns, or of all; the newest first."""
    found, token = [], None
    while token != "":
        asked = {"kind": "events", "subjects": subjects, "page_size": 10_000, "page_token": token}
        answer = visit.call("Readings.ListReadings", **asked, **during(period))
        found += answer.batch.events
        token = answer.next_page_token
    return found[::-1]


@page("/farms/{farm}/events")
def events(visit: Visit) -> Response:
    return _events_page(visit, "")


def _events_page(visit: Visit, problem: str) -> Response:
    period = visit.calendar.period(visit.text("from"), visit.text("to"), visit.number("days", 7), 0)
    found = of(visit, [], period)
    if visit.text("download"):
        rows = [(stamp_us(e.time), e.animal or None, e.barn or None, e.event, e.state or None) for e in found]
        columns = {"time_us": pl.Int64, **dict.fromkeys(("animal", "barn", "event", "state"), pl.String)}
        return visit.download("events", pl.DataFrame(rows, columns, orient="row"))
    names = dict.fromkeys([*_USUAL, *(event.event for event in found[:1000])])
    values = {"events": found, "period": period, "names": names, "barns": visit.call("Herds.ListBarns").barns}
    return visit.render("events", 400 if problem else 200, problem=problem, **values)


@page("/farms/{farm}/events", "POST")
def log_event(visit: Visit) -> Response:
    animal, barn = visit.text("animal"), visit.text("barn")
    try:
        if bool(animal) == bool(barn):
            raise InvalidError("name either an animal or a barn")
        # Readings register a name that is new, and a slip of the finger must not.
        if animal:
            visit.call("Herds.ListAnimals", subjects=[animal])
        elif barn not in (known.name for known in visit.call("Herds.ListBarns").barns):
            raise NotFoundError(f"this farm has no barn {barn!r}")
        time = stamp(visit.calendar.parse(visit.text("time")))
        event = Event(
            animal=animal, barn=barn, time=time, event=visit.text("event"), state=visit.text("state")
        )
        for reject in visit.call("Readings.Ingest", batch=ReadingBatch(events=[event])).rejects:
            raise InvalidError(reject.reason)
    except (InvalidError, NotFoundError) as error:
        return _events_page(visit, str(error))
    return redirect(visit.to("events", done="logged"))
