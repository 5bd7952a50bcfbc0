"""Where an animal is in her life at a time, from her record and the events up to then."""

from dataclasses import dataclass
from enum import StrEnum
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from herdline.domain.events import Event
from herdline.domain.time import DAY_US, Ints
from herdline.features.life_index import LifeIndex

Bools = NDArray[np.bool_]

SAME_HEAT_US = 3 * DAY_US
"""A heat that is logged this soon after an insemination is the one in which she was inseminated."""
_TREATMENT_DAYS = 3
_DRY_DAYS_MAX = 150
"""After this long dry with no due date ahead, her calving is taken to have gone unlogged."""


class Stage(StrEnum):
    UNKNOWN = "unknown"
    YOUNG = "young"
    FRESH = "fresh"
    OPEN = "open"
    BRED = "bred"
    PREGNANT = "pregnant"
    DRY = "dry"
    DUE = "due"
    MALE = "male"


STAGES = tuple(Stage)


@dataclass(frozen=True)
class Life:
    """Arrays of one shape. A time is 0 where there is none."""

    stage: Ints
    """An index into `STAGES`."""
    male: Bools
    parity: Ints
    """How many times she has given birth, or -1 if nothing says."""
    pregnant: Bools
    """Confirmed by a check or by a due date in her record."""
    dry: Bools
    in_milk: Bools
    """She has given birth, and has not been dried off since."""
    under_treatment: Bools
    """Treated today or in the three days before, or her milk is still withheld."""
    calved_us: Ints
    heat_us: Ints
    """Her last logged heat or insemination."""
    inseminated_us: Ints
    """Her last insemination since she gave birth, whether or not it held."""
    due_us: Ints
    """The start of the day on which she is due."""
    treated_us: Ints
    changed_us: Ints
    """The last birth, dry-off, regrouping or move."""
    milk_withheld_until_us: Ints
    meat_withheld_until_us: Ints

    def is_at(self, *stages: Stage) -> Bools:
        return np.isin(self.stage, [STAGES.index(stage) for stage in stages])


_newest: WeakKeyDictionary[LifeIndex, tuple[tuple[int, int], Life]] = WeakKeyDictionary()


def derive(index: LifeIndex, ids: ArrayLike, time_us: ArrayLike) -> Life:
    """For each animal at each time; the two broadcast together. Days are counted on the farm's calendar."""
    today = index.days.at(time_us)
    ids, time_us, today = np.broadcast_arrays(np.asarray(ids, np.int64), np.asarray(time_us, np.int64), today)

    def last(event: Event) -> Ints:
        return index.of[event].last(ids, time_us)

    def within(since_us: Ints, days: Ints | int) -> Bools:
        return (since_us != 0) & (today - day_of(index, since_us) <= days)

    calved_us, dried_us, treated_us = last(Event.CALVING), last(Event.DRY_OFF), last(Event.TREATMENT)
    heat_us = np.maximum(last(Event.ESTRUS), last(Event.INSEMINATION))
    inseminated_us = _after(last(Event.INSEMINATION), calved_us)
    pregnant, due_day, missed_day = _pregnancy(index, ids, time_us, today, calved_us, inseminated_us)
    due_us = np.zeros_like(due_day)
    due_us[due_day > 0] = index.days.start_us(due_day[due_day > 0])
    dried = dried_us > calved_us
    dry = dried & (dried_us >= inseminated_us) & (day_of(index, dried_us) > missed_day)
    dry &= pregnant | within(dried_us, _DRY_DAYS_MAX)
    milk_us, meat_us = (
        _after(t.last(ids, time_us), time_us) for t in (index.milk_withheld, index.meat_withheld)
    )
    parity = _parity(index, ids, time_us)
    young = (parity <= 0) & within(index.born_us[ids], index.by_species("puberty_days", ids))

    # A heat or an open check says that she is open. So does a birth, until the record has a hole in it.
    seen_open_us = np.maximum.reduce([heat_us, calved_us, index.found_open.last(ids, time_us)])
    last_carrying_us = np.maximum(dried_us, index.found_pregnant.last(ids, time_us))
    is_open = (seen_open_us > last_carrying_us) & (day_of(index, seen_open_us) > missed_day)
    first_that_fits = {
        Stage.MALE: index.male[ids],
        Stage.DUE: (due_day > 0) & (due_day - today <= index.by_species("due_days", ids)),
        Stage.DRY: dry,
        Stage.PREGNANT: pregnant,
        Stage.BRED: due_day > 0,
        Stage.FRESH: within(calved_us, index.by_species("fresh_days", ids)),
        Stage.OPEN: is_open,
        Stage.YOUNG: young,
    }
    return Life(
        stage=np.select(list(first_that_fits.values()), [STAGES.index(stage) for stage in first_that_fits]),
        male=index.male[ids],
        parity=np.where(young & ~index.male[ids], 0, parity),
        pregnant=pregnant,
        dry=dry,
        in_milk=(calved_us > 0) & ~dried & (missed_day == 0),
        under_treatment=within(treated_us, _TREATMENT_DAYS) | (milk_us > 0),
        calved_us=calved_us,
        heat_us=heat_us,
        inseminated_us=inseminated_us,
        due_us=due_us,
        treated_us=treated_us,
        changed_us=index.changed_us(ids, time_us),
        milk_withheld_until_us=milk_us,
        meat_withheld_until_us=meat_us,
    )


