"""Collars through the same parts, as a good engineer would join them. `collars` runs this.

python -m load_tests.peers.serve_app BUNDLE INPUT_PATTERN OUTPUT_TOPIC

Each poll of Kafka is one array of features, one Serve call, one send to the output topic for each farm and
second, and one transaction with a binary COPY into each of two hypertables.
"""

import gc
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
import psycopg
import ray
import uvloop
from kafka import KafkaConsumer, KafkaProducer
from ray import serve

from herdline.features import motion, motion_context
from herdline.models.bundle import Bundle
from herdline.models.model import Model
from herdline.runtime.settings import load_settings
from herdline.v1.predictions_pb2 import PredictionBatch
from herdline.v1.readings_pb2 import ReadingBatch

MESSAGES_A_POLL = 100
COLLARS_MAX = 500_000
_KEY = "time timestamptz NOT NULL, farm text NOT NULL, animal text NOT NULL"
_TABLES = f"""
CREATE TABLE peer_samples ({_KEY}, samples_mg bytea);
CREATE TABLE peer_behavior ({_KEY}, behavior text, confidence float4, vm_g float4, delta_vm_g float4);
SELECT create_hypertable('peer_samples', 'time', create_default_indexes => false);
SELECT create_hypertable('peer_behavior', 'time', create_default_indexes => false);
CREATE INDEX ON peer_samples (farm COLLATE "C", animal COLLATE "C", time);
CREATE INDEX ON peer_behavior (farm COLLATE "C", animal COLLATE "C", time);
"""


@serve.deployment(ray_actor_options={"num_cpus": 0.5}, logging_config={"enable_access_log": False})
class Classifier:
    def __init__(self, bundle: bytes) -> None:
        self._model = Model(Bundle.from_bytes(bundle))

    async def __call__(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chances = self._model.predict({"motion": features})
        return chances.argmax(axis=1), chances.max(axis=1)


@dataclass
class Frame:
    """What a poll brought of one farm's second."""

    animals: list[str] = field(default_factory=list)
    samples: list[bytes] = field(default_factory=list)


Frames = dict[tuple[int, str], Frame]


class Features:
    """Herdline's own array functions, over a ring of each collar's last seconds."""

    def __init__(self) -> None:
        columns = motion.summary_of(np.ones((3, motion.SUMMARY_HZ, 1), np.float32)).shape[1]
        self._ring = np.zeros((COLLARS_MAX * motion.CONTEXT_S, columns), np.float32)
        self._second = np.zeros(len(self._ring), np.int64)
        counter = iter(range(COLLARS_MAX)).__next__
        self._number: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(counter))

    def of(self, frames: Frames) -> tuple[np.ndarray, np.ndarray]:
        """`[row, feature]`, and `[2, row]` of the mean VM and ΔVM. The frames are in order of time."""
        by_second = defaultdict(list)
        for (second, farm), frame in frames.items():
            by_second[second].append((farm, frame))
        features, sizes = zip(*(self._of_second(*own) for own in by_second.items()), strict=True)
        return np.concatenate(features), np.hstack(sizes)

    def _of_second(self, second: int, frames: list[tuple[str, Frame]]) -> tuple[np.ndarray, np.ndarray]:
        collar = np.array(
            [n for farm, frame in frames for n in map(self._number[farm].__getitem__, frame.animals)]
        )
        samples = np.frombuffer(b"".join(s for _, frame in frames for s in frame.samples), "<i2")
        samples = samples.reshape(len(collar), -1, 3)
        points = samples[:, :: samples.shape[1] // motion.SUMMARY_HZ].astype(np.float32) / np.float32(1000)
        summary = motion.summary_of(np.ascontiguousarray(points.T))
        wanted = np.arange(second + 1 - motion.CONTEXT_S, second + 1)
        at = collar[:, None] * motion.CONTEXT_S + wanted % motion.CONTEXT_S
        self._ring[at[:, -1]], self._second[at[:, -1]] = summary, second
        present = self._second[at] == wanted
        features = motion_context.in_context(self._ring, np.where(present, at, at[:, -1:]), present)
        return features, summary[:, [motion.VM, motion.DELTA_VM]].T


class Worker:
    def __init__(self, bundle: bytes, input_pattern: str, output_topic: str) -> None:
        settings = load_settings()
        ray.init(address="auto", log_to_driver=False)
        self._classify = serve.run(Classifier.bind(bundle), name="peer", route_prefix=None)  # type: ignore[attr-defined]
        self._labels = np.array(Bundle.from_bytes(bundle).manifest.params["labels"], object)
        self._features, self._output_topic = Features(), output_topic
        self._producer = KafkaProducer(bootstrap_servers=settings.kafka_servers, batch_size=1 << 18)
        self._consumer = KafkaConsumer(
            bootstrap_servers=settings.kafka_servers, group_id="peer", auto_offset_reset="earliest"
        )
        self._consumer.subscribe(pattern=input_pattern)
        self._database = psycopg.connect(settings.history_url, autocommit=True)
        self._database.execute(_TABLES)

    async def run(self) -> None:
        """One poll is stored while the next is scored."""
        gc.freeze()
        with ThreadPoolExecutor(1) as beside:
            storing = beside.submit(int)
            while True:
                if frames := self._poll():
                    features, sizes = self._features.of(frames)
                    label, confidence = await self._classify.remote(features)
                    storing.result()
                    columns = [self._labels[label].tolist(), confidence.tolist(), *sizes.tolist()]
                    storing = beside.submit(self._store, frames, columns)  # type: ignore[arg-type]

    def _poll(self) -> Frames:
        frames: Frames = defaultdict(Frame)
        for partition, records in self._consumer.poll(500, MESSAGES_A_POLL).items():
            for record in records:
                for block in ReadingBatch.FromString(record.value).acceleration:
                    frame = frames[block.time.seconds, partition.topic]
                    frame.animals.append(block.animal)
                    frame.samples.append(block.samples_mg)
        return dict(sorted(frames.items()))

    def _store(self, frames: Frames, columns: list[list[Any]]) -> None:
        samples, answers, first = list[tuple](), list[tuple](), 0
        for (second, farm), frame in frames.items():
            own = [column[first : first + len(frame.animals)] for column in columns]
            first += len(frame.animals)
            told = PredictionBatch(farm=farm)
            told.behavior.add(
                time={"seconds": second}, animals=frame.animals, behaviors=own[0], confidences=own[1]
            )
            self._producer.send(self._output_topic, told.SerializeToString())
            key = repeat(datetime.fromtimestamp(second, UTC)), repeat(farm), frame.animals
            samples += zip(*key, frame.samples, strict=False)
            answers += zip(*key, *own, strict=False)
        with self._database.transaction(), self._database.cursor() as cursor:
            for table, rows, types in (
                ("peer_samples", samples, ["bytea"]),
                ("peer_behavior", answers, ["text", "float4", "float4", "float4"]),
            ):
                with cursor.copy(f"COPY {table} FROM STDIN (FORMAT BINARY)") as copy:
                    copy.set_types(["timestamptz", "text", "text", *types])
                    for row in rows:
                        copy.write_row(row)
            self._producer.flush()


if __name__ == "__main__":
    uvloop.run(Worker(Path(sys.argv[1]).read_bytes(), *sys.argv[2:]).run())
