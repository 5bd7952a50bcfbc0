"""Pack each large farm's finished days, so that a process that starts has its weeks in seconds."""

import threading
from itertools import pairwise

import numpy as np

from herdline.domain.time import HOUR_US, Grid, Steps
from herdline.history.farm_history import FarmHistory
from herdline.history.readings import packed_days, reader, reading_changes
from herdline.history.schema import PACKED_REACH_US
from herdline.service.core import Service
from herdline.worker.chore import Chore

SOURCES_MIN = 200
"""A smaller farm's readings are read soon enough."""
_DAYS = 35
"""The default models and the alert rules read no further back, but for weights, which are few."""
_LATE_US = 2 * HOUR_US
"""By then most of a day's reports have come. A later one has it packed again."""


def run(service: Service, stop: threading.Event) -> None:
    for farm in service.pipeline.history.farms():
        pack(farm, stop)


def pack(farm: FarmHistory, stop: threading.Event) -> None:
    with farm.read() as tx:
        data, days = reader.farm_data(tx), Steps(Grid.DAY, tx.farm.timezone)
        if len(data.herd.sources) < SOURCES_MIN:
            return
        edges_us = days.start_us(days.at(tx.now_us - _LATE_US) + np.arange(-_DAYS, 1)).tolist()
        names = {one.name for one in data.packables()}
        kept = packed_days.keep_only(tx, data.herd, names, edges_us[0])
    for start_us, end_us in reversed(list(pairwise(edges_us))):
        if not stop.is_set() and (missing := {name for name in names if (name, start_us) not in kept}):
            _pack_day(farm, missing, days.timezone, start_us, end_us)


def _pack_day(farm: FarmHistory, names: set[str], timezone: str, start_us: int, end_us: int) -> None:
    """Nothing is saved if the day changes meanwhile."""
    with farm.read() as tx:
        position, data = (tx.state.changes, tx.state.revision), reader.farm_data(tx)
    made = {one.name: one.pack(start_us, end_us) for one in data.packables() if one.name in names}
    with farm.write() as tx:
        if (changes := reading_changes.since(tx, *position)) is None or tx.farm.timezone != timezone:
            return
        if not any(((c.time_us >= start_us - PACKED_REACH_US) & (c.time_us < end_us)).any() for c in changes):
            for name, day in made.items():
                packed_days.save(tx, data.herd, name, day)


CHORE = Chore(run, every_s=300)
