"""An animal's usual day: what she does at each hour of the clock, and how far she strays from it.

It rests on a bounded number of recent days, and leaves out the oddest of them, so that one heat or one day
off feed does not become part of it.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from herdline.domain.time import Ints
from herdline.features.measures import Floats

DAYS = 10
DAYS_MIN = 4
MAD_TO_SD = 1.4826
MOVEMENT = ("steps", "activity_index", "active_min")
"""The measures of how much an animal moves."""
MOVING = (*MOVEMENT, "intense_min", "feeding_min", "drinking_min")
"""All that is zero in an animal that does not move."""
_TYPICAL_SHARE = 0.7


@dataclass(frozen=True)
class Profile:
    level: Floats
    """`[animal, clock hour]`: the mean of her most typical days; NaN where too few days have the hour."""
    held_out: Floats
    """`[animal, day, clock hour]`: the level without that day, which shows how far an unseen day strays."""


def by_day(hours: Floats, day: Ints, clock: Ints) -> Floats:
    """`[animal, day, clock hour]` from `[animal, hour]`, given each hour's day (from 0) and time on the clock."""
    days = np.full((len(hours), day[-1] + 1, 24), np.nan, np.float32)
    days[:, day, clock] = hours
    return days


def profile(days: Floats, days_min: Ints | int = DAYS_MIN) -> Profile:
    """From `[animal, day, clock hour]`, with no value below zero. `days_min` may be one for each animal."""
    root = np.sqrt(days)
    miss = np.square(root - median(root, axis=1)[:, None])
    hours = (~np.isnan(miss)).sum(axis=2)
    oddness = np.nansum(miss, axis=2) / np.where(hours, hours, np.nan)
    most = np.maximum(np.ceil(_TYPICAL_SHARE * (hours > 0).sum(axis=1, keepdims=True)), DAYS_MIN)
    used = (oddness.argsort(axis=1).argsort(axis=1) < most)[..., None] & ~np.isnan(days)
    own = np.where(used, days, 0)
    total, count = own.sum(axis=1, keepdims=True), used.sum(axis=1, keepdims=True).astype(np.float32)
    count[count < np.reshape(days_min, (-1, 1, 1))] = np.nan
    return Profile((total / count)[:, 0], (total - own).clip(0) / (count - used))


def spread(misses: Floats, least: float, below: bool = False) -> Floats:
    """`[animal]`: the standard deviation of `[animal, sample]`, judged from the middle of them.

    Ten days tell little about one animal, so she gets the herd's; an erratic one gets up to half as much again.
    With `below`, only the lower half counts, so that her earlier heats do not hide the next.
    """
    off = misses - median(misses)[:, None]
    own = MAD_TO_SD * median(np.where(off < 0, -off, np.nan) if below else np.abs(off))
    herd = np.fmax(median(own), least)
    return np.fmax(own, herd).clip(max=1.5 * herd)


def repeats(layers: Iterable[Floats]) -> NDArray[np.bool_]:
    """`[subject, step]`: whether a sensor gave values, and each `[subject, step]` is as in the step before."""
    values = np.asarray(list(layers))
    gap, repeated = np.isnan(values), np.zeros(values.shape[1:], bool)
    same = (values[..., 1:] == values[..., :-1]) | (gap[..., 1:] & gap[..., :-1])
    repeated[:, 1:] = same.all(axis=0) & ~gap[..., 1:].all(axis=0)
    return repeated


def median(values: Floats, axis: int = -1) -> Floats:
    """Of what is not NaN. NumPy's own is slow over short axes, and warns of empty ones."""
    ranked = np.sort(values, axis=axis)
    count = (~np.isnan(ranked)).sum(axis=axis, keepdims=True)
    low, high = (np.take_along_axis(ranked, at, axis) for at in ((count - 1) // 2, count // 2))
    return ((low + high) / 2).squeeze(axis)
