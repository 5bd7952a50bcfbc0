"""Heat load and foul air, now or forecast."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from herdline.alerts.look import Evidence, Look, last_known
from herdline.domain.farm import Subject
from herdline.domain.time import HOUR_US, MINUTE_US, Grid, Ints
from herdline.features.measures import Floats

_CARRIED_STEPS = 6
"""A gas analyzer may serve several barns in turn, so a reading stands for up to an hour."""
_THI_TO_URGENT = 8
_GAS_TO_URGENT = 0.5


@dataclass(frozen=True)
class _Limit:
    rule: str
    variable: str
    label: str
    unit: str
    title: str


_LIMITS = (
    _Limit("heat", "thi", "THI", "", "heat load"),
    _Limit("co2", "co2_ppm", "CO2", " ppm", "high CO2"),
    _Limit("nh3", "nh3_ppm", "Ammonia", " ppm", "high ammonia"),
)


def evidence(look: Look) -> Iterator[Evidence]:
    limits = [limit for limit in _LIMITS if look.climate.has(limit.variable)]
    forecasts = _forecasts(look) if limits else {}
    for limit in limits:
        yield _over(look, limit, forecasts.get(limit.variable))
    if not look.climate.has("thi") and look.data.series(Subject.FARM, Grid.HOUR).has("thi"):
        yield _outdoor_heat(look)


def _over(look: Look, limit: _Limit, forecast: tuple[Floats, Ints] | None) -> Evidence:
    series, now = look.climate, look.ten_minutes
    count = max(int(np.ceil(look.rules.hours(limit.rule) * 6)), 1)
    values = series.get(limit.variable, look.barns, now - count - _CARRIED_STEPS, now)
    rows = np.arange(len(values))
    carried = [
        values[rows, first + last_known(values[:, first : first + _CARRIED_STEPS + 1]).clip(0)]
        for first in range(count)
    ]
    level, newest, end_us = np.min(carried, axis=0), carried[-1], int(series.steps.start_us(now))
    threshold = look.rules.barn_thresholds(limit.rule, look.barn_of, len(look.barns))
    room = _THI_TO_URGENT if limit.rule == "heat" else _GAS_TO_URGENT * threshold
    peak, peak_us = forecast or (np.full(len(rows), np.nan), rows)
    # A forecast that only carries the newest reading on would turn one spike into an alert.
    foreseen = (peak >= threshold) & (peak > newest + 0.05 * room) & ~(level >= threshold)
    strength = np.where(foreseen, 1, 1 + (level - threshold) / room)

    def describe(barn: int) -> tuple[str, str]:
        stands = f"{limit.label} is {newest[barn]:,.0f}{limit.unit} at {look.when(end_us)}"
        bound = f"the limit is {threshold[barn]:,g}"
        if foreseen[barn]:
            ahead = f"is forecast to reach {peak[barn]:,.0f} by {look.when(peak_us[barn])[:5]}"
            return f"{limit.title} forecast", f"{stands} and {ahead}; {bound}."
        return limit.title, f"{stands} and has been {level[barn]:,.0f} or more for {10 * count} min; {bound}."

    return Evidence(limit.rule, Subject.BARN, strength, end_us, describe, foreseen=foreseen)


def _forecasts(look: Look) -> dict[str, tuple[Floats, Ints]]:
    """By variable: the peak of each barn's newest forecast, and its time."""
    peaks: dict[str, tuple[Floats, Ints]] = {}
    step_us = Grid.TEN_MINUTES.value
    end_us = int(look.climate.steps.start_us(look.ten_minutes))
    for answers in look.answers("barn_climate", look.barns[1:], end_us - 30 * MINUTE_US, end_us):
        targets, ahead = map(np.array, zip(*answers.model.manifest.outputs, strict=True))
        newest = answers[np.argsort(answers.origin_us, kind="stable")]
        for variable in {limit.variable for limit in _LIMITS} & set(targets):
            path, blank = newest.values[:, targets == variable, 0], np.full(len(look.barns), np.nan)
            peak, peak_us = peaks.setdefault(variable, (blank, np.zeros_like(look.barns)))
            peak[newest.subject_id] = path.max(axis=1)
            steps_ahead = ahead[targets == variable][path.argmax(axis=1)]
            peak_us[newest.subject_id] = newest.origin_us + (steps_ahead + 1) * step_us
    return peaks


def _outdoor_heat(look: Look) -> Evidence:
    """Where no barn is measured, the weather speaks for the whole farm."""
    hours = look.data.series(Subject.FARM, Grid.HOUR).get("thi", look.barns[:1], look.hour - 2, look.hour)
    last, threshold = int(last_known(hours)[0]), look.rules.threshold("heat")
    level, end_us = hours[0, last], look.hour_us - (1 - last) * HOUR_US
    strength = np.where(look.barns == 0, 1 + (level - threshold) / _THI_TO_URGENT, np.nan)

    def describe(_: int) -> tuple[str, str]:
        return (
            "heat load",
            f"THI outdoors was {level:.0f} in the hour to {look.when(end_us)}; the limit is {threshold:g}.",
        )

    return Evidence("heat", Subject.BARN, strength, look.hour_us, describe)
