"""Reading an import's times again on another clock, after the farm's time zone was corrected.

Each of its journal entries is undone, and what it wrote is stored again at the new instants, as the same import.
"""

from collections import defaultdict
from dataclasses import dataclass, replace

import polars as pl

from herdline.domain import kinds
from herdline.domain.kinds import Kind
from herdline.domain.time import HOUR_US
from herdline.domain.validation import CLOCK_SKEW_US
from herdline.history import schema
from herdline.history.corrections import imports, journal, journal_herd, journal_rows, journal_samples
from herdline.history.corrections.imports import Import
from herdline.history.corrections.journal import Entry
from herdline.history.farm_history import Tx
from herdline.history.herd import herd_tables, herds
from herdline.history.herd.animal_records import STAY_VALUES
from herdline.history.readings import reading_rows
from herdline.history.readings.tracks import ACCELERATION
from herdline.history.schema import stays
from herdline.pipeline.corrections import aftermath, herd_edits, undo
from herdline.pipeline.corrections.removal import spans_of
from herdline.pipeline.task import Surroundings

ROWS_MAX, SAMPLES_MAX = 2_000_000, 20_000_000
"""An import moves in one transaction, for which the farm's live readings wait."""


@dataclass(frozen=True)
class _Clocks:
    old: str
    new: str

    def moved(self, time_us: pl.Expr) -> pl.Expr:
        """The instants at which the new clock shows what the old one did. A repeated hour counts as its first pass."""
        shown = (
            time_us.cast(pl.Datetime("us", "UTC")).dt.convert_time_zone(self.old).dt.replace_time_zone(None)
        )

        def instant_us(wall: pl.Expr) -> pl.Expr:
            return wall.dt.replace_time_zone(self.new, ambiguous="earliest", non_existent="null").dt.epoch(
                "us"
            )

        return instant_us(shown).fill_null(instant_us(shown + pl.duration(microseconds=HOUR_US)))

    def moved_us(self, time_us: int) -> int:
        return pl.select(self.moved(pl.lit(time_us, pl.Int64))).item()


def obstacle(tx: Tx, one: Import, timezone: str) -> str:
    """Why the import cannot be moved to this zone; empty if it can."""
    if one.rows > (SAMPLES_MAX if one.kind == kinds.ACCELERATION.name else ROWS_MAX):
        return "it is too large to move, so undo it and import it again"
    if _Clocks(one.farm_timezone, timezone).moved_us(one.last_us or 0) > tx.now_us + CLOCK_SKEW_US:
        return f"in {timezone} some of its times are still to come"
    return ""


def move(tx: Tx, around: Surroundings, one: Import) -> None:
    """Move an import from the zone in which it was read to the farm's."""
    clocks, changed = (
        _Clocks(one.farm_timezone, tx.farm.timezone),
        defaultdict[Kind, list[pl.DataFrame]](list),
    )
    imports.forget_spans(tx, one.number)
    tx.import_number = one.number
    with herd_edits.editing(tx, around):
        for entry in journal.of_import(tx, one.number):
            if entry.target == ACCELERATION.name:
                _move_samples(tx, around, one, entry, clocks)
            elif entry.target == stays.name:
                _move_stays(tx, entry, clocks)
            elif kind := undo.KIND_OF.get(entry.target):
                changed[kind] += _move_readings(tx, kind, one, entry, clocks)
    tx.import_number = 0
    for kind, parts in changed.items():
        aftermath.of_readings(tx, around, kind, spans_of(pl.concat(parts)), one.started_us)
    first_us, last_us = (None if us is None else clocks.moved_us(us) for us in (one.first_us, one.last_us))
    imports.update(tx, one.number, farm_timezone=clocks.new, first_us=first_us, last_us=last_us)
    journal.tidy(tx)


