"""Questions about when readings were made, which the database answers without handing the readings over."""

from collections.abc import Collection
from functools import cache

import numpy as np
from sqlalchemy import BigInteger, Select, bindparam, cast, func, literal, select

from herdline.domain.kinds import PERIOD_S_MAX, Kind
from herdline.domain.time import DAY_US, HOUR_US, SECOND_US, Ints
from herdline.features.spreading import SLACK_US
from herdline.history import schema
from herdline.history.dialect import among
from herdline.history.farm_history import Tx, own


def days_us(tx: Tx, kinds: Collection[Kind]) -> Ints:
    """`[day, 2]`, in order: for each kind and day that has readings, when the first starts and the last ends."""
    found = []
    for kind in kinds:
        stored = schema.readings[kind]
        period_us = cast(stored.c.period_s, BigInteger) * SECOND_US if kind.has_period else 0
        query = tx.select(stored, func.min(stored.c.time_us), func.max(stored.c.time_us + period_us))
        found += tx.tuples(query.group_by(stored.c.time_us // literal(DAY_US, BigInteger)))
    return np.array(sorted(found), np.int64).reshape(-1, 2)


def reporting(tx: Tx, kinds: Collection[Kind]) -> Ints:
    """The sources that have any reading of these kinds."""
    found = [
        row for kind in kinds for row in tx.tuples(tx.select(schema.readings[kind], "source_id").distinct())
    ]
    return np.unique(np.array(found, np.int64))


def crossing(tx: Tx, kind: Kind, sources: Ints, start_us: int, end_us: int) -> Ints:
    """Those sources with a reading that reaches into the range, which starts on the hour, and fits in no hour."""
    earliest_us = start_us - PERIOD_S_MAX * SECOND_US
    times = {"earliest_us": earliest_us, "start_us": start_us, "end_us": end_us}
    return np.array(tx.tuples(_crossing(kind), sources=sources.tolist(), **times), np.int64).ravel()


@cache
def _crossing(kind: Kind) -> Select:
    c = schema.readings[kind].c
    earliest_us, start_us, end_us = (
        bindparam(name, type_=BigInteger) for name in ("earliest_us", "start_us", "end_us")
    )
    hour_us, period_us = literal(HOUR_US, BigInteger), cast(c.period_s, BigInteger) * SECOND_US
    return (
        select(c.source_id)
        .distinct()
        .where(
            own(schema.readings[kind]),
            among(c.source_id, "sources"),
            c.time_us >= earliest_us,
            c.time_us < end_us,
            c.time_us + period_us > start_us,
            (c.time_us - earliest_us) % hour_us + period_us > hour_us + SLACK_US,
        )
    )
