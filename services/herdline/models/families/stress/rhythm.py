"""The circadian arithmetic, on activity levels whose last axis is the hour."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from herdline.domain.time import Ints
from herdline.features.measures import Floats

SHIFT = 12
"""Hours between the two 24 h series of a 36 h window."""
HOURS_MIN = 9
"""Of those 12, how many must be known on both days."""
_HARMONICS = 1

_SPECTRUM = np.fft.rfft(np.eye(24), norm="ortho")[:, : _HARMONICS + 1]
_CURVE = np.column_stack([_SPECTRUM[:, 0].real, *(np.sqrt(2) * _SPECTRUM[:, 1:].view(float)).T])[:SHIFT]


def distance(change: Floats) -> Floats:
    """The Euclidean distance between two days' circadian curves, from `[..., 12]` of changes hour by hour.

    Laid on the same clock hours, the two 24 h series of a 36 h window differ only in 12 hours. The FFT is
    linear and keeps lengths, so the distance between the curves rebuilt from the mean and the first
    harmonic is the length of those terms of the change.
    """
    missing = np.isnan(change)
    known = SHIFT - missing.sum(axis=-1)
    length = np.linalg.norm(np.where(missing, 0, change) @ _CURVE, axis=-1)
    return np.where(known >= HOURS_MIN, length * np.sqrt(SHIFT / known.clip(1)), np.nan)


def spans(series: Floats) -> Floats:
    """`[..., hour, 12]`: the 12 hours that end at each hour."""
    before = np.full((*series.shape[:-1], SHIFT - 1), np.nan)
    return sliding_window_view(np.concatenate([before, series], axis=-1), SHIFT, axis=-1)


def yesterday(clock: Ints) -> Ints:
    """The hour when the clock last showed the same: 24 earlier, or 23 or 25 after it was moved; -1 for none."""
    earlier = np.arange(len(clock)) - 24
    moved = (clock - clock[earlier] + 12) % 24 - 12
    return np.where(earlier > 0, earlier + moved, -1)


def by_clock(series: Floats, clock: Ints) -> tuple[Floats, Floats]:
    """`[..., clock hour]`: the mean of the known hours when the clock showed each, and their count."""
    at = np.eye(24)[clock]
    count = ~np.isnan(series) @ at
    return np.nan_to_num(series) @ at / np.where(count, count, np.nan), count


def wave(day: Floats) -> tuple[Floats, Floats]:
    """The amplitude of the 24 h harmonic of `[..., 24]`, and how many hours into the day it peaks."""
    term = np.fft.rfft(day)[..., 1]
    return np.abs(term) / 12, -np.angle(term) * 12 / np.pi
