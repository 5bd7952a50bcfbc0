"""One signed post to a webhook's receiver."""

import asyncio
import socket
from datetime import UTC, datetime
from functools import cache
from ipaddress import ip_address
from ssl import SSLContext

import httpx
from standardwebhooks import Webhook

from herdline.alerts.addresses import check_address
from herdline.domain.errors import InvalidError, UnavailableError
from herdline.runtime import encryption
from herdline.runtime.settings import Settings
from herdline.v1.alerts_pb2 import AlertEvent
from herdline.wire.json_form import to_json

_ERROR_CHARS_MAX = 200


class Receiver:
    """It follows no redirect, uses no proxy, and reads nothing of an answer but its status."""

    def __init__(self, url: str, encrypted_secret: str, settings: Settings) -> None:
        self._url, self._encrypted_secret, self._settings = httpx.URL(url), encrypted_secret, settings
        self._client = httpx.AsyncClient(verify=_trust(), trust_env=False, timeout=None)

    async def __aenter__(self) -> "Receiver":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.aclose()

    async def post(self, message_id: str, event: AlertEvent) -> str:
        """Why it failed; empty if it got through."""
        try:
            signer = Webhook(encryption.decrypt(self._settings, self._encrypted_secret))
        except UnavailableError as error:
            return str(error)
        body, now = to_json(event).encode(), datetime.now(UTC)
        headers = {
            "host": self._url.netloc.decode(),
            "content-type": "application/json",
            "user-agent": "Herdline",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": signer.sign(message_id, now, body),
        }
        try:
            async with asyncio.timeout(self._settings.webhook_timeout_s):
                status = await self._send(body, headers)
        except TimeoutError:
            return f"no answer within {self._settings.webhook_timeout_s:g} s"
        except httpx.ProtocolError:
            return "the receiver gave no HTTP answer"
        except (httpx.HTTPError, InvalidError, OSError, UnicodeError) as error:
            return (str(error) or type(error).__name__)[:_ERROR_CHARS_MAX]
        return "" if 200 <= status < 300 else f"the receiver answered {status}"

    async def _send(self, body: bytes, headers: dict[str, str]) -> int:
        """To the very addresses that were checked: a second look-up could give others."""
        host = self._url.raw_host.decode()
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
        addresses = list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))
        for address in addresses:
            check_address(address, self._settings.webhook_allowed_networks)
        for address in addresses:
            url, tls = self._url.copy_with(host=str(address)), {"sni_hostname": host}
            try:
                async with self._client.stream(
                    "POST", url, content=body, headers=headers, extensions=tls
                ) as answer:
                    return answer.status_code
            except httpx.ConnectError as error:
                failure = error
        raise failure


@cache
def _trust() -> SSLContext:
    return httpx.create_ssl_context()
