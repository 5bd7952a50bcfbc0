"""Tags and barn sensors that have fallen silent, or that repeat themselves."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from herdline.alerts.look import Bools, Evidence, Look, last_known, repeats, run_length
from herdline.alerts.usual import Hours, Usual
from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY
from herdline.domain.time import HOUR_US, Ints, Steps

WasLive = Callable[[Subject, Ints, Ints], Bools]
"""Whether each subject's reading of about that time came as it was made, rather than in a file of the past."""

_CLIMATE_STEPS = 26 * 6


def of_tags(look: Look, usual: Usual, recent: Hours, was_live: WasLive) -> Iterator[Evidence]:
    steps, last = look.hourly.steps, last_known(recent.heard)
    heard = np.where(last >= 0, look.hour - recent.heard.shape[1] + last, usual.last_heard)
    silence = _silent(look, "silent", Subject.ANIMAL, "tag", steps, heard, was_live)
    # An animal that has just come back was not silent, but away.
    then_us = look.now_us - round(look.rules.hours("silent") * HOUR_US)
    yield replace(
        silence, may_open=(look.data.herd.barn_of(look.animals, then_us) != NOBODY) & silence.may_open
    )
    # One thermometer can truly read the same for some hours.
    patience = 1 if len(recent.seen) > 1 else 2
    yield _stuck(look, "stuck", Subject.ANIMAL, "tag", steps, recent.repeated, last, patience)


def of_barns(look: Look, was_live: WasLive) -> Iterator[Evidence]:
    series, now = look.climate, look.ten_minutes
    if series.measured_names:
        table = series.table(series.measured_names, look.barns, now - _CLIMATE_STEPS, now + 1)
        last = last_known(np.fmax.reduce(table, axis=2))
        heard = np.where(last >= 0, now - _CLIMATE_STEPS + last, 0)
        yield _silent(look, "barn_silent", Subject.BARN, "climate sensor", series.steps, heard, was_live)
        # Darkness and still air are steady by nature.
        lively = [
            i for i, name in enumerate(series.measured_names) if name not in ("light_lux", "air_speed_ms")
        ]
        if lively:
            repeated, patience = repeats(table[:, :-1, lively]), 1 if len(lively) > 1 else 2
            newest = np.minimum(last, _CLIMATE_STEPS - 1)
            yield _stuck(
                look, "barn_stuck", Subject.BARN, "climate sensor", series.steps, repeated, newest, patience
            )


def _silent(
    look: Look, rule: str, subject: Subject, what: str, steps: Steps, heard: Ints, was_live: WasLive
) -> Evidence:
    """`heard` is each subject's last step with a reading; 0 where none is in sight."""
    since_us, until_us = steps.start_us(heard + 1), int(steps.start_us(steps.at(look.now_us)))
    silent = (heard > 0) & (until_us - since_us >= look.rules.hours(rule) * HOUR_US)
    live = np.zeros(len(heard), bool)
    live[silent] = was_live(subject, np.flatnonzero(silent), steps.start_us(heard[silent]))

    def describe(row: int) -> tuple[str, str]:
        return f"silent {what}", f"The {what} has sent nothing since {look.when(since_us[row])}."

    return Evidence(rule, subject, np.where(heard > 0, silent, np.nan), until_us, describe, live)


def _stuck(
    look: Look,
    rule: str,
    subject: Subject,
    what: str,
    steps: Steps,
    repeated: Bools,
    last: Ints,
    patience: int,
) -> Evidence:
    """`repeated[subject, step]` ends at the last step that has ended."""
    now, length = int(steps.at(look.now_us)), repeated.shape[1]
    alike, step_us = run_length(repeated, last) + 1, steps.grid.value
    hours = alike * step_us / HOUR_US
    stuck = (hours >= patience * look.rules.hours(rule)) | (alike >= length)
    fresh = (last >= 0) & ((length - last) * step_us <= 3 * HOUR_US)

    def describe(row: int) -> tuple[str, str]:
        return f"stuck {what}", (
            f"The {what} has sent the very same values for {'over ' * bool(alike[row] >= length)}{hours[row]:.0f} h, "
            f"up to {look.when(int(steps.start_us(now - length + last[row] + 1)))}."
        )

    return Evidence(rule, subject, np.where(fresh, stuck, np.nan), int(steps.start_us(now)), describe)
