"""What a real broker and real senders can do to a farm's topic. One stream, in this process, reads them all."""

import json
import os
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest
from kafka import KafkaProducer, TopicPartition
from kafka.errors import KafkaError

from herdline.broker import consumer, inspection, topics
from herdline.broker.connection import administering
from herdline.broker.producer import Producer
from herdline.domain.errors import UnavailableError
from herdline.domain.time import MINUTE_US
from herdline.runtime.telemetry import metrics
from herdline.stream import farm_topics, positions
from tests.cluster.client import eventually
from tests.rig import NOW_US, Rig, TestFarm, iso

pytestmark = pytest.mark.cluster
TENANT = "faults"


class Replica:
    def __init__(self, rig, settings):
        self.rig, self.consumer = rig, consumer.Consumer(settings)
        self.topics = farm_topics.FarmTopics(rig.pipeline, self.consumer)

    def until(self, check):
        def step():
            for _ in range(3):
                self.topics.store_next(0.05)
            return check()

        return eventually(step, 60)

    def weights(self, farm):
        listed = TestFarm(self.rig, farm.name, TENANT).call("Readings.ListReadings", kind="weights")
        return sorted(int(reading.weight_kg) - 500 for reading in listed.batch.weights)

    def stores(self, farm, numbers):
        def check():
            assert self.weights(farm) == list(numbers)
            return True

        self.until(check)

    def close(self):
        self.consumer.close()


@contextmanager
def in_new_group():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(consumer, "GROUP", uuid.uuid4().hex)
        patch.setattr(consumer, "INPUT_PATTERN", rf"^herdline\.in\.{TENANT}\.")
        yield


@pytest.fixture(scope="module")
def farms(servers):
    """Made together, since each new topic costs the stream a rebalance."""
    names = [
        "short",
        "regrown",
        "old",
        "expired",
        "split",
        "atomic",
        "packed",
        "small",
        "fine",
        "shaken",
        "remade",
    ]
    made = {name: SimpleNamespace(name=name, tenant=TENANT) for name in names}
    for farm in made.values():
        farm.topic = topics.input_topic(farm)
        with pytest.MonkeyPatch.context() as patch:
            if farm.name == "packed":
                # As a managed Kafka would, the broker refuses this.
                patch.setitem(topics._UNPACKED, "compression.type", "refused")
            topics.create(servers.settings, farm)
    with administering(servers.settings) as admin:
        admin.create_partitions({made["split"].topic: 4})
    yield SimpleNamespace(**made)
    topics.delete(servers.settings, [farm.topic for farm in made.values()])


@pytest.fixture(scope="module")
def new_rig(farms, tmp_path_factory):
    def make():
        rig = Rig(tmp_path_factory.mktemp("history"))
        for name in vars(farms):
            rig.farm(name, tenant=TENANT)
        return rig

    return make


@pytest.fixture(scope="module")
def stream(servers, new_rig):
    with in_new_group(), closing(Replica(new_rig(), servers.settings)) as replica:
        yield replica


@pytest.fixture(scope="module")
def sender(servers):
    with closing(producer_on(servers, enable_idempotence=False)) as client:
        yield client


@pytest.fixture
def gaps(monkeypatch, caplog):
    """What the metric has counted, and what the log has said."""
    counted = []
    monkeypatch.setattr(metrics.GAPS, "_record", lambda n, labels: counted.extend([labels["cause"]] * n))
    return lambda: (counted, sorted(r.getMessage() for r in caplog.records if r.name == positions.__name__))


def producer_on(servers, **options):
    return KafkaProducer(bootstrap_servers=servers.settings.kafka_servers, **options)


def weighing(number, padding=0):
    reading = {"animal": f"a{number}", "time": iso(NOW_US - 60 * MINUTE_US), "weight_kg": 500 + number}
    return json.dumps({"weights": [reading]}).encode() + b" " * padding


def send(client, farm, numbers, partition=0):
    return [client.send(farm.topic, weighing(n), partition=partition).get(60).offset for n in numbers]


