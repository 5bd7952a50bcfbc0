"""The assistant's queries. Each opens the farm as the caller, so it has their rights and no others."""

from collections.abc import Callable
from dataclasses import dataclass

from herdline.domain import kinds
from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.period import day_at, day_text
from herdline.domain.variables import duration, variable
from herdline.service.assistant.production import milk, weight_change
from herdline.service.assistant.query_arguments import Asked
from herdline.service.assistant.rankings import rank_animals
from herdline.service.assistant.records import events, heats
from herdline.service.assistant.tables import ROWS_MAX, query_table
from herdline.service.core import Call, handles
from herdline.v1 import assistant_pb2 as pb
from herdline.wire.timelines import during
from herdline.wire.times import stamp_us


def _time_budget(asked: Asked) -> pb.QueryTable:
    animal, period = asked.name(Subject.ANIMAL), asked.period(1)
    sums = asked.measured(kinds.MINUTES, period, "hour", animals=[animal]).drop("time_us")
    if not sums.width:
        sums = asked.measured(kinds.MINUTES, period, "day", animals=[animal]).drop("time_us")
    minutes = {variable(column.name).label.lower(): float(column.sum()) for column in sums}
    indicators = dict(zip(minutes, sums.columns, strict=True))
    if period.days == 1:
        lanes = asked.call("Timelines.GetBehaviorTimeline", animal=animal, **during(period)).lanes
        # A collar has the finer labels, unless a tag saw much more of the day.
        if lanes and sum(sum(lane.seconds) for lane in lanes) / 60 >= 0.8 * sum(minutes.values()):
            minutes = {lane.behavior: sum(lane.seconds) / 60 for lane in lanes}
            indicators = {lane.behavior: lane.indicator for lane in lanes}
    title, total, wanted = f"What {animal} did, {period}", sum(minutes.values()), asked.request.behavior
    if not total:
        return query_table(title, f"No behavior of {animal} was recorded then.")
    names = {
        name: (name.lower(), indicators[name], variable(indicators[name]).label.lower()) for name in minutes
    }
    shown = sorted(
        (n for n in minutes if not wanted or wanted.lower() in names[n]), key=lambda n: -minutes[n]
    )
    if not shown:
        raise InvalidError(f"{wanted!r} was not recorded for {animal}: choose from {', '.join(minutes)}")
    rows = [(name, duration(minutes[name]), f"{minutes[name] / total:.0%}") for name in shown]
    lead = f"{animal}, {shown[0]}" if wanted else f"{animal} spent the most time on {shown[0]}"
    summary = f"{lead}: {rows[0][1]} of the {duration(total)} recorded."
    return query_table(title, summary, ("Behavior", "Time", "Share"), rows)


def _daily_figures(asked: Asked) -> pb.QueryTable:
    animal, period = asked.name(Subject.ANIMAL), asked.period(8)
    names = ("water_l", "dmi_kg", "feed_kg", "weight_kg", "rumination_min", "feeding_min", "body_temp_c")
    table, title = asked.measured(names, period, "day", animals=[animal]), f"{animal} by day, {period}"
    if table.width == 1:
        return query_table(title, f"No daily figures of {animal} were recorded then.")
    shown = [asked.units.variable(name) for name in table.columns[1:]]
    rows = [
        (
            day_text(day_at(time_us, asked.timezone)),
            *("" if x is None else v.number(x) for v, x in zip(shown, row, strict=True)),
        )
        for time_us, *row in table.rows()
    ]
    means = ", ".join(
        f"{v.label.lower()} {v.amount(x)}" for v, x in zip(shown, table.mean().row(0)[1:], strict=True)
    )
    return query_table(title, f"On an average day: {means}.", ("Day", *(v.heading for v in shown)), rows)


def _barn_conditions(asked: Asked) -> pb.QueryTable:
    barn, period = asked.name(Subject.BARN), asked.period(1)
    table = asked.measured(
        ("temp_c", "rh_pct", "thi", "co2_ppm", "nh3_ppm"), period, "ten_minutes", barns=[barn]
    )
    known = [column.drop_nulls().to_numpy() for column in table.drop("time_us")]
    rows = [
        (variable(name).label, *map(asked.units.variable(name).amount, (x.min(), x.mean(), x.max(), x[-1])))
        for name, x in zip(table.columns[1:], known, strict=True)
    ]
    title = f"The air in {barn}, {period}"
    if not rows:
        return query_table(title, f"Nothing was measured in {barn} then.")
    summary = f"{rows[0][0]} ran from {rows[0][1]} to {rows[0][3]}."
    return query_table(title, summary, ("Measure", "Lowest", "Mean", "Highest", "Last"), rows)


