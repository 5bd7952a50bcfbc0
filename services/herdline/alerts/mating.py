"""Bouts of mating, from behavior by the second."""

import numpy as np
import polars as pl

from herdline.alerts.look import Evidence, Look
from herdline.domain import bouts
from herdline.domain.farm import Subject
from herdline.domain.time import HOUR_US, MINUTE_US, SECOND_US
from herdline.history import sightings
from herdline.history.farm_history import Tx

LIVE_US = 30 * MINUTE_US
"""A bout that was longer ago than this when it became known is the past, and raises nothing."""


def evidence(tx: Tx, look: Look) -> Evidence:
    hours = look.rules.hours("mating")
    source, time_us = sightings.mating(tx, look.now_us - round(hours * HOUR_US), look.now_us + SECOND_US)
    seconds = pl.DataFrame({"animal_id": look.data.herd.subject_of(source, time_us), "time_us": time_us})
    seconds = seconds.filter(pl.col("animal_id") > 0).unique()
    found = bouts.bouts(seconds.with_columns(behavior=pl.lit("mating"), confidence=1.0))
    found = found.filter(found["seconds"].to_numpy() >= look.rules.thresholds("mating")[found["animal_id"]])
    last_us = np.zeros(len(look.animals), np.int64)
    np.maximum.at(last_us, found["animal_id"].to_numpy(), found["end_us"].to_numpy())
    animal, start_us, length_s = (
        found.select("animal_id", "start_us", pl.col("seconds").cast(int)).to_numpy().T
    )

    def describe(row: int) -> tuple[str, str]:
        own = np.flatnonzero(animal == row)
        earlier = f", the last of {len(own)} bouts in {hours:g} h" * (len(own) > 1)
        return (
            "mating",
            f"The collar showed {length_s[own[-1]]} s of mating at {look.when(start_us[own[-1]])}{earlier}.",
        )

    live = last_us > look.now_us - LIVE_US
    return Evidence("mating", Subject.ANIMAL, (last_us > 0).astype(float), look.hour_us, describe, live)
