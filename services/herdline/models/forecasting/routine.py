"""A subject's routine: what it did at the same clock time on earlier days."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from herdline.domain.time import DAY_US, Ints, Steps
from herdline.models.forecasting.gaps import Array


def steps_per_day(steps: Steps) -> int:
    return DAY_US // steps.grid.value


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


def usual(table: Array, earlier: Ints, half_lives_days: Sequence[float]) -> Array:
    """`[subject, variable, memory, step]`: means of `table[subject, variable, earlier[day, step]]` over days.

    Each memory forgets at its own rate. Days with a gap are left out, and with no day at all it is NaN.
    """
    known = ~np.isnan(table)
    values, weights = np.where(known, table, 0).astype(np.float32), known.astype(np.float32)
    total, weight = np.zeros((2, len(half_lives_days), *table.shape[:2], earlier.shape[1]), np.float32)
    for age, steps in enumerate(earlier):
        share = (0.5 ** (age / np.array(half_lives_days))).astype(np.float32)[:, None, None, None]
        total += share * values[..., steps]
        weight += share * weights[..., steps]
    return np.moveaxis(total / np.where(weight, weight, np.nan), 0, 2)


def cut(table: Array, subject: Ints, first: Ints, length: int) -> Array:
    """`[row, ..., step]`: each row's stretch of `table[subject, ..., step]`."""
    stretches = np.moveaxis(sliding_window_view(table, length, axis=-1), -2, 1)
    return np.ascontiguousarray(stretches[subject, first], np.float32)
