from contextlib import closing

import pytest
from kafka import KafkaAdminClient, TopicPartition

from herdline.broker import consumer, topics
from herdline.domain.farm import Farm
from tests.cluster.client import eventually

pytestmark = pytest.mark.cluster


def test_a_busy_consumer_with_short_polls_takes_on_each_new_farm(servers, monkeypatch):
    monkeypatch.setattr(consumer, "GROUP", "short-polls")
    farms = [Farm(0, "short-polls", f"farm-{number}", "UTC") for number in range(3)]
    with closing(consumer.Consumer(servers.settings)) as client:

        def owned():
            client.poll(0.001)
            return client.topics()

        try:
            for farm in farms:
                topics.create(servers.settings, farm)
                eventually(lambda farm=farm: topics.input_topic(farm) in owned(), 30)
        finally:
            topics.delete(servers.settings, [topics.input_topic(farm) for farm in farms])


def test_a_farm_is_behind_until_what_waited_for_it_is_stored(servers, producer, monkeypatch):
    monkeypatch.setattr(consumer, "GROUP", "behind")
    farms = [Farm(0, "behind", name, "UTC") for name in ("busy", "silent")]
    busy, silent = names = [topics.input_topic(farm) for farm in farms]
    for farm in farms:
        topics.create(servers.settings, farm)
    producer.send(busy, b"{}").get(30)
    with closing(consumer.Consumer(servers.settings)) as client:
        try:
            assert client.is_behind(silent)
            (record,) = eventually(lambda: client.poll(0.5).get(busy), 60)
            eventually(lambda: client.poll(0.5) is not None and not client.is_behind(silent), 60)
            assert client.is_behind(busy)
            client.done(busy, record)
            assert not client.is_behind(busy)
        finally:
            topics.delete(servers.settings, names)


def test_messages_that_expired_before_they_were_stored_are_reported(servers, producer, monkeypatch, caplog):
    monkeypatch.setattr(consumer, "GROUP", "expired")
    topics.create(servers.settings, farm := Farm(0, "expired", "north", "UTC"))
    name = topics.input_topic(farm)
    with (
        closing(consumer.Consumer(servers.settings)) as client,
        closing(KafkaAdminClient(bootstrap_servers=servers.settings.kafka_servers)) as admin,
    ):
        try:
            for _ in range(5):
                producer.send(name, b"{}").get(30)
            admin.delete_records({TopicPartition(name, 0): 3})
            eventually(lambda: client.poll(0.5).get(name), 60)
            for position in (3, 1):
                client.read_from(name, position)
                assert eventually(lambda: client.poll(0.5).get(name), 60)[0].offset == 3
        finally:
            topics.delete(servers.settings, [name])
    assert [record.message for record in caplog.records if record.name == consumer.__name__] == [
        f"{name}: offsets 1 to 2 expired in Kafka before they were stored; have them sent again"
    ]
