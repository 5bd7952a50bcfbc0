"""A feature as data, and the one array implementation of each transform. All look only backward."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from herdline.domain.time import DAY_US, HOUR_US, Grid
from herdline.features.measures import Floats


class Transform(StrEnum):
    VALUE = ""
    MEAN = "mean"
    SUM = "sum"
    SD = "sd"
    MIN = "min"
    MAX = "max"
    RANGE = "range"
    LAST = "last"
    """The newest value in the window."""
    AGE = "age"
    """How many steps old the newest value in the window is."""
    DELTA = "delta"
    DELTA2 = "delta2"
    LAG = "lag"
    SQUARED = "squared"
    CUBED = "cubed"


WINDOWLESS = (Transform.SQUARED, Transform.CUBED)
_WINDOW_VALUES_AT_ONCE = 8_000_000


@dataclass(frozen=True)
class Feature:
    variable: str
    transform: Transform = Transform.VALUE
    window: str = ""
    """Hours or days, as in `24h` and `7d`."""

    @property
    def name(self) -> str:
        return "_".join(part for part in (self.variable, self.transform.value, self.window) if part)

    def steps(self, grid: Grid) -> int:
        if not self.window:
            return 0
        return int(self.window[:-1]) * {"h": HOUR_US, "d": DAY_US}[self.window[-1]] // grid.value

    def lookback(self, grid: Grid) -> int:
        """How many steps before the current one it reads."""
        steps = self.steps(grid)
        reach = {Transform.DELTA: steps, Transform.LAG: steps, Transform.DELTA2: 2 * steps}
        return reach.get(self.transform, max(steps - 1, 0))


def apply(feature: Feature, grid: Grid, series: Floats, count: int) -> Floats:
    """The feature at the last `count` steps of `series[subject, step]`, which reaches back far enough.

    A window's statistic uses the steps that have a value: one is enough, and two for the sd.
    """
    steps, length = feature.steps(grid), series.shape[1]

    def back(by: int) -> Floats:
        return series[:, length - count - by : length - by]

    match feature.transform:
        case Transform.VALUE:
            return back(0)
        case Transform.SQUARED:
            return back(0) ** 2
        case Transform.CUBED:
            return back(0) ** 3
        case Transform.LAG:
            return back(steps)
        case Transform.DELTA:
            return back(0) - back(steps)
        case Transform.DELTA2:
            return back(0) - 2 * back(steps) + back(2 * steps)
    return _over_window(feature.transform, series[:, length - count - steps + 1 :], steps)


def _over_window(transform: Transform, series: Floats, steps: int) -> Floats:
    if transform is Transform.SD and len(series) > 1 and series.size * steps > _WINDOW_VALUES_AT_ONCE:
        # The sd copies every window, which for a long one would take gigabytes.
        return np.concatenate([_over_window(transform, half, steps) for half in np.array_split(series, 2)])
    known = ~np.isnan(series)
    if transform in (Transform.LAST, Transform.AGE):
        position = np.arange(series.shape[1])
        newest = np.maximum.accumulate(np.where(known, position, -steps), axis=1)[:, steps - 1 :]
        age = position[steps - 1 :] - newest
        value = age if transform is Transform.AGE else np.take_along_axis(series, newest.clip(0), axis=1)
        return np.where(age < steps, value, np.nan)

    def windows(values: np.ndarray) -> np.ndarray:
        return sliding_window_view(values, steps, axis=1)

    match transform:
        case Transform.MIN:
            return np.fmin.reduce(windows(series), axis=2)
        case Transform.MAX:
            return np.fmax.reduce(windows(series), axis=2)
        case Transform.RANGE:
            return np.fmax.reduce(windows(series), axis=2) - np.fmin.reduce(windows(series), axis=2)
    count = windows(known).sum(axis=2)
    total = windows(np.where(known, series, 0)).sum(axis=2)
    if transform is Transform.SUM:
        return np.where(count > 0, total, np.nan)
    mean = total / np.where(count > 0, count, np.nan)
    if transform is Transform.MEAN:
        return mean
    squares = np.square(windows(series) - mean[..., None]).sum(axis=2, where=windows(known))
    return np.sqrt(squares / np.where(count > 1, count - 1, np.nan))
