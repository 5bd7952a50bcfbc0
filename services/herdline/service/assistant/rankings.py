"""The ten animals that are lowest or highest on a figure, now or over chosen days."""

from dataclasses import replace
from datetime import timedelta

import numpy as np

from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.period import Period
from herdline.features.measures import Floats
from herdline.service.assistant.herd_days import animals_of, herd_days, known_mean
from herdline.service.assistant.query_arguments import Asked
from herdline.service.assistant.tables import query_table
from herdline.service.herd import herd_search
from herdline.v1 import assistant_pb2 as pb

FIGURES = (*herd_search.FIGURES, "milk_kg")
_RANKED = 10
_DAYS_BEFORE = 7
_CHANGE_OF = {
    "rumination_change_pct": "rumination_min",
    "feeding_change_pct": "feeding_min",
    "weight_change_kg": "weight_kg",
}
_RIGHT_BEFORE_THE_DAY_ENDS = ("weight_kg", "weight_change_kg", "body_temp_c")


def rank_animals(asked: Asked) -> pb.QueryTable:
    figure, order = asked.request.figure, asked.request.order or "lowest"
    if not figure or order not in ("lowest", "highest"):
        raise InvalidError("give a figure, and lowest or highest as the order")
    barn, shown = asked.name(Subject.BARN, False), asked.units.variable(figure)
    if asked.has_days or figure == "milk_kg":
        period = asked.period(8)
        # Part of a day would drag the mean down.
        if figure not in _RIGHT_BEFORE_THE_DAY_ENDS and period.first < asked.today <= period.last:
            period = replace(period, last=asked.today - timedelta(1))
        ranked, when = _over(asked, figure, order == "highest", barn, period), str(period)
        if figure == "weight_change_kg":
            shown = replace(shown, label="Weight change")
        elif period.days > 1:
            when += ", by the last weighing" if figure == "weight_kg" else ", on an average day"
        elif period.last == asked.today:
            when += " so far"
    else:
        found = asked.call(
            "Overview.SearchHerd", barn=barn, sort=figure, descending=order == "highest", page_size=_RANKED
        )
        ranked = [(row.animal, row.barn, row.figures[figure]) for row in found.rows if figure in row.figures]
        when = "by the newest figures"
    title = f"{shown.label}: the {order} in {barn or 'the herd'}, {when}"
    if not ranked:
        return query_table(title, f"No animal has this figure{' for those days' * asked.has_days}.")
    rows = [(animal, place, shown.amount(value)) for animal, place, value in ranked]
    summary = f"{rows[0][0]} is {order}, at {rows[0][2]}."
    if figure in _CHANGE_OF and (ranked[0][2] >= 0 if order == "lowest" else ranked[0][2] <= 0):
        summary = f"No animal's has {'fallen' if order == 'lowest' else 'risen'}. {summary}"
    return query_table(title, summary, ("Animal", "Barn", shown.label), rows)


def _over(
    asked: Asked, figure: str, descending: bool, barn: str, period: Period
) -> list[tuple[str, str, float]]:
    """Animal, barn and value of the first ten."""
    if figure not in FIGURES:
        raise InvalidError(f"the herd cannot be sorted by {figure!r}: choose from {', '.join(FIGURES)}")
    before = _DAYS_BEFORE if figure in _CHANGE_OF else 0
    start_us = Period(period.first - timedelta(before), period.first, period.timezone).start_us
    ids = animals_of(asked, barn)
    parts = herd_days(asked, [_CHANGE_OF.get(figure, figure)], ids, start_us, period.end_us, barn)
    values = np.concatenate([[], *(_figure(figure, days[..., 0], before) for _, days in parts)])
    first = np.argsort(-values if descending else values, kind="stable")[:_RANKED]
    first = first[~np.isnan(values[first])]
    barns = asked.herd.barn_of(ids[first], min(period.end_us - 1, asked.now_us)).clip(0)
    names = asked.herd.names
    return [
        (names[Subject.ANIMAL].texts[ids[at]], barn or names[Subject.BARN].texts[place], float(values[at]))
        for at, place in zip(first, barns, strict=True)
    ]


def _figure(figure: str, days: Floats, before: int) -> Floats:
    """One value for each animal, from `[animal, day]`, of which the first `before` days precede the period."""
    earlier, own = days[:, :before], days[:, before:]
    if figure == "weight_kg":
        return _first_known(own[:, ::-1])
    if figure == "weight_change_kg":
        # With one weighing in the period, the change is since the one before it.
        several = (~np.isnan(own)).sum(axis=1) > 1
        since = np.where(several, _first_known(own), _first_known(earlier[:, ::-1]))
        return _first_known(own[:, ::-1]) - since
    if figure in _CHANGE_OF:
        usual = known_mean(earlier)
        return 100 * (known_mean(own) / np.where(usual > 0, usual, np.nan) - 1)
    return known_mean(own)


def _first_known(days: Floats) -> Floats:
    return days[np.arange(len(days)), np.isnan(days).argmin(axis=1)]
