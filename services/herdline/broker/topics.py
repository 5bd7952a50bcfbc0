"""Topic names, and making the topics of a new farm."""

from contextlib import closing

from kafka import KafkaAdminClient
from kafka.errors import TopicAlreadyExistsError

from herdline.broker.connection import as_unavailable, client_options
from herdline.domain.farm import Farm
from herdline.runtime.settings import Settings

INPUT_PATTERN = r"^herdline\.in\.[a-z0-9-]+\.[a-z0-9-]+$"
RECORD_BYTES_MAX = 4 << 20
OUTPUTS = ("predictions", "alerts", "rejects")


def input_topic(farm: Farm) -> str:
    return f"herdline.in.{farm.tenant}.{farm.name}"


def owner_of(topic: str) -> tuple[str, str]:
    """The tenant and the farm of an input topic."""
    _, _, tenant, farm = topic.split(".")
    return tenant, farm


def output_topic(tenant: str, what: str) -> str:
    return f"herdline.out.{tenant}.{what}"


def create(settings: Settings, farm: Farm) -> None:
    """The farm's input topic and its tenant's output topics. One partition each keeps them in order."""
    configs = {
        "max.message.bytes": str(RECORD_BYTES_MAX),
        "retention.ms": str(settings.kafka_retention_h * 3_600_000),
        "retention.bytes": str(settings.kafka_retention_mb * 1_000_000),
        # Retention counts from arrival, even if a sender stamps its messages with their readings' times.
        "message.timestamp.type": "LogAppendTime",
    }
    shape = {"num_partitions": 1, "replication_factor": settings.kafka_replicas, "configs": configs}
    with as_unavailable(), closing(KafkaAdminClient(**client_options(settings))) as admin:
        for name in (input_topic(farm), *(output_topic(farm.tenant, what) for what in OUTPUTS)):
            try:
                admin.create_topics({name: shape}, wait_for_metadata=True)
            except TopicAlreadyExistsError:
                continue
