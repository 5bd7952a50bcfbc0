"""A user of each interface of a running gateway. Answers are received whole, and decoded as a client would."""

import json
import re
from collections.abc import Iterable
from typing import Any

import grpc
import httpx
from google.protobuf import json_format
from google.protobuf.message_factory import GetMessageClass

from herdline.gateway.routes import routes

_ROUTES = {route.name: route for route in routes()}
_TIMEOUT_S = 600


class Rest:
    def __init__(self, address: str, key: str) -> None:
        login = {"Authorization": f"Bearer {key}"}
        self._http = httpx.Client(base_url=address, headers=login, timeout=_TIMEOUT_S, trust_env=False)

    def call(self, method: str, /, encoded: bytes = b"", **fields: Any) -> Any:
        """The answer as JSON has it, or a file's bytes."""
        route = _ROUTES[method]
        path = route.path.format(**{name: fields.pop(name) for name in route.path_fields})
        given: Any = {"json": fields} if route.body == "*" else {"params": fields, "content": encoded or None}
        response = self._http.request(route.verb, path, **given).raise_for_status()
        return response.content if route.sends_file else json.loads(response.content)

    def field(self, answer: Any, name: str) -> Any:
        return answer[name]


class Grpc:
    def __init__(self, address: str, key: str) -> None:
        self._channel, self._login = grpc.insecure_channel(address), [("authorization", f"Bearer {key}")]

    def call(self, method: str, /, encoded: bytes = b"", **fields: Any) -> Any:
        """The answer as a message, or a file's bytes."""
        route = _ROUTES[method]
        request: Any = json_format.ParseDict(fields, GetMessageClass(route.method.input_type)())
        if encoded:
            request.encoded = encoded
        stub: Any = (self._channel.unary_stream if route.sends_file else self._channel.unary_unary)(
            f"/herdline.v1.{method.replace('.', '/')}",
            type(request).SerializeToString,
            GetMessageClass(route.method.output_type).FromString,
        )
        answer = stub(request, _TIMEOUT_S, self._login)
        return b"".join(part.data for part in answer) if route.sends_file else answer

    def field(self, answer: Any, name: str) -> Any:
        return getattr(answer, name)


Api = Rest | Grpc


def every_page(api: Api, method: str, /, **fields: Any) -> None:
    token = None
    while token != "":
        token = api.field(api.call(method, **fields, page_token=token or ""), "next_page_token")


def send(api: Api, farm: str, messages: Iterable[bytes]) -> None:
    for message in messages:
        if api.field(api.call("Readings.Ingest", farm=farm, encoded=message), "rejected"):
            raise RuntimeError("simulated readings were rejected")


class Browser:
    def __init__(self, address: str, key: str) -> None:
        self._http = httpx.Client(base_url=address, timeout=_TIMEOUT_S, trust_env=False)
        self._http.post("/login", data={"csrf": self._csrf("/login"), "key": key})

    def get(self, path: str) -> str:
        return self._http.get(path).raise_for_status().text

    def upload(self, path: str, name: str, content: bytes) -> None:
        form = {"csrf": self._csrf(path), "action": "import"}
        self._http.post(path, data=form, files={"file": (name, content)}).raise_for_status()

    def _csrf(self, path: str) -> str:
        return re.findall(r'name="csrf" value="(\w+)"', self.get(path))[0]
