"""A simulated farm's readings, as its sensors would send them."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.kinds import Kind
from herdline.domain.readings import Readings, Signal
from herdline.domain.time import DAY_US, FOREVER_US, HOUR_US, MINUTE_US, SECOND_US, Grid, Ints, Steps
from herdline.domain.validation import admit
from herdline.features.measures import Floats
from herdline.simulator import air, animals, collars, logbook
from herdline.simulator.milk import milk
from herdline.simulator.plan import Plan

Tables = dict[Kind, pl.DataFrame]


def herd(plan: Plan) -> Tables:
    born = np.datetime64("2022-03-01") + plan.random("born").integers(700, size=plan.animals)
    columns = {
        "animal": plan.animal_names,
        "barn": np.array(plan.barn_names)[plan.barn_of],
        "birth_date": born.astype(str),
    }
    same = {"species": "cattle", "breed": "Holstein", "sex": "female", "production_system": "drylot"}
    return {kinds.ANIMALS: pl.DataFrame({**columns, **same})}


def earlier_events(plan: Plan, start_us: int) -> Tables:
    """What the farm had logged before its `sensors` started, back past each cow's last calving. It gives her stage."""
    hours = Steps(Grid.HOUR, plan.timezone)
    end_us = int(hours.start_us(hours.at(start_us)))
    return {} if plan.calm else {kinds.EVENTS: logbook.life_events(plan, end_us - 550 * DAY_US, end_us)}


def sensors(plan: Plan, start_us: int, end_us: int, climate_every_us: int = 10 * MINUTE_US) -> Tables:
    """Everything but acceleration that is sent after `start_us` and up to `end_us`."""
    hours, days = Steps(Grid.HOUR, plan.timezone), Steps(Grid.DAY, plan.timezone)
    hour_us, day_us = (steps.start_us(np.arange(*steps.at([start_us, end_us]))) for steps in (hours, days))
    moment_us = np.arange(start_us // climate_every_us + 1, end_us // climate_every_us + 1) * climate_every_us
    cows, tables = ("animal", plan.animal_names), {}
    if len(moment_us):
        tables[kinds.CLIMATE] = _long(("barn", plan.barn_names), moment_us, air.climate(plan, moment_us))
    if len(hour_us):
        clock = hours.clock_hour(hours.at(hour_us))
        outside = {
            name: values.round(2) for name, values in air.weather(plan, hour_us + HOUR_US // 2).items()
        }
        tables[kinds.WEATHER] = pl.DataFrame({"time_us": hour_us, "period_s": 3600, **outside})
        tables[kinds.ACTIVITY] = _long(cows, hour_us, animals.activity(plan, hour_us)).with_columns(
            period_s=3600
        )
        litres = animals.water_l(plan, hour_us)
        visit_us = hour_us + plan.random("habit").integers(3600, size=(plan.animals, 1)) * SECOND_US
        tables[kinds.WATER] = _long(cows, visit_us, {"water_l": litres, "duration_s": 20 + 8 * litres})
        if len(weighed_us := hour_us[clock == 6]):
            tables[kinds.WEIGHTS] = _long(
                cows, weighed_us, {"weight_kg": animals.weight_kg(plan, weighed_us)}
            )
        fed = pl.DataFrame({"time_us": hour_us[np.isin(clock, animals.FEEDING_HOURS)]})
        tables[kinds.EVENTS] = fed.join(
            pl.DataFrame({"barn": plan.barn_names, "event": "feeding"}), how="cross"
        )
        if not plan.calm:
            logged = logbook.events(plan, int(hour_us[0]), int(hour_us[-1]) + HOUR_US)
            tables[kinds.EVENTS] = pl.concat([tables[kinds.EVENTS], logged], how="diagonal")
    if len(day_us):
        tables[kinds.FEED] = _long(cows, day_us, {"dmi_kg": animals.dmi_kg(plan, day_us)}).with_columns(
            period_s=86_400
        )
        if not plan.calm:
            tables[kinds.MILK] = _long(cows, day_us, milk(plan, day_us)).with_columns(period_s=86_400)
    return {kind: table for kind, table in tables.items() if len(table)}


def _long(subjects: tuple[str, Sequence[str]], time_us: Ints, values: Mapping[str, Floats]) -> pl.DataFrame:
    column, names = subjects
    shape = next(iter(values.values())).shape
    table = pl.DataFrame(
        {
            column: pl.Series(names)[np.arange(shape[0]).repeat(shape[1])],
            "time_us": np.broadcast_to(time_us, shape).ravel(),
            **{name: array.round(2).ravel() for name, array in values.items()},
        }
    )
    return table.drop_nans()


def checked(tables: Tables) -> Readings:
    """The tables, through the same checks as any other readings."""
    readings = Readings()
    for kind, table in tables.items():
        admit(readings, kind, table.with_row_index("row"), FOREVER_US)
    return readings


def collar_readings(
    plan: Plan, count: int, start_s: int, end_s: int, rate_hz: int = 30, labelled: bool = False
) -> Readings:
    """The first `count` animals' acceleration. A labelled recording is one chosen for its rare behaviors too."""
    second, names = np.arange(start_s, end_s), plan.animal_names[:count]
    label = collars.behavior(plan, count, second, **({"rare_share": 0.08} if labelled else {}))
    milli_g = collars.acceleration(plan, label, second, rate_hz)
    time_us = start_s * SECOND_US + np.rint(np.arange(milli_g.shape[1]) * SECOND_US / rate_hz).astype(
        np.int64
    )
    readings = Readings()
    if labelled:
        collar, first = np.nonzero(np.diff(label, axis=1, prepend=-1))
        stop = np.nonzero(np.diff(label, axis=1, append=-1))[1] + 1
        times = {"time_us": (start_s + first) * SECOND_US, "end_us": (start_s + stop) * SECOND_US}
        bouts = {"animal": np.array(names)[collar], "behavior": collars.LABELS[label[collar, first]], **times}
        readings = checked({kinds.LABELS: pl.DataFrame(bouts)})
    wearers, wearer = [(name, "") for name in names], np.arange(count).repeat(len(time_us))
    readings.signals.append(Signal(wearers, wearer, np.tile(time_us, count), milli_g.reshape(-1, 3)))
    return readings
