"""Every animal's life at one time, as the alert rules read it."""

import polars as pl

from herdline.features.farm_data import FarmData
from herdline.features.life_stage import STAGES, Life, Stage, of_everyone

__all__ = ["STAGES", "Life", "Stage", "changes", "life_at"]


def life_at(data: FarmData, time_us: int) -> Life:
    """`[animal]`, by id, from the events at or before a time. Callers share the arrays and must not write them."""
    return of_everyone(data.lives(), time_us)


def changes(data: FarmData, start_us: int, end_us: int) -> pl.DataFrame:
    """animal_id, time_us and what (calving, dry_off, regrouping or move), up to an exclusive end, by animal."""
    return data.lives().changes(start_us, end_us)
