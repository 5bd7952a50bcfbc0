"""Noticing that a file repeats stored readings at other times, as it does once its time zone is corrected.

Both copies would count, since a reading is known by its source and time.
"""

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.kinds import Kind
from herdline.domain.readings import Readings, Signal
from herdline.domain.records import Records, Spans
from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US, Ints
from herdline.domain.variables import duration
from herdline.history import schema
from herdline.history.corrections import imports, journal, journal_rows, journal_samples
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.readings import reading_rows
from herdline.history.readings.tracks import ACCELERATION

_STEP_US, _SHIFT_US_MAX = 15 * MINUTE_US, 26 * HOUR_US
"""Time zones differ by whole quarters of an hour, and by this much at most."""
_SOURCES, _ROWS_PER_SOURCE = 30, 30
"""The sample of the file that is compared."""
_AXES = list(kinds.ACCELERATION.number_names)


def notes(tx: Tx, kind: Kind, part: Readings) -> list[str]:
    """A warning, if most of the file's first rows are stored already at one other time."""
    if kind is kinds.ANIMALS:
        return []
    if kind is kinds.ACCELERATION:
        sample, stored = _samples(tx, part.signals[0])
    else:
        sample, stored = _rows(tx, kind, part.tables[kind])
    if (found := _shift(sample, stored)) is None:
        return []
    shift_us, twins = found
    copy = f"{duration(abs(shift_us) / MINUTE_US)} {'later' if shift_us > 0 else 'earlier'}"
    if number := _import_of(tx, kind, twins):
        source, remedy = (
            str(imports.get(tx, number)),
            f"undo it: `herdline undo --farm {tx.farm.name} {number}`",
        )
    else:
        source, remedy = "readings that are stored", "take them out with `herdline remove`"
    return [
        f"this looks like a copy of {source}, {copy}, and both would count."
        f" If this file corrects the time zone, {remedy}"
    ]


def _shift(sample: pl.DataFrame, stored: pl.DataFrame) -> tuple[int, pl.DataFrame] | None:
    """How much later the sample is than its stored copy, and that copy's rows. Both have the same columns."""
    same = [name for name in sample.columns if name != "time_us"]
    # A value that repeats, as a resting hour's zeros do, would match at any shift.
    sample, shift_us = sample.unique(same, keep="none"), pl.col("time_us_new") - pl.col("time_us")
    pairs = stored.join(sample, same, nulls_equal=True, suffix="_new").with_columns(shift_us=shift_us)
    pairs = pairs.filter(shift_us % _STEP_US == 0, shift_us.abs() <= _SHIFT_US_MAX)
    if pairs.is_empty():
        return None
    best_us = min(pairs["shift_us"].mode(), key=abs)
    twins = pairs.filter(shift_us=best_us)
    # Over a change to summer time a file has two shifts. And a day's work often repeats the last day's.
    near_best = pairs.filter((shift_us - best_us).abs() <= HOUR_US, shift_us != 0)["time_us_new"].len()
    varied = twins.select(pl.selectors.float()).unique().height >= (5 if best_us % DAY_US == 0 else 2)
    routine = not varied and abs(best_us) > 14 * HOUR_US
    return (best_us, twins) if best_us and near_best >= 0.8 * len(sample) and not routine else None


def _rows(tx: Tx, kind: Kind, table: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The sample with a row for each source that may have sent it, and what those have stored near its times."""
    herd, ids = herds.load(tx), list(kind.id_columns)
    senders = table.select(ids).unique(maintain_order=True).head(_SOURCES).with_row_index("sender")
    table = (
        table.join(senders, ids, nulls_equal=True).sort("time_us").group_by("sender").head(_ROWS_PER_SOURCE)
    )
    # A label's end moves with its start.
    values = [name for name in (*kind.number_names, *kind.texts) if table[name].null_count() < len(table)]
    found = [pl.DataFrame(schema=table.select("sender", "time_us", *values).schema)]
    for sender in senders.iter_rows(named=True):
        time_us = table.filter(sender=sender["sender"])["time_us"].to_numpy()
        near_us = int(time_us.min()) - _SHIFT_US_MAX, int(time_us.max()) + _SHIFT_US_MAX + 1
        rows = reading_rows.table(tx, kind, _sources(herd, kind, sender), *near_us)
        found.append(rows.select("source_id", "time_us", *values, sender=pl.lit(sender["sender"], pl.UInt32)))
    return table.select("sender", "time_us", *values), pl.concat(found, how="diagonal")


def _samples(tx: Tx, signal: Signal) -> tuple[pl.DataFrame, pl.DataFrame]:
    rows = np.flatnonzero(signal.wearer == signal.wearer[0])[: 10 * _ROWS_PER_SOURCE]
    animal, device = signal.wearers[signal.wearer[0]]
    sources = _sources(herds.load(tx), kinds.ACCELERATION, {"animal": animal, "device": device})
    sample = Records(np.zeros(len(rows), np.int32), signal.time_us[rows], signal.milli_g[rows])
    first_us = int(sample.time_us.min())
    start_us = (first_us + np.arange(-_SHIFT_US_MAX, _SHIFT_US_MAX + 1, _STEP_US)).clip(0)
    length_us = min(int(sample.time_us.max()) + 1 - first_us, MINUTE_US)
    start_us = np.tile(start_us, len(sources))
    spans = Spans(sources.repeat(len(start_us) // max(len(sources), 1)), start_us, start_us + length_us)
    stored = Records.empty(len(_AXES))
    if len(spans):
        recorded = ACCELERATION.stretches(tx, sources, int(start_us.min()), int(start_us.max()) + length_us)
        stored = ACCELERATION.read(
            tx, spans[recorded.overlap(spans.source, spans.start_us, spans.end_us - 1)]
        )
    return _frame(sample[sample.time_us < first_us + length_us]).drop("source_id"), _frame(stored)


def _frame(samples: Records) -> pl.DataFrame:
    axes = dict(zip(_AXES, samples.values.T.astype(np.float64), strict=True))
    return pl.DataFrame({"source_id": samples.source, "time_us": samples.time_us, **axes})


def _sources(herd: Herd, kind: Kind, sender: dict[str, str]) -> Ints:
    """Those that speak for the sender's subject, or else have its device."""
    for subject in kind.subjects:
        if name := sender.get(subject.value):
            return herd.sources_of(subject, [herd.names[subject].ids.get(name, len(herd.names[subject]))])
    sources = herd.sources_of(kind.subjects[0])
    if kind.subjects[0] is Subject.FARM:
        return sources
    return sources[(herd.sources["device"][sources] == sender["device"]).to_numpy()]


def _import_of(tx: Tx, kind: Kind, twins: pl.DataFrame) -> int:
    """The newest import that wrote one of these stored rows, or 0."""
    source, time_us = twins.select("source_id", "time_us").row(0)
    target = ACCELERATION.name if kind is kinds.ACCELERATION else schema.readings[kind].name
    number = 0
    for entry, data in journal.overlapping(tx, target, time_us, time_us):
        if kind is kinds.ACCELERATION:
            instants = journal_samples.decode(data).instants
            wrote = ((instants.source == source) & (instants.time_us == time_us)).any()
        else:
            wrote = (source, time_us) in journal_rows.decode(data, ["source_id", "time_us"]).iter_rows()
        number = entry.import_number if wrote and entry.import_number else number
    return number
