"""From an hour's time budgets to one activity level, and the hours that a tag only pretended to measure."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.time import FOREVER_US, Ints
from herdline.features.farm_data import FarmData
from herdline.features.measures import Floats
from herdline.features.views import ANIMAL_HOURLY
from herdline.models.forecasting import gaps

WEIGHT_DAYS = 14
STUCK_HOURS_MAX = 12
_SAMPLE_ANIMALS = 128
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


def farm_weights(data: FarmData, budgets: Sequence[str], before: int) -> Weights:
    """From the farm's first 14 days of budgets, or as many whole days as precede the step `before`."""

    def work_out(data: FarmData) -> tuple[tuple[int, list[Weights]], int]:
        series, extent_us = data.view(ANIMAL_HOURLY), data.reader.extent_us((kinds.ACTIVITY, kinds.BUDGETS))
        first = int(series.steps.at(extent_us[0])) if extent_us else 0
        end = first + 24 * WEIGHT_DAYS
        everyone = data.herd.names[Subject.ANIMAL].all()
        hours = series.table(budgets, everyone, first, end)
        heard = np.isfinite(hours).sum(axis=2) > 0
        by_days = []
        for days in range(WEIGHT_DAYS + 1):
            ids = _thinned(data, everyone[heard[:, : 24 * days].any(axis=1)])
            by_days.append(principal_weights(hours[ids - 1, : 24 * days].reshape(-1, len(budgets)), budgets))
        until_us = int(series.steps.start_us(end)) if extent_us else FOREVER_US
        return (first, by_days), until_us

    first, by_days = data.remembered(("stress weights", *budgets), work_out)
    return by_days[min(max((before - first) // 24, 0), WEIGHT_DAYS)]


def herd_sample(data: FarmData, step: int) -> Ints:
    """Enough of the animals that wore a tag in the three days before a step to stand for all of them."""
    series, everyone = data.view(ANIMAL_HOURLY), data.herd.names[Subject.ANIMAL].all()
    return _thinned(
        data, everyone[(series.get("activity_coverage", everyone, step - 72, step) > 0).any(axis=1)]
    )


def _thinned(data: FarmData, ids: Ints) -> Ints:
    by_name = ids[np.argsort(data.herd.names[Subject.ANIMAL].texts[ids])]
    return by_name[:: len(ids) // _SAMPLE_ANIMALS + 1]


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
