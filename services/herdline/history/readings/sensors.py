"""When each source was last heard, and how much of a period it covered."""

from collections.abc import Iterable

import numpy as np
import polars as pl
from sqlalchemy import BigInteger, ColumnElement, cast, func, select

from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.kind import PERIOD_S_MAX
from herdline.domain.kinds import Kind
from herdline.domain.records import runs
from herdline.domain.time import DAY_US, HOUR_US, SECOND_US, Ints
from herdline.history import schema
from herdline.history.farm_history import Tx
from herdline.history.readings import reading_rows
from herdline.history.readings.track_codec import decode
from herdline.history.readings.tracks import ACCELERATION, RECORDS_PER_PASS

ACTIVITY_KINDS = (kinds.ACTIVITY, kinds.BUDGETS)
"""What tags report, and the time budgets that come from collars."""
_PERIODS = PERIOD_S_MAX + 1


def last_seen(tx: Tx, kind: Kind, among: Ints | None = None) -> pl.DataFrame:
    """source_id, last_seen_us and period_us: the end and the length of each source's last reading."""
    # The log is read first, so that a compaction between the two queries hides nothing.
    logged = _logged(tx) if kind is kinds.ACCELERATION else []
    table = ACCELERATION.segments if kind is kinds.ACCELERATION else schema.readings[kind]
    c, sources = table.c, schema.sources
    reach: ColumnElement[int] = c.last_us if kind is kinds.ACCELERATION else c.time_us
    if kind.has_period:
        # A search of the index gives one number, so the end's milliseconds and the period share it.
        period_s = cast(c.period_s, BigInteger)
        reach = (c.time_us // 1000 + period_s * 1000) * _PERIODS + period_s
    newest = tx.select(table, reach).where(c.source_id == sources.c.id).order_by(c.time_us.desc()).limit(1)
    query = tx.select(sources, sources.c.id.label("source_id"), newest.scalar_subquery().label("reach"))
    query = query.where(sources.c.subject.in_([subject.value for subject in kind.subjects]))
    stored = tx.frame(query if among is None else query.where(tx.among(sources.c.id, among))).drop_nulls()
    found = pl.concat([stored, *logged]).group_by("source_id").max()
    if not kind.has_period:
        return found.select("source_id", last_seen_us="reach", period_us=pl.lit(0, pl.Int64))
    both = pl.col("reach")
    return found.select(
        "source_id", last_seen_us=both // _PERIODS * 1000, period_us=both % _PERIODS * SECOND_US
    )


def newest_us(tx: Tx, herd: Herd, of_kinds: Iterable[Kind], ids: Ints) -> Ints:
    """The last moment of each of these animals' readings of some kinds, or 0."""
    sent, sources = (
        {name.partition(".")[0] for name in tx.state.columns},
        herd.sources_of(Subject.ANIMAL, ids),
    )
    found_us = np.zeros(len(herd.names[Subject.ANIMAL]), np.int64)
    for kind in (kind for kind in of_kinds if kind.name in sent):
        seen = last_seen(tx, kind, sources)
        last_us = seen["last_seen_us"].to_numpy() - (seen["period_us"].to_numpy() > 0)
        np.maximum.at(found_us, herd.subject_of(seen["source_id"].to_numpy(), last_us).clip(0), last_us)
    return found_us[ids]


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
        found.append(pl.DataFrame({"source_id": last.source.astype(np.int64), "reach": last.time_us}))
    return found


def coverage(tx: Tx, kind: Kind, sources: Ints, ends_us: Ints) -> pl.DataFrame:
    """source_id, readings and coverage, in the 24 hours up to each source's end.

    A reading covers the part of its period that is in them, and one with no period the hour that it is in.
    """
    stored = kinds.BUDGETS if kind is kinds.ACCELERATION else kind
    names = ["collar_coverage"] if stored is kinds.BUDGETS else []
    last_us = int(ends_us.max(initial=0))
    first_us = int(ends_us.min(initial=last_us)) - DAY_US - PERIOD_S_MAX * SECOND_US * stored.has_period
    rows = pl.DataFrame(reading_rows.numbers(tx, stored, names, sources, first_us, last_us))
    rows = rows.cast({"source_id": pl.Int64}).join(
        pl.DataFrame({"source_id": sources, "end_us": ends_us}), "source_id"
    )
    # In hours from the start. Polars counts in 32 bits, which an hour's microseconds would overflow.
    start_h = (pl.col("time_us") - pl.col("end_us") + DAY_US) / HOUR_US
    period_h = pl.col("period_s") / 3600
    inside_h = (start_h + period_h).clip(0, 24) - start_h.clip(0, 24)
    covered_h = (
        pl.col("collar_coverage").sum()
        if names
        else inside_h.sum() + start_h.floor().filter(period_h == 0).n_unique()
    )
    rows = rows.filter(start_h.is_between(0, 24, "left") | (inside_h > 0))
    return rows.group_by("source_id").agg(readings=pl.len(), coverage=(covered_h / 24).round(6).clip(0, 1))
