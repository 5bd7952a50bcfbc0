"""Storing checked readings, with marks for all that they make due, in one transaction."""

from collections.abc import Callable

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY
from herdline.domain.kinds import Kind
from herdline.domain.readings import Readings, Signal
from herdline.domain.records import Records, merge
from herdline.domain.time import SECOND_US
from herdline.history.corrections import journal_herd, journal_samples
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.readings import (
    own_values,
    reading_changes,
    reading_rows,
    twin_sources,
    unstated_periods,
)
from herdline.history.readings.tracks import ACCELERATION, RECORDS_PER_PASS
from herdline.pipeline.corrections import herd_edits
from herdline.pipeline.schedule import Schedule
from herdline.runtime import telemetry


def store(tx: Tx, schedule: Schedule, batch: Readings, logged: Callable[[Tx, int, Records], None]) -> None:
    """`logged` is told of each new row of acceleration, with the number of the row before it."""
    if kinds.ANIMALS in batch.tables:
        with journal_herd.watching(tx, batch.tables[kinds.ANIMALS]):
            herd_edits.save_animals(tx, schedule, batch.tables[kinds.ANIMALS])
    for kind, table in batch.tables.items():
        if "variable" in kind.texts and not len(table := own_values.still_declared(tx, table)):
            continue
        if kind is not kinds.ANIMALS:
            rows = unstated_periods.settle(tx, kind, reading_rows.with_sources(tx, kind, table))
            store_table(tx, schedule, kind, twin_sources.place(tx, kind, rows))
    if batch.signals:
        samples = merge([_records(tx, signal) for signal in batch.signals])
        for first in range(0, len(samples), RECORDS_PER_PASS):
            before, some = tx.state.signal_sequence, samples[first : first + RECORDS_PER_PASS]
            if before <= tx.state.scored_sequence:
                tx.state.unscored_since_us = tx.arrived_us
            journal_samples.note(tx, some)
            tx.state.signal_sequence = ACCELERATION.append(tx, some)
            logged(tx, before, some)


def store_table(tx: Tx, schedule: Schedule, kind: Kind, table: pl.DataFrame) -> None:
    """Store rows that have a `source_id`."""
    before = tx.state.revision
    if not reading_rows.save(tx, kind, table):
        return
    sources, time_us = table["source_id"].to_numpy(), table["time_us"].to_numpy()
    reading_changes.add(tx, before, reading_changes.Change(kind, sources, time_us, telemetry.traceparents()))
    period_us = table["period_s"].to_numpy() * SECOND_US if kind.has_period else np.zeros_like(time_us)
    ids = herds.load(tx).subject_of(sources, time_us)
    known = ids != NOBODY
    schedule.note_readings(tx, kind, ids[known], time_us[known], period_us[known])


def _records(tx: Tx, signal: Signal) -> Records:
    sources = herds.register_sources(tx, Subject.ANIMAL, signal.wearers).astype(np.int32)
    return Records(sources[signal.wearer], signal.time_us, signal.milli_g)
