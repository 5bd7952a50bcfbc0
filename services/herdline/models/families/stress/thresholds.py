"""How large an animal's distances were in the last two weeks, which says how large is unusual today."""

from dataclasses import dataclass

import numpy as np

from herdline.domain.kinds import MINUTES
from herdline.domain.predictions import Params, edition_of
from herdline.features.farm_data import FarmData
from herdline.features.measures import Floats
from herdline.features.usual import MAD_TO_SD, median
from herdline.models import tags
from herdline.models.families.stress import activity, rhythm
from herdline.models.families.stress.expected import Expected
from herdline.models.families.stress.record import REFERENCE, Record
from herdline.models.forecasting import gaps

_OWN_HOURS_MIN, _HERD_HOURS_MIN, _DISTANCES_MIN = 4 * 24, 48, 10
_SPREAD_MIN = 1.0
"""In minutes. Without it, an animal as regular as a clock would be high on a rounding error."""
_EPISODE_SIGMAS = 6


@dataclass(frozen=True)
class Thresholds:
    """Each is `[animal]`."""

    center: Floats
    spread: Floats
    """The mean and the standard deviation of the distance from yesterday."""
    own: np.ndarray
    """Whether those two are her own rather than the herd's."""
    usual_center: Floats
    usual_spread: Floats
    """The same of the distance from her usual day."""


def thresholds(data: FarmData, params: Params, record: Record, expected: list[Expected]) -> Thresholds:
    spread_min = _spread_min(params, record)
    distances = _from_yesterday(record)
    (center, spread), (count, hours) = _moments(distances, spread_min), _judged(record, distances)
    own = (hours >= _OWN_HOURS_MIN) & (count >= _DISTANCES_MIN)
    if not own.all():
        key = "herd thresholds", tags.any_period(params), record.day, record.harmonics, *record.budgets
        center[~own], spread[~own] = data.remembered(key, lambda: _of_herd(data, params, record))
    from_usual = _distances(record, [e.past_misses for e in expected])
    if edition_of(params) > 1:
        from_usual = _without_episodes(from_usual, spread_min)
    return Thresholds(center, spread, own, *_moments(from_usual, spread_min))


def _of_herd(data: FarmData, params: Params, like: Record) -> tuple[tuple[Floats | float, ...], int]:
    """They leave out the hour before the day, whose reports are still coming when it begins."""
    end = 24 * like.day - 1
    sample = activity.herd_sample(data, params, like.budgets, end)
    herd = Record(data, params, like.budgets, sample, like.day, end)
    distances = _from_yesterday(herd)
    count, hours = _judged(herd, distances)
    enough = hours.sum() >= _HERD_HOURS_MIN and count.sum() >= _DISTANCES_MIN
    found = _moments(distances.reshape(1, -1), _spread_min(params, herd)) if enough else (np.nan, np.nan)
    return found, int(data.hours.steps.start_us(end))


def _spread_min(params: Params, record: Record) -> float:
    # A maker's index may run from 0 to 1, or into the thousands.
    unitless = tags.any_period(params) and record.budgets[0] not in MINUTES
    return min(max(record.weights.center[0] / 30, 1e-6), _SPREAD_MIN) if unitless else _SPREAD_MIN


def _from_yesterday(record: Record) -> Floats:
    levels = record.reference
    changes = [levels[:, :REFERENCE] - levels[:, hours[:REFERENCE]] for hours in record.yesterdays]
    return _distances(record, changes)


def _distances(record: Record, changes: list[Floats]) -> Floats:
    """`[animal, hour]` of the reference, by whichever way of telling the time gives the least."""
    least = np.fmin.reduce([rhythm.running_distance(change, record.harmonics) for change in changes])
    return np.where(record.judged, least, np.nan)


def _judged(record: Record, distances: Floats) -> tuple[np.ndarray, Floats]:
    """For each animal, how many distances she has, and how many hours they stand for."""
    known = ~np.isnan(distances)
    return known.sum(axis=1), (known * record.period_h[:, :REFERENCE]).sum(axis=1)


def _without_episodes(distances: Floats, spread_min: float) -> Floats:
    """Yesterday's illness must not make today's look ordinary."""
    middle = median(distances)[:, None]
    spread = np.maximum(MAD_TO_SD * median(np.abs(distances - middle)), spread_min)[:, None]
    return np.where(distances > middle + _EPISODE_SIGMAS * spread, np.nan, distances)


def _moments(distances: Floats, spread_min: float) -> tuple[Floats, Floats]:
    center = gaps.mean(distances)
    return center[:, 0], np.maximum(np.sqrt(gaps.mean(np.square(distances - center)))[:, 0], spread_min)
