"""Small simulated farms for the forecasters."""

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.time import DAY_US
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from tests.rig import NOW_US

FAMILIES = ("animal_state", "barn_climate")
ACTIVITY = ("feeding_min", "body_temp_c")


def tables(days, end_us=NOW_US, **plan):
    """Two activity columns, barn climate with CO2 every 40 minutes, and events. A tenth of the rows is lost."""
    plan = Plan(**{"animals": 6, **plan})
    sent = simulated.sensors(plan, end_us - days * DAY_US, end_us)
    slow = pl.when(pl.col("time_us") // 600_000_000 % 4 == 0).then("co2_ppm")
    kept = {
        kinds.ACTIVITY: sent[kinds.ACTIVITY].select("animal", "time_us", "period_s", *ACTIVITY),
        kinds.CLIMATE: sent[kinds.CLIMATE]
        .select("barn", "time_us", "temp_c", "rh_pct", slow, "outdoor_temp_c")
        .filter(pl.col("time_us") < end_us),
        kinds.EVENTS: sent[kinds.EVENTS],
    }
    random = np.random.default_rng(plan.seed)
    lossy = {kind: table.filter(random.random(len(table)) > 0.1) for kind, table in kept.items()}
    return simulated.herd(plan) | lossy


def between(sent, start_us, end_us):
    parts = {
        kind: table.filter(pl.col("time_us").is_between(start_us, end_us, "left"))
        for kind, table in sent.items()
        if kind is not kinds.ANIMALS
    }
    herd = {} if start_us else {kinds.ANIMALS: sent[kinds.ANIMALS]}
    return herd | {kind: table for kind, table in parts.items() if len(table)}


def load(farm, sent, drain=False):
    farm.ingest(simulated.checked(sent), drain)
    return farm
