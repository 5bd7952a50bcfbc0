"""Sharing a reading among the hours that it covers, when it is longer than an hour or crosses an hour's edge."""

from dataclasses import dataclass

import numpy as np

from herdline.domain.records import runs
from herdline.domain.time import HOUR_US, MINUTE_US, Ints
from herdline.features.cells import COVERAGE_MIN
from herdline.features.measures import Floats

SLACK_US = MINUTE_US
"""Tags' clocks drift. A reading that ends this soon after the hour is taken to end on the hour."""
_ANY_LENGTH = 63


@dataclass(frozen=True)
class Pieces:
    """Readings cut at the hours' edges, with one entry for each reading in each hour."""

    reading: Ints
    hour: Ints
    share: Floats
    """How much of the hour the piece covers."""
    period_h: Floats
    """The length of its whole reading."""
    wait: Ints
    """How many hours later than this one its reading ends."""
    crosses: np.ndarray
    """Whether its reading fails to fit in the hour in which it starts."""

    def __getitem__(self, rows: np.ndarray) -> "Pieces":
        return Pieces(*(column[rows] for column in vars(self).values()))


@dataclass(frozen=True)
class Shared:
    """The value of each cell that pieces cover well enough, and the longest `period_h` and `wait` behind it."""

    cell: Ints
    value: Floats
    period_h: Floats
    wait: Ints


def last_moment_us(end_us: Ints) -> Ints:
    """The last moment that a reading counts for, where both times count from the start of some hour."""
    overrun_us = end_us % HOUR_US
    return end_us - overrun_us * (overrun_us <= SLACK_US) - 1


def cut(since_us: Ints, period_us: Ints) -> Pieces:
    """`since_us` counts from the start of hour 0. A reading of a single moment has no pieces."""
    start_us, end_us = since_us, last_moment_us(since_us + period_us) + 1
    first, last = start_us // HOUR_US, (end_us - 1) // HOUR_US
    count = np.where((end_us > start_us) & (period_us > 0), last - first + 1, 0)
    reading = np.repeat(np.arange(len(count)), count)
    hour = first[reading] + np.arange(len(reading)) - (np.cumsum(count) - count)[reading]
    inside_us = np.minimum(end_us[reading], (hour + 1) * HOUR_US) - np.maximum(
        start_us[reading], hour * HOUR_US
    )
    period_h = period_us[reading] / HOUR_US
    return Pieces(reading, hour, inside_us / HOUR_US, period_h, last[reading] - hour, count[reading] > 1)


def share_out(pieces: Pieces, cell: Ints, sensor: Ints, hourly: Floats) -> Shared:
    """`hourly` is what each piece's reading comes to in a whole hour. Of a cell's sensors, the finest wins."""
    length = np.rint(2 * np.log2(pieces.period_h.clip(1))).astype(np.int64)
    rows = np.arange(len(cell))
    if length.min() != length.max():
        # The hour in which a tag changes its period is covered only by both lengths together.
        rows, length = np.tile(rows, 2), np.append(length, np.full(len(rows), _ANY_LENGTH))
    key = (cell[rows] << 6 | length) << 21 | sensor[rows]
    order = np.argsort(key, kind="stable")
    rows, (first, stop) = rows[order], runs(key[order])
    share, wait = pieces.share[rows], pieces.wait[rows]
    # An hour that is covered well enough when it ends does not wait for a reading that is still running.
    ready = np.add.reduceat(share * (wait == 0), first) >= COVERAGE_MIN - 1e-9
    used = (wait == 0) | ~np.repeat(ready, stop - first)
    coverage = np.add.reduceat(share * used, first)
    enough = np.flatnonzero(coverage >= COVERAGE_MIN - 1e-9)
    best = enough[runs(cell[rows[first[enough]]])[0]]
    return Shared(
        cell[rows[first[best]]],
        (np.add.reduceat(share * used * hourly[rows], first) / coverage)[best],
        np.maximum.reduceat(pieces.period_h[rows] * used, first)[best].clip(1),
        np.maximum.reduceat(wait * used, first)[best],
    )
