"""What differs between the profiles: their processes, their state on disk, and the way in and out."""

import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

import grpc
import redis
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from kafka.errors import KafkaError

from herdline.broker import topics
from herdline.broker.consumer import GROUP
from herdline.feature_store.online import OnlineStore
from herdline.history.database import History
from herdline.v1.alerts_pb2 import AlertEvent
from herdline.v1.ingest_pb2 import IngestRequest
from herdline.v1.ingest_pb2_grpc import ReadingsStub
from herdline.v1.predictions_pb2 import PredictionBatch
from herdline.v1.readings_pb2 import ReadingBatch
from infra.local import servers
from infra.local.process import Process, listening
from infra.local.stack import GRPC_PORT, Stack
from load_tests.herd.farms import TENANT
from load_tests.herd.faults import Faults
from load_tests.herd.generator import Message
from load_tests.herd.watcher import BEHAVIOR, Watcher


class Profile:
    stack: Stack
    cores: set[int]
    """Those on which Herdline's processes start."""

    def copy(self, folder: Path, back: bool) -> None:
        """Copy the stored state to a folder, or back from it."""

    def start_models(self) -> None:
        """Before anything is scored."""

    def flush(self) -> None:
        """Wait until all that was sent is in the broker."""

    def lag(self) -> int | None:
        """Messages past the stream's committed offsets, which is what an autoscaler sees."""

    def start_gateway(self, shift_s: int) -> None:
        """And whatever else runs from the start."""

    def start_streams(self, shift_s: int, count: int) -> None:
        """Those that are processes of their own."""

    def connect(self, channel: grpc.Channel, watcher: Watcher, farms: list[str]) -> None:
        """Before the first `send` over gRPC."""

    def send(self, message: Message) -> None:
        """Without waiting for the server."""

    def listen(self, watcher: Watcher, faults: Faults, stop: threading.Event) -> None:
        """Tell them of what the server publishes."""

    def _run(self, name: str, shift_s: int, *arguments: str, serves: bool = False) -> Process:
        command = [
            "taskset",
            "-c",
            ",".join(map(str, self.cores)),
            sys.executable,
            "-m",
            "herdline",
            *arguments,
        ]
        ready = listening(GRPC_PORT) if serves else lambda: True
        paths = [str(Path(__file__).with_name("shifted")), *filter(None, [os.environ.get("PYTHONPATH")])]
        env = self.stack.env | {
            "HERDLINE_TRAIN_AUTOMATICALLY": "false",
            "HERDLINE_TEST_CLOCK_SHIFT_S": str(shift_s),
            "PYTHONPATH": os.pathsep.join(paths),
        }
        return self.stack.add(name, Process(command, self.stack.folder / f"{name}.log", ready, env))


