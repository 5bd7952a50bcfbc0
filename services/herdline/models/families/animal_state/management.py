"""What has been done to an animal and its barn, as it was known at each origin."""

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY
from herdline.domain.time import DAY_US, HOUR_US, Ints, pair_key
from herdline.features.farm_data import FarmData
from herdline.models.forecasting.gaps import Array

OPERATIONS = ("feeding", "cleaning", "vaccination", "regrouping")
EQUIPMENT = ("fan", "heater", "exhaust")
EVENTS = (*OPERATIONS, *EQUIPMENT)
_REACH_US = 30 * DAY_US
_OFF = ["off", "0", "false", "stop", "stopped", "closed"]


def management(data: FarmData, animals: Ints, barns: Ints, until_us: Ints) -> Array:
    """`[row, event]`: the hours since each operation, and 1 or 0 for equipment that is on or off.

    An event counts if it was the animal's own or its barn's. NaN stands for none in the last 30 days.
    """
    found = np.full((len(animals), len(EVENTS)), np.nan, np.float32)
    age_us = np.full(found.shape, _REACH_US + 1)
    for subject, ids in ((Subject.BARN, barns), (Subject.ANIMAL, animals)):
        sources = data.herd.sources_of(subject, np.unique(ids))
        table = data.reader.table(kinds.EVENTS, sources, int(until_us.min()) - _REACH_US, int(until_us.max()))
        table = table.with_columns(pl.col("event", "state").str.to_lowercase())
        for (name,), rows in table.filter(pl.col("event").is_in(EVENTS)).group_by("event"):
            time_us, event = rows["time_us"].to_numpy(), EVENTS.index(name)
            owner = data.herd.subject_of(rows["source_id"].to_numpy(), time_us)
            keys = pair_key(owner, time_us)
            order = np.argsort(keys, kind="stable")
            before = np.searchsorted(keys[order], pair_key(ids, until_us))
            row = order[before - 1]
            since_us = until_us - time_us[row]
            newer = (np.where(before, owner[row], NOBODY) == ids) & (since_us < age_us[:, event])
            on = ~rows["state"].is_in(_OFF).fill_null(False).to_numpy()[row]
            found[newer, event] = (on if name in EQUIPMENT else since_us / HOUR_US)[newer]
            age_us[newer, event] = since_us[newer]
    return found
