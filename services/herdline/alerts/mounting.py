"""Bouts of mating or mounting, from behavior by the second."""

import polars as pl

from herdline.alerts.context import Context
from herdline.domain import bouts
from herdline.domain.time import HOUR_US, SECOND_US


def recent_bouts(context: Context, hours: float) -> pl.DataFrame | None:
    """animal_id, start_us, end_us and seconds of those long enough to count; None if there were no such seconds."""
    source, time_us = context.record.mating(
        context.now_us - round(hours * HOUR_US), context.now_us + SECOND_US
    )
    if not len(source):
        return None
    seconds = pl.DataFrame({"animal_id": context.data.herd.subject_of(source, time_us), "time_us": time_us})
    seconds = seconds.filter(pl.col("animal_id") > 0).unique()
    found = bouts.bouts(seconds.with_columns(behavior=pl.lit("mating"), confidence=1.0))
    return found.filter(found["seconds"].to_numpy() >= context.thresholds("mating")[found["animal_id"]])
