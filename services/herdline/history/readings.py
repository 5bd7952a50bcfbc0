"""Readings of every kind but acceleration, and the rejects among them."""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl
from sqlalchemy import Select, func, literal

from herdline.domain.farm import Subject
from herdline.domain.kinds import BUDGETS, Kind
from herdline.domain.readings import Reject
from herdline.domain.time import Ints
from herdline.features.measures import VISIT_KINDS, VISITS, Columns
from herdline.history import herds, schema
from herdline.history.farm_history import Tx

REJECTS_KEPT = 10_000


def with_sources(tx: Tx, kind: Kind, table: pl.DataFrame) -> pl.DataFrame:
    """The table with `source_id` in place of names, registering whatever is new."""
    if len(kind.subjects) > 1:
        of_barn = pl.col("animal").is_null() & pl.col("barn").is_not_null()
        parts = [(Subject.ANIMAL, table.filter(~of_barn)), (Subject.BARN, table.filter(of_barn))]
    else:
        parts = [(kind.subjects[0], table)]
    resolved = []
    for subject, part in parts:
        name = pl.lit("") if subject is Subject.FARM else pl.col(subject.value).fill_null("")
        part = part.with_columns(pl.col("device").fill_null(""), name=name)
        named = part.select("name", "device").unique(maintain_order=True)
        named = named.with_columns(source_id=herds.register_sources(tx, subject, named.rows()))
        resolved.append(part.join(named, on=["name", "device"], maintain_order="left"))
    return pl.concat(resolved).drop("row", "name", *kind.id_columns)


def save(tx: Tx, kind: Kind, table: pl.DataFrame) -> bool:
    """Store rows that have a `source_id`; say whether anything changed.

    The same key again replaces the values that it carries. A time budget replaces its whole row.
    """
    stored = schema.readings[kind]
    key = [column.name for column in stored.primary_key][1:]
    if kind is not BUDGETS:
        table = table.select(column for column in table if column.null_count() < len(table))
    table = table.sort(key, maintain_order=True)
    if table.select(pl.struct(key).rle_id().last()).item() + 1 < len(table):
        table = table.group_by(key, maintain_order=True).agg(pl.all().drop_nulls().last())
    if not tx.upsert(stored, table, keep=kind is not BUDGETS, arrived_us=tx.now_us):
        return False
    sent = {name for name in table.columns if name not in key and table[name].null_count() < len(table)}
    if kind in VISIT_KINDS and table["period_s"].min() == 0:
        sent.add(VISITS)
    tx.state.columns = sorted({*tx.state.columns, *(f"{kind.name}.{name}" for name in sent)})
    tx.revise()
    return True


def numbers(tx: Tx, kind: Kind, names: Sequence[str], sources: Ints, start_us: int, end_us: int) -> Columns:
    period = "period_s" if kind.has_period else literal(0)
    query = tx.select(schema.readings[kind], "source_id", "time_us", period, *names)
    rows = tx.tuples(_within(tx, query, kind, sources, start_us, end_us))
    values = np.array(rows, np.float64).reshape(-1, 3 + len(names))
    return dict(zip(("source_id", "time_us", "period_s", *names), values.T, strict=True))


def table(tx: Tx, kind: Kind, sources: Ints, start_us: int, end_us: int) -> pl.DataFrame:
    stored = schema.readings[kind]
    names = [column.name for column in stored.c if column.name not in ("farm_id", "arrived_us")]
    found = tx.frame(_within(tx, tx.select(stored, *names), kind, sources, start_us, end_us))
    return found.sort([column.name for column in stored.primary_key][1:])


def first_times(tx: Tx, kind: Kind, sources: Ints, start_us: int, end_us: int, limit: int) -> Ints:
    query = _within(tx, tx.select(schema.readings[kind], "time_us"), kind, sources, start_us, end_us)
    return np.array(tx.tuples(query.order_by("time_us").limit(limit)), np.int64).ravel()


def extents(tx: Tx, kind: Kind, sources: Ints, start_us: int, end_us: int) -> pl.DataFrame:
    """source_id, first_us, last_us and count, for each source with a reading in the range."""
    time_us = schema.readings[kind].c.time_us
    summary = (
        func.min(time_us).label("first_us"),
        func.max(time_us).label("last_us"),
        func.count().label("count"),
    )
    query = tx.select(schema.readings[kind], "source_id", *summary).group_by("source_id")
    return tx.frame(_within(tx, query, kind, sources, start_us, end_us))


def extent_us(tx: Tx, kinds: Collection[Kind]) -> tuple[int, int] | None:
    tables = (schema.readings[kind] for kind in kinds)
    found = [tx.run(tx.select(t, func.min(t.c.time_us), func.max(t.c.time_us))).one() for t in tables]
    times = [time_us for pair in found for time_us in pair if time_us is not None]
    return (min(times), max(times)) if times else None


def _within(tx: Tx, query: Select, kind: Kind, sources: Ints, start_us: int, end_us: int) -> Select:
    c = schema.readings[kind].c
    return query.where(tx.among(c.source_id, sources), c.time_us >= start_us, c.time_us < end_us)


def save_rejects(tx: Tx, rejects: Sequence[tuple[str, Reject]]) -> None:
    """Keep the newest rejects, each with the place that it came from."""
    if not rejects:
        return
    rejects = rejects[-REJECTS_KEPT:]
    rows = {
        "sequence": np.arange(len(rejects)) + tx.next_sequence(len(rejects)),
        "place": [place for place, _ in rejects],
        **{name: [getattr(reject, name) for _, reject in rejects] for name in ("kind", "row", "reason")},
    }
    stored = schema.rejects
    tx.upsert(stored, rows, arrived_us=tx.now_us)
    oldest = tx.select(stored, "sequence").order_by(stored.c.sequence.desc()).offset(REJECTS_KEPT).limit(1)
    tx.run(tx.delete(stored).where(stored.c.sequence <= oldest.scalar_subquery()))
