"""Taking records out of a track, which is otherwise only ever added to."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import func

from herdline.domain.records import Records, Spans
from herdline.history.farm_history import Tx
from herdline.history.readings import behavior_counts
from herdline.history.readings.track_codec import decode, encode
from herdline.history.readings.tracks import ACCELERATION, Track, segments_of
from herdline.history.schema import track_log as log

Choice = Callable[[Records], NDArray[np.bool_]]


def erase_spans(tx: Tx, track: Track, spans: Spans) -> None:
    """Every record in these spans. Segments that lie wholly inside go unread, so any length is fine."""
    c = track.segments.c
    for sources, start_us, end_us in spans.by_range():
        inside = c.time_us >= start_us, c.time_us < end_us, c.last_us < end_us
        tx.run(tx.delete(track.segments).where(tx.among(c.source_id, sources), *inside))
    erase(tx, track, spans, spans.hold)


def erase(tx: Tx, track: Track, spans: Spans, chosen: Choice) -> None:
    """The chosen records, which all lie in these spans. What the spans meet must fit in memory."""
    met = track.take_overlapping(tx, spans)
    if len(rest := met[~chosen(met)]):
        tx.upsert(track.segments, segments_of(rest), arrived_us=tx.now_us)
    own = log.c.track == track.name
    near = log.c.time_us < int(spans.end_us.max()), log.c.last_us >= int(spans.start_us.min())
    for (sequence,) in tx.tuples(tx.select(log, "sequence").where(own, *near)):
        row = own & (log.c.sequence == sequence)
        records = decode(tx.run(tx.select(log, "data").where(row)).scalar())
        if not len(rest := records[~chosen(records)]):
            tx.run(tx.delete(log).where(row))
        elif len(rest) < len(records):
            times = {"time_us": int(rest.time_us.min()), "last_us": int(rest.time_us.max())}
            tx.run(tx.update(log).where(row).values(records=len(rest), data=encode(rest), **times))
    tx.state.segments_version[track.name] = tx.state.segments_version.get(track.name, 0) + 1
    if track is ACCELERATION:
        _renumber_unscored(tx)
    elif spans.end_us.max() > behavior_counts.counted_from_us(tx):
        behavior_counts.recount(tx, np.unique(spans.source))


def _renumber_unscored(tx: Tx) -> None:
    """A process may hold erased samples in memory, or be classifying them now.

    It knows them by their numbers in the log. With new numbers it drops that work and reads the log again.
    """
    state = tx.state
    shift = tx.next_sequence() - state.scored_sequence
    unscored = log.c.track == ACCELERATION.name, log.c.sequence > state.scored_sequence
    last = tx.run(tx.select(log, func.max(log.c.sequence)).where(*unscored)).scalar()
    tx.run(tx.update(log).where(*unscored).values(sequence=log.c.sequence + shift))
    state.sequence = state.signal_sequence = (last or state.scored_sequence) + shift
    state.scored_sequence += shift