class Cluster(Profile):
    def __init__(self, stack: Stack, cores: set[int]) -> None:
        self.stack, self.cores = stack, cores
        stack.start_servers()

    def copy(self, folder: Path, back: bool) -> None:
        with redis.Redis(port=servers.REDIS_PORT, socket_timeout=None) as client:
            client.save()
        stores = [self.stack.processes[name] for name in ("postgres", "redis")]
        for store in stores:
            store.stop(120)
        data, dump = servers.postgres_dir(self.stack.folder), self.stack.folder / "dump.rdb"
        for live, kept in ((data, folder / "postgres"), (dump, folder / dump.name)):
            _replace(*((kept, live) if back else (live, kept)))
        for store in stores:
            store.start().wait_ready()

    def start_models(self) -> None:
        farms = [farm.farm for farm in History(self.stack.settings.history_url).farms()]
        with ThreadPoolExecutor(2) as beside:
            # Otherwise the kernel writes the farms' files out during the run.
            started = [beside.submit(os.sync)]
            # Ray shares the cores with all else. Told of more, it would add replicas that have nowhere to run.
            started.append(beside.submit(self.stack.start_ray, cpus=max(len(self.cores) // 2, 1)))
            for farm in farms:
                topics.create(self.stack.settings, farm)
            for each in started:
                each.result()
        address = self.stack.settings.kafka_servers
        self._producer = KafkaProducer(bootstrap_servers=address, linger_ms=5, batch_size=1 << 20)
        self._inputs = [TopicPartition(topics.input_topic(farm), 0) for farm in farms]
        self._admin, self._ends = (
            KafkaAdminClient(bootstrap_servers=address),
            KafkaConsumer(bootstrap_servers=address),
        )

    def flush(self) -> None:
        self._producer.flush()

    def lag(self) -> int | None:
        try:
            committed, ends = (
                self._admin.list_group_offsets(GROUP)[GROUP],
                self._ends.end_offsets(self._inputs),
            )
        except KafkaError:
            # Until a group has first been used, the broker has no coordinator for it.
            return None
        return sum(ends.values()) - sum(max(at.offset, 0) for at in committed.values())

    def start_gateway(self, shift_s: int) -> None:
        # Redis holds all that was prepared, though its restart would have the worker make it again.
        OnlineStore(self.stack.settings).open().if_lost(lambda: None)
        self._run("worker", shift_s, "run", "worker")
        self._run("gateway", shift_s, "run", "gateway", serves=True).wait_ready()

    def start_streams(self, shift_s: int, count: int) -> None:
        for number in range(count):
            self._run(f"stream-{number + 1}", shift_s, "run", "stream")

    def send(self, message: Message) -> None:
        self._producer.send(topics.input_prefix(TENANT) + message[0], message[1], partition=0)

    def listen(self, watcher: Watcher, faults: Faults, stop: threading.Event) -> None:
        tell: dict[str, Callable[[bytes], None]] = {
            topics.output_topic(TENANT, "predictions"): lambda sent: watcher.told(
                PredictionBatch.FromString(sent)
            ),
            topics.output_topic(TENANT, "alerts"): lambda sent: faults.told(AlertEvent.FromString(sent)),
        }
        consumer = KafkaConsumer(
            bootstrap_servers=self.stack.settings.kafka_servers, auto_offset_reset="earliest"
        )
        consumer.assign([TopicPartition(topic, 0) for topic in tell])
        while not stop.is_set():
            for records in consumer.poll(500).values():
                for record in records:
                    tell[record.topic](record.value)
        consumer.close()


class Embedded(Profile):
    """Each farm's messages go in over one gRPC stream. It has no output topic, so it takes collars alone."""

    def __init__(self, stack: Stack, cores: set[int]) -> None:
        stack.env = {name: value for name, value in stack.env.items() if name == "HERDLINE_DATA_DIR"}
        self.stack, self.cores = stack, cores

    def copy(self, folder: Path, back: bool) -> None:
        live, kept = self.stack.settings.data_dir, folder / "data"
        _replace(*((kept, live) if back else (live, kept)))

    def start_gateway(self, shift_s: int) -> None:
        self._run("embedded", shift_s, "serve", serves=True).wait_ready()

    def connect(self, channel: grpc.Channel, watcher: Watcher, farms: list[str]) -> None:
        self._watcher, self._queues = watcher, {farm: SimpleQueue[IngestRequest | None]() for farm in farms}
        stub = ReadingsStub(channel)
        self._calls = [stub.IngestStream.future(iter(queue.get, None)) for queue in self._queues.values()]

    def send(self, message: Message) -> None:
        farm, batch = message
        self._queues[farm].put(IngestRequest(farm=farm, encoded=batch))
        self._watcher.want(farm, BEHAVIOR, [ReadingBatch.FromString(batch).acceleration[0].time.seconds])


def _replace(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.rmtree(target, ignore_errors=True)
    # PostgreSQL minds who owns its files, which shutil does not copy.
    subprocess.run(["cp", "--archive", source, target], check=True)
