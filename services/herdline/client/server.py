"""A server, over REST. The routes come from the protos, and a refusal is raised as the service raised it."""

import json
import re
import time
from typing import Any
from urllib.parse import quote

import httpx
from google.api import annotations_pb2
from google.protobuf import json_format
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message_factory import GetMessageClass

from herdline.client.transport import Transport
from herdline.domain.errors import InvalidError, UnauthenticatedError, UnavailableError
from herdline.gateway.errors import error_of

_BUSY_S_MAX = 60
"""How long to go on asking while the tenant is over its rate."""
_TIMEOUT = httpx.Timeout(600, connect=10)


class Server(Transport):
    def __init__(self, url: str, key: str | None) -> None:
        if not (key := (key or "").strip()) or not re.fullmatch(r"[!-~]+", key):
            raise UnauthenticatedError("a server needs key=..., as `herdline key create` prints it")
        try:
            self._http = httpx.Client(
                base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=_TIMEOUT
            )
        except httpx.InvalidURL as error:
            raise InvalidError(f"{url!r} is not a server's address: {error}") from None

    def send(self, name: str, method: MethodDescriptor, request: Any) -> Any:
        asked, deadline = self._request(method, request), time.monotonic() + _BUSY_S_MAX
        try:
            while (response := self._http.send(asked)).status_code == 429 and time.monotonic() < deadline:
                time.sleep(float(response.headers.get("Retry-After", 1)))
            if not response.is_success:
                raise error_of(response.status_code, response.json()["message"])
            if method.server_streaming:
                return response.content
            answer = GetMessageClass(method.output_type)()
            return json_format.Parse(response.content, answer, ignore_unknown_fields=True)
        except httpx.HTTPError as error:
            raise UnavailableError(f"no answer from {self._http.base_url}: {error}") from None
        except (ValueError, KeyError, TypeError, json_format.ParseError):
            raise UnavailableError(
                f"{self._http.base_url} did not answer as Herdline's REST port does (HTTP {response.status_code})"
            ) from None

    def let_work(self, farm: str) -> None:
        time.sleep(0.5)

    def close(self) -> None:
        self._http.close()

    def _request(self, method: MethodDescriptor, request: Any) -> httpx.Request:
        rule, content = method.GetOptions().Extensions[annotations_pb2.http], None
        if encoded := getattr(request, "encoded", b""):
            request.ClearField("encoded")
        verb, fields = (
            rule.WhichOneof("pattern"),
            json_format.MessageToDict(request, preserving_proto_field_name=True),
        )

        def fill(place: re.Match[str]) -> str:
            if place[1] not in fields:
                raise InvalidError(f"{place[1]} must be given")
            return quote(str(fields.pop(place[1])), safe="")

        path = re.sub(r"{(\w+)[^}]*}", fill, getattr(rule, verb))
        if encoded or rule.body == "encoded":
            content = encoded
        elif rule.body == "*":
            content, fields = json.dumps(fields).encode(), {}
        elif rule.body:
            content = json.dumps(fields.pop(rule.body, {})).encode()
        return self._http.build_request(verb, path, params=fields, content=content)