def test_a_refused_batch_fails_only_its_own_call(servers, farms):
    with administering(servers.settings) as admin:
        admin.delete_topics([farms.small.topic])
        shape = {"num_partitions": 1, "replication_factor": 1, "configs": {"max.message.bytes": "1000000"}}
        admin.create_topics({farms.small.topic: shape}, wait_for_metadata=True)
    producer = Producer(servers.settings)
    producer.send(farms.small.topic, weighing(0, padding=2_000_000))
    with pytest.raises(UnavailableError, match="MessageSizeTooLarge"):
        producer.flush()
    for farm in (farms.fine, farms.small):
        producer.send(farm.topic, weighing(1))
        producer.flush()
    ((fault, _),) = inspection.faults(servers.settings, vars(farms).values())
    assert fault == f"{farms.small.topic} refuses messages over 1,000,000 bytes"


def test_every_partition_is_stored_and_by_one_replica(servers, farms, stream, sender):
    for number in range(5):
        send(sender, farms.split, [number], partition=number % 2)
    stream.stores(farms.split, range(5))

    with closing(Replica(stream.rig, servers.settings)) as second, ThreadPoolExecutor(1) as thread:
        # A rebalance waits for both to poll.
        def shared():
            own = [replica.topics.farm_ids for replica in (stream, second)]
            return all(own) and not own[0] & own[1] and len(own[0] | own[1]) == len(vars(farms))

        joined = thread.submit(second.until, shared)
        stream.until(joined.done)
        joined.result()
        held = [[p.topic for p in one.consumer.leases()].count(farms.split.topic) for one in (stream, second)]
    assert sorted(held) == [0, 4]
    stream.until(lambda: len(stream.topics.farm_ids) == len(vars(farms)))
    send(sender, farms.split, [5], partition=3)
    stream.stores(farms.split, range(6))


def test_transactions_store_only_what_was_committed_and_leave_no_farm_behind(
    servers, farms, stream, gaps, monkeypatch
):
    monkeypatch.setattr(farm_topics, "_BEHIND_S", 0)
    farm = TestFarm(stream.rig, "atomic", TENANT).history
    with closing(producer_on(servers, transactional_id="scale")) as client:
        client.init_transactions()
        client.begin_transaction()
        send(client, farms.atomic, [0])
        client.abort_transaction()
        client.begin_transaction()
        send(client, farms.atomic, [1])
        stream.until(lambda: farm.farm.id in stream.topics.behind)
        assert stream.weights(farms.atomic) == []
        client.commit_transaction()
    stream.stores(farms.atomic, [1])
    stream.until(lambda: farm.farm.id in stream.topics.farm_ids - stream.topics.behind)

    def passed_the_marker():
        with farm.read() as tx:
            return positions.stored(tx.state, tx.state.topic_id, 0).empty_before == 4

    stream.until(passed_the_marker)
    # Neither the marker nor its expiry is a gap.
    part = TopicPartition(farms.atomic.topic, 0)
    topic_id = str(stream.consumer.leases()[part].topic_id)
    assert positions.resume_offset(stream.consumer, farm, topic_id, part) == 3
    with administering(servers.settings) as admin:
        admin.delete_records({part: 4})
    assert positions.resume_offset(stream.consumer, farm, topic_id, part) == 4
    assert gaps() == ([], [])


def test_a_batch_that_unpacks_to_too_much_is_rejected_where_the_broker_lets_it_in(servers, farms, stream):
    codecs = ["gzip", "snappy", "lz4", "zstd"]
    for number, codec in enumerate(codecs):
        with closing(producer_on(servers, compression_type=codec, max_request_size=20 << 20)) as client:
            for message in (weighing(9, padding=8_000_000), weighing(number, padding=3_000_000)):
                client.send(farms.packed.topic, message).get(30)
    stream.stores(farms.packed, range(4))
    rejects = TestFarm(stream.rig, "packed", TENANT).call("Readings.ListRejects").rejects
    assert ["unpacks to more than 4,194,304 bytes" in str(reject) for reject in rejects] == [True] * 4


