"""Seconds of behavior as bouts, each with a start and an end."""

from collections.abc import Collection

import numpy as np
import polars as pl

from herdline.domain.predictions import Behaviors, Second
from herdline.domain.time import SECOND_US

RARE = ("mating", "mounting", "flehmen")
BREAK_US_MAX = 2 * SECOND_US
"""A break this long, whether missing or told as something else, does not end a bout."""
SECONDS_MIN = 2
"""A lone second is more often a mistake than a behavior."""


def seconds_of(behaviors: Behaviors, labels: Collection[str]) -> pl.DataFrame:
    """animal_id, behavior, time_us and confidence, for the seconds that have one of these labels in any case."""
    wanted, rows = {label.lower() for label in labels}, np.zeros(len(behaviors), bool)
    for version, model in behaviors.models.items():
        chosen = [i for i, label in enumerate(model.manifest.params["labels"]) if label.lower() in wanted]
        rows |= (behaviors.values[:, Second.VERSION] == version) & np.isin(
            behaviors.values[:, Second.LABEL], chosen
        )
    found = behaviors[rows]
    return pl.DataFrame(
        {
            "animal_id": found.animal_id,
            "behavior": pl.Series(found.labels().tolist(), dtype=pl.String),
            "time_us": found.time_us,
            "confidence": found.confidence(),
        }
    )


def bouts(seconds: pl.DataFrame, seconds_min: int = SECONDS_MIN) -> pl.DataFrame:
    """animal_id, behavior, start_us, end_us, seconds and confidence, earliest first, from `seconds_of`."""
    time_us = pl.col("time_us")
    bout = (time_us.diff() > SECOND_US + BREAK_US_MAX).fill_null(False).cum_sum()
    return (
        seconds.sort("animal_id", "behavior", "time_us")
        .group_by("animal_id", "behavior", bout=bout)
        .agg(
            start_us=time_us.min(),
            end_us=time_us.max() + SECOND_US,
            seconds=pl.len(),
            confidence=pl.mean("confidence"),
        )
        .filter(pl.col("seconds") >= seconds_min)
        .drop("bout")
        .sort("start_us", "animal_id", "behavior")
    )