def _move_readings(tx: Tx, kind: Kind, one: Import, entry: Entry, clocks: _Clocks) -> list[pl.DataFrame]:
    """Returns the sources and times that changed."""
    rows = journal_rows.decode(journal.read(tx, entry))
    stored = reading_rows.near(tx, kind, rows)
    # What has expired must not come back.
    keys = journal_rows.key_names(schema.readings[kind])
    kept = rows.select(name for name in stored.columns if name in rows).join(stored, keys, "semi")
    moved = kept.with_columns(clocks.moved(pl.col("^.*_us$")))
    later = _written_since(tx, kind, one, entry, moved) if len(moved) else []
    undo.reverse_rows(tx, one, entry, undo.Tally(), for_real=True)
    if len(moved):
        reading_rows.save(tx, kind, moved, one.started_us)
    for number, written in later:
        tx.import_number = number
        reading_rows.save(tx, kind, written)
    tx.import_number = one.number
    return [part.select("source_id", "time_us") for part in (rows, moved)]


def _written_since(
    tx: Tx, kind: Kind, one: Import, entry: Entry, moved: pl.DataFrame
) -> list[tuple[int, pl.DataFrame]]:
    """The later writes where the moved rows land, which must be made again: each one's import or 0, and its rows."""
    table = schema.readings[kind]
    keys, names = journal_rows.key_names(table), journal_rows.column_names(table)
    staying = {
        other.number
        for other in imports.standing(tx)
        if other.number > one.number and other.farm_timezone in ("", tx.farm.timezone)
    }
    # A live reading that met no import's row is not in the journal.
    live = reading_rows.near(tx, kind, moved, [*names, "arrived_us"]).join(moved, keys, "semi")
    live, later = live.filter(pl.col("arrived_us") > one.started_us).drop("arrived_us"), []
    time_us = moved["time_us"].to_numpy()
    for other, data in journal.overlapping(tx, table.name, int(time_us.min()), int(time_us.max())):
        live = live.join(journal_rows.decode(data, keys), keys, "anti")
        if other.sequence > entry.sequence and other.import_number in (0, *staying):
            rows = journal_rows.decode(data).join(moved, keys, "semi")
            later.append((other.import_number, rows.select(name for name in names if name in rows)))
    return [(number, rows) for number, rows in [(0, live), *later] if len(rows)]


def _move_samples(tx: Tx, around: Surroundings, one: Import, entry: Entry, clocks: _Clocks) -> None:
    samples = journal_samples.written(tx, entry)
    undo.reverse_samples(tx, around, one, entry, undo.Tally())
    if len(samples):
        # A logger keeps the offset at which it was set.
        shift_us = clocks.moved_us(one.first_us or 0) - (one.first_us or 0)
        moved = replace(samples, time_us=samples.time_us + shift_us)
        journal_samples.note(tx, moved)
        tx.state.signal_sequence = ACCELERATION.append(tx, moved)


def _move_stays(tx: Tx, entry: Entry, clocks: _Clocks) -> None:
    """They move with their present values, since a person may have corrected those."""
    keys, left_us = journal_rows.key_names(stays), pl.col("left_us")
    own = journal_rows.decode(journal.read(tx, entry))
    rows = herds.load(tx).stay_rows.join(own, keys, suffix="_then")
    rows = rows.with_columns(
        left_us=pl.when(left_us == pl.col("left_us_then")).then(clocks.moved(left_us)).otherwise(left_us)
    )
    rows = rows.select(
        "animal_id",
        pl.when(pl.col("start_us") > 0).then(clocks.moved(pl.col("start_us"))).otherwise(0),
        *(pl.when(journal_rows.was_written(name)).then(name) for name in STAY_VALUES),
    ).unique(keys, keep="last")
    journal_herd.reversal(tx, entry, for_real=True)
    if len(rows):
        again = journal_rows.of_upsert(stays, rows, herds.load(tx).stay_rows)
        journal.add(tx, stays.name, entry.first_us, entry.last_us, journal_rows.encode(again))
        herd_tables.put(tx, stays, rows, keep=True)
