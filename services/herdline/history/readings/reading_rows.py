"""Readings of every kind but acceleration, and the rejects among them."""

from collections.abc import Collection, Sequence
from functools import cache
from itertools import compress, pairwise, repeat
from typing import TypeVar

import numpy as np
import polars as pl
from sqlalchemy import Delete, Select, bindparam, func, literal, select

from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY
from herdline.domain.kinds import BUDGETS, WEIGHTS, Kind
from herdline.domain.readings import Reject
from herdline.domain.records import Spans
from herdline.domain.time import DAY_US, HOUR_US, Ints
from herdline.features.measures import VISIT_KINDS, VISITS, Columns
from herdline.history import dialect, schema
from herdline.history.corrections import journal, journal_rows
from herdline.history.dialect import among
from herdline.history.farm_history import Tx, own
from herdline.history.herd import herd_summary, herds

_Query = TypeVar("_Query", Select, Delete)
REJECTS_KEPT = 10_000
_STRETCHES_US = (2 * HOUR_US, 2 * DAY_US, 50 * DAY_US)


def with_sources(tx: Tx, kind: Kind, table: pl.DataFrame) -> pl.DataFrame:
    """The table with `source_id` in place of names, registering whatever is new.

    Most batches have a row or two, and each Polars query costs more than storing one, so this makes none.
    """
    columns = table.to_dict()
    del columns["row"]
    ids = {name: columns.pop(name) for name in kind.id_columns}
    rows = {kind.subjects[0]: np.ones(len(table), bool)}
    if len(kind.subjects) > 1:
        of_barn = ids["animal"].is_null().to_numpy() & ids["barn"].is_not_null().to_numpy()
        rows = {Subject.ANIMAL: ~of_barn, Subject.BARN: of_barn}
    source, devices = np.zeros(len(table), np.int64), ids["device"].to_list()
    for subject, chosen in rows.items():
        names = ids[subject.value].to_list() if subject.value in ids else repeat(None)
        named = list(compress(zip(names, devices, strict=False), chosen.tolist()))
        distinct = dict.fromkeys(named)
        found = herds.register_sources(tx, subject, [(name or "", device or "") for name, device in distinct])
        source_of = dict(zip(distinct, found.tolist(), strict=True))
        source[chosen] = [source_of[pair] for pair in named]
    return pl.DataFrame([*columns.values(), pl.Series("source_id", source)])


def save(tx: Tx, kind: Kind, table: pl.DataFrame, arrived_us: int = 0) -> bool:
    """Store rows that have a `source_id`; say whether anything changed.

    The same key again replaces the values that it carries. A time budget replaces its whole row.
    """
    stored = schema.readings[kind]
    key = [column.name for column in stored.primary_key][1:]
    if len(table) > 1:
        table = table.sort(key, maintain_order=True)
        if table.select(pl.struct(key).rle_id().last()).item() + 1 < len(table):
            table = table.group_by(key, maintain_order=True).agg(pl.all().drop_nulls().last())
    filled = {column.name for column in table if column.null_count() < len(table)}
    if tx.import_number or stored.name in tx.state.imported:
        _journal(tx, kind, table, filled)
    rows = {column.name: column.to_list() for column in table if column.name in filled or kind is BUDGETS}
    if not tx.upsert(stored, rows, keep=kind is not BUDGETS, arrived_us=arrived_us or tx.now_us):
        return False
    sent = filled.difference(key)
    if kind in VISIT_KINDS and 0 in rows["period_s"]:
        sent.add(VISITS)
    tx.state.columns = sorted({*tx.state.columns, *(f"{kind.name}.{name}" for name in sent)})
    if kind is WEIGHTS:
        ids = herds.load(tx).subject_of(table["source_id"].to_numpy(), table["time_us"].to_numpy())
        herd_summary.note_weighings(tx, ids[ids != NOBODY])
    tx.revise(min(rows["time_us"]), max(rows["time_us"]))
    return True


def _journal(tx: Tx, kind: Kind, table: pl.DataFrame, filled: set[str]) -> None:
    """Note an import's rows, or the rows of another write that may replace an import's values."""
    stored, time_us = schema.readings[kind], table["time_us"].to_numpy()
    if not (tx.import_number or journal.meets_an_import(tx, stored.name, time_us.min(), time_us.max())):
        return
    before = near(tx, kind, table, sorted(filled))
    if not tx.import_number:
        if before.is_empty():
            return
        table = table.join(before, journal_rows.key_names(stored), "semi")
    if len(table):
        entry = journal_rows.of_upsert(stored, table.select(sorted(filled)), before)
        journal.add(tx, stored.name, int(time_us.min()), int(time_us.max()), journal_rows.encode(entry))


