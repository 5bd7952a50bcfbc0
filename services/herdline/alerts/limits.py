"""Rules for a barn's air that is at a limit, or is forecast to be."""

from dataclasses import dataclass

import numpy as np

from herdline.alerts.arrays import at, last_known
from herdline.alerts.context import Context
from herdline.alerts.evidence import Evidence, Finding
from herdline.alerts.rule import BARNS, Knob, Needs, Rule
from herdline.domain.alerts import AlertKind
from herdline.domain.farm import Subject
from herdline.domain.time import MINUTE_US, Grid, Ints
from herdline.features.measures import Floats

_CARRIED_STEPS = 6
"""A gas analyzer may serve several barns in turn, so a reading stands for up to an hour."""
_GAS_TO_URGENT = 0.5


@dataclass(frozen=True)
class Limit:
    rule: str
    variable: str
    label: str
    unit: str
    title: str
    to_urgent: float = 0
    """How far past the limit it is urgent; by default half as much again."""

    @property
    def description(self) -> str:
        return f"{self.label} is at `threshold` or more for `hours`, or is forecast to be."


def gas(limit: Limit, title: str, threshold: Knob) -> Rule:
    return Rule(
        limit.rule,
        title,
        AlertKind.AIR,
        limit.description,
        lambda context: [over(context, limit)] if context.climate.has(limit.variable) else [],
        threshold,
        Knob(0.3, 0, 6),
        Needs((limit.variable,), (Subject.BARN,)),
        BARNS,
        urgent_at=2,
    )


def carried(context: Context, variable: str, hours: float) -> Floats:
    """`[step, barn]`: the reading that stood in each step of the last hours."""
    count, now = max(int(np.ceil(hours * 6)), 1), context.ten_minutes
    values = context.climate.get(variable, context.barns, now - count - _CARRIED_STEPS, now)
    windows = (values[:, first : first + _CARRIED_STEPS + 1] for first in range(count))
    return np.array([at(window, last_known(window)) for window in windows])


def over(context: Context, limit: Limit) -> Evidence:
    steps = carried(context, limit.variable, context.choices.hours(limit.rule))
    level, newest, threshold = steps.min(axis=0), steps[-1], context.barn_thresholds(limit.rule)
    room = limit.to_urgent or _GAS_TO_URGENT * threshold
    peak, peak_us = _forecast_peak(context, limit.variable)
    # A forecast that only carries the newest reading on would turn one spike into an alert.
    foreseen = (peak >= threshold) & (peak > newest + 0.05 * room) & ~(level >= threshold)

    def describe(barn: int) -> Finding:
        stands = f"{limit.label} is {newest[barn]:,.0f}{limit.unit} at {context.when(context.read_until_us(BARNS))}"
        bound = f"the limit is {threshold[barn]:,g}"
        if foreseen[barn]:
            ahead = f"is forecast to reach {peak[barn]:,.0f} by {context.when(peak_us[barn])[:5]}"
            return Finding(f"{limit.title} forecast", f"{stands} and {ahead}; {bound}.")
        lasted = f"has been {level[barn]:,.0f} or more for {10 * len(steps)} min"
        return Finding(limit.title, f"{stands} and {lasted}; {bound}.")

    strength = np.where(foreseen, 1, 1 + (level - threshold) / room)
    return Evidence(Subject.BARN, strength, describe, foreseen=foreseen)


def _forecast_peak(context: Context, variable: str) -> tuple[Floats, Ints]:
    """`[barn]`: the highest value in its newest forecast, and the time of that."""
    peak, peak_us = np.full(len(context.barns), np.nan), np.zeros_like(context.barns)
    end_us = context.read_until_us(BARNS)
    for answers in context.keep(
        "barn forecasts",
        lambda: context.record.answers("barn_climate", context.barns[1:], end_us - 30 * MINUTE_US, end_us),
    ):
        targets, ahead = map(np.array, zip(*answers.model.manifest.outputs, strict=True))
        if variable in targets:
            newest = answers[np.argsort(answers.origin_us, kind="stable")]
            path = newest.values[:, targets == variable, 0]
            peak[newest.subject_id] = path.max(axis=1)
            steps_ahead = ahead[targets == variable][path.argmax(axis=1)]
            peak_us[newest.subject_id] = newest.origin_us + (steps_ahead + 1) * Grid.TEN_MINUTES.value
    return peak, peak_us
