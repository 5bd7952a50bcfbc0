"""One farm at one moment, as the rules are given it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

import numpy as np

from herdline.alerts import tags
from herdline.alerts.baseline import Baseline
from herdline.alerts.choices import Choices
from herdline.alerts.evidence import Bools, Evidence
from herdline.alerts.record import Record
from herdline.alerts.rule import BARNS, all_rules
from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY
from herdline.domain.species import SPECIES
from herdline.domain.time import DAY_US, Grid, Ints, Steps, from_us
from herdline.features.farm_data import FarmData
from herdline.features.life import Life, Stage, life_at
from herdline.features.measures import Floats
from herdline.features.series import Series

T = TypeVar("T")

GROUP_MIN = 5
"""Fewer animals than this are never a herd."""


@dataclass(frozen=True)
class Context:
    data: FarmData
    choices: Choices
    record: Record
    baseline: Baseline
    now_us: int
    _kept: dict[Hashable, Any] = field(default_factory=dict)

    def keep(self, key: Hashable, work_out: Callable[[], T]) -> T:
        """For what several rules ask."""
        if key not in self._kept:
            self._kept[key] = work_out()
        return self._kept[key]

    def evidence(self, rule: str) -> dict[Subject, Evidence]:
        """What a rule finds, where the farm has it on."""
        return self.keep(
            rule, lambda: {e.subject: self._applied(rule, e) for e in all_rules()[rule].judge(self)}
        )

    def holds(self, rule: str, strength: float) -> Bools:
        """`[animal]`: who shows a rule's sign at least so strongly."""
        found = self.evidence(rule).get(Subject.ANIMAL)
        return found.strength >= strength if found else np.zeros(len(self.animals), bool)

    def has_ended(self, rule: str, subject: Subject) -> Bools:
        """Where a rule's sign ends at once: it is accounted for, the rule is off, or the animal has left."""
        found = self.evidence(rule).get(subject)
        return self._unwatched(rule, subject) if found is None or found.ended is None else found.ended

    def _applied(self, rule: str, found: Evidence) -> Evidence:
        ended = self._unwatched(rule, found.subject) | (False if found.ended is None else found.ended)
        return replace(found, rule=rule, ended=ended, strength=np.where(ended, np.nan, found.strength))

    def _unwatched(self, rule: str, subject: Subject) -> Bools:
        if subject is Subject.BARN:
            return ~self.choices.enabled(rule, self.barns)
        return ~self.choices.enabled(rule, self.barn_of, self.life.stage) | (self.barn_of == NOBODY)

    def thresholds(self, rule: str) -> Floats:
        """`[animal]`"""
        return self.choices.thresholds(rule, self.barn_of, self.life.stage)

    def barn_thresholds(self, rule: str, sign: int = 1) -> Floats:
        """`[barn]`; see `Choices.barn_thresholds`."""
        return self.choices.barn_thresholds(rule, self.barn_of, self.life.stage, len(self.barns), sign)

    def days_us(self, length: str) -> Ints:
        """`[animal]`: one of her species' lengths of time, such as `cycle_days`."""
        return np.array([getattr(species, length) for species in SPECIES])[self.choices.species] * DAY_US

    @cached_property
    def animals(self) -> Ints:
        """Every id from 0, which is nobody's, so that a row is an id."""
        return np.arange(len(self.data.herd.names[Subject.ANIMAL]))

    @cached_property
    def barns(self) -> Ints:
        """Barn 0 holds the animals for which none is named."""
        return np.arange(len(self.data.herd.names[Subject.BARN]))

    @cached_property
    def barn_of(self) -> Ints:
        """`[animal]`: NOBODY for one that is not on the farm."""
        return np.where(self.animals > 0, self.data.herd.barn_of(self.animals, self.now_us), NOBODY)

    @cached_property
    def life(self) -> Life:
        return life_at(self.data, self.now_us)

    def is_at(self, *stages: Stage) -> Bools:
        return self.keep(stages, lambda: self.life.is_at(*stages))

    @cached_property
    def unsettled(self) -> Bools:
        """`[animal]`: who has had a logged change so lately that her usual is still that of before it."""
        return self.life.changed_us > self.baseline.settled_us

    @cached_property
    def tags(self) -> tags.Tags:
        return tags.recent(self.data.hours, self.animals, self.hour)

    @property
    def hours(self) -> Steps:
        return self.data.hours.steps

    @cached_property
    def hour(self) -> int:
        """The step that is under way. Rules read up to the one before."""
        return int(self.hours.at(self.now_us))

    @cached_property
    def daily(self) -> Series:
        return self.data.series(Subject.ANIMAL, Grid.DAY)

    @cached_property
    def today(self) -> int:
        return int(self.daily.steps.at(self.now_us))

    @cached_property
    def climate(self) -> Series:
        return self.data.series(Subject.BARN, Grid.TEN_MINUTES)

    @cached_property
    def ten_minutes(self) -> int:
        """The climate's step that is under way."""
        return int(self.climate.steps.at(self.now_us))

    def read_until_us(self, job: str) -> int:
        """The end of the last step that a job's rules read."""
        steps = self.climate.steps if job == BARNS else self.hours
        return self.keep(job, lambda: int(steps.start_us(steps.at(self.now_us))))

    def count(self, chosen: Bools) -> Ints:
        """`[barn]`: how many of its animals are chosen."""
        return np.bincount(self.barn_of[chosen & (self.barn_of != NOBODY)], minlength=len(self.barns))

    def barn_median(self, values: Floats) -> Floats:
        """`[animal]`: the median in her barn; NaN where too few have a value."""
        return group_median(values, self.barn_of)

    def mates_median(self, misses: Floats) -> Floats:
        """`[animal]`: the median miss in her barn, or 0 where too few have one.

        Her old usual says little of an animal that has just been moved or dried off. It holds only beside others
        who went through the same on the same day, so without them this is NaN, as it is on her first day.
        """
        middle = group_median(misses, self._mates)
        first_day = self.life.changed_us > self.now_us - DAY_US
        return np.where(first_day, np.nan, np.where(self.unsettled, middle, np.nan_to_num(middle)))

    @cached_property
    def _mates(self) -> Ints:
        day = np.zeros_like(self.animals)
        day[self.unsettled] = self.today + 1 - self.daily.steps.at(self.life.changed_us[self.unsettled])
        what = self.unsettled * np.select(
            [self.life.calved_us == self.life.changed_us, self.life.dry], [1, 2]
        )
        return np.where(self.barn_of == NOBODY, NOBODY, (3 * day + what) * len(self.barns) + self.barn_of)

    def is_dated_today(self, event_us: Ints) -> Bools:
        """An event with a date and no time lies at midnight, though it may not have happened yet."""
        return event_us == self.daily.steps.start_us(self.today)

    def when(self, time_us: int | Ints) -> str:
        return _when(int(time_us), self.data.farm.timezone)

    def hour_began(self, step: int | Ints) -> str:
        return self.keep(("hour", int(step)), lambda: self.when(self.hours.start_us(step)))

    def day(self, time_us: int | Ints) -> str:
        return self.when(time_us).partition(" on ")[2]


@lru_cache(1024)
def _when(time_us: int, timezone: str) -> str:
    moment = from_us(time_us).astimezone(ZoneInfo(timezone))
    return f"{moment:%H:%M} on {moment.day} {moment:%b}"


def group_median(values: Floats, group: Ints) -> Floats:
    """`[animal]`: the median of her group's values; NaN where too few have one, or she is in none (NOBODY)."""
    known = np.flatnonzero(~np.isnan(values) & (group != NOBODY))
    known = known[np.argsort(values[known])]
    # NumPy sorts 16-bit integers by radix, several times as fast as wider ones.
    keys = group[known].astype(np.min_scalar_type(max(group.max(), 0)))
    ranked = np.append(values[known[np.argsort(keys, kind="stable")]], 0)
    count = np.bincount(group[known], minlength=group.max() + 2)
    first = count.cumsum() - count
    middle = (ranked[first + (count - 1) // 2] + ranked[first + count // 2]) / 2
    return np.where(count >= GROUP_MIN, middle, np.nan)[group]
