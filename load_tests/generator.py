"""Collars that send on time whatever the server does."""

import time

import numpy as np
from kafka import KafkaProducer

from herdline.simulator import collars
from herdline.simulator.plan import Plan
from herdline.v1.readings_pb2 import ReadingBatch
from load_tests.farms import TENANT

RATE_HZ = 30
_LOOP_S = 20
"""The samples repeat after this long, so that simulating them takes none of the measured cores."""


class Generator:
    def __init__(self, kafka_servers: str, farms: dict[str, Plan], per_message: int) -> None:
        self._producer = KafkaProducer(bootstrap_servers=kafka_servers, linger_ms=5, batch_size=1 << 20)
        self._loop: list[list[tuple[str, ReadingBatch]]] = [[] for _ in range(_LOOP_S)]
        self.late_s = 0.0
        """The most by which it started a second's messages after they were due."""
        second = np.arange(_LOOP_S) + int(time.time())
        for name, plan in farms.items():
            topic, animals = f"herdline.in.{TENANT}.{name}", plan.animal_names
            self._producer.partitions_for(topic)
            samples = collars.acceleration(
                plan, collars.behavior(plan, plan.animals, second), second, RATE_HZ
            )
            blocks = samples.astype("<i2").reshape(plan.animals, _LOOP_S, -1)
            for at, messages in enumerate(self._loop):
                for first in range(0, plan.animals, per_message):
                    batch = ReadingBatch()
                    for index in range(first, min(first + per_message, plan.animals)):
                        batch.acceleration.add(
                            animal=animals[index], rate_hz=RATE_HZ, samples_mg=blocks[index, at].tobytes()
                        )
                    messages.append((topic, batch))

    def run(self, seconds: range) -> None:
        """Send each second's samples at the moment that it ends, all collars at once."""
        for second in seconds:
            messages = []
            for topic, batch in self._loop[second % _LOOP_S]:
                for block in batch.acceleration:
                    block.time.seconds = second
                messages.append((topic, batch.SerializeToString()))
            time.sleep(max(second + 1 - time.time(), 0))
            self.late_s = max(self.late_s, time.time() - second - 1)
            for topic, message in messages:
                self._producer.send(topic, message)
            self._producer.flush()
        self._producer.close()
