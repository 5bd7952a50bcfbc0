"""The journal's entries for acceleration: the instants that a write filled, and the samples that were there.

A sample is one value, and is undone as `journal_rows` undoes the values of a table.
"""

import struct
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from herdline.domain.records import Records, Spans, merge, same_instant
from herdline.domain.time import MINUTE_US, SECOND_US
from herdline.history.corrections import journal
from herdline.history.corrections.import_tables import imported_spans
from herdline.history.corrections.journal import Entry
from herdline.history.farm_history import Tx
from herdline.history.readings import track_codec
from herdline.history.readings.tracks import ACCELERATION

_LENGTH = struct.Struct("<I")
_TARGET = ACCELERATION.name


@dataclass(frozen=True)
class Write:
    instants: Records
    """Its values mean nothing."""
    before: Records

    def without(self, instants: Records) -> "Write":
        return Write(*(part[~same_instant(part, instants)] for part in (self.instants, self.before)))


def note(tx: Tx, samples: Records) -> None:
    """Call this before merged samples are appended to the track."""
    if not (tx.import_number or _TARGET in tx.state.imported):
        return
    first_us, last_us = int(samples.time_us.min()), int(samples.time_us.max())
    before = Records.empty(ACCELERATION.channels)
    if tx.import_number:
        before = ACCELERATION.read(tx, around(samples))
        before = before[same_instant(before, samples)]
        _add_spans(tx, Spans.of(samples, MINUTE_US))
    elif journal.meets_an_import(tx, _TARGET, first_us - SECOND_US, last_us + SECOND_US):
        samples = samples[_imported(tx, first_us, last_us).hold(samples)]
    else:
        return
    if len(samples):
        instants = replace(samples, values=np.zeros((len(samples), 1), np.int16))
        journal.add(tx, _TARGET, first_us, last_us, _encode(Write(instants, before)))


def around(samples: Records) -> Spans:
    """Few spans that hold every record at these samples' instants. Each costs a query, so short gaps are bridged."""
    spans = Spans.of(samples, 10 * MINUTE_US)
    return Spans(spans.source, (spans.start_us - SECOND_US).clip(0), spans.end_us + SECOND_US)


def reversal(tx: Tx, entry: Entry, for_real: bool) -> Write:
    """The instants to erase and the samples to put back. With `for_real` the journal is changed to match."""
    own = decode(journal.read(tx, entry))
    near_us = entry.first_us - SECOND_US, entry.last_us + SECOND_US
    for later, data in journal.overlapping(tx, _TARGET, *near_us, entry.sequence):
        theirs = decode(data)
        if not len(shared := own.instants[same_instant(own.instants, theirs.instants)]):
            continue
        if for_real and later.import_number:
            before = merge([theirs.without(shared).before, own.before[same_instant(own.before, shared)]])
            journal.rewrite(tx, later, _encode(Write(theirs.instants, before)))
        own = own.without(shared)
    if for_real:
        journal.drop(tx, entry)
    return own


def written(tx: Tx, entry: Entry) -> Records:
    """The samples that an entry wrote. Those that a later import replaced are in that one's entry."""
    instants, parts = decode(journal.read(tx, entry)).instants, []
    near_us = entry.first_us - SECOND_US, entry.last_us + SECOND_US
    for _, data in journal.overlapping(tx, _TARGET, *near_us, entry.sequence):
        theirs = decode(data)
        parts.append(theirs.before[same_instant(theirs.before, instants)])
        instants = instants[~same_instant(instants, theirs.instants)]
    stored = ACCELERATION.read(tx, around(instants))
    return merge([*parts, stored[same_instant(stored, instants)]])


def forget(tx: Tx, spans: Spans) -> None:
    """Take samples that were removed out of every entry, so that no undo brings them back."""
    for entry, data in journal.overlapping(tx, _TARGET, int(spans.start_us.min()), int(spans.end_us.max())):
        write = decode(data)
        if (gone := spans.hold(write.instants)).all():
            journal.drop(tx, entry)
        elif gone.any():
            journal.rewrite(tx, entry, _encode(write.without(write.instants[gone])))


def _add_spans(tx: Tx, spans: Spans) -> None:
    """A file that repeats itself can start two spans at one instant, and the longer is kept."""
    c, names = imported_spans.c, ("source_id", "start_us", "end_us")
    same = c.import_number == tx.import_number, tx.among(c.start_us, np.unique(spans.start_us))
    stored = tx.frame(tx.select(imported_spans, *names).where(*same))
    new = pl.DataFrame([spans.source, spans.start_us, spans.end_us], stored.schema, orient="col")
    rows = pl.concat([stored, new]).group_by(names[:2]).max()
    tx.upsert(imported_spans, rows, import_number=tx.import_number)


def _imported(tx: Tx, first_us: int, last_us: int) -> Spans:
    c = imported_spans.c
    query = tx.select(imported_spans, "source_id", c.start_us - SECOND_US, c.end_us + SECOND_US)
    query = query.where(c.start_us <= last_us + SECOND_US, c.end_us >= first_us - SECOND_US)
    return Spans(*np.array(tx.tuples(query), np.int64).reshape(-1, 3).T)


def _encode(write: Write) -> bytes:
    instants = track_codec.encode(write.instants)
    return (
        _LENGTH.pack(len(instants)) + instants + (track_codec.encode(write.before) if write.before else b"")
    )


def decode(data: bytes) -> Write:
    end = _LENGTH.size + _LENGTH.unpack_from(data)[0]
    before = track_codec.decode(data[end:]) if data[end:] else Records.empty(ACCELERATION.channels)
    return Write(track_codec.decode(data[_LENGTH.size : end]), before)
