"""The cluster profile's edges: readings go to the farm's topic, and answers to the tenant's."""

from collections.abc import Sequence

import numpy as np

from herdline.broker import topics
from herdline.broker.producer import Producer
from herdline.domain.farm import Farm, Subject
from herdline.domain.herd import Herd
from herdline.domain.predictions import Behaviors, Predictions
from herdline.domain.readings import Readings
from herdline.domain.time import Steps
from herdline.history.farm_history import FarmHistory
from herdline.models.family import family_named
from herdline.models.step_family import StepFamily
from herdline.runtime.settings import Settings
from herdline.stream.messages import SENT_HEADER
from herdline.v1 import readings_pb2
from herdline.v1.predictions_pb2 import PredictionBatch
from herdline.wire import encode

# These keep a message under a megabyte with names of any usual length, and under four with the longest.
_SECONDS_PER_MESSAGE = 3000
_ESTIMATES_PER_MESSAGE = 10_000


class KafkaInlet:
    def __init__(self, settings: Settings, producer: Producer) -> None:
        self._settings, self._producer = settings, producer

    def open(self, farm: Farm) -> None:
        topics.create(self._settings, farm)

    def close(self, farm: Farm) -> None:
        topics.delete(self._settings, [topics.input_topic(farm)])

    def send(
        self, farm: FarmHistory, message: bytes, readings: Readings, rejects: Sequence[readings_pb2.Reject]
    ) -> None:
        self._producer.send(topics.input_topic(farm.farm), message, (SENT_HEADER, b"%d" % farm.clock()))
        self._producer.flush()


class KafkaOutputs:
    def __init__(self, producer: Producer) -> None:
        self._producer = producer

    def behaviors(self, farm: Farm, herd: Herd, behaviors: Behaviors) -> None:
        for first in range(0, len(behaviors), _SECONDS_PER_MESSAGE):
            some = behaviors[first : first + _SECONDS_PER_MESSAGE]
            batch = PredictionBatch(
                farm=farm.name, behavior=encode.behavior_frames(some, herd.names[Subject.ANIMAL].texts)
            )
            self.send(farm.tenant, "predictions", batch.SerializeToString())

    def predictions(self, farm: Farm, herd: Herd, predictions: Predictions) -> None:
        family = family_named(predictions.model.key.family)
        assert isinstance(family, StepFamily)
        names, steps = herd.names[family.subject].texts, Steps(family.view.grid, farm.timezone)
        for rows in np.array_split(
            np.arange(len(predictions)), 1 + predictions.values[..., 0].size // _ESTIMATES_PER_MESSAGE
        ):
            answers = encode.predictions(predictions[rows], names, steps, family.explain)
            self.send(
                farm.tenant,
                "predictions",
                PredictionBatch(farm=farm.name, predictions=answers).SerializeToString(),
            )

    def send(self, tenant: str, topic: str, message: bytes) -> None:
        self._producer.send(topics.output_topic(tenant, topic), message)

    def flush(self) -> None:
        self._producer.flush()
