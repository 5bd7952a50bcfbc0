"""From an hour's time budgets to one activity level, and the hours that a tag only pretended to measure."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from herdline.domain.farm import Subject
from herdline.domain.predictions import Params, edition_of
from herdline.domain.time import FOREVER_US, Ints
from herdline.features import usual
from herdline.features.farm_data import FarmData
from herdline.features.measures import Floats
from herdline.features.views import ANIMAL_HOURLY
from herdline.models import tags
from herdline.models.forecasting import gaps

WEIGHT_DAYS = 14
STUCK_HOURS_MAX, _STUCK_READINGS = 12, 3
_WEIGHT_ANIMALS, _THRESHOLD_ANIMALS = 512, 128
_QUIET = ("resting_min", "rumination_min", "lying_min")
_AT_THE_TROUGH = ("feeding_min", "drinking_min")


@dataclass(frozen=True)
class Weights:
    """The activity level is the weighted sum of each budget's difference from its center."""

    weight: Floats
    center: Floats

    def level(self, budgets: Floats) -> Floats:
        """From `[..., budget]`. A budget that an animal's tag does not report counts as average."""
        missing, centered = np.isnan(budgets), budgets - self.center
        np.copyto(centered, 0, where=missing)
        level = np.einsum("...b,b", centered, self.weight)
        level[missing.all(axis=-1)] = np.nan
        return level


def principal_weights(hours: Floats, budgets: Sequence[str]) -> Weights:
    """The first principal component of `[hour, budget]`, turned so that more activity is a higher level.

    A budget that never varied in these hours gets an equal share.
    """
    weight = np.where(np.isin(budgets, _QUIET), -1.0, 1.0) / np.sqrt(len(budgets))
    center = gaps.mean(hours.T)[:, 0]
    centered = np.nan_to_num(hours - center)
    if (varied := (np.abs(centered) > 1e-9).any(axis=0)).any():
        component = np.linalg.eigh(centered[:, varied].T @ centered[:, varied]).eigenvectors[:, -1]
        weight[varied] = component if component @ weight[varied] >= 0 else -component
    return Weights(weight, np.nan_to_num(center))


def farm_weights(data: FarmData, params: Params, budgets: Sequence[str], day_start: int) -> Weights:
    """For one day, from the herd's two weeks before it."""
    if edition_of(params) == 1:
        return _first_weights(data, budgets, day_start)
    end = day_start - STUCK_HOURS_MAX

    def work_out() -> tuple[Weights, int]:
        ids = herd_sample(data, params, budgets, end, _WEIGHT_ANIMALS)
        layers = [data.hours.read(name, ids, end - 24 * WEIGHT_DAYS, end)[0].ravel() for name in budgets]
        hours = np.stack(layers, axis=1, dtype=float)
        return principal_weights(hours, budgets), int(data.hours.steps.start_us(end))

    return data.remembered(("recent activity weights", end, *budgets), work_out)


def _first_weights(data: FarmData, budgets: Sequence[str], before: int) -> Weights:
    """What models of edition 1 learned from: the farm's first 14 days, or as many as precede the step `before`."""
    first = _first_hour(data)
    end = first + 24 * min((before - first) // 24, WEIGHT_DAYS)
    if end <= first:
        return principal_weights(np.empty((0, len(budgets))), budgets)

    def work_out() -> tuple[Weights, int]:
        ids = np.sort(_thinned(data, data.herd.names[Subject.ANIMAL].all(), _WEIGHT_ANIMALS))
        hours = data.on_demand().view(ANIMAL_HOURLY).table(budgets, ids, first, end).reshape(-1, len(budgets))
        return principal_weights(hours, budgets), int(data.hours.steps.start_us(end))

    return data.remembered(("first activity weights", end, *budgets), work_out)


def _first_hour(data: FarmData) -> int:
    """The step of the farm's first time budget, apart from a few misdated rows long before the rest."""

    def work_out() -> tuple[int, int]:
        ranges = data.reading_ranges(ANIMAL_HOURLY, tags.KINDS) or [(int(data.hours.steps.at(FOREVER_US)), 0)]
        first = next((start for start, end in ranges if end - start > 3 * 24), ranges[-1][0])
        return first, int(data.hours.steps.start_us(first))

    return data.remembered("first time budget", work_out)


def herd_sample(
    data: FarmData, params: Params, budgets: Sequence[str], step: int, most: int = _THRESHOLD_ANIMALS
) -> Ints:
    """Enough of the animals that wore such a tag in the three days before a step to stand for all of them."""
    everyone, start = data.herd.names[Subject.ANIMAL].all(), step - 72
    if tags.any_period(params):
        heard = tags.reported(data, params, budgets, everyone, start, step)[0]
    else:
        heard = data.view(ANIMAL_HOURLY).get("activity_coverage", everyone, start, step) > 0
    return _thinned(data, everyone[heard.any(axis=1)], most)


def _thinned(data: FarmData, ids: Ints, most: int) -> Ints:
    by_name = ids[np.argsort(data.herd.names[Subject.ANIMAL].texts[ids])]
    return by_name[:: len(ids) // most + 1]


def found_stuck(hours: Floats, budgets: Sequence[str], period_h: Floats, known_at: Ints) -> Floats:
    """`[animal, hour]` from `[animal, hour, budget]`: when each hour turns out to be a stuck tag's, or infinity.

    A stuck tag repeats itself exactly. With one budget, or only minutes at the trough, so does a cow at rest:
    so that must go on for longer.
    """
    position, same = np.arange(hours.shape[1]), usual.repeats(hours.transpose(2, 0, 1))
    stuck_at = np.full(same.shape, np.inf)
    # Most tags never repeat an hour.
    if not len(rows := np.flatnonzero(same.any(axis=1))):
        return stuck_at
    hours, same, period_h, known_at = hours[rows], same[rows], period_h[rows], known_at[rows]
    # The hours of one long reading are all alike, so it is readings that count, and most of the last is enough.
    readings_h = np.ceil((_STUCK_READINGS - 0.5) * period_h).astype(np.int64)
    limit = np.maximum(_tells_little(hours, budgets) * STUCK_HOURS_MAX, readings_h)
    confirmed = np.maximum.accumulate(np.where(same, 0, position), axis=1) + limit - 1
    ends = np.where(np.roll(same, -1, axis=1), position[-1], position)
    last = np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]
    found = np.take_along_axis(known_at, confirmed.clip(max=position[-1]), axis=1)
    stuck_at[rows] = np.where(last >= confirmed, found, np.inf)
    return stuck_at


def lifeless(hours: Floats, budgets: Sequence[str]) -> np.ndarray:
    """Of `[..., budget]`: whether the hour holds nothing but rest, as a dropped tag's does."""
    return ~(hours[..., np.array(budgets) != "resting_min"] > 0).any(axis=-1) & ~_tells_little(hours, budgets)


def _tells_little(hours: Floats, budgets: Sequence[str]) -> np.ndarray:
    known = ~np.isnan(hours)
    return ~known[..., [name not in _AT_THE_TROUGH for name in budgets]].any(axis=-1) | (
        known.sum(axis=-1) < 2
    )
