"""The stream service: poll Kafka, store what came, and work off what that made due."""

import logging
import time
from contextlib import nullcontext
from dataclasses import dataclass

from herdline.broker.consumer import Consumer, traceparents
from herdline.broker.topics import owner_of
from herdline.domain.errors import HerdlineError
from herdline.history.farm_history import FarmHistory
from herdline.pipeline.pipeline import Pipeline
from herdline.runtime import telemetry
from herdline.stream import messages
from herdline.stream.gathering import APART_S, Gathering, Polled, is_small

log = logging.getLogger(__name__)

_IDLE_WAIT_S = 0.5
_TICK_S = 0.1
"""While acceleration flows, polls are at least this far apart, so that each brings a batch worth its cost."""
_RETRY_S = 1


@dataclass(frozen=True)
class _Owned:
    farm: FarmHistory
    topic_id: str


class Stream:
    def __init__(self, pipeline: Pipeline, consumer: Consumer) -> None:
        self._pipeline, self._consumer = pipeline, consumer
        self._owned: dict[str, _Owned] = {}
        self._retry_at: dict[str, float] = {}
        self._farm_ids: set[int] = set()
        self._gathering = Gathering()
        self._busy = False

    def step(self) -> None:
        polled = self._consumer.poll(0.001 if self._busy else APART_S if self._gathering else _IDLE_WAIT_S)
        started = time.monotonic()
        due = self._gathering.due(polled, started)
        if polled and not (due or self._busy):
            time.sleep(APART_S / 2)
            return
        with nullcontext() if all(map(is_small, due.values())) else self._pipeline.right_of_way.taken():
            self._store(due)
            self._busy = self._pipeline.work_on_behavior(self._farm_ids)
        if polled and self._busy:
            time.sleep(max(started + _TICK_S - time.monotonic(), 0))

    def tend_steps(self) -> None:
        """For a second thread."""
        self._pipeline.tend_steps(self._farm_ids)

    def _store(self, polled: Polled) -> None:
        topics = self._consumer.topics()
        self._owned = {topic: own for topic, own in self._owned.items() if topics.get(topic) == own.topic_id}
        for topic, topic_id in topics.items():
            try:
                if topic not in self._owned:
                    self._adopt(topic, topic_id)
                elif records := polled.get(topic):
                    telemetry.metrics.BATCH.record(len(records), stage="consume")
                    with telemetry.receiving("consume", traceparents(records), topic=topic):
                        messages.take(self._pipeline, self._owned[topic].farm, topic_id, records)
                    self._consumer.done(topic, records[-1])
            except Exception as error:
                log.error(
                    "%s will be tried again: %s", topic, error, exc_info=not isinstance(error, HerdlineError)
                )
                self._owned.pop(topic, None)
                self._retry_at[topic] = time.monotonic() + _RETRY_S
                self._consumer.pause(topic)
        owned = self._owned.items()
        self._pipeline.behind = {own.farm.farm.id for topic, own in owned if self._consumer.is_behind(topic)}
        self._farm_ids = {own.farm.farm.id for own in self._owned.values()}
        self._pipeline.keep_only(self._farm_ids)

    def _adopt(self, topic: str, topic_id: str) -> None:
        """Go on from where history ends, whatever was polled: that is right after a crash or a restore too."""
        if self._retry_at.get(topic, 0) <= time.monotonic():
            tenant, name = owner_of(topic)
            farm = self._pipeline.history.tenant(tenant).farm(name)
            self._gathering.drop(topic)
            self._consumer.read_from(topic, messages.position(farm, topic_id))
            self._owned[topic] = _Owned(farm, topic_id)
            self._retry_at.pop(topic, None)
