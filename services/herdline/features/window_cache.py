"""Recent steps kept in arrays, so that a new reading costs a small query instead of a week's."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from herdline.domain.time import Ints

_SLACK_STEPS = 24


@dataclass(frozen=True)
class Part:
    """`values[channel, row, step]` of some rows, from the step `start` on."""

    rows: Ints
    start: int
    values: NDArray[np.floating]

    @property
    def end(self) -> int:
        return self.start + self.values.shape[2]


class Cells(Protocol):
    """A `Part`, or what can stand for one."""

    @property
    def rows(self) -> Ints: ...
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...
    @property
    def values(self) -> NDArray[np.floating]: ...


Load = Callable[[Ints | None, int, int], Iterable[Cells]]
"""For some rows (None: all) from a first step to an exclusive last. What it leaves out is blank."""


class WindowCache:
    """A sliding stretch of steps for every row. It always answers as `load` would.

    Only rows and steps that have values take memory: most animals have one sensor of the farm's several.
    """

    def __init__(self, load: Load, rows: int, blank: NDArray[np.floating]) -> None:
        """`blank[channel]` is what a step with no reading holds."""
        self._load, self._blank = load, blank
        self._slot = np.zeros(rows, np.int32)
        self._values = np.empty((1, len(blank), 0), blank.dtype)
        """`[slot, channel, step]` from `_first` on. Slot 0 stays blank."""
        self._first = self._start = self._end = self._longest = 0
        self._stale: list[tuple[Ints | None, int, int]] = []

    def get(self, channel: int, rows: Ints, start: int, end: int) -> NDArray[np.floating]:
        """`[row, step]`"""
        self._refresh(start, end)
        held = self._held(start, end)
        found = self._values[self._slot[rows], channel, held]
        if found.shape[1] == end - start:
            return found
        whole, offset = np.full((len(rows), end - start), self._blank[channel]), max(self._first - start, 0)
        whole[:, offset : offset + found.shape[1]] = found
        return whole

    def holds(self, rows: Ints, start: int, end: int) -> NDArray[np.bool_]:
        """For each row, False if it is sure to be blank in these steps."""
        self._refresh(start, end)
        return self._slot[rows] > 0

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

    def reload(self, rows: Ints, count: int) -> None:
        """These rows have changed at any step, and there are now so many rows."""
        self._slot = np.pad(self._slot, (0, count - len(self._slot)))
        if len(rows):
            self.invalidate(rows, self._start, self._end)

    def _refresh(self, start: int, end: int) -> None:
        while self._stale:
            self._fill(*self._stale[-1])
            self._stale.pop()
        if start < self._start or end > self._end:
            self._slide(start, end)

    def _slide(self, start: int, end: int) -> None:
        self._longest = max(self._longest, end - start)
        reach = self._longest + _SLACK_STEPS
        keep_start, keep_end = max(self._start, end - reach), min(self._end, start + reach)
        if keep_start >= keep_end:
            keep_start = keep_end = start
        self._start, self._end = keep_start, keep_end
        if end > keep_end:
            self._fill(None, keep_end, end)
            self._end = end
        if start < keep_start:
            self._fill(None, start, keep_start)
            self._start = start

    def _fill(self, rows: Ints | None, start: int, end: int) -> None:
        parts = list(self._load(rows, start, end))
        slots = slice(None) if rows is None else self._slot[rows]
        self._values[slots, :, self._held(start, end)] = self._blank[:, None]
        if parts:
            self._make_room(parts)
        for part in parts:
            self._values[self._slot[part.rows], :, self._held(part.start, part.end)] = part.values.swapaxes(
                0, 1
            )

    def _make_room(self, parts: list[Cells]) -> None:
        rows, slots = np.concatenate([part.rows for part in parts]), int(self._slot.max())
        new = np.unique(rows[self._slot[rows] == 0])
        self._slot[new] = slots + 1 + np.arange(len(new))
        first, end = min(part.start for part in parts), max(part.end for part in parts)
        held = self._held(first, end)
        if slots + len(new) < len(self._values) and held.stop - held.start == end - first:
            return
        kept = self._held(self._start, self._end)
        old, old_first = self._values[..., kept], self._first + kept.start
        if old.shape[2]:
            first, end = min(first, old_first), max(end, old_first + old.shape[2])
        # Room to spare, or each new hour and each animal's first reading would copy everything.
        count = max(len(old), 1 + (slots + len(new)) * 17 // 16)
        self._values = np.empty((count, len(self._blank), end - first + _SLACK_STEPS // 4), old.dtype)
        self._values[:], self._first = self._blank[:, None], first
        self._values[: len(old), :, self._held(old_first, old_first + old.shape[2])] = old

    def _held(self, start: int, end: int) -> slice:
        """Where `_values` has those of these steps that it has."""
        steps = self._values.shape[2]
        return slice(min(max(start - self._first, 0), steps), min(max(end - self._first, 0), steps))