def near(tx: Tx, kind: Kind, rows: pl.DataFrame, names: Sequence[str] = ()) -> pl.DataFrame:
    """The stored rows, just as they are stored, that have the sources of these and lie among their times."""
    stored, time_us = schema.readings[kind], rows["time_us"].to_numpy()
    query, sources = (
        tx.select(stored, *(names or journal_rows.column_names(stored))),
        rows["source_id"].unique().to_numpy(),
    )
    return tx.frame(_within(tx, query, kind, sources, int(time_us.min()), int(time_us.max()) + 1))


def delete(tx: Tx, kind: Kind, spans: Spans) -> None:
    stored = schema.readings[kind]
    for sources, start_us, end_us in spans.by_range():
        tx.run(_within(tx, tx.delete(stored), kind, sources, start_us, end_us))


def drop_empty_columns(tx: Tx, kind: Kind) -> bool:
    """Take from the farm's `columns` those of this kind that have no value left; say whether there were any."""
    stored, prefix, count = schema.readings[kind], f"{kind.name}.", len(tx.state.columns)
    for name in [column.removeprefix(prefix) for column in tx.state.columns if column.startswith(prefix)]:
        filled = stored.c.period_s == 0 if name == VISITS else stored.c[name].is_not(None)
        if not tx.tuples(tx.select(stored, "time_us").where(filled).limit(1)):
            tx.state.columns.remove(prefix + name)
    return len(tx.state.columns) < count


def numbers(tx: Tx, kind: Kind, names: Sequence[str], sources: Ints, start_us: int, end_us: int) -> Columns:
    given = {"farm": tx.farm.id, "sources": sources.tolist(), "start_us": start_us, "end_us": end_us}
    values = dialect.numbers(tx.connection, _numbers(kind, tuple(names)), given)
    return dict(zip(("source_id", "time_us", "period_s", *names), values, strict=True))


@cache
def _numbers(kind: Kind, names: tuple[str, ...]) -> Select:
    c = schema.readings[kind].c
    period = c.period_s if kind.has_period else literal(0)
    return select(c.source_id, c.time_us, period, *(c[name] for name in names)).where(
        own(schema.readings[kind]),
        among(c.source_id, "sources"),
        c.time_us >= bindparam("start_us"),
        c.time_us < bindparam("end_us"),
    )


def table(tx: Tx, kind: Kind, sources: Ints, start_us: int, end_us: int) -> pl.DataFrame:
    stored = schema.readings[kind]
    names = [column.name for column in stored.c if column.name not in ("farm_id", "arrived_us")]
    found = tx.frame(_within(tx, tx.select(stored, *names), kind, sources, start_us, end_us))
    return found.sort([column.name for column in stored.primary_key][1:])


def first_times(tx: Tx, kind: Kind, sources: Ints, start_us: int, end_us: int, limit: int) -> Ints:
    """No index is by time, so a search sorts its whole range. Short stretches come first, and one often does."""
    found: list[tuple[int]] = []
    query = tx.select(schema.readings[kind], "time_us").order_by("time_us")
    edges_us = [start_us + span_us for span_us in _STRETCHES_US if start_us and start_us + span_us < end_us]
    for stretch in pairwise((start_us, *edges_us, end_us)):
        found += tx.tuples(_within(tx, query.limit(limit - len(found)), kind, sources, *stretch))
        if len(found) == limit:
            break
    return np.array(found, np.int64).ravel()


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


def _within(tx: Tx, query: _Query, kind: Kind, sources: Ints, start_us: int, end_us: int) -> _Query:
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
        **{
            name: [getattr(reject, name) for _, reject in rejects]
            for name in ("kind", "row", "reason", "animal", "barn", "device", "time_us")
        },
    }
    stored = schema.rejects
    tx.upsert(stored, rows, arrived_us=tx.now_us)
    oldest = tx.select(stored, "sequence").order_by(stored.c.sequence.desc()).offset(REJECTS_KEPT).limit(1)
    tx.run(tx.delete(stored).where(stored.c.sequence <= oldest.scalar_subquery()))
