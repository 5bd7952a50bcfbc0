"""Sending messages, and knowing that they are durable."""

import threading
import time
from typing import Any

from kafka import KafkaProducer

from herdline.broker.connection import as_unavailable, client_options
from herdline.broker.topics import RECORD_BYTES_MAX
from herdline.runtime import telemetry
from herdline.runtime.settings import Settings

_TIMEOUT_MS = 5000


class _Sent(threading.local):
    def __init__(self) -> None:
        self.futures: list[Any] = []


class Producer:
    """Shared by threads; each waits only for what it sent itself. It connects when first used."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._client: KafkaProducer | None = None
        self._connecting = threading.Lock()
        self._sent = _Sent()

    def send(self, topic: str, message: bytes, *more: tuple[str, bytes]) -> None:
        """`more` are headers."""
        headers = [*more, *(("traceparent", header.encode()) for header in telemetry.traceparents())]
        futures, self._sent.futures = self._sent.futures, []
        with as_unavailable():
            futures.append(self._connected().send(topic, message, partition=0, headers=headers))
        # After a failure the caller does not flush, and the thread's next caller must not hear of its messages.
        self._sent.futures = futures

    def flush(self) -> None:
        futures, self._sent.futures = self._sent.futures, []
        deadline = time.monotonic() + _TIMEOUT_MS / 1000
        with as_unavailable():
            for future in futures:
                future.get(max(deadline - time.monotonic(), 0.001))

    def _connected(self) -> KafkaProducer:
        with self._connecting:
            self._client = self._client or KafkaProducer(
                **client_options(self._settings),
                # One refused batch would put an idempotent producer in a fatal state, for every tenant.
                # A repeated message is harmless here, and one request at a time keeps the order.
                enable_idempotence=False,
                acks="all",
                max_in_flight_requests_per_connection=1,
                metrics_enabled=False,
                linger_ms=2,
                batch_size=512 << 10,
                max_request_size=RECORD_BYTES_MAX,
                max_block_ms=2000,
                request_timeout_ms=_TIMEOUT_MS - 1000,
                delivery_timeout_ms=_TIMEOUT_MS,
                allow_auto_create_topics=False,
            )
            return self._client
