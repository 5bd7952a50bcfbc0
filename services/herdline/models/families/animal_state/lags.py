"""GCL-Sheep's lag correlations (its section 4.7.1): how a barn's air goes with its animals' state hours later."""

import numpy as np
import polars as pl

from herdline.domain.errors import NotEnoughDataError
from herdline.domain.farm import Subject
from herdline.domain.time import Grid, Ints
from herdline.features.farm_data import FarmData
from herdline.features.hours import REACH
from herdline.models.families.animal_state import FAMILY
from herdline.models.forecasting import gaps
from herdline.models.forecasting.gaps import Array

VARIATION = "variation"
PAIRS_MIN = 24


def lag_correlations(data: FarmData, variable: str, start: int, end: int, lag_h_max: int) -> pl.DataFrame:
    """air, lag_h, pairs, correlation and without_routine, over the hours from `start` to before `end`.

    The animals' variable is each barn's mean. Every series is standardized within its barn, and barns are pooled.
    """
    if not (names := FAMILY.surroundings(data)):
        raise NotEnoughDataError(
            "lag correlations need a barn's climate or the weather, and the farm has neither"
        )
    barns = data.herd.barns_ever(data.herd.names[Subject.ANIMAL].all())
    state = _standardized(data.hours.barn_mean(variable, barns, start, end, REACH))
    table = data.series(Subject.BARN, Grid.HOUR).table(names, barns, start, end)
    air = _standardized(table.transpose(2, 0, 1))
    variation = _standardized(gaps.mean(np.moveaxis(np.abs(air), 0, -1))[..., 0])
    clock = data.hours.steps.clock_hour(np.arange(start, end)).astype(np.int64)
    unusual, parts = _without_routine(state, clock), []
    for name, series in {VARIATION: variation, **dict(zip(names, air, strict=True))}.items():
        pairs, correlation = cross_correlation(series, state, lag_h_max)
        columns = {
            "air": name,
            "lag_h": np.arange(-lag_h_max, lag_h_max + 1),
            "pairs": pairs,
            "correlation": correlation,
            "without_routine": cross_correlation(_without_routine(series, clock), unusual, lag_h_max)[1],
        }
        parts.append(pl.DataFrame(columns).fill_nan(None).drop_nulls("correlation"))
    if not len(found := pl.concat(parts)):
        raise NotEnoughDataError(f"fewer than {PAIRS_MIN} hours have both {variable} and the air, and vary")
    return found


def cross_correlation(first: Array, second: Array, lag_max: int) -> tuple[Ints, Array]:
    """At each lag from `-lag_max` on: the pairs, and Pearson's r, of `first[:, t]` and `second[:, t + lag]`.

    A pair counts only if both are known. Both should be scaled to about 1.
    """
    size = first.shape[1] + lag_max + 1
    # The FFT gives a sum of products at every lag at once. The padding keeps the two ends apart.
    ours, theirs = (
        np.fft.rfft([~np.isnan(series), np.nan_to_num(series), np.nan_to_num(series) ** 2], size)
        for series in (first, second)
    )
    sums = np.fft.irfft(np.einsum("arf,brf->abf", ours.conj(), theirs), size)[
        ..., np.arange(-lag_max, lag_max + 1)
    ]
    pairs = np.rint(sums[0, 0]).astype(np.int64)
    means = sums / np.where(pairs >= PAIRS_MIN, pairs, np.nan)
    variances = np.array([means[2, 0] - means[1, 0] ** 2, means[0, 2] - means[0, 1] ** 2])
    spread = np.sqrt(np.where(variances > 1e-9, variances, np.nan).prod(axis=0))
    return pairs, ((means[1, 1] - means[1, 0] * means[0, 1]) / spread).clip(-1, 1)


def _standardized(series: Array) -> Array:
    """Along the last axis. A series that never varies becomes a gap."""
    centered = series.astype(float) - gaps.mean(series.astype(float))
    spread = np.sqrt(gaps.mean(np.square(centered)))
    return centered / np.where(spread > 1e-6, spread, np.nan)


def _without_routine(series: Array, clock: Ints) -> Array:
    """Less each barn's mean at that clock hour: two daily cycles correlate whether or not one acts on the other."""
    means = np.concatenate([gaps.mean(series[:, clock == hour]) for hour in range(24)], axis=1)
    return series - means[:, clock]
