"""Dense series: acceleration, and behavior by the second.

A row per collar and second would be most of the database's work. So a write is one row of the log for a
whole batch, and `compact` later regroups the log into segments of one source each, which are quick to
find. A read joins both, the log winning.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from sqlalchemy import ColumnElement, Select, Table, func, select, tuple_

from herdline.domain.records import SAME_INSTANT_MS, Records, Spans, merge, runs
from herdline.domain.time import FOREVER_US, MINUTE_US, Ints, pair_key
from herdline.history.farm_history import Tx
from herdline.history.schema import sources as source_table
from herdline.history.schema import track_log as log
from herdline.history.schema import track_segments
from herdline.history.track_codec import decode, encode

SEGMENT_US = 10 * MINUTE_US
"""No segment crosses a multiple of this, which bounds every search."""
RECORDS_PER_PASS = 1_000_000
_NEAR_US = (SAME_INSTANT_MS + 1) * 1000


@dataclass(frozen=True)
class Track:
    name: str
    channels: int

    @property
    def segments(self) -> Table:
        return track_segments[self.name]

    def append(self, tx: Tx, records: Records) -> int:
        """Log merged records; return the row's sequence number."""
        sequence = tx.next_sequence()
        times = {"time_us": int(records.time_us.min()), "last_us": int(records.time_us.max())}
        tx.insert(
            log, track=self.name, sequence=sequence, records=len(records), data=encode(records), **times
        )
        return sequence

    def logged(self, tx: Tx, after: int, through: int) -> tuple[Records, int]:
        """The oldest stretch of the log in this range, of a bounded size, and the last number in it."""
        own = (log.c.track == self.name) & (log.c.sequence > after) & (log.c.sequence <= through)
        earlier = func.sum(log.c.records).over(order_by=log.c.sequence) - log.c.records
        rows = tx.select(log, "sequence", "data", earlier.label("earlier")).where(own).order_by("sequence")
        first = rows.limit(5000).subquery()
        query = select(first.c.sequence, first.c.data).where(first.c.earlier < RECORDS_PER_PASS)
        found = tx.tuples(query.order_by("sequence"))
        return self._merge([decode(data) for _, data in found]), found[-1][0] if found else after

    def read(self, tx: Tx, spans: Spans, through: int | None = None) -> Records:
        """The records within these spans, leaving out the log after `through`."""
        parts = []
        for cluster in spans.clusters():
            start_us, end_us = int(cluster.start_us.min()), int(cluster.end_us.max())
            query = tx.select(log, "data").where(log.c.track == self.name)
            query = query.where(log.c.time_us < end_us, log.c.last_us >= start_us).order_by("sequence")
            # The log is read first, so that a compaction between the two queries hides nothing.
            logged = tx.tuples(query if through is None else query.where(log.c.sequence <= through))
            settled = tx.tuples(self._near(tx, cluster, "data").order_by("source_id", "time_us"))
            wanted = np.bincount(cluster.source, minlength=cluster.source.max() + 2) > 0
            decoded = (decode(data) for (data,) in logged)
            fresh = (records[wanted.take(records.source, mode="clip")] for records in decoded)
            found = self._merge([*(decode(data) for (data,) in settled), *fresh])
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

        query = tx.select(log, "last_us", "data").where(log.c.track == self.name, log.c.time_us < before_us)
        query = query.order_by(log.c.last_us.desc(), log.c.sequence.desc())
        for page in (query.limit(16), query.offset(16)):
            rows = tx.tuples(page)
            for last_us, data in rows:
                if last_us > newest_us.min():
                    take(data)
            if len(rows) < 16 or rows[-1][0] <= newest_us.min():
                break
        c = self.segments.c
        own = tx.select(self.segments, "data").where(c.source_id == source_table.c.id, c.time_us < before_us)
        own = own.where(c.time_us > int(newest_us.min()) - SEGMENT_US).order_by(c.time_us.desc()).limit(1)
        for (data,) in tx.tuples(
            tx.select(source_table, own.scalar_subquery()).where(tx.among(source_table.c.id, sources))
        ):
            if data is not None:
                take(data)
        found = self._merge(parts)
        return found[runs(found.source)[1] - 1]

    def stretches(self, tx: Tx, sources: Ints, start_us: int = 0, end_us: int = FOREVER_US) -> Spans:
        """The ten-minute stretches in which each source has records, cut to a range; sorted, and cheap."""
        query = tx.select(log, "data").where(log.c.track == self.name, log.c.time_us < end_us)
        keys = []
        for (data,) in tx.tuples(query.where(log.c.last_us >= start_us)):
            records = decode(data)
            key = pair_key(records.source, records.time_us // SEGMENT_US * SEGMENT_US)
            keys.append(key[runs(key)[0]])
        bucket = self.segments.c.time_us // SEGMENT_US
        query = self._near(tx, Spans.between(sources, start_us, end_us), "source_id", bucket.label("bucket"))
        settled = np.array(tx.tuples(query.distinct()), np.int64).reshape(-1, 2)
        key = np.unique(np.concatenate([pair_key(settled[:, 0], settled[:, 1] * SEGMENT_US), *keys]))
        first_us = (key & (1 << 42) - 1) * 1000
        found = Spans(key >> 42, first_us.clip(start_us), (first_us + SEGMENT_US).clip(max=end_us))
        return found[np.isin(found.source, sources) & (found.start_us < found.end_us)]

    def compact(self, tx: Tx, through: int) -> bool:
        """Move the oldest of the log, up to `through`, into segments; say whether more remains."""
        records, last = self.logged(tx, 0, through)
        if not len(records):
            return False
        records = merge([self._take_overlapping(tx, Spans.of(records, SEGMENT_US)), records])
        first, stop = runs(pair_key(records.source, records.time_us // SEGMENT_US * SEGMENT_US))
        rows = {
            "source_id": records.source[first],
            "time_us": records.time_us[first],
            "last_us": records.time_us[stop - 1],
            "data": [encode(records[a:b]) for a, b in zip(first.tolist(), stop.tolist(), strict=True)],
        }
        tx.upsert(self.segments, rows, arrived_us=tx.now_us)
        own = log.c.track == self.name
        tx.run(tx.delete(log).where(own, log.c.sequence <= last))
        more = tx.select(log, "sequence").where(own, log.c.sequence <= through).limit(1)
        return tx.run(more).scalar() is not None

    def _take_overlapping(self, tx: Tx, spans: Spans) -> Records:
        spans = Spans(spans.source, spans.start_us - _NEAR_US, spans.end_us + _NEAR_US)
        c, parts = self.segments.c, []
        for cluster in spans.clusters():
            near = tx.frame(self._near(tx, cluster, "source_id", "time_us", "last_us"))
            met = near.filter(pl.Series(cluster.overlap(*near.to_numpy().T), dtype=pl.Boolean))
            for some in met.drop("last_us").iter_slices(500):
                keys = tuple_(c.source_id, c.time_us).in_(some.rows())
                bounds = (
                    tx.among(c.source_id, some["source_id"]),
                    c.time_us.between(*some["time_us"].sort()[[0, -1]]),
                )
                taken = tx.run(tx.delete(self.segments).where(*bounds, keys).returning(c.data))
                parts += [decode(data) for data in taken.scalars()]
        return self._merge(parts)

    def _near(self, tx: Tx, spans: Spans, *columns: str | ColumnElement[Any]) -> Select[Any]:
        c = self.segments.c
        start_us, end_us = int(spans.start_us.min(initial=FOREVER_US)), int(spans.end_us.max(initial=0))
        return tx.select(self.segments, *columns).where(
            tx.among(c.source_id, np.unique(spans.source)),
            c.time_us >= start_us // SEGMENT_US * SEGMENT_US,
            c.time_us < end_us,
            c.last_us >= start_us,
        )

    def _merge(self, parts: list[Records]) -> Records:
        return merge([Records.empty(self.channels), *parts])


ACCELERATION = Track("acceleration", 3)
"""x, y and z in thousandths of g."""
BEHAVIOR = Track("behavior", 5)
"""See `domain.predictions.Second` for its channels."""
