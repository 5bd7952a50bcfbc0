"""The collars' process: poll Kafka, store what came, and score its acceleration."""

import time

from herdline.broker.consumer import Consumer
from herdline.pipeline.pipeline import Pipeline
from herdline.pipeline.task import Share
from herdline.stream.farm_topics import FarmTopics

_STORING_TICKS_MAX = 4
"""Storing goes before scoring, so that no report waits in Kafka behind collar seconds. But scoring never stops."""


class Stream:
    def __init__(self, pipeline: Pipeline, consumer: Consumer) -> None:
        self._pipeline, self._topics = pipeline, FarmTopics(pipeline, consumer)
        self._next_s = 0.0

    def share(self) -> Share:
        return Share(self._topics.farm_ids, self._topics.behind)

    def step(self) -> None:
        tick_s, topics = self._pipeline.around.schedule.pace.tick_s, self._topics
        wait_s = max(self._next_s - time.monotonic(), 0)
        self._next_s = time.monotonic() + wait_s + tick_s
        topics.store_next(wait_s)
        while topics.more_waiting and time.monotonic() < self._next_s + _STORING_TICKS_MAX * tick_s:
            topics.store_next(0)
        self._pipeline.keep_only(topics.farm_ids)
        self._pipeline.collars.tick(self.share())
