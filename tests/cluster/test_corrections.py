"""Undo and removal on real servers, and a replay of the farm's Kafka messages afterwards."""

import itertools
import json

import psycopg
import pytest
from kafka import KafkaConsumer, TopicPartition

from herdline.stream import messages
from tests.cluster.client import Tenant, eventually
from tests.cluster.test_farm_deletion import streaming  # noqa: F401
from tests.cluster.test_stream import feature, hours_ago
from tests.corrections.conftest import toy  # noqa: F401
from tests.corrections.test_random_edits import *  # noqa: F403
from tests.corrections.test_removal import *  # noqa: F403
from tests.corrections.test_timezone import *  # noqa: F403
from tests.corrections.test_undo import *  # noqa: F403
from tests.corrections.test_undo_animals import *  # noqa: F403
from tests.rig import Rig, TestFarm

pytestmark = pytest.mark.cluster

# These run no SQL that the others do not.
del test_a_bad_choice_removes_nothing  # noqa: F821
del test_imports_can_be_undone_in_any_order  # noqa: F821
del test_the_next_days_routine_is_no_copy  # noqa: F821
del test_a_value_sent_since_stays_even_if_it_is_the_same  # noqa: F821


@pytest.fixture(scope="module")
def stores(servers):
    url = servers.settings.history_url
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE DATABASE corrections")
    return {
        "profile": "embedded",
        "database_url": f"{url.rpartition('/')[0]}/corrections",
        "redis_url": f"{servers.env['HERDLINE_REDIS_URL']}/3",
    }


@pytest.fixture
def rig(stores, tmp_path):
    """For the embedded profile's own tests, with history in TimescaleDB and features in Redis."""
    with Rig(tmp_path, **stores) as made:
        yield made
        for farm in made.pipeline.history.farms():
            TestFarm(made, farm.farm.name).call("Farms.DeleteFarm", confirm=farm.farm.name)


def test_what_was_undone_or_removed_stays_gone_when_kafka_is_replayed(streaming, producer):  # noqa: F811
    tenant, topic = Tenant(streaming, "corrected"), "herdline.in.corrected.north"
    farm = {"farm": tenant.call("Farms.CreateFarm", name="north", timezone="UTC").name}

    def batch(animal, steps):
        hour = {"animal": animal, "time": hours_ago(2), "period_s": 3600, "steps": steps}
        return json.dumps({"activity": [hour]}).encode()

    def import_file(animal, steps):
        text = f"animal,time,period_s,steps\n{animal},{hours_ago(2)},3600,{steps}\n"
        tenant.call("Imports.ImportFile", **farm, name="tags.csv", encoded=text.encode())

    def shows(**steps):
        eventually(lambda: feature(tenant, "steps") == steps)

    for animal in ("bella", "daisy"):
        producer.send(topic, batch(animal, 100)).get(30)
    tenant.call("Readings.Ingest", **farm, encoded=batch("rosie", 100))
    shows(bella=100, daisy=100, rosie=100)
    import_file("bella", 999)
    shows(bella=999, daisy=100, rosie=100)
    tenant.call("Corrections.UndoImport", **farm)
    shows(bella=100, daisy=100, rosie=100)
    for animal in ("daisy", "rosie"):
        assert tenant.call("Corrections.RemoveReadings", **farm, kind="activity", animal=animal).removed == 1
    shows(bella=100)

    # A replay as a mirror makes one: every message again, with its headers, at new offsets.
    consumer = KafkaConsumer(bootstrap_servers=streaming.settings.kafka_servers, auto_offset_reset="earliest")
    consumer.assign([TopicPartition(topic, 0)])
    records = list(itertools.islice(consumer, 3))
    consumer.close()
    assert messages.SENT_HEADER in dict(records[2].headers)
    for record in records:
        producer.send(topic, record.value, headers=record.headers).get(30)
    producer.send(topic, batch("molly", 5)).get(30)
    shows(bella=100, molly=5)
    assert len(tenant.call("Readings.ListReadings", **farm, kind="activity").batch.activity) == 2
    assert len(tenant.call("Readings.ListRejects", **farm).rejects) == 2

    import_file("daisy", 70)
    tenant.call("Readings.Ingest", **farm, encoded=batch("rosie", 80))
    shows(bella=100, molly=5, daisy=70, rosie=80)
    assert [one.author for one in tenant.call("Corrections.ListCorrections", **farm).corrections] == [
        "key test"
    ] * 3