def test_messages_that_retention_passed_are_reported_once(servers, farms, stream, sender, gaps):
    farm, part = farms.expired, TopicPartition(farms.expired.topic, 0)
    send(sender, farm, [0])
    stream.stores(farm, [0])
    # The fetch that is under way would bring the next message, so it is left to end.
    stream.consumer._client.pause(part)
    eventually(lambda: not stream.consumer._client._fetcher.in_flight_fetches())
    send(sender, farm, range(1, 5))
    with administering(servers.settings) as admin:
        admin.delete_records({part: 3})
    stream.consumer._client.resume(part)
    stream.stores(farm, [0, 3, 4])
    said = "offsets 1 to 2 expired in Kafka before they were stored; have them sent again"
    counted, (line,) = gaps()
    assert counted == ["expired"]
    assert line.startswith(f"{farm.topic} partition 0: {said} (the last stored message came at 20")


def test_messages_that_a_failed_poll_had_passed_are_read_again(farms, stream, sender, monkeypatch):
    client, poll = stream.consumer._client, stream.consumer._client.poll

    def failing(*arguments):
        """As kafka-python does when it has taken the messages, and then cannot send its next fetch."""
        if polled := poll(*arguments):
            raise KafkaError("another broker refused the login")
        return polled

    send(sender, farms.shaken, range(2))
    stream.stores(farms.shaken, range(2))
    monkeypatch.setattr(client, "poll", failing)
    send(sender, farms.shaken, range(2, 5))
    with pytest.raises(UnavailableError):
        for _ in range(600):
            stream.topics.store_next(0.05)
    stream.stores(farms.shaken, range(5))


def test_a_topic_that_is_not_the_one_that_history_knew_is_reported_once(farms, stream, sender, gaps):
    farm = TestFarm(stream.rig, "remade", TENANT).history
    send(sender, farms.remade, range(2))
    stream.stores(farms.remade, range(2))
    with farm.write() as tx:
        topic_id, tx.state.topic_id = tx.state.topic_id, "the topic that it replaced"
    part = TopicPartition(farms.remade.topic, 0)
    assert [positions.resume_offset(stream.consumer, farm, topic_id, part) for _ in range(2)] == [0, 0]
    assert gaps()[0] == ["replaced"]


def test_new_messages_at_the_offsets_of_a_lost_end_of_the_log_are_stored(
    servers, farms, stream, new_rig, sender, gaps
):
    """One stream runs through the power cut, and another, with a history of its own, is stopped for it."""
    cut = [farms.short, farms.regrown, farms.old]
    logs = [servers.folder / "kafka" / f"{farm.topic}-0" / f"{0:020}.log" for farm in cut]
    kept_bytes = [
        send(sender, farm, [0, 1]) and log.stat().st_size for farm, log in zip(cut, logs, strict=True)
    ]
    with in_new_group(), closing(Replica(new_rig(), servers.settings)) as stopped:
        for farm in cut:
            send(sender, farm, [2, 3, 4])
            stream.stores(farm, range(5))
            stopped.stores(farm, range(5))
    with TestFarm(stopped.rig, "old", TENANT).history.write() as tx:
        tx.state.partitions = {}  # Release 0.1.0 kept only the offset.

    kafka = servers.processes["kafka"]
    kafka.kill()
    for log, size in zip(logs, kept_bytes, strict=True):
        os.truncate(log, size)
    kafka.start().wait_ready()
    sent = [[5], [5, 6, 7, 8], [5]]
    assert [send(sender, *pair)[0] for pair in zip(cut, sent, strict=True)] == [2, 2, 2]

    with in_new_group(), closing(Replica(stopped.rig, servers.settings)) as restarted:
        for farm, numbers in zip(cut, sent, strict=True):
            restarted.stores(farm, [*range(5), *numbers])
    for farm, numbers in zip(cut, sent, strict=True):
        stream.stores(farm, [*range(5), *numbers])
    counted, said = gaps()
    assert counted.count("truncated") == 6
    lost = [line.partition("gives offsets ")[2][:6] for line in said if "lost the end of its log" in line]
    assert lost == ["0 to 4", *["2 to 4"] * 5]
