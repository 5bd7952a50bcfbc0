"""What alerts need to know beside features: seconds of mating, when readings end, and whether they came live."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import BigInteger, Integer, case, cast, literal

from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.kinds import Kind
from herdline.domain.records import Records
from herdline.domain.time import FOREVER_US, HOUR_US, MINUTE_US, SECOND_US, Ints, pair_key
from herdline.history import schema
from herdline.history.farm_history import Tx
from herdline.history.herd import herds

_LIVE_US = {Subject.ANIMAL: 3 * HOUR_US, Subject.BARN: HOUR_US // 2}
"""From the start of a reading to its arrival. A period of over an hour adds twice its length."""
_ABOUT_THEN_US = {Subject.ANIMAL: 3 * HOUR_US, Subject.BARN: FOREVER_US}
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
    """Whether each subject's tag's or climate reading of about its time arrived soon after it was made.

    A scrap of a later hour, which gave no value, says nothing of how that reading came.
    """
    herd, since_us = herds.load(tx), np.full(ids.max() + 1, FOREVER_US)
    since_us[ids], live = from_us, np.zeros(len(since_us), bool)
    for kind in (kinds.ACTIVITY, kinds.BUDGETS) if subject is Subject.ANIMAL else (kinds.CLIMATE,):
        c = schema.readings[kind].c
        period_s = (
            case((c.period_s > 3600, cast(c.period_s, BigInteger)), else_=0)
            if kind.has_period
            else literal(0)
        )
        soon_us = _LIVE_US[subject] + 2 * SECOND_US * period_s
        query = tx.select(schema.readings[kind], "source_id", "time_us").where(
            tx.among(c.source_id, herd.sources_of(subject, ids)),
            c.time_us >= int(from_us.min()),
            c.arrived_us - c.time_us < soon_us,
        )
        source, time_us = np.array(tx.tuples(query), np.int64).reshape(-1, 2).T
        owner = herd.subject_of(source, time_us)
        wanted = np.isin(owner, ids)
        after_us = time_us[wanted] - since_us[owner[wanted]]
        live[owner[wanted][(after_us >= 0) & (after_us < _ABOUT_THEN_US[subject])]] = True
    return live[ids]
