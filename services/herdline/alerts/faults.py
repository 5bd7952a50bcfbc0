"""What the rules for silent and stuck sensors share, on animals and in barns."""

from dataclasses import dataclass

import numpy as np

from herdline.alerts.arrays import last_known, run_length
from herdline.alerts.context import Context
from herdline.alerts.evidence import Bools, Evidence, Finding
from herdline.domain.farm import Subject
from herdline.domain.time import HOUR_US, Ints, Steps
from herdline.features.measures import Floats

_WHAT = {Subject.ANIMAL: "tag", Subject.BARN: "climate sensor"}
_CLIMATE_STEPS = 52 * 6
"""Enough to see a sensor that reports once a day twice."""


@dataclass(frozen=True)
class Heard:
    """Arrays are `[subject]`."""

    subject: Subject
    steps: Steps
    step: Ints
    """The last with a reading; 0 where none is in sight."""
    every_h: Floats
    """How often it reports, where that is less often than hourly; else 0."""


def silent(context: Context, rule: str, heard: Heard) -> Evidence:
    steps, what = heard.steps, _WHAT[heard.subject]
    since_us, until_us = steps.start_us(heard.step + 1), steps.start_us(steps.at(context.now_us))
    quiet = (heard.step > 0) & (
        until_us - since_us >= (context.choices.hours(rule) + heard.every_h) * HOUR_US
    )
    began_us = steps.start_us(heard.step) - (heard.every_h * HOUR_US).astype(np.int64)
    live = np.zeros(len(quiet), bool)
    live[quiet] = context.record.came_live(heard.subject, np.flatnonzero(quiet), began_us[quiet])

    def describe(row: int) -> Finding:
        return Finding(f"silent {what}", f"The {what} has sent nothing since {context.when(since_us[row])}.")

    return Evidence(heard.subject, np.where(heard.step > 0, quiet, np.nan), describe, live)


def stuck(context: Context, heard: Heard, repeated: Bools, needed_h: float, current: Bools) -> Evidence:
    """`repeated[subject, step]` ends with the last step that has ended. It takes three readings at least."""
    steps, what, length = heard.steps, _WHAT[heard.subject], repeated.shape[1]
    now = int(steps.at(context.now_us))
    last = (heard.step - (now - length)).clip(0, length - 1)
    alike = run_length(repeated, last) + 1
    hours, whole = alike * steps.grid.value / HOUR_US, alike > last
    is_stuck = hours >= np.maximum(needed_h, 3 * heard.every_h)

    def describe(row: int) -> Finding:
        return Finding(
            f"stuck {what}",
            f"The {what} has sent the very same values for {'over ' * bool(whole[row])}{hours[row]:.0f} h, "
            f"up to {context.when(steps.start_us(now - length + last[row] + 1))}.",
        )

    return Evidence(heard.subject, np.where(current, is_stuck, np.nan), describe)


def tags_heard(context: Context) -> Heard:
    tags, (earlier, earlier_h) = context.tags, context.baseline.last_heard()
    step = np.where(tags.last >= 0, tags.end - tags.length + tags.last, earlier)
    period_h = np.where(tags.last >= 0, tags.finest_h[context.animals, tags.last], earlier_h)
    return Heard(Subject.ANIMAL, context.hours, step, np.where(period_h > 1, period_h, 0).astype(float))


def barn_readings(context: Context) -> Floats:
    """`[barn, step, variable]` of the climate's `measured.channels`, with the step that is under way."""
    series, now = context.climate, context.ten_minutes
    return context.keep(
        "barn readings",
        lambda: series.table(list(series.measured.channels), context.barns, now - _CLIMATE_STEPS, now + 1),
    )


def barns_heard(context: Context) -> Heard:
    any_value = np.fmax.reduce(barn_readings(context), axis=2)
    last, known = last_known(any_value), ~np.isnan(any_value)
    gaps = (np.diff(np.flatnonzero(row)) for row in known)
    every_h = np.array([np.median(gap) / 6 if len(gap) else 0 for gap in gaps])
    step = np.where(last >= 0, context.ten_minutes - _CLIMATE_STEPS + last, 0)
    return Heard(Subject.BARN, context.climate.steps, step, np.where(every_h > 1, every_h, 0))
