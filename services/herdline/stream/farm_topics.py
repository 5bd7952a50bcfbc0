"""The farms' topics that this replica owns: where each is read from, and storing what comes."""

import logging
import time
from contextlib import suppress
from dataclasses import dataclass

from kafka import TopicPartition
from kafka.consumer.fetcher import ConsumerRecord
from kafka.errors import KafkaError

from herdline.broker.consumer import Consumer, Lease, traceparents
from herdline.broker.topics import owner_of
from herdline.domain.errors import HerdlineError, NotFoundError
from herdline.history.farm_history import FarmHistory
from herdline.pipeline.pipeline import Pipeline
from herdline.runtime import telemetry
from herdline.stream import messages, positions

log = logging.getLogger(__name__)

_FETCH_S = 0.02
"""Time for one fetch. What takes longer is stored a tick later."""
_COMMIT_EVERY_S = 2
_BEHIND_S = 900
"""Half of the shortest silence that a rule may alert on."""


@dataclass
class _Partition:
    lease: Lease
    farm: FarmHistory
    topic_id: str
    next_offset: int
    """History has all that comes before it."""
    committed: int = -1
    arrived_s: float = 0
    """When the last stored message reached Kafka."""


class FarmTopics:
    def __init__(self, pipeline: Pipeline, consumer: Consumer) -> None:
        self.farm_ids: set[int] = set()
        """The farms that this replica owns. Like `behind`, it is replaced whole, so any thread may read it."""
        self.behind: set[int] = set()
        """Those of them for which messages that came long ago may still wait, as after an outage."""
        self.more_waiting = False
        """Whether Kafka had more messages than the last poll could bring."""
        self._pipeline, self._consumer = pipeline, consumer
        self._reading: dict[TopicPartition, _Partition] = {}
        self._retry_at: dict[TopicPartition, float] = {}
        self._commit_at = 0.0
        for cause in positions.GAP_CAUSES:
            # Prometheus sees no increase in a counter's first value.
            telemetry.metrics.GAPS.record(0, cause=cause)

    def store_next(self, wait_s: float) -> int:
        """Let messages gather for `wait_s`, unless more wait already, and store them; give how many there were."""
        if not self.more_waiting:
            time.sleep(max(wait_s - _FETCH_S, 0))
        # The first poll gives what was fetched just after the last one, and the second what has come since.
        polled = self._consumer.poll(0)
        try:
            if not (polled and self.more_waiting):
                for part, records in self._consumer.poll(_FETCH_S).items():
                    polled.setdefault(part, []).extend(records)
        finally:
            self._store_polled(polled)
        return sum(map(len, polled.values()))

    def _store_polled(self, polled: dict[TopicPartition, list[ConsumerRecord]]) -> None:
        """One farm's failure stops no other."""
        leases = self._consumer.leases()
        self._reading = {part: own for part, own in self._reading.items() if leases.get(part) == own.lease}
        for part in polled.keys() & self._reading.keys():
            try:
                self._store(part, polled[part])
            except Exception as error:
                self._retry_later(part, error)
        self.more_waiting = any(self._lag(part) for part in polled if part in self._reading)
        self._adopt({part: lease for part, lease in leases.items() if part not in self._reading})
        self._note_farms(leases)
        if time.monotonic() > self._commit_at:
            self._commit_at = time.monotonic() + _COMMIT_EVERY_S
            self._commit()

    def _store(self, part: TopicPartition, records: list[ConsumerRecord]) -> None:
        own = self._reading[part]
        telemetry.metrics.BATCH.record(len(records), stage="consume")
        with telemetry.receiving("consume", traceparents(records), topic=part.topic):
            messages.take(self._pipeline, own.farm, own.topic_id, records)
        own.next_offset, own.arrived_s = records[-1].offset + 1, records[-1].timestamp / 1000

    def _adopt(self, leases: dict[TopicPartition, Lease]) -> None:
        """Go on from where history ends, whatever was polled: that is right after a crash or a restore too."""
        self._retry_at = {part: at for part, at in self._retry_at.items() if part in leases}
        for part in leases:
            self._consumer.pause(part)
        for part in sorted(leases, key=lambda part: self._retry_at.get(part, 0)):
            if not leases[part].topic_id or self._retry_at.get(part, 0) > time.monotonic():
                continue
            try:
                tenant, name = owner_of(part.topic)
                farm, topic_id = self._pipeline.history.tenant(tenant).farm(name), str(leases[part].topic_id)
                offset = positions.resume_offset(self._consumer, farm, topic_id, part)
                self._consumer.read_from(part, offset)
                self._reading[part] = _Partition(leases[part], farm, topic_id, offset)
            except Exception as error:
                self._retry_later(part, error)
                if isinstance(error.__cause__, KafkaError):
                    # Each of the others might wait as long for the broker, so they are left for the next poll.
                    break

    def _retry_later(self, part: TopicPartition, error: Exception) -> None:
        log.error(
            "%s will be tried again: %s", part.topic, error, exc_info=not isinstance(error, HerdlineError)
        )
        self._reading.pop(part, None)
        self._retry_at[part] = time.monotonic() + self._pipeline.around.schedule.pace.retry_s
        self._consumer.pause(part)

    def _note_farms(self, leases: dict[TopicPartition, Lease]) -> None:
        long_ago_s = time.time() - _BEHIND_S
        late = {part.topic for part in leases if part not in self._reading}
        for part, own in self._reading.items():
            if own.arrived_s < long_ago_s:
                offset, end = self._consumer.progress(part)
                if end is None or end > offset:
                    late.add(part.topic)
        farms = {part.topic: own.farm.farm.id for part, own in self._reading.items() if part.partition == 0}
        self.behind = {farms[topic] for topic in late if topic in farms}
        self.farm_ids = set(farms.values())

    def _lag(self, part: TopicPartition) -> int:
        offset, end = self._consumer.progress(part)
        return max((end or 0) - offset, 0)

    def _commit(self) -> None:
        """A farm's offset stands still while its collar seconds queue in history, so that they show as lag."""
        offsets, lag = {}, 0
        queued = self._pipeline.collars.late_farms(_COMMIT_EVERY_S)
        for part, own in self._reading.items():
            offset, end = self._consumer.progress(part)
            if offset > own.next_offset:
                with suppress(NotFoundError):
                    positions.pass_over(own.farm, own.topic_id, part.partition, offset)
                own.next_offset = offset
            if own.committed != own.next_offset and (own.committed < 0 or own.farm.farm.id not in queued):
                offsets[part] = own.committed = own.next_offset
            lag += max((end or 0) - own.committed, 0)
        telemetry.metrics.LAG.record(lag)
        if offsets:
            self._consumer.commit(offsets)
