"""Dense series from many sources at once: acceleration samples, or behavior by the second."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from herdline.domain.time import Ints, pair_key

SAME_INSTANT_MS = 3
"""Senders round block times, so a resent sample may move a little. At 100 Hz samples are 10 ms apart."""


@dataclass(frozen=True)
class Records:
    """Rows of `values[record, channel]`. After `merge` they are sorted by source, then time."""

    source: NDArray[np.int32]
    time_us: Ints
    values: NDArray[Any]

    @classmethod
    def empty(cls, channels: int, dtype: type = np.int16) -> "Records":
        return cls(np.empty(0, np.int32), np.empty(0, np.int64), np.empty((0, channels), dtype))

    def __len__(self) -> int:
        return len(self.time_us)

    def __getitem__(self, rows: slice | NDArray[Any]) -> "Records":
        if isinstance(rows, slice):
            return Records(self.source[rows], self.time_us[rows], self.values[rows])
        at = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Records(self.source.take(at), self.time_us.take(at), self.values.take(at, axis=0))

    @cached_property
    def key(self) -> Ints:
        return pair_key(self.source, self.time_us)


def merge(parts: Sequence[Records]) -> Records:
    """One record per source and instant; of several, the last given wins. Needs at least one part."""
    filled = [part for part in parts if len(part)] or [parts[0]]
    whole = filled[0]
    if len(filled) > 1:
        whole = Records(
            np.concatenate([part.source for part in filled]),
            np.concatenate([part.time_us for part in filled]),
            np.concatenate([part.values for part in filled]),
        )
    if (np.diff(whole.key) > SAME_INSTANT_MS).all():
        return whole
    order = np.argsort(whole.key, kind="stable")
    distinct = np.diff(whole.key[order]) > SAME_INSTANT_MS
    if not distinct.all():
        order = np.maximum.reduceat(order, np.flatnonzero(np.append(True, distinct)))
    return whole[order]


def same_instant(records: Records, others: Records) -> NDArray[np.bool_]:
    """Whether each record has the source and instant of one of the merged `others`."""
    first = np.searchsorted(others.key, records.key - SAME_INSTANT_MS)
    return np.searchsorted(others.key, records.key + SAME_INSTANT_MS, "right") > first


def runs(keys: NDArray[Any]) -> tuple[Ints, Ints]:
    """Where each run of equal keys starts, and where it stops (exclusive)."""
    if not len(keys):
        return np.empty(0, np.int64), np.empty(0, np.int64)
    edges = np.flatnonzero(np.concatenate(([True], keys[1:] != keys[:-1], [True])))
    return edges[:-1], edges[1:]


@dataclass(frozen=True)
class Spans:
    """Half-open stretches of time, each of one source."""

    source: NDArray[Any]
    start_us: Ints
    end_us: Ints

    @classmethod
    def of(cls, records: Records, gap_us: int) -> "Spans":
        """What sorted records cover, cut wherever a source is silent for longer than `gap_us`."""
        first, stop = runs(np.cumsum(np.diff(records.key, prepend=0) > gap_us // 1000))
        return cls(records.source[first], records.time_us[first], records.time_us[stop - 1] + 1)

    @classmethod
    def between(cls, sources: NDArray[Any], start_us: int, end_us: int) -> "Spans":
        return cls(sources, np.full(len(sources), start_us), np.full(len(sources), end_us))

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, rows: NDArray[Any]) -> "Spans":
        return Spans(self.source[rows], self.start_us[rows], self.end_us[rows])

    def overlap(self, source: NDArray[Any], first_us: Ints, last_us: Ints) -> NDArray[np.bool_]:
        """Whether each closed stretch `[first_us, last_us]` of a source meets one of these spans."""
        starts = np.sort(pair_key(self.source, self.start_us))
        lasts = np.sort(pair_key(self.source, self.end_us - 1))
        begun = np.searchsorted(starts, pair_key(source, last_us), "right")
        return begun > np.searchsorted(lasts, pair_key(source, first_us), "left")

    def hold(self, records: Records) -> NDArray[np.bool_]:
        return self.overlap(records.source, records.time_us, records.time_us)

    def by_range(self) -> Iterator[tuple[NDArray[Any], int, int]]:
        """The sources that share each distinct start and end: each group is one condition of a query."""
        ordered = self[np.lexsort((self.end_us, self.start_us))]
        apart = (np.diff(ordered.start_us) != 0) | (np.diff(ordered.end_us) != 0)
        for rows in np.split(np.arange(len(self)), np.flatnonzero(apart) + 1):
            if len(rows):
                yield ordered.source[rows], int(ordered.start_us[rows[0]]), int(ordered.end_us[rows[0]])

    def clusters(self) -> Iterator["Spans"]:
        """Groups that overlap in time, whatever their source: each is worth one query."""
        ordered = self[np.argsort(self.start_us)]
        apart = ordered.start_us[1:] > np.maximum.accumulate(ordered.end_us)[:-1]
        for rows in np.split(np.arange(len(self)), np.flatnonzero(apart) + 1):
            if len(rows):
                yield ordered[rows]
