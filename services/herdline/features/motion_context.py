"""Each second together with the nine before it: what the default behavior model reads.

Nothing here tells how many of those seconds are missing. In labelled recordings that would give away where
a bout starts, which a live collar never does.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from herdline.domain.records import Records
from herdline.domain.time import Ints
from herdline.features.motion import BY_AXIS, CONTEXT_S, GRAVITY, POINTS, SIZES, SUMMARY_HZ, Singles

Present = NDArray[np.bool_]

_MEANS_S = (3, CONTEXT_S)
_SPECTRA_S = (4, CONTEXT_S)
_BANDS_HZ = (0.05, 0.6, 1.1, 1.6, 2.1, 2.6, 3.3, 4.1, 5.1)
_ROWS_AT_ONCE = 256
"""So that the arrays of a slice stay in the processor's cache."""

AXIS_OF_LAST = np.tile(np.arange(3), 3 * (1 + len(_MEANS_S)))
"""The last features depend on how the collar sits, each on this axis. The others do not."""


def places(summaries: Records, rows: Ints) -> tuple[Ints, Present]:
    """`[row, second]`: where each of the seconds up to a row's own is, and whether it is there at all."""
    key = summaries.key
    earlier = rows[:, None] - np.arange(CONTEXT_S)
    age_s = (key[rows, None] - key.take(earlier, mode="clip")) // 1000
    row, back = np.nonzero((earlier >= 0) & (age_s < CONTEXT_S))
    at = np.full(earlier.shape, -1)
    at[row, CONTEXT_S - 1 - age_s[row, back]] = earlier[row, back]
    return np.where(at >= 0, at, rows[:, None]), at >= 0


def recent_points(summaries: Records, rows: Ints) -> Singles:
    """`[row, second, axis, point]`, NaN where a second is missing: all that a row's features rest on."""
    at, present = places(summaries, rows)
    points = np.where(present[..., None], summaries.values[at, POINTS], np.nan)
    return points.reshape(len(rows), CONTEXT_S, 3, SUMMARY_HZ)


def in_context(summaries: Singles, at: Ints, present: Present) -> Singles:
    """`[row, feature]`, from `[second, column]` and what `places` gave."""
    slices = (slice(first, first + _ROWS_AT_ONCE) for first in range(0, len(at) or 1, _ROWS_AT_ONCE))
    return np.concatenate([_describe(summaries.take(at[rows], axis=0), present[rows]) for rows in slices])


def _describe(seconds: Singles, present: Present) -> Singles:
    """From `[row, second, column]`: the last second, then means and spreads, then rhythm, then the axes."""
    own, weights = seconds[:, -1], _weights(present, _MEANS_S)
    means, squares = weights @ seconds[..., : GRAVITY.stop], weights @ np.square(seconds[..., SIZES][..., :3])
    gravity = means[..., GRAVITY]
    spread = np.sqrt(np.maximum(squares - np.square(means[..., SIZES][..., :3]), 0) + 1e-4)
    sway = np.maximum(1 - np.square(gravity).sum(axis=2), 0)
    tilt = np.square(own[:, None, GRAVITY] - gravity).sum(axis=2)
    points = seconds[..., POINTS].reshape(-1, CONTEXT_S, 3, SUMMARY_HZ).transpose(2, 0, 1, 3)
    parts = [
        own[:, SIZES],
        means[..., : BY_AXIS.start],
        spread,
        np.log(np.hstack([sway, tilt]) + 1e-4),
        *(_rhythm(points[:, :, -length_s:], present[:, -length_s:]) for length_s in _SPECTRA_S),
        own[:, BY_AXIS],
        means[..., BY_AXIS],
    ]
    return np.hstack([part.reshape(len(own), np.prod(part.shape[1:])) for part in parts], dtype=np.float32)


def feature_groups() -> list[str]:
    """What each feature of `_describe` tells of, in its order."""
    sizes, means = SIZES.stop - SIZES.start, len(_MEANS_S)
    over_time = ["VM", "ΔVM", *["size of movement, earlier"] * sizes]
    over_time += ["shape of movement"] * (BY_AXIS.start - SIZES.stop)
    ways = ("vertical rhythm", "sideways rhythm")
    rhythm = [*(way for way in ways for _ in _BANDS_HZ[1:]), *ways]
    return [
        *["size of movement, now"] * sizes,
        *over_time * means,
        *["change in size"] * 3 * means,
        *["change in posture"] * 2 * means,
        *rhythm * len(_SPECTRA_S),
        *(f"{'xyz'[axis]} axis" for axis in AXIS_OF_LAST),
    ]


def _weights(present: Present, lengths_s: tuple[int, ...]) -> Singles:
    """`[row, length, second]`, which averages the seconds that are there."""
    counted = present[:, None] & (np.arange(CONTEXT_S)[::-1] < np.array(lengths_s)[:, None])
    return counted / counted.sum(axis=2, keepdims=True, dtype=np.float32)


def _rhythm(points: Singles, present: Present) -> Singles:
    """From `[axis, row, second, point]`: the shape of the vertical and the sideways spectrum, and each one's peak."""
    rows, length = len(present), present.shape[1] * SUMMARY_HZ
    count = present.sum(axis=1, dtype=np.float32) * SUMMARY_HZ
    gap_rows, gap_seconds = np.nonzero(~present)
    moving = np.array(points, order="C")
    moving[:, gap_rows, gap_seconds] = 0
    mean = moving.reshape(3, rows, length) @ np.ones(length, np.float32) / count
    moving -= mean[..., None, None]
    moving[:, gap_rows, gap_seconds] = 0
    waves, bands = _fourier(length)
    parts = (moving.reshape(-1, length) @ waves).reshape(3, rows, length)
    down = mean / np.maximum(np.sqrt(np.square(mean).sum(axis=0)), 1e-3)
    squares = np.stack(
        [np.square(np.einsum("arf,ar->rf", parts, down)), np.einsum("arf,arf->rf", parts, parts)]
    )
    power = (squares[..., : length // 2] + squares[..., length // 2 :]) / count[:, None]
    power[1] = np.maximum(power[1] - power[0], 0)
    by_band = power @ bands
    shape = np.log(np.hstack(list(by_band)) + 1e-3)
    peak = power.max(axis=2) / (by_band.sum(axis=2) + 1e-4)
    return np.hstack([shape - shape.mean(axis=1, keepdims=True), peak.T])


@cache
def _fourier(length: int) -> tuple[Singles, Singles]:
    """Cosines then sines, `[point, wave]`, and `[frequency, band]`. At these sizes a product beats an FFT."""
    cycles = np.arange(1, length // 2 + 1)
    angle = 2 * np.pi * np.arange(length)[:, None] * cycles / length
    band = np.searchsorted(_BANDS_HZ, cycles * SUMMARY_HZ / length) - 1
    return np.hstack([np.cos(angle), np.sin(angle)], dtype=np.float32), np.eye(
        len(_BANDS_HZ) - 1, dtype=np.float32
    )[band]
