"""Every method of the service over gRPC, with health and reflection."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from typing import Any

import grpc
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from herdline.domain.access import Caller
from herdline.domain.errors import InvalidError
from herdline.gateway.admission import THREADS_MAX, bearer, check_size
from herdline.gateway.errors import status_of
from herdline.gateway.routes import Route, routes
from herdline.history.access.farm_snapshot import FarmSnapshot
from herdline.runtime import telemetry
from herdline.service.core import Service

_ENVELOPE_BYTES = 10_000
"""Room for the rest of a request around a batch or a file of the largest size."""
HEARTBEAT_S = 15
"""A proxy answers pings itself, and closes a stream that has had no message for a minute or so."""


def start(service: Service, host: str, port: int) -> tuple[grpc.Server, int]:
    """A running server and its port; port 0 picks a free one."""
    options = [
        ("grpc.so_reuseport", 0),  # By default a second server would silently share the port.
        ("grpc.max_receive_message_length", max(route.bytes_max for route in routes()) + _ENVELOPE_BYTES),
        # Pings find a client that vanished, and keep a quiet connection open through a load balancer.
        ("grpc.keepalive_time_ms", 30_000),
        ("grpc.http2.max_pings_without_data", 0),
        # By default a client that pings a quiet stream more often than every five minutes is cut off.
        ("grpc.http2.min_ping_interval_without_data_ms", 5000),
    ]
    if service.settings.profile == "cluster":
        # A call that meets a stopping server is cancelled. Clients that reconnect this often have left a pod before
        # it stops, and spread over new ones. Calls and streams under way keep their connection.
        options.append(("grpc.max_connection_age_ms", 10_000))
    server = grpc.server(ThreadPoolExecutor(THREADS_MAX), options=options)
    handlers: dict[str, dict[str, Any]] = defaultdict(dict)
    for route in routes():
        handlers[route.method.containing_service.full_name][route.method.name] = _handler(service, route)
    server.add_generic_rpc_handlers(
        [grpc.method_handlers_generic_handler(*item) for item in handlers.items()]
    )
    health_pb2_grpc.add_HealthServicer_to_server(health.HealthServicer(), server)
    listed = _Reflection(service, [*handlers, health.SERVICE_NAME, reflection.SERVICE_NAME])
    reflection._reflection_pb2_grpc.add_ServerReflectionServicer_to_server(listed, server)
    address, settings = f"[{host}]:{port}" if ":" in host else f"{host}:{port}", service.settings
    try:
        if settings.tls_cert_file and settings.tls_key_file:
            pair = settings.tls_key_file.read_bytes(), settings.tls_cert_file.read_bytes()
            port = server.add_secure_port(address, grpc.ssl_server_credentials([pair]))
        else:
            port = server.add_insecure_port(address)
    except RuntimeError:
        raise InvalidError(f"cannot listen for gRPC on {host}:{port}; is another server using it?") from None
    server.start()
    return server, port


@contextmanager
def _as_caller(
    service: Service, context: grpc.ServicerContext, farm: str = ""
) -> Iterator[tuple[Caller, FarmSnapshot | None]]:
    try:
        header = dict(context.invocation_metadata()).get("authorization", "")
        yield service.admit(bearer(str(header)), farm)
    except grpc.RpcError:
        raise
    except Exception as error:
        status = status_of(error)
        if wait_s := status.retry_after_s:
            context.set_trailing_metadata((("grpc-retry-pushback-ms", str(math.ceil(wait_s * 1000))),))
        context.abort(status.grpc, status.message)


def _handler(service: Service, route: Route) -> grpc.RpcMethodHandler:
    name, method = route.name, route.method

    read = GetMessageClass(method.input_type).FromString

    def parse(data: bytes) -> Any:
        check_size(len(data) - _ENVELOPE_BYTES, route.bytes_max)
        # Left to gRPC, this would come before the key is checked, and fail as an internal error.
        try:
            return read(data)
        except DecodeError:
            raise InvalidError(f"the request is not a {method.input_type.full_name}") from None

    def farm_in(given: Any) -> str:
        """The farm that a small request names, so that the query for its key can find that too."""
        if isinstance(given, bytes) and len(given) <= _ENVELOPE_BYTES:
            with suppress(DecodeError):
                return getattr(read(given), "farm", "")
        return ""

    def answer(given: Any, context: grpc.ServicerContext) -> Any:
        parent = str(dict(context.invocation_metadata()).get("traceparent", ""))
        with (
            _as_caller(service, context, farm_in(given)) as (caller, snapshot),
            telemetry.request(name, parent),
        ):
            return service.call(
                caller, name, map(parse, given) if method.client_streaming else parse(given), snapshot
            )

    def answers(given: bytes, context: grpc.ServicerContext) -> Iterator[Any]:
        with (
            _as_caller(service, context) as (caller, _),
            closing(service.call(caller, name, request := parse(given))) as stream,
        ):
            context.send_initial_metadata(())
            beats, sent_s = getattr(request, "heartbeat", False), time.monotonic()
            for response in stream:
                if not context.is_active():
                    return
                if response is None and beats and time.monotonic() - sent_s >= HEARTBEAT_S:
                    response = GetMessageClass(method.output_type)()
                if response is not None:
                    yield response
                    sent_s = time.monotonic()

    make: Callable[..., grpc.RpcMethodHandler] = grpc.unary_unary_rpc_method_handler
    if method.server_streaming:
        make = grpc.unary_stream_rpc_method_handler
    elif method.client_streaming:
        make = grpc.stream_unary_rpc_method_handler
    write = GetMessageClass(method.output_type).SerializeToString
    return make(answers if method.server_streaming else answer, None, write)


class _Reflection(reflection.ReflectionServicer):
    """Reflection needs a key too: only health is open."""

    def __init__(self, service: Service, names: list[str]) -> None:
        super().__init__(names)
        self._service = service

    def ServerReflectionInfo(self, request_iterator: Any, context: grpc.ServicerContext) -> Iterator[Any]:
        with _as_caller(self._service, context):
            yield from super().ServerReflectionInfo(request_iterator, context)
