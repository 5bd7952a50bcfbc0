"""Removing the values of one of a farm's own variables, and leaving those of its others."""

import numpy as np
import polars as pl

from herdline.domain.records import Spans
from herdline.domain.selection import Selection
from herdline.history import schema
from herdline.history.corrections import journal_rows, removed
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.readings import own_values
from herdline.pipeline.corrections import aftermath
from herdline.pipeline.task import Surroundings


def remove(
    tx: Tx, around: Surroundings, selection: Selection, variable: str, preview: bool
) -> tuple[Spans, int]:
    """Returns as `removal.find` does."""
    kind, ranges = selection.kind, list(selection.spans(herds.load(tx)).by_range())
    found = [row for some in ranges for row in own_values.extents(tx, kind, variable, *some)]
    source, first_us, last_us, counts = np.array(found, np.int64).reshape(-1, 4).T
    spans = Spans(source, first_us, last_us + 1)

    def gone(rows: pl.DataFrame) -> pl.Series:
        time_us = rows["time_us"].to_numpy()
        within = spans.overlap(rows["source_id"].to_numpy(), time_us, time_us)
        return pl.Series(within) & (rows["variable"] == variable)

    if len(spans) and not preview:
        for some in ranges:
            own_values.delete(tx, kind, variable, *some)
        journal_rows.forget(tx, schema.readings[kind], int(first_us.min()), int(last_us.max()) + 1, gone)
        removed.note(tx, kind, spans, variable)
        aftermath.of_readings(tx, around, kind, spans)
    return spans, int(counts.sum())