def of_everyone(index: LifeIndex, time_us: int) -> Life:
    """`[animal]`, by id. Until the next event or midnight it is the same object, so callers must not write to it."""
    key = int(index.days.at(time_us)), int(np.searchsorted(index.moments_us, time_us, "right"))
    kept = _newest.get(index)
    if kept is None or kept[0] != key:
        kept = _newest[index] = key, derive(index, np.arange(len(index.species)), time_us)
    return kept[1]


def day_of(index: LifeIndex, time_us: Ints) -> Ints:
    """The farm's day of each time, and 0 for a time of 0."""
    day, given = np.zeros_like(time_us), time_us != 0
    day[given] = index.days.at(time_us[given])
    return day


def _after(time_us: Ints, other_us: Ints) -> Ints:
    return np.where(time_us > other_us, time_us, 0)


def _pregnancy(
    index: LifeIndex, ids: Ints, time_us: Ints, today: Ints, calved_us: Ints, inseminated_us: Ints
) -> tuple[Bools, Ints, Ints]:
    """Whether she is confirmed pregnant, the day she is due, and a due day that is long past with no birth logged."""
    gestation, cycle = (index.by_species(trait, ids) for trait in ("gestation_days", "cycle_days"))
    late_days = np.maximum(gestation // 10, 5)
    open_us = index.found_open.last(ids, time_us)
    # A heat alone does not undo a confirmed pregnancy, since some pregnant animals show one.
    undone_us = np.maximum(open_us, inseminated_us)
    checked_us = _after(index.found_pregnant.last(ids, time_us), np.maximum(undone_us - 1, calved_us))
    checked = checked_us > 0

    # No check can find a pregnancy in its first days, so what it found came from an earlier insemination.
    found_us = index.of[Event.INSEMINATION].last(ids, checked_us - gestation * DAY_US // 14)
    returned_us = index.of[Event.ESTRUS].last(ids, np.minimum(time_us, inseminated_us + gestation * DAY_US))
    held = returned_us <= inseminated_us + SAME_HEAT_US
    conceived_us = np.where(checked, _after(found_us, calved_us), inseminated_us * held)
    conceived_us = _after(conceived_us, open_us - 1)
    due_day = np.where(conceived_us > 0, day_of(index, conceived_us) + gestation, 0)

    # The record's date stands from the conception that it implies until an event shows that it is over.
    recorded_day = day_of(index, index.recorded_due_us[ids])
    began = recorded_day - gestation
    over = (day_of(index, calved_us) > began + gestation // 4) | (day_of(index, undone_us) > began + cycle)
    over |= day_of(index, checked_us) > recorded_day + late_days
    recorded = (recorded_day > 0) & (today >= began) & ~over
    due_day = np.where(recorded, recorded_day, due_day)

    latest_day = np.where(due_day > 0, due_day + late_days, day_of(index, checked_us) + gestation)
    expecting = (checked | (due_day > 0)) & ~index.male[ids]
    carrying = expecting & (today <= latest_day)
    missed_day = np.where(due_day > 0, due_day, latest_day) * (expecting & ~carrying)
    return carrying & (checked | recorded), due_day * carrying, missed_day


def _parity(index: LifeIndex, ids: Ints, time_us: Ints) -> Ints:
    """The record's parity counts the births up to when it was entered, and each later one adds to it."""
    births, recorded = index.counted_births, index.recorded_parity[ids]
    logged = births.count(ids, time_us)
    unlogged = np.maximum(recorded - births.count(ids, index.parity_us[ids]), 0)
    return np.where((recorded >= 0) | (logged > 0), logged + unlogged, -1)
