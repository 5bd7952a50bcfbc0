"""The gateway: gRPC and HTTP side by side."""

import socket
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import uvicorn

from herdline.domain.errors import InvalidError, UnavailableError
from herdline.gateway import grpc_server, rest
from herdline.service.core import Service

_SHUTDOWN_S = 10
_KEEP_ALIVE_S = 620
"""Longer than the ten minutes for which a load balancer may keep an idle connection. Were the gateway to
close one first, a request that the balancer sent at that moment would fail."""


@dataclass(frozen=True)
class Addresses:
    http: str
    grpc: str


@contextmanager
def serving(service: Service) -> Iterator[Addresses]:
    """Both servers, running until the block ends; calls under way are then given time to finish."""
    host, port = service.settings.host, service.settings.http_port
    certificate, key = service.settings.tls_cert_file, service.settings.tls_key_file
    if certificate:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
        except ssl.SSLError:
            raise InvalidError(
                f"{certificate} and {key} must be a PEM certificate and its unencrypted key"
            ) from None
    service.closing.clear()
    with ExitStack() as stack:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            listener = stack.enter_context(socket.create_server((host, port), family=family))
        except OSError as error:
            raise InvalidError(
                f"cannot listen on {host}:{port} ({error.strerror}); choose another port"
            ) from None
        server, grpc_port = grpc_server.start(service, host, service.settings.grpc_port)
        stack.callback(lambda: server.stop(_SHUTDOWN_S).wait())
        config = uvicorn.Config(
            rest.create_app(service),
            log_config=None,
            access_log=False,
            server_header=False,
            ssl_certfile=certificate,
            ssl_keyfile=key,
            timeout_keep_alive=_KEEP_ALIVE_S,
            timeout_graceful_shutdown=_SHUTDOWN_S,
        )
        http = uvicorn.Server(config)
        thread = threading.Thread(target=http.run, args=([listener],), name="http")
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, http, "should_exit", True)
        stack.callback(service.closing.set)
        while not http.started:
            if not thread.is_alive():
                raise UnavailableError("the HTTP server did not start")
            time.sleep(0.01)
        shown = f"[{host}]" if ":" in host else host
        scheme = "https" if certificate else "http"
        yield Addresses(f"{scheme}://{shown}:{listener.getsockname()[1]}", f"{shown}:{grpc_port}")
