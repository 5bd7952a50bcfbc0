"""How every Kafka client connects, and how its failures are reported."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kafka.errors import KafkaError

from herdline.domain.errors import UnavailableError
from herdline.runtime.settings import Settings


def client_options(settings: Settings) -> dict[str, Any]:
    return {
        "bootstrap_servers": settings.kafka_servers.split(","),
        "bootstrap_timeout_ms": 3000,
        "reconnect_backoff_max_ms": 1000,
        "metrics_enabled": False,
    }


@contextmanager
def as_unavailable() -> Iterator[None]:
    try:
        yield
    except KafkaError as error:
        raise UnavailableError(f"Kafka is unavailable: {error}") from error
