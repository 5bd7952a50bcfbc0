"""A subject's routine: what it did at the same clock time on earlier days."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from herdline.domain.time import DAY_US, Ints, Steps
from herdline.models.forecasting.gaps import Array

_CELLS_AT_ONCE = 100_000


def steps_per_day(steps: Steps) -> int:
    return DAY_US // steps.grid.value


@lru_cache(256)
def earlier_days(steps: Steps, start: int, end: int, days: int) -> Ints:
    """`[day, step]`: the step at the same time on the farm's clock 1, 2, ... days before each of these."""
    day = steps_per_day(steps)
    step = np.arange(start - days * day, end)
    # Feeding and milking follow the wall clock, so they move by an hour when summer time starts.
    offset = np.rint(steps.clock_hour(step) * day / 24).astype(np.int64) - step
    now = np.arange(days * day, len(step))
    then = now - day * np.arange(1, days + 1)[:, None]
    moved = (offset[now] - offset[then] + day // 2) % day - day // 2
    return step[then] + moved.clip(-day // 24, day // 24)


def usual(table: Array, earlier: Ints, half_lives_days: Sequence[float], slow: Array | None = None) -> Array:
    """`[subject, variable, memory, step]`: means of `table[subject, variable, earlier[day, step]]` over days.

    Each memory forgets at its own rate. Days with a gap are left out, and with no day at all it is NaN.
    Where `slow[subject, variable, step]`, a value counts only from two days later: until then it may be unreported.
    """
    shares = (0.5 ** (np.arange(len(earlier)) / np.array(half_lives_days)[:, None])).astype(np.float32)
    means = np.empty((*table.shape[:2], len(shares), earlier.shape[1]), np.float32)
    at_once = 1 + _CELLS_AT_ONCE // (table.shape[1] * earlier.size)
    for first in range(0, len(table), at_once):
        days = table[first : first + at_once].astype(np.float32, copy=False).take(earlier, axis=-1)
        missing = np.isnan(days)
        if slow is not None:
            missing[:, :, 0] |= slow[first : first + at_once].take(earlier[0], axis=-1)
        weight = shares @ (~missing).astype(np.float32)
        np.putmask(days, missing, 0)
        means[first : first + at_once] = shares @ days / np.where(weight, weight, np.nan)
    return means


def cut(table: Array, subject: Ints, first: Ints, length: int) -> Array:
    """`[row, ..., step]`: each row's stretch of `table[subject, ..., step]`."""
    stretches = np.moveaxis(sliding_window_view(table, length, axis=-1), -2, 1)
    return np.ascontiguousarray(stretches[subject, first], np.float32)
