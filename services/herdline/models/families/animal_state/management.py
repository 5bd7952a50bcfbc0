"""What has been done to an animal and its barn, as it was known at each origin."""

import numpy as np

from herdline.domain.time import DAY_US, HOUR_US, Ints
from herdline.features.farm_data import FarmData
from herdline.models.forecasting.gaps import Array
from herdline.models.recent_events import recent_events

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
    for name, rows, age_us, states in recent_events(data, EVENTS, animals, barns, until_us, _REACH_US):
        found[rows, EVENTS.index(name)] = (
            [s not in _OFF for s in states] if name in EQUIPMENT else age_us / HOUR_US
        )
    return found
