"""Each simulated cow's year: calving, heats, inseminations, pregnancy and dry-off.

A cow repeats the same lactation for ever, from a date of her own. So her stage at any time is one division,
and a herd has cows at every stage.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from herdline.domain.time import DAY_US, HOUR_US, Ints
from herdline.features.measures import Floats
from herdline.simulator.plan import Episode, Plan, Trouble

GESTATION_DAYS = 280
_DRY_DAYS = 60
_WAITING_DAYS = 55
"""No cow is inseminated this soon after calving."""
_PREGNANCY_CHECK_DAYS = 35
_CLOSE_UP_DAYS = 21
"""A cow joins the calving group this long before she is due, and leaves the fresh group this long after calving."""
_HEATS_MAX = 9
_CONCEPTION_RATE, _HEAT_DETECTION_RATE = 0.4, 0.8
NEVER_US = -1


@dataclass(frozen=True)
class Lives:
    """Arrays are `[animal, 1]` or `[animal, occasion]`. Times count from her last calving; NEVER_US fills a row."""

    calved_us: Ints
    """One of her calvings, from 1970."""
    interval_us: Ints
    heat_us: Ints
    heat_length_us: Ints
    heat_strength: Floats
    dry_off_us: Ints
    logged_us: dict[tuple[str, str | None], Ints]
    """What the farm writes down, by event and state."""

    def since_calving_us(self, time_us: Ints) -> Ints:
        return (time_us - self.calved_us) % self.interval_us

    def occasions(self, offset_us: Ints, start_us: int, end_us: int) -> tuple[Ints, Ints, Ints]:
        """The animal, the column of `offset_us` and the time of each that comes round in a range."""
        first_us = start_us + (self.calved_us + offset_us - start_us) % self.interval_us
        rounds = np.arange((end_us - start_us) // self.interval_us.min() + 1)[:, None, None]
        time_us = first_us + rounds * self.interval_us
        happens = (time_us < end_us) & (offset_us != NEVER_US)
        _, animal, column = np.nonzero(happens)
        return animal, column, time_us[happens]


@lru_cache(maxsize=32)
def lives(plan: Plan) -> Lives:
    def uniform(purpose: str, low: float, high: float, width: int = _HEATS_MAX) -> Floats:
        return plan.random(purpose).uniform(low, high, (plan.animals, width))

    def us(days: Floats) -> Ints:
        return np.rint(days * 24).astype(np.int64) * HOUR_US

    cycles = uniform("cycle", 20, 23, 1) + uniform("cycles", -1.5, 1.5)
    heat_day = uniform("first heat", 5, 25, 1) + cycles.cumsum(axis=1)
    seen = uniform("heat seen", 0, 1) < _HEAT_DETECTION_RATE
    seen[:, -1] = True
    served = seen & (heat_day > _WAITING_DAYS)
    holds = served & (uniform("conception", 0, 1) < _CONCEPTION_RATE)
    holds[:, -1] = True
    last, number = holds.argmax(axis=1)[:, None], np.arange(_HEATS_MAX)
    cycling, heat_us, service_us = number <= last, us(heat_day), us(heat_day + 0.6)
    due_us = np.take_along_axis(service_us, last, axis=1) + GESTATION_DAYS * DAY_US
    interval_us = due_us + us(4.5 * plan.trait("gestation").clip(-2.5, 2.5))
    dry_off_us, check_us = due_us - _DRY_DAYS * DAY_US, service_us + _PREGNANCY_CHECK_DAYS * DAY_US
    # One that is inseminated again at her next heat is known to be open, so she is not checked.
    found_open = served & (number < last) & ~np.roll(served, -1, axis=1)

    def only(happens: NDArray[np.bool_], time_us: Ints) -> Ints:
        return np.where(happens, time_us, NEVER_US)

    calved_us = us(uniform("stage", 0, 1, 1) * interval_us / DAY_US)
    for episode in plan.scripted:
        cow = episode.subject
        if episode.trouble is Trouble.CALVING:
            calved_us[cow] = episode.end_us
        elif episode.trouble is Trouble.ESTRUS:
            calved_us[cow] = episode.start_us - heat_us[cow, last[cow]]
    close_up_us = np.full_like(due_us, _CLOSE_UP_DAYS * DAY_US)
    logged_us: dict[tuple[str, str | None], Ints] = {
        ("calving", None): np.zeros_like(due_us),
        ("estrus", None): only(seen & cycling, heat_us + 5 * HOUR_US),
        ("insemination", None): only(served & cycling, service_us),
        ("pregnancy_check", "open"): only(found_open, check_us),
        ("pregnancy_check", "pregnant"): only(number == last, check_us),
        ("dry_off", None): dry_off_us,
        ("regrouping", None): np.hstack([close_up_us, dry_off_us, due_us - close_up_us]),
    }
    length_us, strength = us(uniform("heat length", 8, 22) / 24), uniform("heat strength", 0.1, 1)
    return Lives(calved_us, interval_us, only(cycling, heat_us), length_us, strength, dry_off_us, logged_us)


def heats(plan: Plan, start_us: int, end_us: int) -> list[Episode]:
    """Those that begin in a range."""
    life = lives(plan)
    animal, heat, begins_us = life.occasions(life.heat_us, start_us, end_us)
    ends_us, severity = begins_us + life.heat_length_us[animal, heat], life.heat_strength[animal, heat]
    columns = (column.tolist() for column in (animal, begins_us, ends_us, severity))
    return [Episode(Trouble.ESTRUS, *row) for row in zip(*columns, strict=True)]


def calvings(plan: Plan, start_us: int, end_us: int) -> list[Episode]:
    """Those whose last day begins in a range."""
    life = lives(plan)
    animal, _, begins_us = life.occasions(life.interval_us - DAY_US, start_us, end_us)
    columns = (
        column.tolist() for column in (animal, begins_us, begins_us + DAY_US, labor_signs(plan)[animal, 0])
    )
    return [Episode(Trouble.CALVING, *row) for row in zip(*columns, strict=True)]


def labor_signs(plan: Plan) -> Floats:
    """`[animal, 1]`, from 0 to 1: how plainly she shows that she is about to calve."""
    signs = plan.random("labor").uniform(0.2, 1, (plan.animals, 1))
    for episode in plan.scripted:
        if episode.trouble is Trouble.CALVING:
            signs[episode.subject] = episode.severity
    return signs


@dataclass(frozen=True)
class Stage:
    """Where cows are in their year, each `[animal, time]`. All but the days run from 0 to 1."""

    days_in_milk: Floats
    dry: Floats
    fresh: Floats
    """1 at calving, and fading over some weeks as her appetite grows."""
    calving: Floats
    """Rises through the day before a birth, and fades in the two after."""
    labor: Floats
    """The last 18 hours before a birth."""
    moved: Floats
    """1 on joining a group, and fading within three days."""
    calf: Floats
    """How much of its weight at birth the unborn calf has."""


def stage(plan: Plan, time_us: Ints) -> Stage:
    if plan.calm:
        none = np.zeros((1, len(time_us)))
        return Stage(none + 150, none, none, none, none, none, none)
    life, signs = lives(plan), labor_signs(plan)
    since_us = life.since_calving_us(time_us)
    days, days_left = since_us / DAY_US, (life.interval_us - since_us) / DAY_US
    moved = np.zeros(days.shape)
    for move_us in life.logged_us["regrouping", None].T:
        days_since = days - move_us[:, None] / DAY_US
        moved += (days_since >= 0) * (1 - days_since / 3).clip(0, 1) ** 2
    return Stage(
        days_in_milk=days,
        dry=(since_us >= life.dry_off_us).astype(float),
        fresh=np.exp(-days / 12),
        calving=signs * ((3.5 - 3 * days_left).clip(0, 1) + (1 - days / 2).clip(0)),
        labor=signs * (3 - 4 * days_left).clip(0, 1),
        moved=moved,
        calf=np.exp(-days_left / 50),
    )
