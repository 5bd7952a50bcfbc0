"""Topic names, and making and deleting topics."""

from collections.abc import Iterable
from contextlib import suppress

from kafka.errors import (
    InvalidConfigurationError,
    PolicyViolationError,
    TopicAlreadyExistsError,
    UnknownTopicOrPartitionError,
)

from herdline.broker.connection import administering
from herdline.domain.farm import Farm
from herdline.runtime.settings import Settings

INPUT_PATTERN = r"^herdline\.in\.[a-z0-9-]+\.[a-z0-9-]+$"
RECORD_BYTES_MAX = 4 << 20
OUTPUTS = ("predictions", "alerts", "rejects")
_UNPACKED = {"compression.type": "uncompressed"}
"""The broker then tells a sender at once of a batch that unpacks to too much. A managed one may refuse this."""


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
    with administering(settings) as admin:

        def make(name: str, own: dict[str, str]) -> None:
            shape = {"num_partitions": 1, "replication_factor": settings.kafka_replicas, "configs": own}
            with suppress(TopicAlreadyExistsError):
                admin.create_topics({name: shape}, wait_for_metadata=True)

        try:
            make(input_topic(farm), configs | _UNPACKED)
        except (InvalidConfigurationError, PolicyViolationError):
            make(input_topic(farm), configs)
        for what in OUTPUTS:
            make(output_topic(farm.tenant, what), configs)


def delete(settings: Settings, names: Iterable[str]) -> None:
    with administering(settings) as admin:
        for name in names:
            with suppress(UnknownTopicOrPartitionError):
                admin.delete_topics([name])
