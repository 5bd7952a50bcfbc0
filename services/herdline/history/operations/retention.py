"""Removing what has been kept for long enough, counted from its arrival.

Each function takes the time before which rows must have arrived, and yields how many rows each of its short
transactions removed, so that ingest goes on in between and a caller can stop.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sqlalchemy import Integer, Table, func

from herdline.domain import kinds
from herdline.domain.herd import NOBODY
from herdline.domain.readings import Readings, rejects_of
from herdline.domain.records import Spans, runs
from herdline.domain.time import DAY_US, FOREVER_US, HOUR_US, MINUTE_US, Grid, Ints, Steps
from herdline.domain.validation import CLOCK_SKEW_US
from herdline.history import schema
from herdline.history.corrections.import_tables import journal
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.herd import herds
from herdline.history.icar import records as icar_records
from herdline.history.readings import kept_recordings
from herdline.history.readings.tracks import ACCELERATION, Track
from herdline.history.uplinks import waiting

_SOURCES_PER_QUERY = 100
_ROWS_PER_DELETE = 5000
_WEEK_US = 7 * DAY_US
_LABEL_MARGIN_US = MINUTE_US
"""A labelled second is learned from together with those before it."""
_FEATURE_REACH_US = 32 * DAY_US
"""A step that is due reads this far back."""
_EXPIRING = {
    kind: table for kind, table in schema.readings.items() if kind not in (kinds.LABELS, kinds.EVENTS)
}
"""An event's state lasts until the next one, however long ago it began."""
_EXPIRED = "the other readings of its day have expired, so that day takes no more"

expired_days = schema.farm_table("expired_days", schema.key("day", Integer))


def expire_track(
    farm: FarmHistory, before_us: int, track: Track, job: str, imported_before_us: int
) -> Iterator[int]:
    """Segments that no label covers and that `job` no longer needs. The log is never touched.

    What was imported or restored must also have arrived before `imported_before_us`.
    """
    table, c = track.segments, track.segments.c
    with farm.read() as tx:
        sources = np.array(tx.tuples(tx.select(schema.sources, "id").order_by("id")), np.int64).ravel()
        restored_us = kept_recordings.restored_until_us(tx)
    for first in range(0, len(sources), _SOURCES_PER_QUERY):
        with farm.read() as tx:
            # No reading is much newer than its arrival, and a bound on its time lets the key be used.
            query = tx.select(table, "source_id", "time_us", "last_us", "arrived_us").where(
                tx.among(c.source_id, sources[first : first + _SOURCES_PER_QUERY]),
                c.time_us < before_us + CLOCK_SKEW_US,
                c.arrived_us < before_us,
            )
            # A restore starts the count of days again, so once any have passed, what it brought is as old.
            if not imported_before_us:
                query = query.where(c.time_us > restored_us)
            old = np.array(tx.tuples(query.order_by("source_id", "time_us")), np.int64).reshape(-1, 4)
            kept = kept_recordings.imported(tx, *old.T[:3]) & (old[:, 3] >= imported_before_us)
        for row in range(0, len(old), _ROWS_PER_DELETE):
            if (spared := kept[row : row + _ROWS_PER_DELETE]).all():
                continue
            # Labels and marks are read under the farm's lock, so one that has just come is seen.
            with farm.write() as tx:
                source, time_us, last_us, _ = old[row : row + _ROWS_PER_DELETE].T
                spared |= last_us >= _due_from_us(tx, job) - HOUR_US
                if track is ACCELERATION:
                    spared |= _labelled(tx, source, time_us, last_us)
                removed = 0
                for a, b in zip(*runs(source * 2 + spared), strict=True):
                    if not spared[a]:
                        run = c.time_us.between(int(time_us[a]), int(time_us[b - 1]))
                        own = tx.delete(table).where(c.source_id == int(source[a]), run)
                        removed += tx.run(own.where(c.arrived_us < before_us)).rowcount
            yield removed


def _labelled(tx: Tx, source: Ints, first_us: Ints, last_us: Ints) -> NDArray[np.bool_]:
    """A label may name the animal and its samples the collar, or either may still wait for an assignment."""
    table = schema.readings[kinds.LABELS]
    first_us, last_us = (first_us - _LABEL_MARGIN_US).clip(0), last_us + _LABEL_MARGIN_US
    query = tx.select(table, "source_id", "time_us", "end_us")
    query = query.where(table.c.time_us <= int(last_us.max()), table.c.end_us > int(first_us.min()))
    label_source, start_us, end_us = np.array(tx.tuples(query), np.int64).reshape(-1, 3).T
    herd = herds.load(tx)

    def met(of_label: Ints, of_segment: Ints) -> NDArray[np.bool_]:
        return Spans(of_label, start_us, end_us).overlap(of_segment, first_us, last_us)

    found = met(label_source, source)
    anyone = np.zeros_like(source)
    for animal in (herd.subject_of(label_source, at_us) for at_us in (start_us, end_us - 1)):
        found |= met((animal != NOBODY).astype(np.int64), anyone)
        for wearer in (herd.subject_of(source, at_us) for at_us in (first_us, last_us)):
            found |= np.where(wearer == NOBODY, met(np.zeros_like(animal), anyone), met(animal, wearer))
    return found


