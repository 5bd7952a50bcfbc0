"""Queries for what people have logged, and for heats."""

from typing import Any

import polars as pl

from herdline.domain import search
from herdline.domain.events import MEANING, Event, meaning_of
from herdline.domain.farm import Subject
from herdline.domain.period import Period, day_at, day_text
from herdline.service.assistant.query_arguments import Asked
from herdline.service.assistant.tables import query_table
from herdline.v1 import assistant_pb2 as pb
from herdline.wire.timelines import during
from herdline.wire.times import stamp_us

_LISTED_MAX = 50


def events(asked: Asked) -> pb.QueryTable:
    animal, barn, period = _scope(asked, 30)
    kind = asked.request.event.strip()
    rows = [
        (
            _day(asked, stamp_us(one.time)),
            one.animal or one.barn,
            one.event,
            ", ".join(filter(None, (one.state, one.dose, one.note))),
        )
        for one in _logged(asked, animal, barn, period, kind)
    ]
    title = _title(f"Events ({kind.replace('_', ' ')})" if kind else "Events", animal or barn, period)
    if not rows:
        return query_table(title, "None was logged.")
    summary = f"{_count(rows)} The newest is {rows[0][2]} for {rows[0][1]}, on {rows[0][0]}."
    return query_table(title, summary, ("Day", "For", "Event", "Details"), rows[:_LISTED_MAX])


def heats(asked: Asked) -> pb.QueryTable:
    animal, barn, period = _scope(asked, 2)
    logged = _logged(asked, animal, barn, period, Event.ESTRUS)
    found = [(stamp_us(one.time), one.animal, "logged", one.note) for one in logged if one.animal]
    for page in _pages(asked, "Alerts.ListAlerts", period, kind="estrus", animal=animal, barn=barn):
        found += [
            (
                stamp_us(alert.onset if alert.HasField("onset") else alert.opened),
                alert.animal,
                "sensors",
                asked.units.text(alert.reason),
            )
            for alert in page.alerts
            if alert.state != "false"
        ]
    rows = [(_day(asked, time_us), *rest) for time_us, *rest in sorted(found, reverse=True)]
    title = _title("Heats", animal or barn, period)
    if not rows:
        not_watched = asked.call("Alerts.GetWorklist", page_size=1).not_watched
        return query_table(title, f"None was logged, and none raised an alert. {not_watched}".strip())
    summary = f"{_count(rows)} The newest is of {rows[0][1]}, on {rows[0][0]}."
    return query_table(title, summary, ("Day", "Animal", "From", "Details"), rows[:_LISTED_MAX])


def _scope(asked: Asked, days: int) -> tuple[str, str, Period | None]:
    """Animal, barn and days. With no days given, one animal's whole life is searched."""
    if animal := asked.name(Subject.ANIMAL, False):
        return animal, "", asked.period(days) if asked.has_days else None
    return "", asked.name(Subject.BARN, False), asked.period(days)


def _logged(asked: Asked, animal: str, barn: str, period: Period | None, kind: str) -> list[Any]:
    """The newest first. A barn's events include those of the animals that were in it."""
    pages = _pages(asked, "Readings.ListReadings", period, kind="events", subjects=[animal] if animal else [])
    found = [one for page in pages for one in page.batch.events][::-1]
    if kind and found:
        meaning = pl.select(meaning_of(pl.lit(str(kind)))).item()
        # "vaccination" also finds "Vaccinated", but "heat" must not find "heater".
        stem = kind.lower().removesuffix("ation").removesuffix("ing")
        fits = MEANING.eq_missing(meaning) if meaning else search.holds(search.folded(pl.col("event")), stem)
        kept = pl.DataFrame({"event": [one.event for one in found]}).select(fits).to_series()
        found = [one for one, keep in zip(found, kept, strict=True) if keep]
    if barn and found:
        names = asked.herd.names
        ids = [names[Subject.ANIMAL].ids[one.animal] for one in found]
        inside = (
            asked.herd.barn_of(ids, [stamp_us(one.time) for one in found]) == names[Subject.BARN].ids[barn]
        )
        found = [one for one, keep in zip(found, inside, strict=True) if keep or one.barn == barn]
    return found


def _pages(asked: Asked, method: str, period: Period | None, **fields: Any) -> list[Any]:
    fields |= {"page_size": 1000, **(during(period) if period else {})}
    pages = [asked.call(method, **fields)]
    while token := pages[-1].next_page_token:
        pages.append(asked.call(method, **fields, page_token=token))
    return pages


def _title(what: str, whose: str, period: Period | None) -> str:
    return f"{what} for {whose or 'the farm'}, {period or 'at any time'}"


def _day(asked: Asked, time_us: int) -> str:
    return day_text(day_at(time_us, asked.timezone))


def _count(rows: list[Any]) -> str:
    return f"{len(rows):,} in all" + (f"; the newest {_LISTED_MAX} are shown." if rows[_LISTED_MAX:] else ".")
