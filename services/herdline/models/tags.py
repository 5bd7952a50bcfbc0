"""The animals' tags and collars as the hourly families read them: each hour only once its reading has ended."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from herdline.domain import kinds
from herdline.domain.predictions import Params, edition_of
from herdline.domain.time import Ints
from herdline.features.farm_data import FarmData
from herdline.features.hours import REACH, Timed
from herdline.features.views import ANIMAL_HOURLY

KINDS = (kinds.ACTIVITY, kinds.BUDGETS)
_CELLS_AT_ONCE = 200_000
PERIOD = "period_h"
"""The input, and the end of the outputs' names, that say how long the readings behind an answer are."""


def any_period(params: Params) -> bool:
    """A model of edition 1 learned from the hourly view, which leaves out longer readings."""
    return edition_of(params) >= 2


def read(data: FarmData, params: Params, names: Sequence[str], ids: Ints, start: int, end: int) -> Timed:
    """As `Hours.table`."""
    if not any_period(params):
        return Timed.hourly(data.view(ANIMAL_HOURLY).table(names, ids, start, end).transpose(0, 2, 1))
    return data.hours.table(names, ids, start, end)


def arrivals(known: NDArray[np.bool_], wait: NDArray[np.int8]) -> NDArray[np.bool_]:
    """`[..., hour]`: the hours in which a reading ends, given the hours that have a value and their waits."""
    arrived = known & (wait == 0)
    if not wait.any():
        return arrived
    *rows, hour = np.nonzero(known & (wait > 0))
    hour = hour + wait[(*rows, hour)]
    inside = hour < known.shape[-1]
    arrived[(*(row[inside] for row in rows), hour[inside])] = True
    return arrived


def reported(
    data: FarmData, params: Params, names: Sequence[str], ids: Ints, start: int, end: int
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """`[animal, hour]`: whether a reading of any of these variables ends in the hour, and whether one covers it."""
    ended, covered = np.zeros((2, len(ids), end - start), bool)
    at_once = 1 + _CELLS_AT_ONCE // (1 + len(names) * (end - start + REACH))
    for some in (slice(first, first + at_once) for first in range(0, len(ids), at_once)):
        timed = read(data, params, names, ids[some], start - REACH, end)
        known = ~np.isnan(timed.values)
        ended[some] = arrivals(known, timed.wait)[..., REACH:].any(axis=1)
        covered[some] = known[..., REACH:].any(axis=1)
    return ended, covered


def told_period(period_h: NDArray[np.float32]) -> NDArray[np.float32]:
    """`[..., 3]`: periods as outputs. An answer from hourly readings has none."""
    told = np.full((*period_h.shape, 3), np.nan, np.float32)
    told[..., 0] = np.where(period_h > 1, period_h, np.nan)
    return told
