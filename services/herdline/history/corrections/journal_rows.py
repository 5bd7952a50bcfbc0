"""The journal's entries for a table, and how one is undone value by value.

An entry is a Parquet table. Beside a row's key, each value `x` has three columns: `x` as the write left it,
`x.before`, and `x.written`. Whether the row exists is a value like the others.

To undo a write, each of its values goes back to what it was before. If a later write has set the same value,
the table is left alone, and the later write inherits the `before`, for the day when it is undone in turn.
"""

import io
from collections.abc import Callable
from dataclasses import dataclass

import polars as pl
from sqlalchemy import Table

from herdline.history.corrections import journal
from herdline.history.corrections.journal import Entry
from herdline.history.farm_history import Tx

EXISTS = "exists"
_BEFORE, _WRITTEN, _OTHER = ".before", ".written", ".other"


@dataclass(frozen=True)
class Reversal:
    """The rows of a table that an undo changes."""

    deleted: pl.DataFrame
    """As they stand now."""
    restored: pl.DataFrame
    """As they will stand."""


def key_names(table: Table) -> list[str]:
    return [column.name for column in table.primary_key][1:]


def column_names(table: Table) -> list[str]:
    return [name for name in table.c.keys() if name not in ("farm_id", "arrived_us")]  # noqa: SIM118


def of_upsert(table: Table, rows: pl.DataFrame, before: pl.DataFrame) -> pl.DataFrame:
    """The entry for rows whose nulls leave the stored values alone. `before` holds any that were stored."""
    keys = key_names(table)
    before = before.select(rows.columns).with_columns(pl.lit(True).alias(EXISTS))
    rows = rows.cast(before.drop(EXISTS).schema).with_columns(pl.lit(True).alias(EXISTS))
    written = (pl.col(name).is_not_null().alias(name + _WRITTEN) for name in rows.columns if name not in keys)
    return rows.join(before, keys, "left", suffix=_BEFORE).with_columns(written)


def of_change(table: Table, before: pl.DataFrame, after: pl.DataFrame, given: pl.DataFrame) -> pl.DataFrame:
    """The entry for all that differs between two states of a table, and for the values `given` again unchanged.

    `given` has distinct keys and some of the table's columns, with nulls for what the write left out.
    """
    keys = key_names(table)
    before, after, given = (rows.with_columns(pl.lit(True).alias(EXISTS)) for rows in (before, after, given))
    given = given.cast({name: after.schema[name] for name in given.columns})
    both = after.join(before, keys, "full", suffix=_BEFORE, coalesce=True)
    both = both.join(given, keys, "left", suffix=_OTHER)
    flags = {
        name + _WRITTEN: pl.col(name).ne_missing(pl.col(name + _BEFORE))
        | ((pl.col(name) == pl.col(name + _OTHER)).fill_null(False) if name in given else False)
        for name in after.columns
        if name not in keys
    }
    both = both.with_columns(**flags).drop(pl.selectors.ends_with(_OTHER))
    return both.filter(pl.any_horizontal(list(flags)))


def encode(rows: pl.DataFrame) -> bytes:
    rows.write_parquet(buffer := io.BytesIO(), compression_level=1, statistics=False)
    return buffer.getvalue()


def decode(data: bytes, columns: list[str] | None = None) -> pl.DataFrame:
    return pl.read_parquet(data, columns=columns)


def reversal(
    tx: Tx, table: Table, entry: Entry, stored: Callable[[pl.DataFrame], pl.DataFrame], for_real: bool
) -> Reversal:
    """What undoing an entry changes. `stored` gives the present rows that have some keys, and may give more.

    With `for_real` the journal is changed to match, and the caller must `apply` the result.
    """
    keys, own = key_names(table), decode(journal.read(tx, entry))
    for later, data in journal.overlapping(tx, entry.target, entry.first_us, entry.last_us, entry.sequence):
        # Most entries that overlap in time are of other sources, which one small column shows.
        if decode(data, keys[:1]).to_series().is_in(own[keys[0]].unique().implode()).any():
            own, heir = _hand_over(keys, own, decode(data))
            if for_real and later.import_number and heir is not None:
                journal.rewrite(tx, later, encode(heir))
    if for_real:
        journal.drop(tx, entry)
    return _reversed(table, own, stored(own))


def apply(tx: Tx, table: Table, change: Reversal, **shared: int) -> None:
    tx.delete_rows(table, change.deleted.select(key_names(table)))
    if len(change.restored):
        tx.upsert(table, change.restored, False, **shared)


def forget(
    tx: Tx, table: Table, first_us: int, last_us: int, gone: Callable[[pl.DataFrame], pl.Series]
) -> None:
    """Take rows that were removed out of every entry, so that no undo brings them back."""
    for entry, data in journal.overlapping(tx, table.name, first_us, last_us):
        if (chosen := gone(decode(data, key_names(table)))).all():
            journal.drop(tx, entry)
        elif chosen.any():
            journal.rewrite(tx, entry, encode(decode(data).filter(~chosen)))


def _values(entry: pl.DataFrame) -> list[str]:
    return [name.removesuffix(_WRITTEN) for name in entry.columns if name.endswith(_WRITTEN)]


def was_written(name: str) -> pl.Expr:
    return pl.col(name + _WRITTEN)


def _hand_over(
    keys: list[str], own: pl.DataFrame, later: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    """Our entry without the values that a later one wrote too, and that one with our `before` for them."""
    if own.join(later, keys, "semi").is_empty():
        return own, None
    shared = [name for name in _values(own) if name in later]
    both = {
        name: (pl.col(name + _WRITTEN) & pl.col(name + _WRITTEN + _OTHER)).fill_null(False) for name in shared
    }
    rest = own.join(later, keys, "left", suffix=_OTHER).with_columns(
        pl.col(name + _WRITTEN) & ~both[name] for name in shared
    )
    heir = later.join(own, keys, "left", suffix=_OTHER).with_columns(
        pl.when(both[name]).then(name + _BEFORE + _OTHER).otherwise(name + _BEFORE).alias(name + _BEFORE)
        for name in shared
    )
    return rest.select(own.columns), heir.select(later.columns)


def _reversed(table: Table, own: pl.DataFrame, stored: pl.DataFrame) -> Reversal:
    keys = key_names(table)
    values = [name for name in stored.columns if name not in keys]
    stored = stored.with_columns(pl.lit(True).alias(EXISTS))
    rows = own.join(stored.rename({name: name + _OTHER for name in (*values, EXISTS)}), keys, "left")
    now = {name: pl.col(name + _OTHER) for name in (*values, EXISTS)}
    # A value that differs from what was written has since been edited, removed or expired, and stays so.
    then = now | {
        name: pl.when(pl.col(name + _WRITTEN) & now[name].eq_missing(pl.col(name)))
        .then(name + _BEFORE)
        .otherwise(now[name])
        for name in _values(own)
    }
    there, wanted = now[EXISTS].is_not_null(), then[EXISTS].is_not_null()
    goes = there & ~wanted & pl.all_horizontal(pl.lit(True), *(then[name].is_null() for name in values))
    kept = {
        name: then[name] if table.c[name].nullable else then[name].fill_null(now[name]) for name in values
    }
    differs = pl.any_horizontal(~there, *(kept[name].ne_missing(now[name]) for name in values))
    return Reversal(
        rows.filter(goes).select(*keys, **{name: now[name] for name in values}),
        rows.filter((there | wanted) & ~goes & differs).select(*keys, **kept),
    )
