"""Made-up herds whose intake follows a known rule."""

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.time import DAY_US
from herdline.simulator.farm import checked
from tests.rig import NOW_US

TODAY = NOW_US // DAY_US
KINDS = {
    "milk_kg": kinds.MILK,
    "weight_kg": kinds.WEIGHTS,
    "water_l": kinds.WATER,
    "dmi_kg": kinds.FEED,
    "feed_kg": kinds.FEED,
}


def send(farm, drain=False, **days):
    """Each variable is `[animal, day]`, up to yesterday, with NaN for no reading."""
    for name, given in days.items():
        values = np.atleast_2d(np.array(given, float))
        animals, count = values.shape
        table = pl.DataFrame(
            {
                "animal": np.repeat([f"a{number:02}" for number in range(animals)], count),
                "time_us": np.tile((TODAY + np.arange(-count, 0)) * DAY_US, animals),
                name: values.ravel(),
            }
        ).drop_nans()
        periods = {"period_s": 86_400} if KINDS[name].has_period else {}
        farm.ingest(checked({KINDS[name]: table.with_columns(**periods)}), drain=False)
    if drain:
        farm.drain()


def steers(animals=15, days=30, seed=0):
    """Intake is 2% of the weight and a tenth of the water, with a little noise."""
    random = np.random.default_rng(seed)
    weight = random.uniform(300, 450, (animals, 1)) + random.uniform(0.6, 1.6, (animals, 1)) * np.arange(days)
    water = random.normal(35, 7, (animals, days)).clip(5)
    dmi = 0.02 * weight + 0.1 * water + random.normal(0, 0.2, (animals, days))
    return {"weight_kg": weight, "water_l": water, "dmi_kg": dmi}
