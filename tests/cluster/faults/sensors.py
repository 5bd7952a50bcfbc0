"""What the simulated farms send, and when."""

from collections import defaultdict

import numpy as np
import polars as pl
from google.protobuf import json_format

from herdline.domain import kinds
from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US, SECOND_US
from herdline.simulator import animals
from herdline.simulator import farm as simulated
from herdline.simulator.plan import Plan
from herdline.v1.readings_pb2 import ReadingBatch
from herdline.wire.encode import add_readings
from tests.cluster.faults.launcher import PLAIN_FARM

PLANS = {name: Plan(seed=seed, animals=12) for seed, name in enumerate(("east", "west", PLAIN_FARM))}
COLLARS = ("collared-1", "collared-2")
"""Animals with no tag, whose hours come from their behavior."""
_STAGGER_US = 5 * MINUTE_US


def past(farm, end_us):
    """One message with the herd and its last nine days."""
    plan = PLANS[farm]
    return _message(simulated.herd(plan) | _own(farm, simulated.sensors(plan, end_us - 9 * DAY_US, end_us)))


def hour(farm, start_us):
    """An hour's messages, by the minute in which each is sent. Tags report, in JSON, one after the other."""
    plan, by_minute = PLANS[farm], defaultdict(list)
    tables = simulated.sensors(plan, start_us, start_us + HOUR_US, MINUTE_US)
    turn_us = (pl.col("animal").str.slice(-4).cast(pl.Int64) - 1) * _STAGGER_US
    weighed = {"animal": plan.animal_names, "weight_kg": animals.weight_kg(plan, np.array([start_us]))[:, 0]}
    tables[kinds.WEIGHTS] = pl.DataFrame(weighed).with_columns(time_us=start_us + turn_us)
    for kind, table in _own(farm, tables).items():
        sent_us = pl.col("time_us") + (
            pl.col("period_s").cast(pl.Int64) * SECOND_US if "period_s" in table else 0
        )
        sent_us += turn_us if kind is kinds.ACTIVITY else 0
        for (minute,), rows in table.group_by(sent_us // MINUTE_US, maintain_order=True):
            by_minute[minute].append(_message({kind: rows}, as_json=kind is kinds.ACTIVITY))
    return by_minute


def collars(farm, start_us, minutes=1, names=COLLARS):
    start_s, batch = start_us // SECOND_US, ReadingBatch()
    (signal,) = simulated.collar_readings(
        PLANS[farm], len(names), start_s, start_s + 60 * minutes, 10
    ).signals
    for name, samples in zip(names, signal.milli_g.astype("<i2").reshape(len(names), -1), strict=True):
        batch.acceleration.add(
            animal=name, time={"seconds": start_s}, rate_hz=10, samples_mg=samples.tobytes()
        )
    return batch.SerializeToString()


def fever(names, start_us):
    hours = {"animal": list(names), "time_us": start_us, "period_s": 3600, "body_temp_c": 41.0}
    return _message({kinds.ACTIVITY: pl.DataFrame(hours)})


def _own(farm, tables):
    return {kind: table for kind, table in tables.items() if farm != PLAIN_FARM or kind is kinds.ACTIVITY}


def _message(tables, as_json=False):
    batch = ReadingBatch()
    for kind, table in tables.items():
        add_readings(batch, kind, table)
    if as_json:
        return json_format.MessageToJson(batch, preserving_proto_field_name=True).encode()
    return batch.SerializeToString()
