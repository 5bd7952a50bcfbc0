"""Some animals' last two weeks as one activity level, with what could be known and trusted at each hour."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from herdline.domain.predictions import Params
from herdline.domain.time import Ints
from herdline.features.farm_data import FarmData
from herdline.features.measures import Floats
from herdline.models import tags
from herdline.models.families.stress import activity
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
        start, self.budgets = 24 * day - TODAY, budgets
        timed = tags.read(data, params, budgets, ids, start, end)
        self.hours = np.full((len(ids), end + 1 - start, len(budgets)), np.nan)
        self.hours[:, :-1] = timed.values.transpose(0, 2, 1)
        self.period_h, self.wait = (
            np.ones(self.hours.shape[:2], np.float32),
            np.zeros(self.hours.shape[:2], np.int8),
        )
        if timed.wait.any():
            finest = _finest(timed.period_h)
            self.hours[:, :-1][~finest.transpose(0, 2, 1)] = np.nan
            self.period_h[:, :-1] = np.where(finest, timed.period_h, 1).max(axis=1)
            self.wait[:, :-1] = (timed.wait * finest).max(axis=1)
        self.known_at = np.arange(end + 1 - start) + self.wait
        self.grain = np.where(self.period_h > RHYTHM_PERIOD_H_MAX, np.rint(2 * np.log2(self.period_h)), 0)
        """Hours compare only with those of the same grain: against a day's flat total, any rhythm is a change."""
        self.found_stuck = activity.found_stuck(self.hours, budgets, self.period_h, self.known_at)
        self.weights = activity.farm_weights(data, params, budgets, 24 * day)
        self.level = self.weights.level(self.hours)
        self.clock = data.hours.steps.clock_hour(np.arange(start, end + 1)).astype(np.int64)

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


def _finest(period_h: np.ndarray) -> np.ndarray:
    """`[animal, budget, hour]`: the values that are no coarser than any other that she has lately sent.

    Otherwise each day would lack the daily totals that yesterday has, and that would look like a change.
    """
    latest, age = gaps.latest(period_h)
    return period_h <= 1.1 * np.fmin.reduce(np.where(age < 24, latest, np.nan), axis=1, keepdims=True)
