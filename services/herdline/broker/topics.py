"""Topic names, and making and deleting topics."""

from collections.abc import Iterable
from contextlib import suppress

from kafka.errors import TopicAlreadyExistsError, UnknownTopicOrPartitionError

from herdline.broker.connection import administering
from herdline.domain.farm import Farm
from herdline.runtime.settings import Settings

INPUT_PATTERN = r"^herdline\.in\.[a-z0-9-]+\.[a-z0-9-]+$"
RECORD_BYTES_MAX = 4 << 20
OUTPUTS = ("predictions", "alerts", "rejects")


def input_prefix(tenant: str) -> str:
    return f"herdline.in.{tenant}."


def input_topic(farm: Farm) -> str:
    return input_prefix(farm.tenant) + farm.name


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
    # kafka-python decompresses without a bound. So the broker does it, and holds the result to the size limit.
    wanted = {input_topic(farm): {**configs, "compression.type": "uncompressed"}}
    wanted |= {output_topic(farm.tenant, what): configs for what in OUTPUTS}
    with administering(settings) as admin:
        for name, own in wanted.items():
            shape = {"num_partitions": 1, "replication_factor": settings.kafka_replicas, "configs": own}
            with suppress(TopicAlreadyExistsError):
                admin.create_topics({name: shape}, wait_for_metadata=True)


def delete(settings: Settings, names: Iterable[str]) -> None:
    with administering(settings) as admin:
        for name in names:
            with suppress(UnknownTopicOrPartitionError):
                admin.delete_topics([name])
