"""Parts of the cluster stop and come back while readings flow. Every reading must end with its answer."""

import json
import signal
import time
import uuid

import grpc
import pytest

from herdline.domain.time import HOUR_US
from herdline.v1.readings_pb2 import ReadingBatch
from tests.cluster.client import Tenant, eventually
from tests.rig import iso

pytestmark = pytest.mark.cluster
FARMS = ("east", "west")
ROUNDS = 12


class Traffic:
    """Each round, each farm sends one second from a collar and one hour from a tag."""

    def __init__(self, cluster, producer):
        self.tenant, self._producer, self._sent = Tenant(cluster, uuid.uuid4().hex[:8]), producer, 0
        self._first_s, self._first_hour = int(time.time()) - 60, time.time_ns() // 1000 // HOUR_US - ROUNDS
        for farm in FARMS:
            self.tenant.call("Farms.CreateFarm", name=farm, timezone="UTC")

    def send(self, rounds):
        for number in range(self._sent, self._sent + rounds):
            block = {"animal": "a", "rate_hz": 10, "x_g": [0] * 10, "y_g": [0] * 10, "z_g": [1] * 10}
            collar = ReadingBatch(acceleration=[{**block, "time": {"seconds": self._first_s + number}}])
            tag = {
                "activity": [
                    {"animal": "a", "time": iso((self._first_hour + number) * HOUR_US), "steps": number}
                ]
            }
            for farm in FARMS:
                for message in (collar.SerializeToString(), json.dumps(tag).encode()):
                    self._producer.send(f"herdline.in.{self.tenant.name}.{farm}", message).get(60)
        self._sent += rounds

    def behavior_is_whole(self):
        frames = (self.tenant.call("Predictions.ListBehavior", farm=farm).frames for farm in FARMS)
        return all([f.time.seconds - self._first_s for f in own] == list(range(self._sent)) for own in frames)

    def is_whole(self):
        for farm in FARMS:
            rows = self.tenant.call("Features.GetFeatures", farm=farm, view="animal_hourly").rows
            assert [(r.values["steps"], r.values["steps_mean_24h"]) for r in rows] == [
                (self._sent - 1, (self._sent - 1) / 2)
            ]
        return self.behavior_is_whole()


@pytest.fixture
def traffic(cluster, producer):
    made = Traffic(cluster, producer)
    made.send(4)
    eventually(made.is_whole)
    return made


def status_of(traffic, method, **fields):
    with pytest.raises(grpc.RpcError) as refusal:
        traffic.tenant.call(method, farm=FARMS[0], **fields)
    return refusal.value.code()


def test_readings_wait_in_kafka_while_postgres_is_down(cluster, traffic):
    cluster.processes["postgres"].stop()
    try:
        traffic.send(4)
        assert status_of(traffic, "Predictions.ListBehavior") is grpc.StatusCode.UNAVAILABLE
    finally:
        cluster.processes["postgres"].start().wait_ready()
    traffic.send(4)
    eventually(traffic.is_whole)


def test_behavior_goes_on_while_redis_is_down_and_features_are_made_up_after(cluster, traffic):
    cluster.processes["redis"].kill()
    try:
        traffic.send(4)
        eventually(traffic.behavior_is_whole)
        assert status_of(traffic, "Features.GetFeatures", view="animal_hourly") is grpc.StatusCode.UNAVAILABLE
    finally:
        cluster.processes["redis"].start().wait_ready()
    eventually(traffic.is_whole)


def test_ingest_says_unavailable_while_kafka_is_down_and_the_stream_goes_on_after(cluster, traffic):
    cluster.processes["kafka"].stop()
    try:
        reading = json.dumps({"weights": [{"animal": "a", "time": "2026-01-01T00:00:00Z", "weight_kg": 1}]})
        assert status_of(traffic, "Readings.Ingest", encoded=reading.encode()) is grpc.StatusCode.UNAVAILABLE
        assert traffic.is_whole()
    finally:
        cluster.processes["kafka"].start().wait_ready()
    traffic.send(4)
    eventually(traffic.is_whole)


def test_a_second_replica_takes_over_from_a_stalled_one_which_then_wakes(cluster, traffic):
    first, second = cluster.processes["stream"], cluster.run("stream", "stream-2")
    first.signal(signal.SIGSTOP)
    try:
        traffic.send(4)
        eventually(traffic.is_whole)
    finally:
        first.signal(signal.SIGCONT)
    traffic.send(2)
    eventually(traffic.is_whole)
    assert second.stop() == 0
    traffic.send(2)
    eventually(traffic.is_whole)