def _open_alerts(asked: Asked) -> pb.QueryTable:
    animal, barn = asked.name(Subject.ANIMAL, False), asked.name(Subject.BARN, False)
    if animal:
        alerts = asked.call(
            "Alerts.ListAlerts", animal=animal, states=["open", "acknowledged", "snoozed"]
        ).alerts
        total, not_watched = len(alerts), asked.call("Alerts.GetWorklist", page_size=1).not_watched
    else:
        worklist = asked.call("Alerts.GetWorklist", barn=barn, page_size=ROWS_MAX)
        alerts, total, not_watched = worklist.alerts, worklist.total, worklist.not_watched
    rows = [
        (a.animal or a.barn or "the farm", a.severity, a.state, asked.units.text(a.reason)) for a in alerts
    ]
    title = f"Present alerts for {animal or barn or 'the farm'}"
    if not rows:
        return query_table(title, not_watched or "Nothing needs attention.")
    summary = f"{total:,} in all. The first is for {rows[0][0]}: {alerts[0].title.lower()}."
    return query_table(title, summary, ("For", "Severity", "State", "Reason"), rows)


def _quiet_sensors(asked: Asked) -> pb.QueryTable:
    first = asked.call("Overview.ListSensors", page_size=ROWS_MAX)
    rest = (asked.call("Overview.ListSensors", kind=kind, page_size=ROWS_MAX) for kind in first.kinds[1:])
    lists = [first, *rest]
    rows = [
        (
            found.kind,
            sensor.device,
            sensor.subject,
            day_text(day_at(stamp_us(sensor.last_seen), asked.timezone)),
        )
        for found in lists
        for sensor in found.sensors
        if sensor.quiet
    ]
    summary = f"{sum(found.quiet for found in lists):,} of {sum(found.total for found in lists):,} are quiet."
    return query_table(
        "Sensors that have gone quiet", summary, ("Sends", "Device", "Of", "Last seen"), rows[:ROWS_MAX]
    )


@dataclass(frozen=True)
class Query:
    run: Callable[[Asked], pb.QueryTable]
    description: str
    """For the language model."""
    fields: tuple[str, ...]


_DAYS = ("first_day", "last_day")
QUERIES = {
    "time_budget": Query(
        _time_budget,
        "What one animal did: its time feeding, ruminating, resting and so on.",
        ("animal", *_DAYS, "behavior"),
    ),
    "daily_figures": Query(
        _daily_figures, "One animal's water, feed, weight and body temperature, by day.", ("animal", *_DAYS)
    ),
    "rank_animals": Query(
        rank_animals,
        "The ten animals that are lowest or highest on a figure: now, or over the days given.",
        ("figure", "order", "barn", *_DAYS),
    ),
    "barn_conditions": Query(
        _barn_conditions, "A barn's temperature, humidity, THI, CO2 and ammonia.", ("barn", *_DAYS)
    ),
    "open_alerts": Query(
        _open_alerts, "Which animals and barns need attention now, and why.", ("animal", "barn")
    ),
    "quiet_sensors": Query(_quiet_sensors, "Sensors that have stopped sending.", ()),
    "events": Query(
        events,
        "What was logged, such as calvings, inseminations and treatments.",
        ("animal", "barn", *_DAYS, "event"),
    ),
    "heats": Query(
        heats, "Heats (estrus) that were logged or that sensors found.", ("animal", "barn", *_DAYS)
    ),
    "milk": Query(milk, "Milk by day, of one animal, a barn or the herd.", ("animal", "barn", *_DAYS)),
    "weight_change": Query(
        weight_change, "One animal's weighings, and her gain or loss.", ("animal", *_DAYS)
    ),
}


@handles("Assistant.RunQuery")
def run_query(call: Call, request: pb.RunQueryRequest) -> pb.QueryTable:
    asked = Asked(call, request)
    if request.query not in QUERIES:
        raise InvalidError(f"there is no query {request.query!r}: choose from {', '.join(QUERIES)}")
    table = QUERIES[request.query].run(asked)
    table.query = request.query
    return table
