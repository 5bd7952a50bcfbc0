"""How many seconds each collar spent on each behavior lately, so that its hour closes with no rereading.

The counts are of the behavior track's segments, and change with them. They are by the quarter of an hour,
since every time zone's hours begin on one.
"""

import io

import numpy as np
import polars as pl
from sqlalchemy import BigInteger, LargeBinary

from herdline.domain.predictions import Second
from herdline.domain.records import Records, Spans, same_instant
from herdline.domain.time import FOREVER_US, HOUR_US, MINUTE_US, Ints
from herdline.history.farm_history import Tx
from herdline.history.readings.tracks import BEHAVIOR
from herdline.history.schema import farm_table, key, required

_QUARTER_US = 15 * MINUTE_US
_KEPT_US = 3 * HOUR_US
_KEY = ("source", "time_us", "version", "label")
_SUMS = ("seconds", "vm_milli_g", "delta_vm_milli_g")

table = farm_table("behavior_counts", key("time_us", BigInteger), required("data", LargeBinary), blobs=True)
"""`data` is a quarter's counts as an Arrow file."""


def count(seconds: Records) -> pl.DataFrame:
    """For each source, quarter, model version and label: its seconds, and the sums of their VM and ΔVM."""
    quarter_us, values = seconds.time_us // _QUARTER_US * _QUARTER_US, seconds.values
    keys = seconds.source, quarter_us, values[:, Second.VERSION], values[:, Second.LABEL]
    sums = np.ones(len(seconds)), values[:, Second.VM_MILLI_G], values[:, Second.DELTA_VM_MILLI_G]
    columns = (*keys, *(column.astype(np.int32) for column in sums))
    return _total([pl.DataFrame(dict(zip((*_KEY, *_SUMS), columns, strict=True)))])


def counted_from_us(tx: Tx) -> int:
    return tx.state.counted_from_us or FOREVER_US


def read(tx: Tx, spans: Spans) -> pl.DataFrame:
    """The counts of the whole track, log included, in whole quarters from `counted_from_us` on.

    They hold only if the farm's `segments_version` is the same after this call as before it.
    """
    logged = BEHAVIOR.in_log(tx, spans)
    again = logged[logged.time_us <= tx.state.settled_until_us.get(BEHAVIOR.name, -1)]
    replaced = BEHAVIOR.in_segments(tx, Spans.of(again, HOUR_US))
    stored = _stored(tx, int(spans.start_us.min(initial=FOREVER_US)), int(spans.end_us.max(initial=0)))
    source, time_us = stored["source"].to_numpy(), stored["time_us"].to_numpy()
    own = stored.filter(spans.overlap(source, time_us, time_us))
    return _total([own, count(logged), _minus(count(replaced[same_instant(replaced, again)]))])


def update(tx: Tx, added: Records, removed: Records) -> None:
    """Segments with these records have been written, in place of those."""
    state = tx.state
    # Segments from before the counting began stay uncounted.
    start_us = state.counted_from_us or state.settled_until_us.get(BEHAVIOR.name, 0) + _QUARTER_US
    start_us = max(start_us, int(added.time_us.max()) - _KEPT_US) // _QUARTER_US * _QUARTER_US
    if start_us > state.counted_from_us:
        tx.run(tx.delete(table).where(table.c.time_us < start_us))
        state.counted_from_us = start_us
    added, removed = (records[records.time_us >= start_us] for records in (added, removed))
    if len(added):
        change = pl.concat([count(added), _minus(count(removed))])
        quarters = change["time_us"].unique().to_numpy()
        _save(tx, quarters, _total([_stored(tx, int(quarters.min()), int(quarters.max()) + 1), change]))


def recount(tx: Tx, sources: Ints) -> None:
    """Some of these sources' records have been erased."""
    if len(stored := _stored(tx, counted_from_us(tx), FOREVER_US)):
        left = BEHAVIOR.in_segments(tx, Spans.between(sources, counted_from_us(tx), FOREVER_US))
        others = stored.filter(~np.isin(stored["source"].to_numpy(), sources))
        _save(tx, stored["time_us"].unique().to_numpy(), pl.concat([others, count(left)]))


def _stored(tx: Tx, start_us: int, end_us: int) -> pl.DataFrame:
    query = tx.select(table, "data").where(table.c.time_us >= start_us, table.c.time_us < end_us)
    found = [pl.read_ipc(io.BytesIO(data)) for (data,) in tx.tuples(query)]
    return pl.concat(found) if found else count(Records.empty(len(Second)))


def _save(tx: Tx, quarters: Ints, counts: pl.DataFrame) -> None:
    each = (counts.filter(pl.col("time_us") == time_us) for time_us in quarters.tolist())
    data = [own.write_ipc(None, compression="lz4").getvalue() for own in each]
    tx.upsert(table, {"time_us": quarters, "data": data})


def _total(parts: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(parts).group_by(_KEY).sum().filter(pl.col("seconds") != 0)


def _minus(counts: pl.DataFrame) -> pl.DataFrame:
    return counts.with_columns(-pl.col(*_SUMS))
