"""Reading an animal's readings as if all her ids were one.

Readings are stored under the id that they gave for her, so that ids which were joined by mistake can be parted.
Yet a reading that comes again under another of her ids is a correction. So where two such twin sources have the
same key, the values that arrived later replace the earlier ones here.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from herdline.domain.herd import Herd
from herdline.domain.kinds import Kind
from herdline.domain.time import Ints
from herdline.features.measures import Columns
from herdline.history import herds, readings, schema
from herdline.history.farm_history import Tx


def numbers(tx: Tx, kind: Kind, names: Sequence[str], sources: Ints, start_us: int, end_us: int) -> Columns:
    """As `readings.numbers`."""
    if not _may_be_twins(herd := herds.load(tx), sources):
        return readings.numbers(tx, kind, names, sources, start_us, end_us)
    found = readings.numbers(tx, kind, [*names, "arrived_us"], sources, start_us, end_us)
    if _may_be_twins(herd, np.unique(found["source_id"]).astype(np.int64)):
        merged = _merged(herd, pl.DataFrame(found, nan_to_null=True), ["time_us", "period_s"])
        found = {name: merged[name].to_numpy(writable=True) for name in found}
    return {name: column for name, column in found.items() if name != "arrived_us"}


def table(tx: Tx, kind: Kind, sources: Ints, start_us: int, end_us: int) -> pl.DataFrame:
    """As `readings.table`."""
    found, herd = readings.table(tx, kind, sources, start_us, end_us), herds.load(tx)
    if not _may_be_twins(herd, found["source_id"].unique().to_numpy()):
        return found
    stored = schema.readings[kind]
    c, key = stored.c, stored.primary_key.columns.keys()[1:]
    within = tx.among(c.source_id, sources), c.time_us >= start_us, c.time_us < end_us
    rows = tx.frame(tx.select(stored, *found.columns, "arrived_us").where(*within))
    return _merged(herd, rows, key[1:]).select(found.columns).sort(key)


def _may_be_twins(herd: Herd, sources: Ints) -> bool:
    groups = herd.twin_group[sources[sources < len(herd.sources)]]
    groups = groups[groups >= 0]
    return len(np.unique(groups)) < len(groups)


def _merged(herd: Herd, rows: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    source = rows["source_id"].to_numpy().astype(np.int64)
    group = herd.twin_group[source]
    rows = rows.with_columns(
        twins=np.where(group >= 0, group, -1 - source), owner=herd.subject_of(source, rows["time_us"])
    )
    same = ["twins", "owner", *key]
    repeated = rows.select(same).is_duplicated()
    last = (
        rows.filter(repeated).sort("arrived_us", "source_id").group_by(same).agg(pl.all().drop_nulls().last())
    )
    return pl.concat([rows.filter(~repeated), last.select(rows.columns)])
