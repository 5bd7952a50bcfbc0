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
        with as_unavailable():
            self._sent.futures.append(self._connected().send(topic, message, partition=0, headers=headers))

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
                linger_ms=2,
                batch_size=512 << 10,
                max_request_size=RECORD_BYTES_MAX,
                max_block_ms=2000,
                request_timeout_ms=_TIMEOUT_MS - 1000,
                delivery_timeout_ms=_TIMEOUT_MS,
                allow_auto_create_topics=False,
            )
            return self._client
