"""When each source was last heard, and how much of a period it covered."""

import numpy as np
import polars as pl
from sqlalchemy import BigInteger, ColumnElement, cast, func, select

from herdline.domain import kinds
from herdline.domain.kinds import Kind
from herdline.domain.records import runs
from herdline.domain.time import HOUR_US, SECOND_US, Ints
from herdline.history import schema
from herdline.history.farm_history import Tx
from herdline.history.readings import reading_rows
from herdline.history.readings.track_codec import decode
from herdline.history.readings.tracks import ACCELERATION, RECORDS_PER_PASS


def last_seen(tx: Tx, kind: Kind) -> pl.DataFrame:
    """source_id and last_seen_us: the end of each source's last reading."""
    # The log is read first, so that a compaction between the two queries hides nothing.
    logged = _logged(tx) if kind is kinds.ACCELERATION else []
    table = ACCELERATION.segments if kind is kinds.ACCELERATION else schema.readings[kind]
    c, sources = table.c, schema.sources
    reach: ColumnElement[int] = c.last_us if kind is kinds.ACCELERATION else c.time_us
    if kind.has_period:
        reach = c.time_us + cast(c.period_s, BigInteger) * SECOND_US
    newest = tx.select(table, reach).where(c.source_id == sources.c.id).order_by(c.time_us.desc()).limit(1)
    query = tx.select(
        sources, sources.c.id.label("source_id"), newest.scalar_subquery().label("last_seen_us")
    )
    stored = tx.frame(query.where(sources.c.subject.in_([subject.value for subject in kind.subjects])))
    return pl.concat([stored.drop_nulls(), *logged]).group_by("source_id").max()


def _logged(tx: Tx) -> list[pl.DataFrame]:
    """The newest of the log. On a large farm the rest is at most a minute ahead of the segments."""
    log = schema.track_log
    later = func.sum(log.c.records).over(order_by=log.c.sequence.desc()) - log.c.records
    rows = tx.select(log, "sequence", later.label("later")).where(log.c.track == ACCELERATION.name).subquery()
    newest = select(rows.c.sequence).where(rows.c.later < RECORDS_PER_PASS)
    query = tx.select(log, "data").where(log.c.track == ACCELERATION.name, log.c.sequence.in_(newest))
    found = []
    for (data,) in tx.tuples(query):
        records = decode(data)
        last = records[runs(records.source)[1] - 1]
        found.append(pl.DataFrame({"source_id": last.source.astype(np.int64), "last_seen_us": last.time_us}))
    return found


def coverage(tx: Tx, kind: Kind, sources: Ints, start_us: int, end_us: int) -> pl.DataFrame:
    """source_id, readings and coverage. A reading with no period covers the hour that it is in."""
    stored = kinds.BUDGETS if kind is kinds.ACCELERATION else kind
    names = ["collar_coverage"] if stored is kinds.BUDGETS else []
    rows = pl.DataFrame(reading_rows.numbers(tx, stored, names, sources, start_us, end_us))
    period_us, hours = pl.col("period_s") * SECOND_US, (pl.col("time_us") - start_us) // HOUR_US
    covered_us = (
        pl.col("collar_coverage").sum() * HOUR_US
        if names
        else period_us.sum() + hours.filter(period_us == 0).n_unique() * HOUR_US
    )
    return rows.group_by(pl.col("source_id").cast(pl.Int64)).agg(
        readings=pl.len(), coverage=(covered_us / (end_us - start_us)).clip(0, 1)
    )
