"""Every farm's input topic, shared out among the replicas of the stream service.

kafka-python has no public way to a topic's id, a leader's epoch, or a position without blocking. This file
alone reaches into its consumer for them.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from kafka import KafkaConsumer, OffsetAndMetadata, TopicPartition, errors
from kafka.consumer.fetcher import ConsumerRecord
from kafka.protocol.consumer import OffsetForLeaderEpochRequest

from herdline.broker.assignor import WholeTopicAssignor
from herdline.broker.connection import as_unavailable, client_options
from herdline.broker.decompression import BoundedRecords
from herdline.broker.topics import INPUT_PATTERN
from herdline.domain.errors import UnavailableError
from herdline.runtime.settings import Settings

GROUP = "herdline-stream"
_BYTES_PER_FARM_AND_POLL = 1 << 20
"""What one farm's flood or backfill can put ahead of the others."""
_REBALANCE_MS = 15_000
"""Longer than the session timeout, for which the group may wait on a dead replica."""
_ASK_MS = 2000


def traceparents(records: Iterable[ConsumerRecord]) -> Iterator[str]:
    headers = (header for record in records for header in record.headers)
    return (value.decode("latin-1") for name, value in headers if name == "traceparent" and value)


class Lease(NamedTuple):
    """The terms on which a partition is read. Once any of them changes, its offsets may mean other messages."""

    topic_id: object
    """Tells the topic from an earlier one of the same name."""
    leader_epoch: int | None
    """Rises when a broker restarts, or another takes over."""
    assignment: object
    """Another object each time that the group gives this replica the partition."""
    resets: int
    """How often the broker has refused the offset that was asked for."""


def _open(settings: Settings) -> KafkaConsumer:
    with as_unavailable():
        client = KafkaConsumer(
            **client_options(settings),
            group_id=GROUP,
            partition_assignment_strategy=[WholeTopicAssignor],
            auto_offset_reset="none",
            isolation_level="read_committed",
            enable_auto_commit=False,
            allow_auto_create_topics=False,
            metadata_max_age_ms=2000,
            session_timeout_ms=10_000,
            heartbeat_interval_ms=1000,
            max_partition_fetch_bytes=_BYTES_PER_FARM_AND_POLL,
            max_poll_records=1_000_000,
            metrics_enabled=False,
        )
        client._fetcher.PartitionRecords = BoundedRecords
        client.subscribe(pattern=INPUT_PATTERN)
    return client


class Consumer:
    """It never chooses an offset by itself: the caller gives each lease one, with `read_from` or `pause`."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._client = settings, _open(settings)
        self._resets: dict[TopicPartition, int] = {}
        self._forbidden: set[TopicPartition] = set()

    def poll(self, wait_s: float) -> dict[TopicPartition, list[ConsumerRecord]]:
        with as_unavailable():
            self._finish_rebalance()
            try:
                return self._client.poll(int(wait_s * 1000))
            except errors.NoOffsetForPartitionError:
                lacking = []
            except errors.LogTruncationError as error:
                lacking = error.divergent_offsets
            except errors.OffsetOutOfRangeError as error:
                lacking = error.args[0]
            except errors.TopicAuthorizationFailedError as error:
                # Raised from here, one farm's refusal would hold up them all.
                lacking = [part for part in self._client.assignment() if part.topic in error.args[0]]
                if not lacking:
                    raise
                self._forbidden.update(lacking)
            except Exception:
                self._start_over()
                raise
        self._resets |= {part: self._resets.get(part, 0) + 1 for part in lacking}
        return {}

    def leases(self) -> dict[TopicPartition, Lease]:
        """This replica's partitions. A topic that has just been deleted has no id."""
        topic_id, epoch = self._client._cluster.topic_id, self._client._cluster.leader_epoch_for_partition
        return {
            part: Lease(topic_id(part.topic), epoch(part), state, self._resets.get(part, 0))
            for part, state in list(self._client._subscription.assignment.items())
        }

    def read_from(self, part: TopicPartition, offset: int) -> None:
        if state := self._client._subscription.assignment.get(part):
            state.seek(offset)
            state.resume()

    def pause(self, part: TopicPartition) -> None:
        if state := self._client._subscription.assignment.get(part):
            # A partition with no position would make every poll fail.
            state.seek(0)
            state.pause()

    def progress(self, part: TopicPartition) -> tuple[int, int | None]:
        """The next offset to be polled, past any transaction's marker, and the log's end if a fetch has told it."""
        state = self._client._subscription.assignment.get(part)
        return (state.position.offset, state.highwater) if state and state.position else (0, None)

    def commit(self, offsets: Mapping[TopicPartition, int]) -> None:
        """History holds each farm's position. Offsets go to Kafka as well only so that lag can be seen there."""
        with as_unavailable():
            self._client.commit_async({part: OffsetAndMetadata(at, "", -1) for part, at in offsets.items()})

    def held_offsets(self, part: TopicPartition) -> range:
        if part in self._forbidden:
            self._forbidden.remove(part)
            raise UnavailableError("Kafka does not let Herdline read it")
        if self._client._cluster.leader_for_partition(part) in (None, -1):
            raise UnavailableError("Kafka is unavailable: no broker leads this partition")
        with as_unavailable():
            oldest = self._client.beginning_offsets([part], _ASK_MS)[part]
            return range(oldest, self._client.end_offsets([part], _ASK_MS)[part])

    def first_after_time(self, part: TopicPartition, time_ms: int) -> int | None:
        with as_unavailable():
            found = self._client.offsets_for_times({part: time_ms + 1}, _ASK_MS)[part]
        return found.offset if found else None

    def first_after_epoch(self, part: TopicPartition, leader_epoch: int) -> int | None:
        """Where the messages of later leaders begin; None if the broker does not know."""
        manager, leader = self._client._manager, self._client._cluster.leader_for_partition(part)
        asked = OffsetForLeaderEpochRequest.OffsetForLeaderTopic.OffsetForLeaderPartition(
            partition=part.partition, current_leader_epoch=-1, leader_epoch=leader_epoch
        )
        request = OffsetForLeaderEpochRequest(replica_id=-1, topics=[(part.topic, [asked])])

        async def ask() -> object:
            return await manager.wait_for(manager.send(request, node_id=leader), _ASK_MS)

        with as_unavailable(), suppress(errors.IncompatibleBrokerVersion):
            answer = manager.run(ask).topics[0].partitions[0]
            if answer.error_code:
                raise errors.for_code(answer.error_code)(part)
            return answer.end_offset if answer.end_offset >= 0 else None
        return None

    def close(self) -> None:
        self._client.close(autocommit=False)

    def _start_over(self) -> None:
        """A poll that fails may have moved past messages that it never gave, and may never ask that broker again."""
        old = self._client
        self._resets |= {part: self._resets.get(part, 0) + 1 for part in old.assignment()}
        self._client = _open(self._settings)
        old.close(autocommit=False, timeout_ms=_ASK_MS)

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
