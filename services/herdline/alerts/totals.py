"""Running totals of `[animal, hour]` arrays, from which the mean of any window is a subtraction."""

import numpy as np

from herdline.domain.time import Ints
from herdline.features.measures import Floats


def least_known(hours: Ints) -> Ints:
    """About three quarters of a window's hours must have a value."""
    return hours - (hours + 1) // 4


class Totals:
    """An hour counts only where every layer has a value."""

    def __init__(self, layers: list[Floats]) -> None:
        known = ~np.isnan(sum(layers))
        self._running = np.zeros((len(layers) + 1, len(known), known.shape[1] + 1), np.float32)
        for running, values in zip(
            self._running, (known, *(np.where(known, v, 0) for v in layers)), strict=True
        ):
            np.cumsum(values, axis=1, dtype=np.float32, out=running[:, 1:])

    def trailing_means(self, hours: Ints, ends: Ints) -> Floats:
        """`[layer, animal, end]`, over the `hours[animal]` up to each of these hours."""
        sums = self._running.take(ends + 1, axis=2)
        for length in (lengths := np.unique(hours).tolist()):
            rows = np.flatnonzero(hours == length) if len(lengths) > 1 else slice(None)
            sums[:, rows] -= self._running[:, rows].take((ends + 1 - length).clip(0), axis=2)
        count = sums[0]
        count[count < least_known(hours[:, None])] = np.nan
        return sums[1:].clip(0) / count
