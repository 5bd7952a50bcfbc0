"""Series with gaps. Each function works along the last axis and sees only what it is given."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
MIDDLE_COUNT_MIN = 9


def latest(values: Array) -> tuple[Array, Array]:
    """At each step, the last known value and its age in steps. Before the first, the value is NaN."""
    step, missing = np.arange(values.shape[-1], dtype=np.int32), np.isnan(values)
    value, age, gappy = values.copy(), np.zeros(values.shape, np.float32), missing.any(axis=-1)
    known = np.maximum.accumulate(np.where(missing[gappy], 0, step), axis=-1)
    value[gappy], age[gappy] = np.take_along_axis(values[gappy], known, -1), step - known
    return value, age


def last(values: Array) -> tuple[Array, Array]:
    """`latest` for the last step alone."""
    value = values[..., -1:].copy()
    age, stale = np.zeros(value.shape, np.float32), np.isnan(value[..., 0])
    backward = values[stale][:, ::-1]
    age[stale] = back = np.isnan(backward).argmin(axis=-1, keepdims=True)
    value[stale] = np.take_along_axis(backward, back, -1)
    return value, age


def _next(values: Array) -> tuple[Array, Array]:
    value, wait = latest(values[..., ::-1])
    return value[..., ::-1], wait[..., ::-1]


def either(first: Array, *others: Array | float) -> Array:
    """Element by element, the first that is known."""
    for other in others:
        first = np.where(np.isnan(first), other, first)
    return first


def bridged(values: Array, steps_max: int) -> Array:
    """Straight lines across gaps of up to `steps_max` steps. Longer gaps and the two ends stay gaps."""
    (before, age), (after, wait) = latest(values), _next(values)
    line = before + (after - before) * age / np.maximum(age + wait, 1)
    return either(values, np.where(age + wait <= steps_max + 1, line, np.nan))


def filled(values: Array) -> Array:
    """Straight lines across every gap, and the nearest value at the ends."""
    if not (gappy := np.isnan(values).any(axis=-1)).any():
        return values
    (before, age), (after, wait), whole = latest(values[gappy]), _next(values[gappy]), values.copy()
    whole[gappy] = either(before + (after - before) * age / np.maximum(age + wait, 1), before, after)
    return whole


def without_spikes(values: Array, jump: Array, reach: int) -> Array:
    """Drop each value that lies over `jump` outside both of its neighbors, which are within `reach` steps.

    The newest value has one neighbor and so stays: it may be the start of a real failure.
    """
    (before, age), (after, wait) = latest(values[..., :-2]), _next(values[..., 2:])
    inner = values[..., 1:-1]
    outside = np.maximum(inner - np.maximum(before, after), np.minimum(before, after) - inner)
    cleaned = values.copy()
    cleaned[..., 1:-1][(outside > jump) & (age < reach) & (wait < reach)] = np.nan
    return cleaned


def mean(values: Array) -> Array:
    """Of the known values, keeping the axis; NaN where there is none."""
    known = ~np.isnan(values)
    count = known.sum(axis=-1, keepdims=True, dtype=np.float32)
    return np.where(known, values, 0).sum(axis=-1, keepdims=True) / np.where(count, count, np.nan)


def middle(values: Array, share: float = 0.8) -> Array:
    """`[..., 2]`: the range that one more value like these falls in that often; NaN with under nine."""
    count = (~np.isnan(values)).sum(axis=-1, keepdims=True)
    rank = ((count + 1) * np.array([1 - share, 1 + share]) / 2 - 1).clip(0, np.maximum(count - 1, 0))
    ranked = np.sort(values, axis=-1)
    below, above = (np.take_along_axis(ranked, side(rank).astype(int), -1) for side in (np.floor, np.ceil))
    return np.where(count >= MIDDLE_COUNT_MIN, below + (above - below) * (rank % 1), np.nan).astype(
        np.float32
    )
