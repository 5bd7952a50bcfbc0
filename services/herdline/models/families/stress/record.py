"""Some animals' last two weeks as one activity level, with what could be known and trusted at each hour."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from herdline.domain.predictions import Params
from herdline.domain.time import Ints, Steps
from herdline.features.farm_data import FarmData
from herdline.features.measures import Floats
from herdline.models import tags
from herdline.models.families.stress import activity, rhythm
from herdline.models.forecasting import gaps

REFERENCE = 14 * 24
"""The hours from which thresholds and the usual rhythm come. They are renewed each day."""
TODAY = REFERENCE + activity.STUCK_HOURS_MAX
"""The reference ends this early so that an hourly tag's stuck hours in it have been found."""
RHYTHM_PERIOD_H_MAX = 6
"""With fewer than four readings a day there is no wave to speak of."""


class Record:
    """From `TODAY` hours before a day up to `end`, and an empty hour after. Arrays are `[animal, hour, ...]`."""

    def __init__(
        self, data: FarmData, params: Params, budgets: Sequence[str], ids: Ints, day: int, end: int
    ) -> None:
        start, self.budgets, self.day = 24 * day - TODAY, budgets, day
        self.harmonics: int = params.get("harmonics", 1)
        timed = tags.read(data, params, budgets, ids, start, end)
        # Each budget is kept whole in memory, since NumPy is slow to reduce along a short inner axis.
        self.hours = np.empty((len(budgets), len(ids), end + 1 - start)).transpose(1, 2, 0)
        self.hours[:, :-1], self.hours[:, -1] = timed.values.transpose(0, 2, 1), np.nan
        self.period_h, self.wait = (
            np.ones(self.hours.shape[:2], np.float32),
            np.zeros(self.hours.shape[:2], np.int8),
        )
        self.grain = np.zeros(self.hours.shape[:2], np.float32)
        """Hours compare only with those of the same grain: against a day's flat total, any rhythm is a change."""
        if timed.wait.any():
            finest = _finest(timed.period_h)
            self.hours[:, :-1][~finest.transpose(0, 2, 1)] = np.nan
            self.period_h[:, :-1] = np.where(finest, timed.period_h, 1).max(axis=1)
            self.wait[:, :-1] = (timed.wait * finest).max(axis=1)
            self.grain = np.where(self.period_h > RHYTHM_PERIOD_H_MAX, np.rint(2 * np.log2(self.period_h)), 0)
        self.known_at = np.arange(end + 1 - start) + self.wait
        self.found_stuck = activity.found_stuck(self.hours, budgets, self.period_h, self.known_at)
        self.weights = activity.farm_weights(data, params, budgets, 24 * day)
        self.level = self.weights.level(self.hours)
        self.clocks, self.yesterdays = _clocks(data.hours.steps, start, end + 1)
        self.clock = self.clocks[0]

    def sound(self, row: Ints, hours: Ints, now: Ints | int) -> np.ndarray:
        """Whether, at the end of the hour `now`, each of these hours had been reported and not found stuck."""
        return (self.known_at[row, hours] <= now) & (self.found_stuck[row, hours] > now)

    @cached_property
    def trusted(self) -> np.ndarray:
        """`[animal, hour]` of the reference: whether it was sound, and of her newest grain, when the day began."""
        known = (self.known_at[:, :TODAY] < TODAY) & ~np.isnan(self.level[:, :TODAY])
        alike = self.grain[:, :TODAY] == gaps.last(np.where(known, self.grain[:, :TODAY], np.nan))[0]
        return (known & alike & (self.found_stuck[:, :TODAY] >= TODAY))[:, :REFERENCE]

    @cached_property
    def reference(self) -> Floats:
        """`[animal, hour]`: the trusted levels, and NaN from the end of the reference on."""
        levels = np.full_like(self.level, np.nan)
        levels[:, :REFERENCE] = np.where(self.trusted, self.level[:, :REFERENCE], np.nan)
        return levels

    @cached_property
    def judged(self) -> np.ndarray:
        """`[animal, hour]` of the reference: false in the middle of a long reading, where no level is given."""
        ended = tags.arrivals(~np.isnan(self.level), self.wait)
        return (ended | (self.period_h == 1))[:, :REFERENCE]


@lru_cache(256)
def _clocks(steps: Steps, start: int, end: int) -> tuple[list[Ints], list[Ints]]:
    """The time of each hour and its `rhythm.yesterday`, by the farm's clock and, if that was moved, by the sun.

    An animal may follow either, and neither is stress.
    """
    clock = steps.clock_hour(np.arange(start, end)).astype(np.int64)
    sun = (clock[0] + np.arange(len(clock))) % 24
    clocks = [clock] if (sun == clock).all() else [clock, sun]
    return clocks, [rhythm.yesterday(one) for one in clocks]


def _finest(period_h: np.ndarray) -> np.ndarray:
    """`[animal, budget, hour]`: the values that are no coarser than any other that she has lately sent.

    Otherwise each day would lack the daily totals that yesterday has, and that would look like a change.
    """
    latest, age = gaps.latest(period_h)
    return period_h <= 1.1 * np.fmin.reduce(np.where(age < 24, latest, np.nan), axis=1, keepdims=True)
