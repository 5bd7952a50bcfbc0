"""What alerts need to know beside features: seconds of mating, when readings end, and whether they came live."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import BigInteger, Integer, case, cast, func, literal

from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.kinds import Kind
from herdline.domain.records import Records
from herdline.domain.time import HOUR_US, MINUTE_US, SECOND_US, Ints, pair_key
from herdline.history import herds, schema
from herdline.history.farm_history import Tx

_LIVE_US = {Subject.ANIMAL: 3 * HOUR_US, Subject.BARN: HOUR_US // 2}
"""From the start of a reading to its arrival. A period of over an hour adds twice its length."""
_ROUNDED_US = 5 * MINUTE_US

mating_seconds = schema.farm_table(
    "mating_seconds", schema.key("time_us", BigInteger), schema.key("source_id", Integer)
)
"""They are rare, and finding them in the behavior track would mean reading every collar's every second."""


def save_mating(tx: Tx, seconds: Records, mates: NDArray[np.bool_]) -> None:
    """Store which of these seconds are mating, in place of what an earlier model said of them."""
    c = mating_seconds.c
    source, time_us = mating(tx, int(seconds.time_us.min()), int(seconds.time_us.max()) + 1)
    undone = np.isin(pair_key(source, time_us), seconds.key[~mates]) if len(source) else source > 0
    for one in np.unique(source[undone]).tolist():
        own = time_us[undone & (source == one)]
        tx.run(tx.delete(mating_seconds).where(c.source_id == one, tx.among(c.time_us, own)))
    if mates.any():
        tx.upsert(mating_seconds, {"time_us": seconds.time_us[mates], "source_id": seconds.source[mates]})


def mating(tx: Tx, start_us: int, end_us: int) -> tuple[Ints, Ints]:
    """The source and time of each second in a range."""
    c = mating_seconds.c
    query = tx.select(mating_seconds, "source_id", "time_us").where(c.time_us >= start_us, c.time_us < end_us)
    source, time_us = np.array(tx.tuples(query), np.int64).reshape(-1, 2).T
    return source, time_us


def reading_ends(tx: Tx, of: Collection[Kind], start_us: int, end_us: int) -> Ints:
    """`[row, 2]`: each distinct end, rounded up to five minutes, and period of the readings that start in a range."""
    found = []
    for kind in of:
        table = schema.readings[kind]
        period_us = cast(table.c.period_s, BigInteger) * SECOND_US if kind.has_period else literal(0)
        last_us = table.c.time_us + case((period_us > 0, period_us - 1), else_=0)
        query = tx.select(table, (last_us // _ROUNDED_US + 1) * _ROUNDED_US, period_us).distinct()
        found += tx.tuples(query.where(table.c.time_us >= start_us, table.c.time_us < end_us))
    return np.array(found, np.int64).reshape(-1, 2)


def came_live(tx: Tx, subject: Subject, ids: Ints, from_us: Ints) -> NDArray[np.bool_]:
    """Whether each subject has a tag's or a climate reading, from its time on, that arrived soon after it was made."""
    herd, newest_us = herds.load(tx), np.zeros(ids.max() + 1, np.int64)
    sources = herd.sources_of(subject, ids)
    for kind in (kinds.ACTIVITY, kinds.BUDGETS) if subject is Subject.ANIMAL else (kinds.CLIMATE,):
        c = schema.readings[kind].c
        query = tx.select(schema.readings[kind], "source_id", func.max(c.time_us)).group_by("source_id")
        period_s = (
            case((c.period_s > 3600, cast(c.period_s, BigInteger)), else_=0)
            if kind.has_period
            else literal(0)
        )
        query = query.where(
            tx.among(c.source_id, sources),
            c.time_us >= int(from_us.min()),
            c.arrived_us - c.time_us < _LIVE_US[subject] + 2 * SECOND_US * period_s,
        )
        source, time_us = np.array(tx.tuples(query), np.int64).reshape(-1, 2).T
        owner = herd.subject_of(source, time_us)
        wanted = np.isin(owner, ids)
        np.maximum.at(newest_us, owner[wanted], time_us[wanted])
    return newest_us[ids] >= from_us
