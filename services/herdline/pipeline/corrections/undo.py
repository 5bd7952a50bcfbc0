"""Undoing an import from its journal, the newest entry first."""

import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.kinds import Kind
from herdline.domain.records import Records, Spans, same_instant
from herdline.domain.time import FOREVER_US, MINUTE_US, SECOND_US, Ints
from herdline.history import schema
from herdline.history.corrections import imports, journal, journal_herd, journal_rows, journal_samples
from herdline.history.corrections.imports import Import
from herdline.history.corrections.journal import Entry
from herdline.history.farm_history import Tx
from herdline.history.herd import herd_deletion, herds
from herdline.history.readings import reading_rows, track_erasure
from herdline.history.readings.tracks import ACCELERATION, SEGMENT_US
from herdline.pipeline.collars.recent_motion import whole
from herdline.pipeline.corrections import aftermath, herd_edits
from herdline.pipeline.corrections.removal import spans_of
from herdline.pipeline.task import Surroundings

_TRANSACTION_S = 2
"""A long undo commits this often, since the farm's live readings wait for its lock."""
KIND_OF = {table.name: kind for kind, table in schema.readings.items()}


@dataclass
class Tally:
    """What an undo does, by the name of a kind of reading or of one of the herd's tables."""

    removed: Counter[str] = field(default_factory=Counter)
    restored: Counter[str] = field(default_factory=Counter)
    subjects: dict[Subject, list[str]] = field(default_factory=dict)
    removed_by_source: Counter[int] = field(default_factory=Counter)


def preview(tx: Tx, chosen: Import) -> Tally:
    """It changes nothing. After `animals` or acceleration, some of the subjects that it lists may yet stay."""
    tally, names = Tally(), herds.load(tx).names
    for entry in journal.of_import(tx, chosen.number):
        if entry.target == ACCELERATION.name:
            _count_samples(tally, journal_samples.reversal(tx, entry, for_real=False))
        elif entry.target in journal_herd.TARGETS:
            _reverse_herd(tx, entry, tally, for_real=False)
        else:
            reverse_rows(tx, chosen, entry, tally, for_real=False)
    for subject in imports.INVENTED:
        tally.subjects[subject] = [
            name for name in names[subject].texts[_would_go(tx, chosen, subject, tally)] if name
        ]
    return tally


def _would_go(tx: Tx, chosen: Import, subject: Subject, tally: Tally) -> Ints:
    """The subjects that the import invented, but for those that surely have something else."""
    herd, kind = herds.load(tx), kinds.kind_named(chosen.kind)
    ids = imports.invented(tx, subject, chosen.number)
    if kind is not kinds.ANIMALS:
        ids = herd_deletion.without_records(herd, subject, ids)
    sources = herd.sources_of(subject, ids)
    heard, others = herd_deletion.extents(tx, subject, sources), pl.col("kind") != kind.name
    if kind is kinds.ACCELERATION:
        within = pl.col("first_us", "last_us").is_between(
            (chosen.first_us or 0) - SEGMENT_US, (chosen.last_us or 0) + SEGMENT_US
        )
        derived = pl.col("kind").is_in([kinds.LABELS.name, kinds.BUDGETS.name])
        others = ~derived & (others | ~pl.all_horizontal(within))
    used = heard.filter(others)["source_id"].to_list()
    if kind in schema.readings:
        counts = reading_rows.extents(tx, kind, sources, 0, FOREVER_US).select("source_id", "count").rows()
        used += [source for source, count in counts if count > tally.removed_by_source[source]]
    return np.setdiff1d(ids, herd.sources["subject_id"].to_numpy()[used])


