"""From an hour's time budgets to one activity level, and the hours that a tag only pretended to measure."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.time import FOREVER_US, Ints
from herdline.features import few_subjects
from herdline.features.farm_data import FarmData
from herdline.features.measures import Floats
from herdline.features.views import ANIMAL_HOURLY
from herdline.models.forecasting import gaps

WEIGHT_DAYS = 14
STUCK_HOURS_MAX = 12
_WEIGHT_ANIMALS, _THRESHOLD_ANIMALS = 512, 128
_QUIET = ("resting_min", "rumination_min")
_AT_THE_TROUGH = ("feeding_min", "drinking_min")


@dataclass(frozen=True)
class Weights:
    """The activity level is the weighted sum of each budget's difference from its center."""

    weight: Floats
    center: Floats

    def level(self, budgets: Floats) -> Floats:
        """From `[..., budget]`. A budget that an animal's tag does not report counts as average."""
        missing = np.isnan(budgets)
        level = np.where(missing, 0, budgets - self.center) @ self.weight
        return np.where(missing.all(axis=-1), np.nan, level)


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


def first_hour(data: FarmData) -> int:
    """The step of the farm's first time budget."""

    def work_out() -> tuple[int, int]:
        first_us, _ = data.reader.extent_us((kinds.ACTIVITY, kinds.BUDGETS)) or (FOREVER_US, FOREVER_US)
        return int(data.view(ANIMAL_HOURLY).steps.at(first_us)), first_us

    return data.remembered("first time budget", work_out)


def farm_weights(data: FarmData, budgets: Sequence[str], before: int) -> Weights:
    """From the farm's first 14 days of budgets, or as many whole days as precede the step `before`."""
    first = first_hour(data)
    end = first + 24 * min((before - first) // 24, WEIGHT_DAYS)
    if end <= first:
        return principal_weights(np.empty((0, len(budgets))), budgets)

    def work_out() -> tuple[Weights, int]:
        ids = np.sort(_thinned(data, data.herd.names[Subject.ANIMAL].all(), _WEIGHT_ANIMALS))
        hours = few_subjects.table(data, ANIMAL_HOURLY, budgets, ids, first, end).reshape(-1, len(budgets))
        return principal_weights(hours, budgets), int(data.view(ANIMAL_HOURLY).steps.start_us(end))

    return data.remembered(("activity weights", end, *budgets), work_out)


def herd_sample(data: FarmData, step: int) -> Ints:
    """Enough of the animals that wore a tag in the three days before a step to stand for all of them."""
    everyone, start = data.herd.names[Subject.ANIMAL].all(), min(max(step - 72, first_hour(data)), step - 1)
    heard = (data.view(ANIMAL_HOURLY).get("activity_coverage", everyone, start, step) > 0).any(axis=1)
    return _thinned(data, everyone[heard], _THRESHOLD_ANIMALS)


def _thinned(data: FarmData, ids: Ints, most: int) -> Ints:
    by_name = ids[np.argsort(data.herd.names[Subject.ANIMAL].texts[ids])]
    return by_name[:: len(ids) // most + 1]


def found_stuck(hours: Floats, budgets: Sequence[str]) -> Floats:
    """`[animal, hour]` from `[animal, hour, budget]`: when each hour turns out to be a stuck tag's, or infinity.

    A stuck tag repeats itself exactly. With one budget, or only minutes at the trough, so does a cow at rest:
    that takes longer to doubt.
    """
    missing, position = np.isnan(hours), np.arange(hours.shape[1])
    limit = np.where(_coarse(hours, budgets), STUCK_HOURS_MAX, 3)
    same = np.zeros(hours.shape[:2], bool)
    same[:, 1:] = ((hours[:, 1:] == hours[:, :-1]) | (missing[:, 1:] & missing[:, :-1])).all(axis=2)
    same &= ~missing.all(axis=2)
    confirmed = np.maximum.accumulate(np.where(same, 0, position), axis=1) + limit - 1
    ends = np.where(np.roll(same, -1, axis=1), position[-1], position)
    last = np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]
    return np.where(last >= confirmed, confirmed, np.inf)


def lifeless(hours: Floats, budgets: Sequence[str]) -> np.ndarray:
    """Of `[..., budget]`: whether the hour holds nothing but rest, as a dropped tag's does."""
    return ~(hours[..., np.array(budgets) != "resting_min"] > 0).any(axis=-1) & ~_coarse(hours, budgets)


def _coarse(hours: Floats, budgets: Sequence[str]) -> np.ndarray:
    known = ~np.isnan(hours)
    return ~known[..., ~np.isin(budgets, _AT_THE_TROUGH)].any(axis=-1) | (known.sum(axis=-1) < 2)
