"""Removing readings. What was made from them follows, through `aftermath`."""

from dataclasses import replace

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.kinds import Kind
from herdline.domain.records import Spans
from herdline.domain.selection import Selection
from herdline.domain.time import HOUR_US
from herdline.history import schema
from herdline.history.corrections import journal_rows, journal_samples, removed
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.icar import removals as icar_removals
from herdline.history.readings import reading_rows, track_erasure
from herdline.history.readings.tracks import ACCELERATION, BEHAVIOR
from herdline.pipeline.collars.recent_motion import whole
from herdline.pipeline.corrections import aftermath
from herdline.pipeline.task import Surroundings


def find(tx: Tx, selection: Selection) -> tuple[Spans, int]:
    """Where each source has chosen readings, from its first to its last, and how many they are.

    Acceleration is counted in ten-minute stretches, since counting its samples would mean reading them all.
    """
    found, count = [], 0
    for sources, start_us, end_us in selection.spans(herds.load(tx)).by_range():
        if selection.kind is kinds.ACCELERATION:
            extents = _recorded(tx, sources, start_us, end_us)
        else:
            extents = reading_rows.extents(tx, selection.kind, sources, start_us, end_us)
        found += [(source, first_us, last_us + 1) for source, first_us, last_us, _ in extents.iter_rows()]
        count += int(extents["count"].sum())
    return Spans(*np.array(found, np.int64).reshape(-1, 3).T), count


def remove(tx: Tx, around: Surroundings, selection: Selection) -> tuple[Spans, int]:
    """Remove the chosen readings for good. Returns as `find` does."""
    kind, (spans, count) = selection.kind, find(tx, selection)
    if not len(spans):
        return spans, count
    if kind is kinds.ACCELERATION:
        track_erasure.erase_spans(tx, ACCELERATION, spans)
        journal_samples.forget(tx, spans)
        aftermath.of_samples(tx, around, whole(spans), spans)
        # A stretch ends on the ten minutes, and the collar may still be filling it.
        removed.note(
            tx, kind, replace(spans, end_us=spans.end_us.clip(max=tx.now_us))[spans.start_us < tx.now_us]
        )
        return spans, count

    def gone(rows: pl.DataFrame) -> pl.Series:
        time_us = rows["time_us"].to_numpy()
        return pl.Series(spans.overlap(rows["source_id"].to_numpy(), time_us, time_us))

    reading_rows.delete(tx, kind, spans)
    icar_removals.of_readings(tx, kind, spans, gone)
    journal_rows.forget(tx, schema.readings[kind], int(spans.start_us.min()), int(spans.end_us.max()), gone)
    removed.note(tx, kind, spans)
    aftermath.of_readings(tx, around, kind, spans)
    return spans, count


def remove_rows(tx: Tx, around: Surroundings, kind: Kind, rows: pl.DataFrame) -> None:
    """Remove these stored rows, and no other of the same source and time."""
    table, spans = schema.readings[kind], spans_of(rows)
    keys = rows.select(journal_rows.key_names(table))

    def gone(some: pl.DataFrame) -> pl.Series:
        return some.to_struct().is_in(keys.to_struct().implode())

    tx.delete_rows(table, keys)
    journal_rows.forget(tx, table, int(spans.start_us.min()), int(spans.end_us.max()), gone)
    removed.note(tx, kind, spans)
    aftermath.of_readings(tx, around, kind, spans)


def remove_events(tx: Tx, around: Surroundings, rows: pl.DataFrame) -> None:
    """As `remove_rows`, for a person, whose word also stands against a herd system that sent them."""
    keys = rows.select(journal_rows.key_names(schema.readings[kinds.EVENTS]))

    def gone(some: pl.DataFrame) -> pl.Series:
        return some.select(keys.columns).cast(keys.schema).to_struct().is_in(keys.to_struct().implode())

    icar_removals.of_readings(tx, kinds.EVENTS, spans_of(rows), gone)
    remove_rows(tx, around, kinds.EVENTS, rows)


def spans_of(rows: pl.DataFrame) -> Spans:
    """From each source's first row to its last."""
    time_us = pl.col("time_us")
    return Spans(*rows.group_by("source_id").agg(start=time_us.min(), end=time_us.max() + 1).to_numpy().T)


def _recorded(tx: Tx, sources: np.ndarray, start_us: int, end_us: int) -> pl.DataFrame:
    """As `reading_rows.extents`. Behavior and its hourly budgets outlive the samples that they came from."""
    tracks = (track.stretches(tx, sources, start_us, end_us) for track in (ACCELERATION, BEHAVIOR))
    stretches = pl.concat(pl.DataFrame(vars(one)).cast(pl.Int64) for one in tracks).unique()
    stretches = stretches.select(
        source_id="source", first_us="start_us", last_us=pl.col("end_us") - 1, count=1
    )
    hours = reading_rows.extents(tx, kinds.BUDGETS, sources, start_us, end_us)
    hours = hours.with_columns(last_us=(pl.col("last_us") + HOUR_US).clip(upper_bound=end_us) - 1, count=0)
    both = pl.concat([stretches, hours], how="vertical_relaxed").group_by("source_id")
    return both.agg(pl.col("first_us").min(), pl.col("last_us").max(), pl.col("count").sum())
