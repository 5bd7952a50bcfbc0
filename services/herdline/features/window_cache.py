"""Recent steps kept in arrays, so that a new reading costs a small query instead of a week's."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from herdline.domain.time import Ints

Load = Callable[[Ints | None, int, int], NDArray[np.float64]]
"""Gives `[channel, row, step]` for some rows (None: all) from a first step to an exclusive last."""

_SLACK_STEPS = 24


class WindowCache:
    """A sliding stretch of steps for every row. It always answers as `load` would."""

    def __init__(self, load: Load, dtype: type) -> None:
        self._load = load
        self._dtype = dtype
        self._values: NDArray[np.floating] = np.empty((0, 0, 0), dtype)
        self._start = self._end = self._longest = 0
        self._stale: list[tuple[Ints | None, int, int]] = []

    def get(self, start: int, end: int) -> NDArray[np.floating]:
        """A view of `[channel, row, step]`, to be read at once and not changed."""
        self._refresh()
        if start < self._start or end > self._end:
            self._slide(start, end)
        return self._values[..., start - self._start : end - self._start]

    def invalidate(self, rows: Ints | None, start: int, end: int) -> None:
        start, end = max(start, self._start), min(end, self._end)
        if start >= end:
            return
        for index, (known, first, last) in enumerate(self._stale):
            if (first, last) == (start, end):
                both = None if known is None or rows is None else np.union1d(known, rows)
                self._stale[index] = (both, start, end)
                return
        self._stale.append((rows, start, end))

    def _refresh(self) -> None:
        while self._stale:
            rows, start, end = self._stale[-1]
            steps = slice(start - self._start, end - self._start)
            self._values[:, slice(None) if rows is None else rows, steps] = self._load(rows, start, end)
            self._stale.pop()

    def _slide(self, start: int, end: int) -> None:
        self._longest = max(self._longest, end - start)
        reach = self._longest + _SLACK_STEPS
        keep_start, keep_end = max(self._start, end - reach), min(self._end, start + reach)
        if keep_start >= keep_end:
            self._values = self._load(None, start, end).astype(self._dtype)
        else:
            parts = [self._values[..., keep_start - self._start : keep_end - self._start]]
            if start < keep_start:
                parts.insert(0, self._load(None, start, keep_start))
            if end > keep_end:
                parts.append(self._load(None, keep_end, end))
            self._values = np.concatenate(parts, axis=2, dtype=self._dtype)
            start, end = min(start, keep_start), max(end, keep_end)
        self._start, self._end = start, end
