"""The circadian arithmetic, on activity levels whose last axis is the hour."""

import numpy as np

from herdline.domain.time import Ints
from herdline.features.measures import Floats

SHIFT = 12
"""Hours between the two 24 h series of a 36 h window."""
HOURS_MIN = 9
"""Of those 12, how many must be known on both days."""
HARMONICS_MAX = 11
"""The twelfth has no sine, so its length would depend on where its wave starts."""

_SPECTRUM = np.fft.rfft(np.eye(24), norm="ortho")[:, : HARMONICS_MAX + 1]
_CURVE_BY_HOUR = np.column_stack([_SPECTRUM[:, 0].real, *(np.sqrt(2) * _SPECTRUM[:, 1:].view(float)).T])
"""`[hour, term]`: the mean, then two terms for each harmonic."""


def distance(change: Floats, harmonics: int = 1) -> Floats:
    """The Euclidean distance between two days' circadian curves, from `[..., 12]` of changes hour by hour.

    Laid on the same clock hours, the two 24 h series of a 36 h window differ only in 12 hours. The FFT is
    linear and keeps lengths, so the distance between the curves rebuilt from the mean and the first
    harmonics is the length of those terms of the change.
    """
    missing = np.isnan(change)
    terms = np.where(missing, 0, change) @ _CURVE_BY_HOUR[:SHIFT, : 1 + 2 * harmonics]
    return _scaled(np.square(terms).sum(axis=-1), SHIFT - missing.sum(axis=-1))


def running_distance(change: Floats, harmonics: int = 1) -> Floats:
    """`[animal, hour]`: the `distance` of the 12 hours that end at each hour.

    The length of a harmonic does not depend on where its wave starts, so each term is a difference of running totals.
    """
    known, wave = ~np.isnan(change), _CURVE_BY_HOUR[np.arange(change.shape[1]) % 24, : 1 + 2 * harmonics].T
    totals = np.zeros((len(wave) + 1, len(change), SHIFT + change.shape[1]))
    totals[0, :, SHIFT:] = known
    np.multiply(np.where(known, change, 0), wave[:, None], out=totals[1:, :, SHIFT:])
    np.cumsum(totals, axis=2, out=totals)
    terms = totals[..., SHIFT:] - totals[..., :-SHIFT]
    return _scaled(np.square(terms[1:], out=terms[1:]).sum(axis=0), terms[0])


def _scaled(squares: Floats, known: np.ndarray) -> Floats:
    """The length, as if the hours that are missing had been like those that are known."""
    return np.sqrt(squares * SHIFT / np.where(known >= HOURS_MIN, known, np.nan))


def yesterday(clock: Ints) -> Ints:
    """The hour when the clock last showed the same: 24 earlier, or 23 or 25 after it was moved; -1 for none."""
    earlier = np.arange(len(clock)) - 24
    moved = (clock - clock[earlier] + 12) % 24 - 12
    return np.where(earlier > 0, earlier + moved, -1)


def by_clock(series: Floats, clock: Ints) -> tuple[Floats, Floats]:
    """`[..., clock hour]`: the mean of the known hours when the clock showed each, and their count."""
    at = np.eye(24)[clock]
    known = ~np.isnan(series)
    count = known.astype(float) @ at
    return np.where(known, series, 0) @ at / np.where(count, count, np.nan), count


def wave(day: Floats) -> tuple[Floats, Floats]:
    """The amplitude of the 24 h harmonic of `[..., 24]`, and how many hours into the day it peaks."""
    term = np.fft.rfft(day)[..., 1]
    return np.abs(term) / 12, -np.angle(term) * 12 / np.pi
