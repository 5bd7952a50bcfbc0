"""Every farm's input topic, shared out among the replicas of the stream service."""

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

from kafka import KafkaConsumer, OffsetAndMetadata, TopicPartition
from kafka.consumer.fetcher import ConsumerRecord
from kafka.coordinator.assignors.cooperative_sticky import CooperativeStickyAssignor
from kafka.errors import KafkaError

from herdline.broker.connection import as_unavailable, client_options
from herdline.broker.topics import INPUT_PATTERN
from herdline.runtime import telemetry
from herdline.runtime.settings import Settings

log = logging.getLogger(__name__)

GROUP = "herdline-stream"
_BYTES_PER_FARM_AND_POLL = 1 << 20
"""What one farm's flood or backfill can put ahead of the others."""
_COMMIT_EVERY_S = 2
_BEHIND_S = 900
"""Half of the shortest silence that a rule may alert on."""
_REBALANCE_MS = 15_000
"""Longer than the session timeout, for which the group may wait on a dead replica."""


def traceparents(records: Iterable[ConsumerRecord]) -> Iterator[str]:
    headers = (header for record in records for header in record.headers)
    return (value.decode("latin-1") for name, value in headers if name == "traceparent" and value)


class Consumer:
    """History holds each farm's position. Offsets go to Kafka as well only so that lag can be seen there."""

    def __init__(self, settings: Settings) -> None:
        with as_unavailable():
            self._client = KafkaConsumer(
                **client_options(settings),
                group_id=GROUP,
                # The default assignor gives every one-partition topic to the same replica.
                partition_assignment_strategy=[CooperativeStickyAssignor],
                auto_offset_reset="earliest",
                enable_auto_commit=False,
                allow_auto_create_topics=False,
                metadata_max_age_ms=2000,
                session_timeout_ms=10_000,
                heartbeat_interval_ms=1000,
                max_partition_fetch_bytes=_BYTES_PER_FARM_AND_POLL,
                max_poll_records=1_000_000,
            )
            self._client.subscribe(pattern=INPUT_PATTERN)
        self._done: dict[TopicPartition, OffsetAndMetadata] = {}
        self._commit_at = 0.0
        self._next: dict[str, int] = {}
        self._arrived_s: dict[str, float] = {}
        self._sought: dict[TopicPartition, int] = {}
        """Where `read_from` asked a topic to start, until its first message has come."""

    def poll(self, wait_s: float) -> dict[str, list[ConsumerRecord]]:
        with as_unavailable():
            self._finish_rebalance()
            if time.monotonic() > self._commit_at:
                own = self._client.assignment()
                if done := {part: offset for part, offset in self._done.items() if part in own}:
                    self._client.commit_async(done)
                telemetry.metrics.LAG.record(sum(map(self._lag, own)))
                self._done, self._commit_at = {}, time.monotonic() + _COMMIT_EVERY_S
            polled = self._client.poll(int(wait_s * 1000))
        for part in self._sought.keys() & polled.keys():
            self._report_expired(part, self._sought.pop(part), polled[part][0].offset)
        return {part.topic: records for part, records in polled.items()}

    def topics(self) -> dict[str, str]:
        """This replica's topics, each with the id that tells it from an earlier one of the same name."""
        # The consumer has the ids in its metadata, but no public way to them.
        ids = {part.topic: self._client._cluster.topic_id(part.topic) for part in self._client.assignment()}
        return {topic: str(topic_id) for topic, topic_id in ids.items() if topic_id}

    def read_from(self, topic: str, offset: int) -> None:
        """An offset that the topic no longer holds means its oldest."""
        if (part := TopicPartition(topic, 0)) in self._client.assignment():
            self._next[topic] = self._sought[part] = offset
            self._client.seek(part, offset)
            self._client.resume(part)

    def pause(self, topic: str) -> None:
        if (part := TopicPartition(topic, 0)) in self._client.assignment():
            self._client.pause(part)

    def done(self, topic: str, record: ConsumerRecord) -> None:
        offset, self._arrived_s[topic] = record.offset, record.timestamp / 1000
        self._next[topic] = offset + 1
        self._done[TopicPartition(topic, 0)] = OffsetAndMetadata(offset + 1, "", -1)

    def is_behind(self, topic: str) -> bool:
        """Whether messages that came long ago may still wait, as after an outage."""
        part = TopicPartition(topic, 0)
        end = self._client.highwater(part) if part in self._client.assignment() else None
        waiting = end is None or end > self._next.get(topic, 0)
        return waiting and self._arrived_s.get(topic, 0) < time.time() - _BEHIND_S

    def close(self) -> None:
        self._client.close(autocommit=False)

    def _finish_rebalance(self) -> None:
        """kafka-python joins the group only within a poll's own time limit, which is too short for it.

        Worse, if a new topic began the join and that poll timed out, it forgets the join with its
        heartbeat still off, and is dropped from the group for good.
        """
        coordinator = self._client._coordinator
        if coordinator.rejoining:
            coordinator.request_rejoin()
        if coordinator.need_rejoin():
            coordinator.poll(timeout_ms=_REBALANCE_MS)

    def _report_expired(self, part: TopicPartition, wanted: int, got: int) -> None:
        """A transactional producer also leaves gaps, so the broker is asked where the topic now begins."""
        with suppress(KafkaError):
            if got > wanted and (oldest := self._client.beginning_offsets([part], 2000)[part]) > wanted:
                log.error(
                    "%s: offsets %d to %d expired in Kafka before they were stored; have them sent again",
                    part.topic,
                    wanted,
                    oldest - 1,
                )

    def _lag(self, part: TopicPartition) -> int:
        end = self._client.highwater(part) or 0
        return max(end - self._next.get(part.topic, end), 0)
