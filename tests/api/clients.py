"""One way of calling the gateway, over either of its real sockets. Both are built from the descriptors."""

import json
import ssl

import grpc
import httpx
import pytest
from google.api.httpbody_pb2 import HttpBody
from google.protobuf import json_format
from google.protobuf.message_factory import GetMessageClass

from herdline.gateway.routes import routes
from herdline.service.core import methods

ROUTES = {route.name: route for route in routes()}


class Refused(Exception):
    def __init__(self, code, message, retry_after_s=None):
        super().__init__(f"{code}: {message}")
        self.code, self.message, self.retry_after_s = code, message, retry_after_s


def refused(code, match=""):
    return pytest.raises(Refused, match=f"(?s)^{code}: .*{match}")


def request_for(method, **fields):
    """Fields as in JSON, so a time is ISO text."""
    return json_format.ParseDict(fields, GetMessageClass(methods()[method].input_type)())


class Client:
    def __init__(self, connection, key):
        self.connection, self.key = connection, key

    def with_key(self, key):
        return type(self)(self.connection, key)

    def call(self, method, **fields):
        return self.send(method, request_for(method, **fields))

    def pages(self, method, **fields):
        page = self.call(method, **fields)
        yield page
        while page.next_page_token:
            yield (page := self.call(method, **fields, page_token=page.next_page_token))

    def send(self, method, *requests):
        """The answer, or an iterator of answers whose call has been admitted."""
        raise NotImplementedError


class Grpc(Client):
    def send(self, method, *requests):
        described = methods()[method]
        ends = (
            "stream" if on else "unary" for on in (described.client_streaming, described.server_streaming)
        )
        stub = getattr(self.connection, "_".join(ends))(
            f"/herdline.v1.{method.replace('.', '/')}",
            type(requests[0]).SerializeToString,
            GetMessageClass(described.output_type).FromString,
        )
        metadata = [("authorization", f"Bearer {self.key}")] if self.key else []
        try:
            answer = stub(iter(requests) if described.client_streaming else requests[0], 30, metadata)
        except grpc.RpcError as error:
            raise _refusal(error) from None
        if not described.server_streaming:
            return answer
        answer.initial_metadata()
        return _Answers(self._answers(answer), answer.cancel)

    def _answers(self, call):
        try:
            yield from call
        except grpc.RpcError as error:
            raise _refusal(error) from None


def _refusal(error):
    wait_ms = dict(error.trailing_metadata() or ()).get("grpc-retry-pushback-ms")
    return Refused(error.code().name, error.details(), wait_ms and int(wait_ms) / 1000)


class Rest(Client):
    STATUSES = {  # noqa: RUF012
        "INVALID_ARGUMENT": (400,),
        "UNAUTHENTICATED": (401,),
        "PERMISSION_DENIED": (403,),
        "NOT_FOUND": (404,),
        "ALREADY_EXISTS": (409,),
        "RESOURCE_EXHAUSTED": (413, 429),
        "FAILED_PRECONDITION": (422,),
        "INTERNAL": (500,),
        "UNAVAILABLE": (503,),
    }

    def send(self, method, *requests):
        route = ROUTES[method]
        given = [json_format.MessageToDict(request, preserving_proto_field_name=True) for request in requests]
        path = route.path.format(**{name: getattr(requests[0], name) for name in route.path_fields})
        bodies = (json.dumps(fields if route.body == "*" else fields.get(route.body, {})) for fields in given)
        content = requests[0].encoded if getattr(requests[0], "encoded", b"") else "\n".join(bodies)
        request = self.connection.build_request(
            route.verb,
            path,
            params={name: value for name, value in given[0].items() if name in route.query_fields},
            content=content if route.body else None,
            headers={"Authorization": f"Bearer {self.key}"} if self.key else {},
        )
        response = self.connection.send(request, stream=True)
        answer = GetMessageClass(route.method.output_type)
        if response.status_code != 200:
            refusal = Refused(**json.loads(response.read()))
            assert response.status_code in self.STATUSES[refusal.code]
            assert ("Retry-After" in response.headers) == (refusal.retry_after_s is not None)
            raise refusal
        if route.sends_file:
            return _Answers(iter([HttpBody(data=response.read())]), response.close)
        if route.method.server_streaming:
            return _Answers(self._events(response, answer), response.close)
        return json_format.Parse(response.read(), answer())

    def _events(self, response, answer):
        lines = response.iter_lines()
        for line in lines:
            if line == "event: error":
                raise Refused(**json.loads(next(lines).removeprefix("data: ")))
            if line.startswith("data: "):
                yield json_format.Parse(line.removeprefix("data: "), answer())


class _Answers:
    def __init__(self, answers, close):
        self._answers, self.close = answers, close

    def __iter__(self):
        return self._answers


def connect(stack, addresses, ca_file=None):
    """A client of each kind with no key yet, closed with the ExitStack."""
    if ca_file:
        channel = grpc.secure_channel(addresses.grpc, grpc.ssl_channel_credentials(ca_file.read_bytes()))
    else:
        channel = grpc.insecure_channel(addresses.grpc)
    trust = ssl.create_default_context(cafile=ca_file) if ca_file else False
    http = httpx.Client(base_url=addresses.http, timeout=30, verify=trust, trust_env=False)
    return {"grpc": Grpc(stack.enter_context(channel), ""), "rest": Rest(stack.enter_context(http), "")}
