"""One look at a farm: what it is given, and the evidence that it gives."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from herdline.alerts.rules import Rules
from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY
from herdline.domain.predictions import Predictions
from herdline.domain.time import Grid, Ints, from_us
from herdline.features.farm_data import FarmData
from herdline.features.measures import Floats
from herdline.features.series import Series

Bools = NDArray[np.bool_]
Answers = Callable[[str, Ints, int, int], list[Predictions]]
"""A family's answers for some subjects, with origins from one time to another."""
Describe = Callable[[int], tuple[str, str]]
"""A subject's title and reason."""

HOLDS = 0.6
"""A sign opens at strength 1 and lasts down to this, so that it does not flicker."""
GROUP_MIN = 5
"""Fewer animals than this are never a herd."""


@dataclass(frozen=True)
class Evidence:
    """What one rule finds of every animal or barn, by id."""

    rule: str
    subject: Subject
    strength: Floats
    """1 is the rule's threshold. NaN where nothing is known, which neither opens nor clears."""
    time_us: int
    """The end of the last step seen."""
    describe: Describe
    may_open: Bools | bool = True
    animals: Ints | None = None
    """For a barn: how many of its animals show it."""
    foreseen: Bools | None = None
    """Where it is only forecast."""

    @cached_property
    def opens(self) -> Bools:
        return (self.strength >= 1) & self.may_open


@dataclass(frozen=True)
class Look:
    data: FarmData
    rules: Rules
    now_us: int
    answers: Answers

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
    def hourly(self) -> Series:
        return self.data.series(Subject.ANIMAL, Grid.HOUR)

    @cached_property
    def hour(self) -> int:
        """The step that is under way. Rules read up to the one before."""
        return int(self.hourly.steps.at(self.now_us))

    @cached_property
    def hour_us(self) -> int:
        return int(self.hourly.steps.start_us(self.hour))

    @cached_property
    def climate(self) -> Series:
        return self.data.series(Subject.BARN, Grid.TEN_MINUTES)

    @cached_property
    def ten_minutes(self) -> int:
        """The climate's step that is under way."""
        return int(self.climate.steps.at(self.now_us))

    def count(self, chosen: Bools) -> Ints:
        """`[barn]`: how many of its animals are chosen."""
        return np.bincount(self.barn_of[chosen & (self.barn_of != NOBODY)], minlength=len(self.barns))

    def herd_median(self, values: Floats) -> Floats:
        """`[barn]`: the median of its animals' values; 0 where too few have one."""
        known = ~np.isnan(values) & (self.barn_of != NOBODY)
        count = self.count(known)
        ranked = np.append(values[known][np.lexsort((values[known], self.barn_of[known]))], 0)
        first = count.cumsum() - count
        return np.where(
            count >= GROUP_MIN, (ranked[first + (count - 1) // 2] + ranked[first + count // 2]) / 2, 0
        )

    def when(self, time_us: int) -> str:
        moment = from_us(time_us).astimezone(ZoneInfo(self.data.farm.timezone))
        return f"{moment:%H:%M} on {moment.day} {moment:%b}"

    def day(self, time_us: int) -> str:
        return self.when(time_us).partition(" on ")[2]


def median(values: Floats, axis: int = -1) -> Floats:
    """Of what is not NaN. NumPy's own is slow over short axes, and warns of empty ones."""
    ranked = np.sort(values, axis=axis)
    count = (~np.isnan(ranked)).sum(axis=axis, keepdims=True)
    low, high = (np.take_along_axis(ranked, at, axis) for at in ((count - 1) // 2, count // 2))
    return ((low + high) / 2).squeeze(axis)


def ratio(top: Floats | Ints, bottom: Floats | Ints) -> Floats:
    """NaN where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.nan)


def last_known(values: Floats) -> Ints:
    """`[subject]`: the last column of `[subject, step]` with a value, or -1."""
    return np.where(np.isnan(values), -1, np.arange(values.shape[1])).max(axis=1)


def repeats(table: Floats) -> Bools:
    """`[subject, step]`: whether `[subject, step, variable]` has values, all as in the step before."""
    gap = np.isnan(table)
    same = ((table[:, 1:] == table[:, :-1]) | (gap[:, 1:] & gap[:, :-1])).all(axis=2) & ~gap[:, 1:].all(
        axis=2
    )
    return np.pad(same, ((0, 0), (1, 0)))


def run_length(flags: Bools, last: Ints) -> Ints:
    """`[subject]`: how many of `[subject, step]` in a row are set, counting back from each one's `last`."""
    step = np.arange(flags.shape[1])
    return last - np.where(flags | (step > last[:, None]), -1, step).max(axis=1)
