"""Whether a model has seen a barn's day, and how far a barn has moved since training ended.

A model is not given the date. It knows a day by the time of year together with what the barn drank and weighed,
which tells it from the same day in another year, in another barn or on another farm.
"""

import numpy as np

from herdline.domain.predictions import Inputs, Params
from herdline.domain.time import Ints
from herdline.models.families.intake.backtests import recent_level
from herdline.models.families.intake.engineered import season_angle, season_columns
from herdline.models.families.intake.estimator import means_by
from herdline.models.forecasting.gaps import Array

_WATER_TODAY, _WATER_WEEK = 1, 2
_WATER_HALF_LIFE_DAYS = 14


def keys(inputs: Inputs, params: Params) -> Ints:
    """A number for each row's barn and day; 0 where nothing is known of the barn."""
    turned = season_angle(inputs["days"][:, -1, season_columns(params)]) % (2 * np.pi)
    day, weight, water = (
        np.rint(np.nan_to_num(values.astype(float)) * 100).astype(np.int64)
        for values in (turned, inputs["barn_weight"][:, 0], _water(inputs, _WATER_TODAY))
    )
    return np.where(weight | water, day << 48 | weight << 24 | water, 0)


def recent_water(inputs: Inputs, day: Ints) -> Array:
    """`[2]`: what barns lately drank for each animal, and the variance among barns. NaN without water meters."""
    week = _water(inputs, _WATER_WEEK)
    if not (known := ~np.isnan(week)).any():
        return np.full(2, np.nan)
    week, day = week[known], day[known]
    among_barns = np.square(week - means_by(week, day))
    return np.array([recent_level(values, day, _WATER_HALF_LIFE_DAYS) for values in (week, among_barns)])


def water_moved(inputs: Inputs, recent: Array) -> Array:
    """`[row]`: by what share the barn's week is from `recent_water`, beyond how barns differ. NaN if unknown."""
    level, variance = recent
    return np.sqrt((np.square(_water(inputs, _WATER_WEEK) - level) - variance).clip(0)) / level


def _water(inputs: Inputs, column: int) -> Array:
    return inputs["barn_water"][:, column] if "barn_water" in inputs else np.full(len(inputs["days"]), np.nan)
