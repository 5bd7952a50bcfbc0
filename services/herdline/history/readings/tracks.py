"""Dense series: acceleration, and behavior by the second.

A row per collar and second would be most of the database's work. So a write is one row of the log for a
whole batch, and `compaction` later regroups the log into segments of one source each, which are quick to
find. A read joins both, the log winning.
"""

from typing import Any

import numpy as np
from sqlalchemy import BigInteger, Select, bindparam, func, select, tuple_

from herdline.domain.records import SAME_INSTANT_MS, Records, Spans, merge, runs
from herdline.domain.time import FOREVER_US, MINUTE_US, Ints, pair_key
from herdline.history.dialect import among
from herdline.history.farm_history import Tx, own
from herdline.history.readings.track_codec import decode, encode
from herdline.history.schema import sources as source_table
from herdline.history.schema import track_log as log
from herdline.history.schema import track_segments

SEGMENT_US = 10 * MINUTE_US
"""No segment crosses a multiple of this, which bounds every search."""
RECORDS_PER_PASS = 1_000_000
_NEAR_US = (SAME_INSTANT_MS + 1) * 1000
_LAST = 2**62
_PAGES = ((0, 2), (2, 14), (16, _LAST))
"""A live collar's newest record is in one of the log's last rows."""

_START_US, _END_US = (bindparam(name, type_=BigInteger) for name in ("start_us", "end_us"))
_IN_LOG = own(log) & (log.c.track == bindparam("track"))
_LOGGED = (
    select(log.c.data)
    .where(
        _IN_LOG, log.c.time_us < _END_US, log.c.last_us >= _START_US, log.c.sequence <= bindparam("through")
    )
    .order_by(log.c.sequence)
)
_NEWEST = (
    select(log.c.last_us, log.c.data)
    .where(_IN_LOG, log.c.time_us < _END_US)
    .order_by(log.c.last_us.desc(), log.c.sequence.desc())
    .offset(bindparam("skipped", type_=BigInteger))
    .limit(bindparam("most", type_=BigInteger))
)
_earlier = func.sum(log.c.records).over(order_by=log.c.sequence) - log.c.records
_first = (
    select(log.c.sequence, log.c.data, _earlier.label("earlier"))
    .where(_IN_LOG, log.c.sequence > bindparam("after"), log.c.sequence <= bindparam("through"))
    .order_by(log.c.sequence)
    .limit(100)
    .subquery()
)
_OLDEST = (
    select(_first.c.sequence, _first.c.data).where(_first.c.earlier < bindparam("most")).order_by("sequence")
)


