"""A model server's pod may go away in the middle of a call."""

import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from herdline.models.inference_messages import METHOD, SERVICE
from herdline.models.remote import RemoteRunner


@pytest.mark.parametrize("first_call", ["hangs", "is refused"])
def test_a_small_call_is_sent_again(first_call):
    calls, over = [], threading.Event()

    def infer(request, context):
        calls.append(request)
        if len(calls) == 1 and first_call == "hangs":
            over.wait()
        elif len(calls) == 1:
            context.abort(grpc.StatusCode.UNAVAILABLE, "going away")
        return b""

    handlers = {METHOD: grpc.unary_unary_rpc_method_handler(infer)}
    server = grpc.server(ThreadPoolExecutor(4), [grpc.method_handlers_generic_handler(SERVICE, handlers)])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        RemoteRunner(f"127.0.0.1:{port}", timeout_s=5).ping("stress")
    finally:
        over.set()
        server.stop(0)
    assert len(calls) >= 2 and len(set(calls)) == 1
