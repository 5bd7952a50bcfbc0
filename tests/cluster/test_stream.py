"""The main path on real servers: Kafka to history, Redis, Ray Serve and the output topics."""

import json
import time
import uuid

import pytest
from kafka import KafkaConsumer, TopicPartition

from herdline.domain.time import HOUR_US
from herdline.v1.predictions_pb2 import PredictionBatch
from herdline.v1.readings_pb2 import ReadingBatch, RejectBatch
from tests.cluster.client import Tenant, eventually
from tests.rig import iso

pytestmark = pytest.mark.cluster
THIS_HOUR = time.time_ns() // 1000 // HOUR_US


@pytest.fixture
def tenant(cluster):
    made = Tenant(cluster, uuid.uuid4().hex[:8])
    made.call("Farms.CreateFarm", name="north", timezone="UTC")
    return made


def send(producer, tenant, message):
    data = json.dumps(message).encode() if isinstance(message, dict) else message
    return producer.send(f"herdline.in.{tenant.name}.north", data).get(30).offset


def topic(cluster, tenant, what, message_type):
    consumer = KafkaConsumer(bootstrap_servers=cluster.settings.kafka_servers, auto_offset_reset="earliest")
    consumer.assign([TopicPartition(f"herdline.out.{tenant.name}.{what}", 0)])
    found = [message_type.FromString(r.value) for part in consumer.poll(20_000).values() for r in part]
    consumer.close()
    return found


def hours_ago(hours):
    return iso((THIS_HOUR - hours) * HOUR_US)


def feature(tenant, name):
    rows = tenant.call("Features.GetFeatures", farm="north", view="animal_hourly").rows
    return {row.subject: row.values[name] for row in rows if name in row.values}


def test_a_collar_second_becomes_a_prediction_in_history_and_on_the_topic(cluster, producer, tenant):
    second = int(time.time()) - 5
    batch = ReadingBatch()
    for animal, shake in (("007", 0), ("7", 0.5)):
        block = batch.acceleration.add(
            animal=animal, rate_hz=20, x_g=[shake, -shake, 0, 0] * 5, y_g=[0] * 20, z_g=[1] * 20
        )
        block.time.seconds = second
    send(producer, tenant, batch.SerializeToString())

    def answered():
        found = tenant.call("Predictions.Predict", farm="north", family="behavior").predictions
        return {
            p.subject: (p.estimates[0].label, p.origin.seconds, p.model.baseline)
            for p in found
            if p.estimates
        }

    assert eventually(answered) == {"007": ("still", second, True), "7": ("active", second, True)}
    (frame,) = topic(cluster, tenant, "predictions", PredictionBatch)[0].behavior
    assert dict(zip(frame.animals, frame.behaviors, strict=True)) == {"007": "still", "7": "active"}


def test_bad_readings_go_to_the_rejects_and_block_nothing(cluster, producer, tenant):
    send(producer, tenant, b"\xff\xfe garbage")
    send(producer, tenant, b"{not json")
    good, bad = (
        {"animal": name, "time": hours_ago(2), "resting_min": minutes}
        for name, minutes in (("a", 30), ("b", 70))
    )
    offset = send(producer, tenant, {"activity": [bad, {"animal": "c", "time": "yesterday"}, good]})
    assert eventually(lambda: feature(tenant, "resting_min")) == {"a": 30}
    rejects = [reject for batch in topic(cluster, tenant, "rejects", RejectBatch) for reject in batch.rejects]
    places = [(reject.message, reject.kind, reject.index) for reject in rejects]
    assert places == [(0, "", 0), (1, "", 0), (offset, "activity", 0), (offset, "activity", 1)]
    assert "does not fit in a period" in rejects[2].reason


def test_a_correction_through_the_gateway_replaces_the_hour_in_redis(tenant):
    for steps in (100, 250):
        reading = {"animal": "a", "time": hours_ago(1), "steps": steps}
        assert tenant.call(
            "Readings.Ingest", farm="north", encoded=json.dumps({"activity": [reading]}).encode()
        ).accepted
        eventually(lambda steps=steps: feature(tenant, "steps") == {"a": steps})
