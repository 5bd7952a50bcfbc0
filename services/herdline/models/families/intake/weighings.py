"""Body weight from weighings that may be daily or weeks apart. Arrays are `[row, day]`, with NaN for no weighing."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from herdline.features.measures import Floats
from herdline.models.forecasting import gaps

CARRY_DAYS = 120
JUDGED_DAYS = 7
_OUTLIER_SHARE = 0.15


def without_outliers(weights: Floats) -> Floats:
    """Drop what a walk-over scale reads for half an animal or for two: far from the median of the week up to it."""
    padded = np.pad(weights, ((0, 0), (JUDGED_DAYS - 1, 0)), constant_values=np.nan)
    week = np.sort(sliding_window_view(padded, JUDGED_DAYS, axis=1), axis=2)
    count = (~np.isnan(week)).sum(axis=2, keepdims=True)
    middle = np.take_along_axis(week, np.dstack([(count - 1) // 2, count // 2]), axis=2).mean(axis=2)
    # Of two weighings that disagree, nothing says which is wrong.
    return np.where((count[..., 0] > 2) & (np.abs(weights / middle - 1) > _OUTLIER_SHARE), np.nan, weights)


def trend(weights: Floats, days_min: int = 6) -> tuple[Floats, Floats]:
    """The least-squares line through each row: its weight on the last day, and its gain a day.

    The gain is NaN where the weighings span fewer than `days_min` days, and the weight is then their mean.
    """
    day = np.where(np.isnan(weights), np.nan, np.arange(1 - weights.shape[1], 1))
    middle, weight = gaps.mean(day)[:, 0], gaps.mean(weights)[:, 0]
    offset = day - middle[:, None]
    spanned = np.fmax.reduce(day, axis=1) - np.fmin.reduce(day, axis=1) >= days_min
    gain = np.nansum(offset * weights, axis=1) / np.where(
        spanned, np.nansum(np.square(offset), axis=1), np.nan
    )
    return weight - np.nan_to_num(gain) * middle, gain
