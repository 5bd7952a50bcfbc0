"""Collars through the same parts, each used as its own guide shows. `collars` runs this.

python -m load_tests.peers.serve_app BUNDLE TOPIC

Kafka's consumer, a Serve call for each collar's second with `serve.batch` and torch behind it, then one COPY to
each of two hypertables and one Feast push for each poll.
"""

import asyncio
import gc
import sys
from collections import defaultdict, deque
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psycopg
import ray
import torch
import uvloop
from feast.types import Float64, String
from kafka import KafkaConsumer
from ray import serve

from herdline.features import motion, motion_context
from herdline.models.bundle import Bundle
from herdline.models.families.behavior.architectures import GRAPH
from herdline.models.model import Model
from herdline.runtime.settings import load_settings
from herdline.v1.readings_pb2 import ReadingBatch
from infra.local.servers import REDIS_PORT
from load_tests.peers.feast_push import pushed_store

CALLS_IN_FLIGHT = 256
MESSAGES_A_POLL = 20
_TABLES = """
CREATE TABLE peer_samples (time timestamptz NOT NULL, animal text NOT NULL, samples_mg bytea);
CREATE TABLE peer_behavior (time timestamptz NOT NULL, animal text NOT NULL, behavior text, confidence float8);
SELECT create_hypertable('peer_samples', 'time'), create_hypertable('peer_behavior', 'time');
CREATE INDEX ON peer_samples (animal, time);
CREATE INDEX ON peer_behavior (animal, time);
"""


@serve.deployment(
    max_ongoing_requests=CALLS_IN_FLIGHT,
    ray_actor_options={"num_cpus": 0.5},
    logging_config={"enable_access_log": False},
)
class Classifier:
    def __init__(self, network: torch.nn.Module, labels: list[str]) -> None:
        torch.set_num_threads(1)
        self._network, self._labels = network.eval(), labels

    # Features travel as bytes, which Ray serializes at less cost than an array.
    @serve.batch(max_batch_size=CALLS_IN_FLIGHT // 2, batch_wait_timeout_s=0.005)
    async def __call__(self, rows: list[bytes]) -> list[tuple[str, float]]:
        features = torch.frombuffer(bytearray().join(rows), dtype=torch.float32).view(len(rows), -1)
        with torch.inference_mode():
            confidence, label = self._network(features).max(dim=1)
        return list(zip((self._labels[index] for index in label.tolist()), confidence.tolist(), strict=True))


class Worker:
    def __init__(self, bundle: Path, topic: str) -> None:
        settings, model = load_settings(), Model(Bundle.from_bytes(bundle.read_bytes()))
        ray.init(address="auto", log_to_driver=False)
        application = Classifier.bind(model.network(GRAPH), model.params["labels"])  # type: ignore[attr-defined]
        self._classify = serve.run(application, name="peer", route_prefix=None)
        fields = {"behavior": String, "confidence": Float64}
        self._feast = pushed_store("collars", fields, f"127.0.0.1:{REDIS_PORT},db=1", bundle.parent)
        self._database = psycopg.connect(settings.history_url, autocommit=True)
        self._database.execute(_TABLES)
        self._consumer = KafkaConsumer(
            topic, bootstrap_servers=settings.kafka_servers, group_id="peer", auto_offset_reset="earliest"
        )
        self._recent: dict[str, deque[np.ndarray]] = defaultdict(lambda: deque(maxlen=motion.CONTEXT_S))

    async def run(self) -> None:
        """One poll is stored while the next one's calls are under way."""
        gc.freeze()
        storing = asyncio.create_task(asyncio.sleep(0))
        while True:
            polled = await asyncio.to_thread(self._consumer.poll, 100, MESSAGES_A_POLL)
            messages = (ReadingBatch.FromString(record.value) for own in polled.values() for record in own)
            if blocks := [block for message in messages for block in message.acceleration]:
                answers = await self._answers(self._features(blocks))
                await storing
                storing = asyncio.create_task(asyncio.to_thread(self._store, blocks, answers))

    def _features(self, blocks: list[Any]) -> np.ndarray:
        """With Herdline's own array functions, for the whole poll at once. These collars miss no second."""
        samples = np.frombuffer(b"".join(block.samples_mg for block in blocks), "<i2").reshape(
            len(blocks), -1, 3
        )
        points = samples[:, :: samples.shape[1] // motion.SUMMARY_HZ].astype(np.float32) / np.float32(1000)
        seconds, known = [], []
        for block, summary in zip(blocks, motion.summary_of(np.ascontiguousarray(points.T)), strict=True):
            (recent := self._recent[block.animal]).append(summary)
            seconds += [summary] * (motion.CONTEXT_S - len(recent)) + list(recent)
            known.append(len(recent))
        present = np.arange(motion.CONTEXT_S)[::-1] < np.array(known)[:, None]
        return motion_context.in_context(
            np.array(seconds), np.arange(len(seconds)).reshape(present.shape), present
        )

    async def _answers(self, features: np.ndarray) -> list[Any]:
        answers, rows = [None] * len(features), enumerate(features)

        async def ask() -> None:
            for index, row in rows:
                answers[index] = await self._classify.remote(row.tobytes())

        await asyncio.gather(*(ask() for _ in range(CALLS_IN_FLIGHT)))
        return answers

    def _store(self, blocks: list[Any], answers: list[tuple[str, float]]) -> None:
        keys = [(datetime.fromtimestamp(block.time.seconds, UTC), block.animal) for block in blocks]
        rows = [(*key, *answer) for key, answer in zip(keys, answers, strict=True)]
        self._feast.push("collars", pd.DataFrame(rows, columns=["time", "animal", "behavior", "confidence"]))
        with self._database.transaction(), self._database.cursor() as cursor:
            with cursor.copy("COPY peer_samples FROM STDIN (FORMAT BINARY)") as copy:
                copy.set_types(["timestamptz", "text", "bytea"])
                for key, block in zip(keys, blocks, strict=True):
                    copy.write_row((*key, block.samples_mg))
            with cursor.copy("COPY peer_behavior FROM STDIN (FORMAT BINARY)") as copy:
                copy.set_types(["timestamptz", "text", "text", "float8"])
                for row in rows:
                    copy.write_row(row)


if __name__ == "__main__":
    uvloop.run(Worker(Path(sys.argv[1]), sys.argv[2]).run())
