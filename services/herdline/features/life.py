"""Every animal's life at one time, as the alert rules and the lists read it."""

from typing import cast

import numpy as np
import polars as pl

from herdline.domain.time import FOREVER_US
from herdline.features.farm_data import FarmData
from herdline.features.life_log import LifeLog
from herdline.features.life_stage import STAGES, Life, Stage, derive

__all__ = ["STAGES", "Life", "Stage", "changes", "life_at"]


def life_at(data: FarmData, time_us: int) -> Life:
    """`[animal]`, by id, from the events at or before a time. Callers share the arrays and must not write them."""
    index = _log(data).index()
    key = int(index.days.at(time_us)), int(np.searchsorted(index.moments_us, time_us, "right"))
    if key not in index.kept:
        index.kept = {key: derive(index, np.arange(len(index.species)), time_us)}
    return cast(Life, index.kept[key])


def changes(data: FarmData, start_us: int, end_us: int) -> pl.DataFrame:
    """animal_id, time_us and what (calving, dry_off, regrouping or move), up to an exclusive end, by animal."""
    return _log(data).index().changes(start_us, end_us)


def _log(data: FarmData) -> LifeLog:
    return data.remembered(LifeLog, lambda: (LifeLog(data.herd, data.farm.timezone, data.reader), FOREVER_US))
