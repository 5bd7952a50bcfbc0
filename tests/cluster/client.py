"""A tenant of the running cluster, who talks to its gateway over gRPC."""

import time

import grpc
from google.protobuf.message_factory import GetMessageClass

from herdline.domain.access import Caller
from herdline.domain.errors import UnavailableError
from herdline.history.access import keys
from herdline.history.database import History
from herdline.service.core import methods
from infra.local.stack import GRPC_PORT


class Tenant:
    def __init__(self, stack, name):
        self.name, self.history = name, History(stack.settings.history_url)
        self.key = keys.create(self.history, Caller(name), "test")
        self._channel = grpc.insecure_channel(f"127.0.0.1:{GRPC_PORT}")

    def call(self, method, **fields):
        request, response = (
            GetMessageClass(t) for t in (methods()[method].input_type, methods()[method].output_type)
        )
        path = f"/herdline.v1.{method.replace('.', '/')}"
        send = self._channel.unary_unary(path, request.SerializeToString, response.FromString)
        return send(request(**fields), timeout=60, metadata=[("authorization", f"Bearer {self.key}")])

    def pages(self, method, **fields):
        token = ""
        while True:
            page = self.call(method, page_token=token, **fields)
            yield page
            if not (token := page.next_page_token):
                return


def eventually(check, timeout_s=120, every_s=0.3):
    """What `check` gives once it is true and raises nothing."""
    deadline = time.monotonic() + timeout_s
    while True:
        try:
            found = check()
            assert found
            return found
        except (AssertionError, grpc.RpcError, UnavailableError):
            if time.monotonic() > deadline:
                raise
            time.sleep(every_s)
