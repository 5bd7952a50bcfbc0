"""The gateway: gRPC and HTTP side by side."""

import socket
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


@dataclass(frozen=True)
class Addresses:
    http: str
    grpc: str


@contextmanager
def serving(service: Service) -> Iterator[Addresses]:
    """Both servers, running until the block ends; calls under way are then given time to finish."""
    host, port = service.settings.host, service.settings.http_port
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
            rest.create_app(service), log_config=None, access_log=False, timeout_graceful_shutdown=_SHUTDOWN_S
        )
        http = uvicorn.Server(config)
        thread = threading.Thread(target=http.run, args=([listener],), name="http")
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, http, "should_exit", True)
        while not http.started:
            if not thread.is_alive():
                raise UnavailableError("the HTTP server did not start")
            time.sleep(0.01)
        shown = f"[{host}]" if ":" in host else host
        yield Addresses(f"http://{shown}:{listener.getsockname()[1]}", f"{shown}:{grpc_port}")