def expire_readings(farm: FarmHistory, before_us: int) -> Iterator[int]:
    """Whole local days of the whole farm: with part of one gone, its sums and zeros would be wrong."""
    removed = 0
    for rows in _expire_days(farm, before_us):
        removed += rows
        yield rows
    if removed:
        _expire_journal(farm)


def _expire_journal(farm: FarmHistory) -> None:
    """What an import or an ICAR resource wrote is copied, to take it back. The copy goes once all its days have."""
    for kind, table in _EXPIRING.items():
        with farm.write() as tx:
            oldest_us = tx.run(
                tx.select(table, func.coalesce(func.min(table.c.time_us), FOREVER_US))
            ).scalar()
            tx.run(tx.delete(journal).where(journal.c.target == table.name, journal.c.last_us < oldest_us))
            icar_records.forget(tx, kind.name, oldest_us)


def _expire_days(farm: FarmHistory, before_us: int) -> Iterator[int]:
    days, from_us = Steps(Grid.DAY, farm.farm.timezone), 0
    while True:
        with farm.write() as tx:
            firsts = (
                tx.run(
                    tx.select(t, func.min(t.c.time_us)).where(t.c.time_us.between(from_us, before_us))
                ).scalar()
                for t in _EXPIRING.values()
            )
            if (first_us := min((us for us in firsts if us is not None), default=None)) is None:
                return
            day = int(days.at(first_us))
            start_us, from_us = days.start_us([day, day + 1]).tolist()
            if from_us > min(before_us, _due_from_us(tx) - _FEATURE_REACH_US):
                return
            removed = _expire_day(tx, day, start_us, from_us, before_us)
        yield removed


def _expire_day(tx: Tx, day: int, start_us: int, end_us: int, before_us: int) -> int:
    within = {table: table.c.time_us.between(start_us, end_us - 1) for table in _EXPIRING.values()}
    for table, then in within.items():
        if tx.tuples(tx.select(table, "time_us").where(then, table.c.arrived_us >= before_us).limit(1)):
            return 0
    tx.upsert(expired_days, {"day": [day]})
    tx.revise(start_us, end_us)
    return sum(tx.run(tx.delete(table).where(then)).rowcount for table, then in within.items())


def reject_expired(farm: FarmHistory, readings: Readings) -> Readings:
    """Move the readings of expired days to the rejects: each would make a day's sums of itself alone."""
    days = Steps(Grid.DAY, farm.farm.timezone)
    for kind, table in list(readings.tables.items()):
        if kind not in _EXPIRING or (time_us := table["time_us"].to_numpy()).min() > farm.clock() - DAY_US:
            continue
        with farm.read() as tx:
            gone = np.isin(days.at(time_us), tx.tuples(tx.select(expired_days, "day")))
        if gone.any():
            readings.rejects += rejects_of(kind, table.filter(gone), pl.lit(_EXPIRED))
            readings.accepted -= int(gone.sum())
            del readings.tables[kind]
            readings.add_table(kind, table.filter(~gone))
    return readings


def expire_predictions(farm: FarmHistory, before_us: int) -> Iterator[int]:
    table, c = schema.predictions, schema.predictions.c
    with farm.read() as tx:
        old = tx.select(table, c.time_us // _WEEK_US).where(c.time_us < before_us, c.issued_us < before_us)
        weeks = tx.tuples(old.distinct())
    for (week,) in sorted(weeks):
        then = c.time_us.between(week * _WEEK_US, (week + 1) * _WEEK_US - 1)
        yield _delete(farm, table, then, c.issued_us < before_us)


def expire_rejects(farm: FarmHistory, before_us: int) -> Iterator[int]:
    yield sum(
        _delete(farm, table, table.c.arrived_us < before_us) for table in (schema.rejects, waiting.table)
    )


def _delete(farm: FarmHistory, table: Table, *conditions: object) -> int:
    with farm.write() as tx:
        return tx.run(tx.delete(table).where(*conditions)).rowcount  # type: ignore[arg-type]


def _due_from_us(tx: Tx, job: str = "") -> int:
    """The earliest moment that a job, or any, has yet to work on."""
    c = schema.marks.c
    query = tx.select(schema.marks, func.coalesce(func.min(c.due_us), FOREVER_US))
    return tx.run(query.where(c.job == job) if job else query).scalar()


def fuller_than_stored(tx: Tx, budgets: pl.DataFrame) -> pl.DataFrame:
    """The time budgets that may be stored. An hour has fewer seconds than before only if some have expired."""
    table, keys = schema.readings[kinds.BUDGETS], ["source_id", "time_us"]
    query = tx.select(table, *keys, table.c.collar_coverage.label("stored")).where(
        tx.among(table.c.source_id, budgets["source_id"].unique()),
        table.c.time_us.between(budgets["time_us"].min() or 0, budgets["time_us"].max() or 0),
    )
    joined = budgets.cast({"source_id": pl.Int64}).join(tx.frame(query), keys, "left", maintain_order="left")
    return joined.filter(pl.col("collar_coverage") >= pl.col("stored").fill_null(0)).drop("stored")
