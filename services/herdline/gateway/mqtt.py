"""An MQTT subscription as a way in for one farm.

The broker keeps the session, and a message is acknowledged only once it is stored. So whatever was published at
QoS 1 outlasts a crash, a restart or an outage of history. One thread does everything, which keeps the
acknowledgements in order and on the connection that their messages came by.
"""

import hashlib
import logging
import re
import socket
import time
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote, urlsplit

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from herdline.domain.errors import InvalidError, UnavailableError
from herdline.runtime.settings.mqtt import MQTT_PORTS
from herdline.service.core import Call
from herdline.service.uplinks.receive import MESSAGE_BYTES_MAX, MESSAGES_MAX

log = logging.getLogger(__name__)

_FILTER = r"(([^/+#\0]*|\+)/)*([^/+#\0]*|\+|#)"
_WAIT_S, _CONNECT_S = 0.5, 10
_HELD_MAX, _HELD_BYTES_MAX = 20_000, 50_000_000
"""While history is down, messages at QoS 0 have nowhere to wait but here."""


class Bridge:
    def __init__(self, call: Call, farm: str, topics: Sequence[str], client_id: str = "") -> None:
        settings = call.service.settings
        if not settings.mqtt_url:
            raise InvalidError("name the broker in HERDLINE_MQTT_URL, as in mqtts://USER:PASSWORD@HOST:8883")
        for topic in topics:
            if not (topic and re.fullmatch(_FILTER, topic)):
                raise InvalidError(f"{topic!r} is not a topic: + stands for a whole level, and # comes last")
        call.farm(farm)
        self._call, self._farm, self._topics = call, farm, sorted(set(topics))
        self._url = url = urlsplit(settings.mqtt_url.get_secret_value())
        self._held: list[MQTTMessage] = []
        self._stale = 0
        """How many of the first messages held came by an earlier connection, and so cannot be acknowledged."""
        self._subscribed, self._refusal = False, ""
        # A session keeps its subscriptions. With the same id, a topic that was taken away would go on arriving.
        own_id = hashlib.sha256(repr((call.caller.tenant, farm, self._topics)).encode()).hexdigest()[:15]
        self._client = client = Client(
            CallbackAPIVersion.VERSION2,
            client_id or f"herdline{own_id}",
            clean_session=False,
            manual_ack=True,
        )
        if url.username:
            client.username_pw_set(unquote(url.username), url.password and unquote(url.password))
        if url.scheme == "mqtts":
            client.tls_set(str(settings.mqtt_ca_file) if settings.mqtt_ca_file else None)
        client.on_connect, client.on_subscribe = self._on_connect, self._on_subscribe
        client.on_message = lambda _client, _data, message: self._held.append(message)

    def step(self) -> int:
        """Wait a moment for messages, store some and acknowledge them; say how many. After a failure, call it again."""
        try:
            if not self._subscribed:
                self._connect()
            self._receive()
        finally:
            # Also with the broker gone, since it will not send again what came at QoS 0.
            count = self._store()
        return count

    def close(self) -> None:
        try:
            while self._store():
                pass
        finally:
            self._client.disconnect()

    def _connect(self) -> None:
        url, self._refusal = self._url, ""
        self._stale = len(self._held)
        try:
            self._client.connect(url.hostname or "", url.port or MQTT_PORTS[url.scheme])
        except OSError as error:
            raise UnavailableError(f"the MQTT broker {url.hostname} cannot be reached: {error}") from None
        # The broker sends no more until it has our acknowledgements, so they must not wait to fill a packet.
        self._client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # type: ignore[union-attr]
        deadline = time.monotonic() + _CONNECT_S
        while not self._subscribed:
            if self._client.loop(_WAIT_S) or self._refusal or time.monotonic() > deadline:
                self._client.disconnect()
                raise UnavailableError(f"the MQTT broker {url.hostname} {self._refusal or 'did not answer'}")
        log.info("farm %s is subscribed to %s at %s", self._farm, ", ".join(self._topics), url.hostname)

    def _on_connect(self, client: Client, _data: Any, _flags: Any, reason: ReasonCode, _more: Any) -> None:
        if reason.is_failure:
            self._refusal = f"refused the connection: {reason}"
        else:
            client.subscribe([(topic, 1) for topic in self._topics])

    def _on_subscribe(
        self, _client: Client, _data: Any, _id: int, reasons: list[ReasonCode], _more: Any
    ) -> None:
        if refused := [
            topic for topic, reason in zip(self._topics, reasons, strict=False) if reason.is_failure
        ]:
            self._refusal = f"refused the subscription to {', '.join(refused)}"
        self._subscribed = not refused

    def _receive(self) -> None:
        """All that has arrived, so that a backlog is stored in batches."""
        until_s, size = time.monotonic() + _WAIT_S, sum(len(message.payload) for message in self._held)
        while (count := len(self._held)) < _HELD_MAX and size < _HELD_BYTES_MAX:
            wait_s = 0 if count else max(until_s - time.monotonic(), 0)
            if self._client.loop(wait_s):
                self._subscribed = False
                raise UnavailableError(f"the connection to the MQTT broker {self._url.hostname} was lost")
            if len(self._held) == count and not wait_s:
                return
            size += sum(len(message.payload) for message in self._held[count:])

    def _store(self) -> int:
        if not (batch := self._held[:MESSAGES_MAX]):
            return 0
        # One byte past the limit is enough for a message to be refused.
        messages = [bytes(message.payload[: MESSAGE_BYTES_MAX + 1]) for message in batch]
        result = self._call.ask("Uplinks.ReceiveUplinks", farm=self._farm, messages=messages)
        if result.rejected:
            log.warning(
                "farm %s: %d refused, the first as %s", self._farm, result.rejected, result.reasons[0]
            )
        for message in batch[self._stale :]:
            self._client.ack(message.mid, message.qos)
        del self._held[: len(batch)]
        self._stale = max(self._stale - len(batch), 0)
        return len(batch)