class Track:
    def __init__(self, name: str, channels: int) -> None:
        self.name, self.channels, self.segments = name, channels, track_segments[name]
        c = self.segments.c
        before = own(self.segments) & (c.time_us < _END_US)
        near = select(c.source_id).where(
            before, among(c.source_id, "sources"), c.time_us >= bindparam("from_us"), c.last_us >= _START_US
        )
        self._settled = near.with_only_columns(c.data).order_by(c.source_id, c.time_us)
        self._extents = near.add_columns(c.time_us, c.last_us)
        self._buckets = near.add_columns(c.time_us // SEGMENT_US).distinct()
        last = select(c.data).where(before, c.source_id == source_table.c.id, c.time_us > _START_US)
        self._last_settled = select(last.order_by(c.time_us.desc()).limit(1).scalar_subquery()).where(
            own(source_table), among(source_table.c.id, "sources")
        )

    def append(self, tx: Tx, records: Records) -> int:
        """Log merged records; return the row's sequence number."""
        sequence = tx.next_sequence()
        times = {"time_us": int(records.time_us.min()), "last_us": int(records.time_us.max())}
        times["arrived_us"] = tx.arrived_us
        tx.insert(
            log, track=self.name, sequence=sequence, records=len(records), data=encode(records), **times
        )
        return sequence

    def logged(self, tx: Tx, after: int, through: int, records_max: int) -> tuple[Records, int]:
        """The oldest rows of the log in this range, up to the one that passes a size, and its number."""
        found = tx.tuples(_OLDEST, track=self.name, after=after, through=through, most=records_max)
        return self._merge([decode(data) for _, data in found]), found[-1][0] if found else after

    def arrival_us(self, tx: Tx, after: int) -> int:
        """When the log's next row came; 0 if that is not known."""
        query = tx.select(log, "arrived_us").where(log.c.track == self.name, log.c.sequence > after)
        return tx.run(query.order_by("sequence").limit(1)).scalar() or 0

    def read(self, tx: Tx, spans: Spans, through: int = _LAST) -> Records:
        """The records within these spans, leaving out the log after `through`."""
        # The log is read first, so that a compaction between the two hides nothing.
        logged = self.in_log(tx, spans, through)
        settled_us = tx.present_state().settled_until_us.get(self.name, -1)
        return merge([self.in_segments(tx, spans[spans.start_us <= settled_us]), logged])

    def in_log(self, tx: Tx, spans: Spans, through: int = _LAST) -> Records:
        parts = []
        for cluster in spans.clusters():
            times = {"start_us": int(cluster.start_us.min()), "end_us": int(cluster.end_us.max())}
            wanted = np.bincount(cluster.source, minlength=cluster.source.max() + 2) > 0
            decoded = (
                decode(data) for (data,) in tx.tuples(_LOGGED, track=self.name, through=through, **times)
            )
            found = self._merge([records[wanted.take(records.source, mode="clip")] for records in decoded])
            parts.append(found[cluster.hold(found)])
        return self._merge(parts)

    def in_segments(self, tx: Tx, spans: Spans) -> Records:
        parts = []
        for cluster in spans.clusters():
            found = self._merge([decode(data) for (data,) in self._near(tx, cluster, self._settled)])
            parts.append(found[cluster.hold(found)])
        return self._merge(parts)

    def latest(self, tx: Tx, sources: Ints, before_us: int = FOREVER_US) -> Records:
        """Each source's last record before a time."""
        newest_us = np.full(int(sources.max(initial=0)) + 2, FOREVER_US)
        newest_us[sources] = -1
        parts: list[Records] = []

        def take(data: bytes) -> None:
            records = decode(data)
            wanted = records.time_us > newest_us.take(records.source, mode="clip")
            records = records[wanted & (records.time_us < before_us)]
            records = records[runs(records.source)[1] - 1]
            newest_us[records.source] = records.time_us
            parts.append(records)

        for skipped, most in _PAGES:
            rows = tx.tuples(_NEWEST, track=self.name, end_us=before_us, skipped=skipped, most=most)
            for last_us, data in rows:
                if last_us > newest_us.min():
                    take(data)
            if len(rows) < most or rows[-1][0] <= newest_us.min():
                break
        times = {"start_us": int(newest_us.min()) - SEGMENT_US, "end_us": before_us}
        for (data,) in tx.tuples(self._last_settled, sources=sources.tolist(), **times):
            if data is not None:
                take(data)
        found = self._merge(parts)
        return found[runs(found.source)[1] - 1]

    def stretches(self, tx: Tx, sources: Ints, start_us: int = 0, end_us: int = FOREVER_US) -> Spans:
        """The ten-minute stretches in which each source has records, cut to a range; sorted, and cheap."""
        keys = []
        for (data,) in tx.tuples(_LOGGED, track=self.name, through=_LAST, start_us=start_us, end_us=end_us):
            records = decode(data)
            key = pair_key(records.source, records.time_us // SEGMENT_US * SEGMENT_US)
            keys.append(key[runs(key)[0]])
        buckets = self._near(tx, Spans.between(sources, start_us, end_us), self._buckets)
        settled = np.array(buckets, np.int64).reshape(-1, 2)
        key = np.unique(np.concatenate([pair_key(settled[:, 0], settled[:, 1] * SEGMENT_US), *keys]))
        first_us = (key & (1 << 42) - 1) * 1000
        found = Spans(key >> 42, first_us.clip(start_us), (first_us + SEGMENT_US).clip(max=end_us))
        return found[np.isin(found.source, sources) & (found.start_us < found.end_us)]

    def take_overlapping(self, tx: Tx, spans: Spans) -> Records:
        """Delete the segments that meet these spans, and give their records."""
        spans = Spans(spans.source, spans.start_us - _NEAR_US, spans.end_us + _NEAR_US)
        c, parts = self.segments.c, []
        for cluster in spans.clusters():
            near = np.array(self._near(tx, cluster, self._extents), np.int64).reshape(-1, 3)
            met = near[cluster.overlap(*near.T), :2]
            for some in (met[first : first + 500] for first in range(0, len(met), 500)):
                keys = tuple_(c.source_id, c.time_us).in_(list(map(tuple, some.tolist())))
                first_us, last_us = int(some[:, 1].min()), int(some[:, 1].max())
                bounds = tx.among(c.source_id, some[:, 0]), c.time_us.between(first_us, last_us)
                taken = tx.run(tx.delete(self.segments).where(*bounds, keys).returning(c.data))
                parts += [decode(data) for data in taken.scalars()]
        return self._merge(parts)

    def _near(self, tx: Tx, spans: Spans, query: Select[Any]) -> list[tuple[Any, ...]]:
        start_us, end_us = int(spans.start_us.min(initial=FOREVER_US)), int(spans.end_us.max(initial=0))
        times = {"from_us": start_us // SEGMENT_US * SEGMENT_US, "start_us": start_us, "end_us": end_us}
        return tx.tuples(query, sources=np.unique(spans.source).tolist(), **times)

    def _merge(self, parts: list[Records]) -> Records:
        return merge([Records.empty(self.channels), *parts])


def segments_of(records: Records) -> dict[str, Any]:
    first, stop = runs(pair_key(records.source, records.time_us // SEGMENT_US * SEGMENT_US))
    return {
        "source_id": records.source[first],
        "time_us": records.time_us[first],
        "last_us": records.time_us[stop - 1],
        "data": [encode(records[a:b]) for a, b in zip(first.tolist(), stop.tolist(), strict=True)],
    }


ACCELERATION = Track("acceleration", 3)
"""x, y and z in thousandths of g."""
BEHAVIOR = Track("behavior", 5)
"""See `domain.predictions.Second` for its channels."""
