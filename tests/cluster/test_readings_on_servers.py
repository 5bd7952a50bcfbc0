"""Milk, batteries, events and unstated periods again, with history in TimescaleDB, and from Kafka."""

import uuid
from contextlib import closing

import psycopg
import pytest
from kafka import KafkaConsumer, TopicPartition

from herdline.broker import topics
from herdline.stream import messages
from herdline.v1.readings_pb2 import Milk, ReadingBatch
from herdline.wire.times import stamp
from tests.features.test_milk_and_tags import (  # noqa: F401
    test_an_animal_keeps_her_due_date_parity_and_reason_for_leaving,
    test_each_device_keeps_its_own_newest_battery_level,
    test_two_treatments_at_one_time_are_both_kept_and_a_redelivery_is_not,
)
from tests.features.test_routes_and_troughs import (  # noqa: F401
    test_a_lost_quarter_hour_is_not_made_up_and_a_correction_finds_its_report,
)
from tests.rig import Rig, us

pytestmark = pytest.mark.cluster


@pytest.fixture(scope="module")
def rig(servers, tmp_path_factory):
    url = servers.settings.history_url
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE DATABASE readings")
    database_url = f"{url.rpartition('/')[0]}/readings"
    with Rig(tmp_path_factory.mktemp("readings"), profile="embedded", database_url=database_url) as made:
        yield made


@pytest.fixture
def farm(rig):
    return rig.farm(tenant=uuid.uuid4().hex)


def test_milkings_come_through_kafka_as_protobuf_and_as_json(servers, producer, rig, farm):
    topics.create(servers.settings, farm.history.farm)
    topic = topics.input_topic(farm.history.farm)
    morning = Milk(animal="a", time=stamp(us("2026-06-14T05:00")), milk_kg=30, fat_pct=3)
    evening = b'{"milk": [{"animal": "a", "time": "2026-06-14T17:00:00Z", "milk_kg": 10, "fat_pct": 5}]}'
    try:
        for message in (ReadingBatch(milk=[morning]).SerializeToString(), evening):
            producer.send(topic, message).get(30)
        options = {"auto_offset_reset": "earliest", "consumer_timeout_ms": 30_000}
        with closing(KafkaConsumer(bootstrap_servers=servers.settings.kafka_servers, **options)) as client:
            client.assign([TopicPartition(topic, 0)])
            messages.take(rig.pipeline, farm.history, topic, [next(client), next(client)])
    finally:
        topics.delete(servers.settings, [topic])
    farm.drain()
    day = farm.online("animal_daily")["a"][1]
    assert (day["milk_kg"], day["fat_pct"]) == (40, 3.5)
