"""Reading an animal's readings as if all her ids were one.

Readings are stored under the id that they gave for her, so that ids which were joined by mistake can be parted.
Yet a reading that comes again under another of her ids is a correction. So where two such twin sources have the
same key, the values that arrived later replace the earlier ones here. Merged barns have twin sources too.

A row has one time of arrival for all its values. So once a twin has corrected it, it is not written again: the
next reading under its id gets a row of its own, in a copy of its source.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import polars as pl

from herdline.domain.herd import Herd
from herdline.domain.kinds import Kind
from herdline.domain.time import Ints
from herdline.features.measures import Columns
from herdline.history import schema
from herdline.history.farm_history import Tx
from herdline.history.herd import herd_tables, herds
from herdline.history.readings import reading_rows


def numbers(
    tx: Tx, herd: Herd, kind: Kind, names: Sequence[str], sources: Ints, start_us: int, end_us: int
) -> Columns:
    """As `reading_rows.numbers`."""
    if not _may_be_twins(herd, sources):
        return reading_rows.numbers(tx, kind, names, sources, start_us, end_us)
    found = reading_rows.numbers(tx, kind, [*names, "arrived_us"], sources, start_us, end_us)
    if _may_be_twins(herd, np.unique(found["source_id"]).astype(np.int64)):
        merged = _merged(herd, pl.DataFrame(found, nan_to_null=True), ["time_us", "period_s"])
        found = {name: merged[name].to_numpy(writable=True) for name in found}
    return {name: column for name, column in found.items() if name != "arrived_us"}


def table(tx: Tx, kind: Kind, sources: Ints, start_us: int, end_us: int) -> pl.DataFrame:
    """As `reading_rows.table`."""
    found, herd = reading_rows.table(tx, kind, sources, start_us, end_us), herds.load(tx)
    if not _may_be_twins(herd, found["source_id"].unique().to_numpy()):
        return found
    key = schema.readings[kind].primary_key.columns.keys()[1:]
    rows = _with_arrival(tx, kind, found.columns, sources, start_us, end_us)
    return _merged(herd, rows, key[1:]).select(found.columns).sort(key)


def behind(tx: Tx, kind: Kind, rows: pl.DataFrame) -> pl.DataFrame:
    """The stored rows that make up these rows of `table`, with those that they corrected."""
    herd, own, time_us = herds.load(tx), rows["source_id"].to_numpy(), rows["time_us"].to_numpy()
    sources = np.union1d(own, of(herd, own))
    stored = reading_rows.table(tx, kind, sources, int(time_us.min()), int(time_us.max()) + 1)
    return _with_twins(herd, stored).join(_with_twins(herd, rows), _same(kind), "semi").drop("twins")


def of(herd: Herd, sources: Ints) -> Ints:
    """Those of these sources that have twins, and their twins."""
    groups = herd.twin_group[sources]
    return np.flatnonzero(np.isin(herd.twin_group, groups[groups >= 0]))


def place(tx: Tx, kind: Kind, rows: pl.DataFrame) -> pl.DataFrame:
    """Rows that are about to be stored, each with the `source_id` under which it will count as the latest."""
    herd, time_us = herds.load(tx), rows["time_us"].to_numpy()
    if not len(twins := of(herd, rows["source_id"].to_numpy())):
        return rows
    stored = _with_arrival(tx, kind, rows.columns, twins, int(time_us.min()), int(time_us.max()) + 1)
    if stored["source_id"].n_unique() < 2:
        return rows
    same = _same(kind)
    values = [name for name in rows.columns if name not in (*same, "source_id")]
    new = _with_twins(herd, rows).with_row_index("place").cast(stored.drop("arrived_us").schema)
    stored = _with_twins(herd, stored).join(new, same, "semi").sort("arrived_us", "source_id")
    # The order does not matter where all values agree, and one batch with two of her ids has none.
    both = pl.concat([stored, new], how="diagonal").group_by(same)
    disputed = both.agg(differ=pl.any_horizontal(pl.col(values).drop_nulls().n_unique() > 1)).filter("differ")
    new = new.filter(pl.col("source_id").n_unique().over(same) == 1).join(disputed, same, "semi")
    new = new.join(stored.group_by(same).agg(written="source_id"), same)
    if new.is_empty():
        return rows
    source = rows["source_id"].to_numpy().copy()
    source[new["place"].to_numpy()] = _free_copies(tx, new["source_id"].to_list(), new["written"].to_list())
    return rows.with_columns(source_id=source)


def _same(kind: Kind) -> list[str]:
    """The columns of `_with_twins` in which two rows of one reading agree."""
    return ["twins", *schema.readings[kind].primary_key.columns.keys()[2:]]


def _free_copies(tx: Tx, sources: list[int], written: list[list[int]]) -> list[int]:
    """For each row, its source or a copy of it: the last of those that have `written` its key, or one that has not."""
    alike, copies, chosen = herds.load(tx).sources.rows(), defaultdict[tuple, list[int]](list), []
    for number, row in enumerate(alike):
        copies[row].append(number)
    count = len(alike)
    for source, (*earlier, last) in zip(sources, written, strict=True):
        own = copies[alike[source]]
        if not (free := [last] if last in own else [copy for copy in own if copy not in earlier]):
            own += (free := [len(alike)])
            alike.append(alike[source])
        chosen.append(free[0])
    herds.check_room(len(alike), "sources")
    added = pl.DataFrame(alike[count:], herds.load(tx).sources.schema, orient="row")
    herd_tables.put(tx, schema.sources, added.with_columns(id=np.arange(count, len(alike))))
    return chosen


def _with_arrival(
    tx: Tx, kind: Kind, names: Sequence[str], sources: Ints, start_us: int, end_us: int
) -> pl.DataFrame:
    stored = schema.readings[kind]
    within = tx.among(stored.c.source_id, sources), stored.c.time_us >= start_us, stored.c.time_us < end_us
    return tx.frame(tx.select(stored, *names, "arrived_us").where(*within))


def _may_be_twins(herd: Herd, sources: Ints) -> bool:
    groups = herd.twin_group[sources[sources < len(herd.sources)]]
    groups = groups[groups >= 0]
    return len(np.unique(groups)) < len(groups)


def as_one(herd: Herd, source: Ints, time_us: Ints) -> Ints:
    """A number for each reading, which is the same for those of one source or of its twins."""
    group = herd.twin_group[source]
    of_twins = group * (herds.IDS_MAX + 2) + herd.subject_of(source, time_us) + 1
    return np.where(group >= 0, of_twins, -1 - source)


def _with_twins(herd: Herd, rows: pl.DataFrame) -> pl.DataFrame:
    source, time_us = rows.select("source_id", "time_us").cast(pl.Int64).to_numpy().T
    return rows.with_columns(twins=as_one(herd, source, time_us))


def _merged(herd: Herd, rows: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    rows, same = _with_twins(herd, rows), ["twins", *key]
    repeated = rows.select(same).is_duplicated()
    last = (
        rows.filter(repeated).sort("arrived_us", "source_id").group_by(same).agg(pl.all().drop_nulls().last())
    )
    return pl.concat([rows.filter(~repeated), last.select(rows.columns)])
