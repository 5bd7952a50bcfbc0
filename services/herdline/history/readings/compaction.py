"""Regrouping a track's log, which has a row for each batch, into segments of one source each."""

import threading
import time
from collections.abc import Collection
from itertools import pairwise

import numpy as np

from herdline.domain.records import Records, Spans, merge
from herdline.domain.time import MINUTE_US, SECOND_US
from herdline.history.database import History
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.readings import behavior_counts
from herdline.history.readings.track_codec import decode
from herdline.history.readings.tracks import (
    ACCELERATION,
    BEHAVIOR,
    RECORDS_PER_PASS,
    SEGMENT_US,
    Track,
    segments_of,
)
from herdline.history.schema import track_log as log
from herdline.runtime import telemetry

EVERY_US = MINUTE_US
"""How often a live farm is compacted, and so about how long its segments are."""
_RECORDS_MAX = 25_000_000
"""Held in memory at once: about a minute and a half of 10,000 collars at 30 Hz."""
_SOURCES_PER_WRITE = 1000
"""The farm's live readings wait for each write."""


def compact_in_turn(history: History, farm_ids: Collection[int] | None, stop: threading.Event) -> None:
    """Compact each of these farms once, spread over a minute. A server repeats this on a thread of its own."""
    farms = [farm for farm in history.farms() if farm_ids is None or farm.farm.id in farm_ids]
    next_s = time.monotonic()
    for farm in farms:
        next_s += EVERY_US / SECOND_US / len(farms)
        if stop.wait(max(next_s - time.monotonic(), 0)):
            return
        try:
            with telemetry.stage("compact"):
                while compact(farm) and not stop.is_set():
                    pass
        except Exception as error:
            farm.log_failure(error)
    stop.wait(0 if farms else 1)


def compact(farm: FarmHistory) -> bool:
    """Move the oldest of both tracks' logs into segments; say whether more remains."""
    with farm.read() as tx:
        state = tx.state
    more = compact_track(farm, ACCELERATION, state.scored_sequence)
    return compact_track(farm, BEHAVIOR, state.sequence) or more


def compact_track(farm: FarmHistory, track: Track, through: int) -> bool:
    """The log's rows go with the last write. Until then a record may be in both places, which reads allow for."""
    with farm.read() as tx:
        version = tx.state.segments_version.get(track.name, 0)
        last, more = _last_row(tx, track, through)
        moved = log.c.track == track.name, log.c.sequence <= last
        found = tx.tuples(tx.select(log, "data").where(*moved).order_by("sequence")) if last else []
    if not found:
        return False
    parts = [decode(data) for (data,) in found]
    edges = _source_edges(parts)
    for sources in pairwise(edges):
        records = merge([part[slice(*np.searchsorted(part.source, sources))] for part in parts])
        rows = segments_of(records)
        with farm.write() as tx:
            # Meanwhile another process may have moved these rows, or a person erased some of their records.
            if tx.state.segments_version.get(track.name, 0) != version:
                return True
            if len(older := track.take_overlapping(tx, Spans.of(records, SEGMENT_US))):
                rows = segments_of(records := merge([older, records]))
            tx.upsert(track.segments, rows, arrived_us=tx.now_us)
            if track is BEHAVIOR:
                behavior_counts.update(tx, records, older)
            until_us = tx.state.settled_until_us
            until_us[track.name] = max(until_us.get(track.name, -1), int(records.time_us.max()))
            version = tx.state.segments_version[track.name] = version + 1
            if sources[1] == edges[-1]:
                tx.run(tx.delete(log).where(*moved))
    return more


def _last_row(tx: Tx, track: Track, through: int) -> tuple[int, bool]:
    """The last of the oldest rows that one compaction takes, or 0; and whether there are more.

    It takes a span of time, however many collars that holds, so that segments are as long on one large farm
    as on many small ones.
    """
    query = tx.select(log, "sequence", "time_us", "records").order_by("sequence")
    rows = tx.tuples(query.where(log.c.track == track.name, log.c.sequence <= through).limit(5000))
    if not rows:
        return 0, False
    sequence, time_us, records = np.array(rows, np.int64).T
    before = records.cumsum() - records
    # A row with one late sample starts long before the rest.
    within = np.maximum.accumulate(time_us) < time_us[before < RECORDS_PER_PASS].max() + 2 * EVERY_US
    count = int((within & (before < _RECORDS_MAX)).sum())
    return int(sequence[count - 1]), count < len(rows) or len(rows) == 5000


def _source_edges(parts: list[Records]) -> list[int]:
    """Ranges of sources, each with records and small enough for one write."""
    ids = np.arange(max(int(part.source[-1]) for part in parts) + 2, dtype=np.int32)
    counts = np.diff(sum(np.searchsorted(part.source, ids) for part in parts))
    sources = np.flatnonzero(counts)
    share = np.maximum(counts[sources] / RECORDS_PER_PASS, 1 / _SOURCES_PER_WRITE)
    first = np.unique((share.cumsum() - share).astype(int), return_index=True)[1]
    return [*sources[first].tolist(), len(counts)]
