"""Each animal's usual, as the rules read it on one day.

It rests on days that ended before yesterday, so it does not follow an animal into an illness as a forecast from
its last hours would. After a logged change, such as a calving or a move, it starts afresh.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from herdline.alerts import tags
from herdline.alerts.arrays import at, in_runs_over, mean
from herdline.alerts.evidence import Bools
from herdline.alerts.tags import Tags
from herdline.alerts.totals import Totals
from herdline.domain.farm import Subject
from herdline.domain.time import DAY_US, Grid, Ints, Steps
from herdline.features import usual
from herdline.features.farm_data import FarmData
from herdline.features.life import changes
from herdline.features.measures import Floats

T = TypeVar("T")

DAYS_AFTER_A_CHANGE = 2
"""So many whole days make a new usual. The day of the change itself is like neither the old nor the new."""
_ILL_DAYS_MIN = 3
"""An illness that lasts so long is too much of the ten days to be left out as merely odd."""
_ILL_SHARE, _FEVER_C = 0.65, 0.6


@dataclass(frozen=True)
class Usual:
    """Of one variable."""

    level: Floats
    """`[animal, clock hour]`"""
    typical: Floats
    """`[animal]`: the mean of that over the day."""
    period_h: Ints
    """`[animal]`: the period of most of the readings behind it."""


@dataclass(frozen=True)
class Past:
    """`[animal, hour]` of the days behind a usual, and what each would have been expected to hold."""

    seen: Floats
    expected: Floats
    usual: Usual

    @cached_property
    def totals(self) -> Totals:
        return Totals([self.seen, self.expected])


class Baseline:
    """Everything is worked out when it is first asked for. The past is most of the memory, and is let go."""

    def __init__(self, data: FarmData, today: int) -> None:
        self._data, self._days = data, Steps(Grid.DAY, data.farm.timezone)
        self._first_day = today - usual.DAYS - 1
        edges = self._days.start_us([self._first_day, today - 2 - DAYS_AFTER_A_CHANGE, today - 1])
        self._start_us, self.settled_us, self.end_us = edges.tolist()
        """An animal whose last change came after `settled_us` still has her usual of before it."""
        self.known: dict[Hashable, Any] = {}
        self._pasts: dict[str, Past] = {}
        self._changes = changes(data, self._start_us, self.end_us)

    def stands(self, changed_us: int) -> bool:
        """Whether it is still true, now that the record is different from a time on.

        A time of 0 is a person's correction. One that moves readings brings new data, and so a new baseline.
        """
        if not changed_us:
            return self._changes.equals(changes(self._data, self._start_us, self.end_us))
        return changed_us >= self.end_us

    def add_animals(self, count: int) -> None:
        """They have no past, and neither has id 0, so each gets what it has."""

        def longer(kept: Any) -> Any:
            if isinstance(kept, Usual):
                return Usual(*map(longer, vars(kept).values()))
            if isinstance(kept, tuple | list):
                return type(kept)(map(longer, kept))
            return np.concatenate([kept, kept[:1].repeat(count, axis=0)]) if np.ndim(kept) else kept

        self.forget_past()
        self.known = {key: longer(kept) for key, kept in self.known.items()}

    def keep(self, key: Hashable, work_out: Callable[[], T]) -> T:
        if key not in self.known:
            self.known[key] = work_out()
        return self.known[key]

    def usual(self, name: str) -> Usual:
        return self.keep(("usual", name), lambda: self.past(name).usual)

    def last_heard(self) -> tuple[Ints, Floats]:
        """`[animal]`: the last step in which her tag gave a value, or 0, and its period."""

        def work_out() -> tuple[Ints, Floats]:
            past = self.tags
            step = np.where(past.last >= 0, past.end - past.length + past.last, 0)
            return step, at(past.finest_h, past.last)

        return self.keep("last heard", work_out)

    @cached_property
    def tags(self) -> Tags:
        hours, ids = self._data.hours, np.arange(len(self._data.herd.names[Subject.ANIMAL]))
        return tags.read(hours, ids, *hours.steps.at([self._start_us, self.end_us]).tolist())

    def past(self, name: str) -> Past:
        if name not in self._pasts:
            day, clock, in_routine, days_min = self._calendar
            if name == tags.TEMP:
                # No change of routine alters her temperature.
                in_routine, days_min = np.array(True), np.array(usual.DAYS_MIN)
            days = usual.by_day(np.where(in_routine, self.tags.seen[name], np.nan), day, clock)
            # No animal's day adds up to nothing. Her tag was off, or she was away from the bins.
            days[~(days > 0).any(axis=2)] = np.nan
            days[_lasting_illness(name, days)] = np.nan
            profile = usual.profile(days, days_min)
            period_h = self.tags.period_h[name]
            longest = usual.median(period_h) if (period_h > 1).any() else np.ones(len(days))
            made = Usual(profile.level, mean(profile.level), np.ceil(np.fmax(longest, 1)).astype(np.int64))
            self._pasts[name] = Past(days[:, day, clock], profile.held_out[:, day, clock], made)
        return self._pasts[name]

    def forget_past(self) -> None:
        self._pasts = {}
        for name in ("tags", "_calendar"):
            vars(self).pop(name, None)

    @cached_property
    def _calendar(self) -> tuple[Ints, Ints, np.ndarray, Ints]:
        """Each hour's day and time on the clock, which hours are of each animal's routine, and the days she needs."""
        steps = self._data.hours.steps
        step = np.arange(self.tags.end - self.tags.length, self.tags.end)
        time_us = steps.start_us(step)
        logged = self._changes
        changed_us = np.zeros(len(self.tags.last), np.int64)
        np.maximum.at(changed_us, logged["animal_id"].to_numpy(), logged["time_us"].to_numpy())
        settled = changed_us <= self.settled_us
        return (
            self._days.at(time_us) - self._first_day,
            self.tags.clock,
            np.where(
                settled[:, None], time_us >= changed_us[:, None] + DAY_US, time_us < changed_us[:, None]
            ),
            np.where(settled & (changed_us > 0), DAYS_AFTER_A_CHANGE, usual.DAYS_MIN),
        )


def _lasting_illness(name: str, days: Floats) -> Bools:
    """`[animal, day]`: several days in a row that were far lower than her better days, or far warmer.

    As part of her usual they would end her alert while she is still ill, and make her recovery look like a heat.
    """
    level = mean(days) * (-1 if name == tags.TEMP else 1)
    third_best = -np.sort(-level, axis=1)[:, min(2, level.shape[1] - 1), None]
    ill = level < (third_best - _FEVER_C if name == tags.TEMP else _ILL_SHARE * third_best)
    return in_runs_over(
        ill & (name in (tags.TEMP, "rumination_min", "feeding_min", *usual.MOVEMENT)), _ILL_DAYS_MIN - 1
    )
