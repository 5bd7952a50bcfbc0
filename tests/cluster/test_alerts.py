"""An alert on real servers: from a reading in Kafka to the worklist, the tenant's topic and a webhook."""

import json
import time
import uuid
from ipaddress import ip_network

import pytest
from kafka import KafkaConsumer, TopicPartition
from standardwebhooks import Webhook

from herdline.cli.compose import build_service
from herdline.domain.access import Caller
from herdline.domain.time import HOUR_US
from herdline.v1.alerts_pb2 import AlertEvent, CreateWebhookRequest
from tests.alerts.receiver import receiving
from tests.cluster.client import Tenant, eventually
from tests.rig import iso

pytestmark = pytest.mark.cluster


def test_a_fever_reaches_the_worklist_the_topic_and_a_webhook(cluster, producer):
    worker = cluster.run("worker", "alerts-worker", HERDLINE_WEBHOOK_ALLOWED_NETWORKS="127.0.0.1")
    tenant, hour = Tenant(cluster, uuid.uuid4().hex[:8]), time.time_ns() // 1000 // HOUR_US
    tenant.call("Farms.CreateFarm", name="north", timezone="UTC")
    hours = [
        {
            "animal": "daisy",
            "time": iso((hour - ago) * HOUR_US),
            "period_s": 3600,
            "body_temp_c": 41 - ago / 10,
        }
        for ago in (1, 2, 3)
    ]
    with receiving() as receiver:
        service = build_service(
            cluster.settings.model_copy(update={"webhook_allowed_networks": (ip_network("127.0.0.1"),)})
        )
        hook = service.call(
            Caller(tenant.name), "Alerts.CreateWebhook", CreateWebhookRequest(farm="north", url=receiver.url)
        )
        for _ in range(2):
            producer.send(f"herdline.in.{tenant.name}.north", json.dumps({"activity": hours}).encode()).get(
                30
            )
        (alert,) = eventually(lambda: tenant.call("Alerts.GetWorklist", farm="north").alerts)
        tenant.call("Alerts.UpdateAlert", farm="north", id=alert.id, state="snoozed")
        eventually(lambda: len(receiver.posts) == 2)
    assert (alert.animal, alert.title, alert.severity) == ("daisy", "Fever", "urgent")
    assert tenant.call("Alerts.ListAlerts", farm="north", states=["snoozed"]).alerts
    told = ["alert.opened", "alert.snoozed"]
    assert [Webhook(hook.secret).verify(*post)["type"] for post in receiver.posts] == told

    consumer = KafkaConsumer(
        bootstrap_servers=cluster.settings.kafka_servers,
        auto_offset_reset="earliest",
        consumer_timeout_ms=60_000,
    )
    consumer.assign([TopicPartition(f"herdline.out.{tenant.name}.alerts", 0)])
    assert [AlertEvent.FromString(next(consumer).value).type for _ in told] == told
    consumer.close()
    worker.stop()