def step(tx: Tx, around: Surroundings, chosen: Import, tally: Tally) -> bool:
    """Undo some of the import, and add it to the tally; say whether the whole is now undone.

    An entry goes in the transaction that reverses it, so an undo that is cut short can be run again.
    """
    entries, stop_at = journal.of_import(tx, chosen.number), time.monotonic() + _TRANSACTION_S
    if entries and entries[-1].target in journal_herd.TARGETS:
        # The herd's tables point at each other, so they go back together.
        with herd_edits.editing(tx, around):
            before = herds.load(tx)
            while entries:
                _reverse_herd(tx, entries.pop(), tally, for_real=True)
            journal_herd.mend(tx, before, chosen.number)
    changed = defaultdict[Kind, list[pl.DataFrame]](list)
    while entries:
        if (entry := entries.pop()).target == ACCELERATION.name:
            reverse_samples(tx, around, chosen, entry, tally)
        elif len(rows := reverse_rows(tx, chosen, entry, tally, for_real=True)):
            changed[KIND_OF[entry.target]].append(rows.select("source_id", "time_us"))
        if time.monotonic() >= stop_at:
            break
    for kind, parts in changed.items():
        aftermath.of_readings(tx, around, kind, spans_of(pl.concat(parts)), chosen.started_us)
    if entries:
        return False
    imports.mark_undone(tx, chosen.number)
    _delete_invented(tx, around, tally)
    return True


def _delete_invented(tx: Tx, around: Surroundings, tally: Tally) -> None:
    """Also those of imports undone earlier, which this one may have been the last to refer to."""
    with herd_edits.editing(tx, around):
        for subject in imports.INVENTED:
            names = herds.load(tx).names[subject].texts
            gone = herd_deletion.delete_unused(tx, subject, imports.invented(tx, subject))
            imports.forget_invented(tx, subject, gone)
            tally.subjects[subject] = list(names[gone])
        herd_deletion.forget_devices(tx, np.array(list(tally.removed_by_source), np.int64))


def reverse_rows(tx: Tx, chosen: Import, entry: Entry, tally: Tally, for_real: bool) -> pl.DataFrame:
    """The rows that change."""
    kind = KIND_OF[entry.target]
    table, name, stored = schema.readings[kind], kind.name, partial(reading_rows.near, tx, kind)
    change = journal_rows.reversal(tx, table, entry, stored, for_real)
    if for_real:
        # Values that come back are older than the import, and must not replace those sent since under another id.
        journal_rows.apply(tx, table, change, arrived_us=chosen.started_us)
    tally.removed[name] += len(change.deleted)
    tally.removed_by_source.update(dict(change.deleted["source_id"].value_counts().rows()))
    tally.restored[name] += len(change.restored)
    return pl.concat([change.deleted, change.restored])


def _reverse_herd(tx: Tx, entry: Entry, tally: Tally, for_real: bool) -> None:
    change = journal_herd.reversal(tx, entry, for_real)
    restored = change.restored
    if entry.target == schema.subjects.name:  # The invented are counted by themselves.
        restored = restored.filter(
            ~np.isin(restored["id"], imports.invented(tx, Subject.ANIMAL, entry.import_number))
        )
    if entry.target != schema.sources.name:
        tally.removed[entry.target] += len(change.deleted)
        tally.restored[entry.target] += len(restored)


def reverse_samples(tx: Tx, around: Surroundings, chosen: Import, entry: Entry, tally: Tally) -> None:
    write = journal_samples.reversal(tx, entry, for_real=True)
    if not len(instants := write.instants):
        return
    _count_samples(tally, write)
    tally.removed_by_source.update(dict(pl.Series(instants.source).value_counts().rows()))

    def ours(samples: Records) -> np.ndarray:
        return same_instant(samples, instants)

    track_erasure.erase(tx, ACCELERATION, journal_samples.around(instants), ours)
    if len(write.before):
        tx.state.signal_sequence = ACCELERATION.append(tx, write.before)
    seconds, stretches = whole(Spans.of(instants, SECOND_US)), Spans.of(instants, 30 * MINUTE_US)
    aftermath.of_samples(tx, around, seconds, stretches, chosen.started_us)


def _count_samples(tally: Tally, write: journal_samples.Write) -> None:
    tally.removed[ACCELERATION.name] += len(write.instants) - len(write.before)
    tally.restored[ACCELERATION.name] += len(write.before)
