"""What has been done to an animal and its barn, as it was known at each origin."""

import numpy as np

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
        for name, rows in data.events(subject, int(until_us.min()) - _REACH_US, int(until_us.max())).items():
            if name not in EVENTS:
                continue
            owner, time_us, event = (
                rows["subject_id"].to_numpy(),
                rows["time_us"].to_numpy(),
                EVENTS.index(name),
            )
            keys = pair_key(owner, time_us)
            order = np.argsort(keys, kind="stable")
            before = np.searchsorted(keys[order], pair_key(ids, until_us))
            row = order[before - 1]
            since_us = until_us - time_us[row]
            newer = (np.where(before, owner[row], NOBODY) == ids) & (since_us < age_us[:, event])
            if name in EQUIPMENT:
                found[newer, event] = [state not in _OFF for state in rows["state"].to_numpy()[row[newer]]]
            else:
                found[newer, event] = since_us[newer] / HOUR_US
            age_us[newer, event] = since_us[newer]
    return found
