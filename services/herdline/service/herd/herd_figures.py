"""Works out the rows of the herd summary.

An animal's newest step follows her newest reading of any kind. But kinds arrive at their own pace, and a weighing
may be days newer than her tag's file. So each group of figures is taken at the newest reading of its own kind.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.kinds import Kind
from herdline.domain.time import Grid, Ints, Steps
from herdline.feature_store.online import OnlineStore
from herdline.features.cells import COVERAGE_MIN
from herdline.features.farm_data import FarmData
from herdline.features.measures import Floats
from herdline.features.views import ANIMAL_DAILY, ANIMAL_HOURLY
from herdline.history.farm_history import FarmHistory
from herdline.history.herd.herd_summary import DAY_TOTALS, FEATURES, GROUPS
from herdline.history.readings import sensors

_KINDS = {
    "activity": sensors.ACTIVITY_KINDS,
    "water": (kinds.WATER,),
    "feed": (kinds.FEED,),
    "weights": (kinds.WEIGHTS,),
}
_WEIGHT_STANDS_DAYS = 120
_DAYS_BACK = np.array([7, 6, 8, 5, 9, 4, 10, 3, 2, 1])
"""How long before her newest weighing the one that it is compared with may be, the best first."""


def hourly(farm: FarmHistory, data: FarmData, ids: Ints, step_us: Ints) -> pl.DataFrame:
    """Each animal's last 24 hours. The online store's means take any number of hours, and a few are no day."""
    hours, names = Steps(Grid.HOUR, farm.farm.timezone), [*DAY_TOTALS, "body_temp_c"]
    newest_us = _newest_us(farm, data, _KINDS["activity"], ids)
    step = hours.at(np.where(newest_us > 0, np.minimum(newest_us, step_us), step_us))
    # Those who are further behind are not shown.
    recent = step >= step.max() - 24
    values = np.full((len(ids), 24, len(names)), np.nan)
    values[recent] = _windows(data, Grid.HOUR, names, ids[recent], step[recent], 24)
    known = (~np.isnan(values)).sum(axis=1)
    totals = 24 * np.nansum(values, axis=1) / np.where(known >= 24 * COVERAGE_MIN, known, np.nan)
    figures = np.column_stack([totals[:, :-1], values[:, -1, -1]]).round(4)
    table = pl.DataFrame(figures, FEATURES[ANIMAL_HOURLY], orient="row")
    return table.with_columns(activity_us=hours.start_us(step) * (newest_us > 0))


def daily(farm: FarmHistory, data: FarmData, online: OnlineStore, ids: Ints, step_us: Ints) -> pl.DataFrame:
    """Each animal's last whole day of each kind, and her newest weighing."""
    days, features = Steps(Grid.DAY, farm.farm.timezone), list(FEATURES[ANIMAL_DAILY])
    animals = list(data.herd.names[Subject.ANIMAL].texts[ids])
    values, times = np.array(online.read(farm.farm, ANIMAL_DAILY, animals, features).values), {}
    published = days.at(step_us)
    for group, names in GROUPS[ANIMAL_DAILY].items():
        columns, newest_us = (
            [features.index(name) for name in names],
            _newest_us(farm, data, _KINDS[group], ids),
        )
        heard, day = newest_us > 0, days.at(newest_us)
        if group == "weights":
            heard &= day > published - _WEIGHT_STANDS_DAYS
            own = _weights(data, ids[heard], day[heard])
            # The day's features have no weighing of today, but do know a scale that has since changed hands.
            weighed = ~np.isnan(own[:, 0])
            values[np.ix_(np.flatnonzero(heard)[weighed], np.array(columns, int))] = own[weighed]
        else:
            # A day without a visit is a 0 if her herd mates had any.
            has_day = ~np.isnan(values[:, [c for c in columns if "mean" not in features[c]]]).all(axis=1)
            day, heard = np.where(has_day, published, np.minimum(day, published)), heard | has_day
            behind = heard & (day < published) & (day >= day[heard].max(initial=0) - 1)
            if behind.any():
                values[np.ix_(behind, columns)] = _windows(
                    data, Grid.DAY, names, ids[behind], day[behind], 1
                )[:, 0]
        times[f"{group}_us"] = days.start_us(day) * heard
    return pl.DataFrame(values, features, orient="row").with_columns(**times)


def newest_weights(farm: FarmHistory, data: FarmData, ids: Ints) -> pl.DataFrame:
    """subject_id and the group weights, from the weighings alone. Those with no weight are left out."""
    days, newest_us = Steps(Grid.DAY, farm.farm.timezone), _newest_us(farm, data, _KINDS["weights"], ids)
    ids, day = ids[newest_us > 0], days.at(newest_us[newest_us > 0])
    table = pl.DataFrame(_weights(data, ids, day), GROUPS[ANIMAL_DAILY]["weights"], orient="row")
    table = table.fill_nan(None).with_columns(subject_id=ids, weights_us=days.start_us(day))
    return table.drop_nulls("weight_kg_last_120d")


def _weights(data: FarmData, ids: Ints, day: Ints) -> Floats:
    """`[animal, figure]`: her weight on that day, and its change since the weighing nearest to a week before."""
    days = np.full((len(ids), _DAYS_BACK.max() + 1), np.nan)
    # Animals that were weighed months apart are read apart, so that the days between are not.
    for month in np.unique(day // 30):
        rows = day // 30 == month
        days[rows] = _windows(data, Grid.DAY, ["weight_kg"], ids[rows], day[rows], days.shape[1])[..., 0]
    earlier = days[:, -1 - _DAYS_BACK]
    before = earlier[np.arange(len(ids)), np.isnan(earlier).argmin(axis=1)]
    return np.column_stack([days[:, -1], days[:, -1] - before]).round(3)


def _windows(data: FarmData, grid: Grid, names: Sequence[str], ids: Ints, last: Ints, length: int) -> Floats:
    """`[animal, step, name]`, up to each animal's own last step."""
    if not len(ids):
        return np.empty((0, length, len(names)))
    series = data.on_demand().series(Subject.ANIMAL, grid)
    return series.windows(names, ids, last, length).astype(float).round(4)


def _newest_us(farm: FarmHistory, data: FarmData, of_kinds: Sequence[Kind], ids: Ints) -> Ints:
    with farm.read() as tx:
        return sensors.newest_us(tx, data.herd, of_kinds, ids)
