"""Each device's newest battery level."""

from collections.abc import Iterable

import polars as pl

from herdline.domain import kinds
from herdline.domain.kinds import Kind
from herdline.domain.time import DAY_US, Ints
from herdline.history import schema
from herdline.history.farm_history import Tx

LOOK_BACK_US = 7 * DAY_US
"""An older level says little of the battery now."""
_EVERY_KIND = tuple(kinds.KINDS.values())
_COLUMNS = {"source_id": pl.Int64, "time_us": pl.Int64, "battery_pct": pl.Float64}


def newest(tx: Tx, sources: Ints, end_us: int, among: Iterable[Kind] = _EVERY_KIND) -> pl.DataFrame:
    """source_id, time_us and battery_pct, for each of these sources that gave a level in the week before a time.

    It makes one index search a source, and no query at all on a farm that has never sent a level.
    """
    found, ids = [], schema.sources.c.id
    for kind in among:
        if f"{kind.name}.battery_pct" in tx.state.columns:
            table = schema.readings[kind]
            c = table.c
            last = (
                tx.select(table)
                .where(c.source_id == ids, c.battery_pct.is_not(None))
                .where(c.time_us.between(end_us - LOOK_BACK_US, end_us - 1))
                .order_by(c.time_us.desc())
                .limit(1)
            )
            values = (last.add_columns(column).scalar_subquery() for column in (c.time_us, c.battery_pct))
            found += tx.tuples(tx.select(schema.sources, ids, *values).where(tx.among(ids, sources)))
    levels = pl.DataFrame(found, _COLUMNS, orient="row").drop_nulls()
    return levels.sort("source_id", "time_us").unique("source_id", keep="last", maintain_order=True)
