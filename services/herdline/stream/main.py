"""The stream service: poll Kafka, store what came, and work off what that made due."""

from herdline.broker.consumer import Consumer
from herdline.pipeline.pipeline import Pipeline
from herdline.stream.farm_topics import FarmTopics

_TICK_S = 0.1


class Stream:
    def __init__(self, pipeline: Pipeline, consumer: Consumer) -> None:
        self._pipeline, self._topics = pipeline, FarmTopics(pipeline, consumer)

    def step(self) -> None:
        self._topics.store_next(_TICK_S)
        self._pipeline.behind = self._topics.behind
        self._pipeline.keep_only(self._topics.farm_ids)
        with self._pipeline.right_of_way.taken():
            self._pipeline.work_on_behavior(self._topics.farm_ids)

    def tend_steps(self) -> None:
        """For a second thread."""
        self._pipeline.tend_steps(self._topics.farm_ids)
