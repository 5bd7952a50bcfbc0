"""Queries for milk and for growth."""

from dataclasses import replace
from datetime import timedelta

import numpy as np

from herdline.domain.farm import Subject
from herdline.domain.period import DAYS_MAX, day_at, day_text
from herdline.service.assistant.herd_days import animals_of, herd_days
from herdline.service.assistant.query_arguments import Asked
from herdline.service.assistant.tables import query_table
from herdline.v1 import assistant_pb2 as pb

_MILK = ("milk_kg", "fat_pct", "protein_pct", "somatic_cells_per_ml")


def milk(asked: Asked) -> pb.QueryTable:
    animal, period = asked.name(Subject.ANIMAL, False), asked.period(8)
    barn = "" if animal else asked.name(Subject.BARN, False)
    totals, weights = np.zeros((2, period.days, len(_MILK)))
    ids = animals_of(asked, barn, animal)
    for _, days in herd_days(asked, _MILK, ids, period.start_us, period.end_us, barn):
        # Milk is summed over the animals that gave any. What is in it is a mean by weight, as in the tank.
        weight = np.nan_to_num(days[..., :1]) * ~np.isnan(days)
        weight[..., 0] = weight[..., 0] > 0
        totals += np.nansum(days * weight, axis=0)
        weights += weight.sum(axis=0)
    title = f"Milk of {animal or barn or 'the herd'}, {period}"
    if not weights.any():
        return query_table(title, "No milk was recorded then.")
    amount, *contents = map(asked.units.variable, _MILK)
    tested = {at: shown for at, shown in enumerate(contents, 1) if weights[:, at].any()}
    columns = ["Day", amount.heading, *(() if animal else ("Animals milked", f"Each ({amount.unit})"))]
    rows = []
    for at in np.flatnonzero(weights[:, 0]).tolist():
        day, total, weight = period.first + timedelta(at), totals[at], weights[at]
        row = [day_text(day) + " so far" * (day == asked.today), amount.number(total[0])]
        row += [] if animal else [f"{weight[0]:,.0f}", amount.number(total[0] / weight[0])]
        rows.append(row + [v.number(total[n] / weight[n]) if weight[n] else "" for n, v in tested.items()])
    summary = f"{amount.amount(totals[:, 0].sum())} in all, on {len(rows)} day{'s' * (len(rows) > 1)}."
    return query_table(title, summary, [*columns, *(shown.heading for shown in tested.values())], rows)


def weight_change(asked: Asked) -> pb.QueryTable:
    animal, period = asked.name(Subject.ANIMAL), asked.period(DAYS_MAX)
    table = asked.measured(["weight_kg"], period, "day", animals=[animal]).drop_nulls()
    title = f"The weight of {animal}, {period}"
    if table.width == 1:
        return query_table(title, f"{animal} was not weighed then.")
    weight = asked.units.variable("weight_kg")
    change = replace(weight, label="Change", signed=True)
    days, kg = [day_at(time_us, asked.timezone) for time_us in table["time_us"]], table["weight_kg"]
    rows = [
        (day_text(day), weight.number(value), "" if step is None else change.number(step))
        for day, value, step in zip(days, kg, kg.diff(), strict=True)
    ]
    summary = f"{weight.amount(kg[-1])} on {day_text(days[-1])}"
    if span := (days[-1] - days[0]).days:
        daily = replace(change, decimals=2).amount((kg[-1] - kg[0]) / span)
        summary += f": {change.amount(kg[-1] - kg[0])} since {day_text(days[0])}, or {daily} a day"
    return query_table(title, f"{summary}.", ("Day", weight.heading, change.heading), rows[::-1])
