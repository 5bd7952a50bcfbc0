"""The tables of a farm's herd, and a log of the rows that each change touched.

Every process keeps these tables in memory. By the log it reads only what has changed, not the whole herd.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from sqlalchemy import JSON, BigInteger, Column, Index, Integer, Table, Text

from herdline.domain.time import HOUR_US
from herdline.history.farm_history import Tx
from herdline.history.schema import assignments, farm_table, key, required, sources, stays, subjects

Stored = Mapping[str, pl.DataFrame]

animal_ids = farm_table(
    "animal_ids", key("name", Text), required("animal_id", Integer), Column("replaced_us", BigInteger)
)
"""Animals' ids beside their name and their tag. One with `replaced_us` was its tag or its name until then."""

former_ids = farm_table(
    "former_ids", key("name", Text), key("until_us", BigInteger), required("animal_id", Integer)
)
"""Whom a number stood for before it was given to another animal."""

_log = farm_table(
    "herd_changes",
    key("from_revision", BigInteger),
    required("to_revision", BigInteger),
    required("made_us", BigInteger),
    required("touched", JSON),
    Index("herd_changes_made", "farm_id", "made_us"),
    blobs=True,
)

# Subjects come last: their ids only grow, so reading what points at them first is whole without a snapshot.
TABLES = {
    assignments: "device",
    stays: "animal_id",
    former_ids: "name",
    animal_ids: "name",
    sources: "id",
    subjects: "id",
}
"""Each with the column by which its changed rows are read again."""
_LOG_KEPT_US, _LOGGED_ROWS_MAX, _FOLLOWED_MAX = HOUR_US, 2000, 50
"""Past any of these, reading the whole herd is as quick."""


def put(tx: Tx, table: Table, rows: pl.DataFrame | Mapping[str, Any], keep: bool = False) -> bool:
    """Insert or update rows, as `Tx.upsert` does; say whether that changed anything."""
    rows = pl.DataFrame(rows)
    if not (len(rows) and tx.upsert(table, rows, keep)):
        return False
    _touched(tx, table, rows)
    return True


def drop(tx: Tx, table: Table, rows: pl.DataFrame) -> None:
    """Delete the rows that have these keys."""
    if len(rows):
        tx.delete_rows(table, rows.select(_key(table)))
        _touched(tx, table, rows)


def new_revision(tx: Tx) -> None:
    """Say that any row may have changed, so that every process reads the whole herd."""
    _log_change(tx, None)


def _touched(tx: Tx, table: Table, rows: pl.DataFrame) -> None:
    _log_change(tx, {table.name: rows[TABLES[table]].to_list()} if len(rows) <= _LOGGED_ROWS_MAX else None)


def _log_change(tx: Tx, touched: dict[str, list[Any]] | None) -> None:
    # A random number keeps a herd that was read in a rolled-back transaction from ever matching again.
    after = int(np.random.default_rng().integers(1, 2**53))
    tx.run(tx.delete(_log).where(_log.c.made_us < tx.now_us - _LOG_KEPT_US))
    tx.insert(
        _log, from_revision=tx.state.herd_revision, to_revision=after, made_us=tx.now_us, touched=touched
    )
    tx.state.herd_revision = after


def read(tx: Tx) -> Stored:
    return {table.name: _rows(tx, table).sort(_key(table)) for table in TABLES}


def caught_up(tx: Tx, stored: Stored, revision: int) -> Stored | None:
    """The tables of an earlier revision at the present one; None if the log does not reach from there."""
    touched = defaultdict[str, list[Any]](list)
    for _ in range(_FOLLOWED_MAX):
        entry = _entry(tx, revision)
        if not (entry and entry.touched):
            return None
        for name, values in entry.touched.items():
            touched[name] += values
        if (revision := entry.to_revision) == tx.state.herd_revision:
            break
    else:
        return None
    patched = dict(stored)
    for table, column in TABLES.items():
        if values := touched[table.name]:
            fresh = _rows(tx, table, tx.among(table.c[column], values))
            kept = stored[table.name].filter(~pl.col(column).is_in(values))
            patched[table.name] = pl.concat([kept, fresh]).sort(_key(table))
    # A read holds no snapshot. Rows that were written meanwhile may point at subjects that it has not read.
    return None if _entry(tx, revision) else patched


def _entry(tx: Tx, revision: int) -> Any:
    return tx.run(tx.select(_log, "to_revision", "touched").where(_log.c.from_revision == revision)).first()


def _rows(tx: Tx, table: Table, *conditions: Any) -> pl.DataFrame:
    return tx.frame(tx.select(table, *table.c.keys()[1:]).where(*conditions))


def _key(table: Table) -> list[str]:
    return table.primary_key.columns.keys()[1:]
