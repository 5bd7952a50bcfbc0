"""Acceleration and behavior that a person imported or restored, which outlast the live stream's."""

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import BigInteger, Connection, func, select, union_all

from herdline.domain.records import Spans
from herdline.domain.time import SECOND_US, Ints
from herdline.history import schema
from herdline.history.corrections.import_tables import imported_spans
from herdline.history.farm_history import Tx

restored = schema.farm_table("restored_recordings", schema.required("last_us", BigInteger))
"""The newest record that a farm's tracks held when it was last restored."""


def note_restored(connection: Connection) -> None:
    """Mark all that every farm's tracks now hold."""
    tables = (schema.track_log, *schema.track_segments.values())
    records = union_all(*(select(table.c.farm_id, table.c.last_us) for table in tables)).subquery()
    newest = select(records.c.farm_id, func.max(records.c.last_us)).group_by(records.c.farm_id)
    connection.execute(restored.delete())
    connection.execute(restored.insert().from_select(["farm_id", "last_us"], newest))


def restored_until_us(tx: Tx) -> int:
    return tx.run(tx.select(restored, "last_us")).scalar() or 0


def imported(tx: Tx, source: Ints, first_us: Ints, last_us: Ints) -> NDArray[np.bool_]:
    """Whether an import that still stands put acceleration into each of these stretches of a source."""
    query = tx.select(imported_spans, "source_id", "start_us", "end_us")
    rows = tx.tuples(query.where(tx.among(imported_spans.c.source_id, np.unique(source))))
    # A second of behavior is dated at its start, which may be just before its first sample.
    spans = Spans(*np.array(rows, np.int64).reshape(-1, 3).T)
    return spans.overlap(source, first_us, last_us + SECOND_US - 1)
