"""Models on a server that speaks the Open Inference Protocol: Ray Serve or KServe."""

import json
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import grpc
import numpy as np

from herdline.domain.errors import HerdlineError, UnavailableError
from herdline.models import inference_protocol as protocol
from herdline.models.inference_messages import METHOD, SERVICE, ModelInferRequest, ModelInferResponse
from herdline.models.runner import Job, Outcome, rows_in
from herdline.runtime import telemetry

_CALL_BYTES_MAX = 3_500_000
_CALLS_IN_FLIGHT = 4
"""Serve scales on the calls under way, so one at a time would never add a replica."""
_RETRIES = {
    "maxAttempts": 5,
    "initialBackoff": "0.1s",
    "maxBackoff": "1s",
    "backoffMultiplier": 2,
    "retryableStatusCodes": ["UNAVAILABLE"],
}
"""When a pod goes away with a call, the next try reaches another. Inference changes nothing, so it may be repeated."""
_SMALL_CALL_BYTES = 100_000
_EARLY_TRIES = (0.1, 0.1, 0.2)
"""A call to a pod that has vanished hangs. So a small one is sent again, on a new connection, after each of these
shares of its time."""

Piece = tuple[int, Job]
"""Some rows of the job with this index."""
Answer = Callable[[], ModelInferResponse]


class RemoteRunner:
    def __init__(self, address: str, timeout_s: float = 30) -> None:
        self._address, self._timeout_s = address, timeout_s

    def run(self, jobs: Sequence[Job]) -> list[Outcome]:
        parts: list[list[Outcome]] = [[] for _ in jobs]
        flying: deque[tuple[list[Piece], Answer]] = deque()

        def land() -> None:
            pieces, answer = flying.popleft()
            try:
                outcomes = protocol.from_response(answer(), len(pieces))
            except grpc.RpcError as error:
                outcomes = [UnavailableError(f"the model server is unavailable: {error.details()}")] * len(
                    pieces
                )
            for (index, _), outcome in zip(pieces, outcomes, strict=True):
                parts[index].append(outcome)

        calls = list(_calls(jobs))
        for family, pieces in calls:
            if len(flying) == _CALLS_IN_FLIGHT:
                land()
            request = protocol.to_request(family, [job for _, job in pieces])
            request.parameters["traceparents"].string_param = " ".join(telemetry.traceparents())
            flying.append((pieces, self._send(request, alone=len(calls) == 1)))
        while flying:
            land()
        return [_joined(own) for own in parts]

    def ping(self, family: str) -> None:
        """Ask a family for nothing, which only its running replica can answer."""
        try:
            self._send(protocol.to_request(family, []), alone=True)()
        except grpc.RpcError as error:
            raise UnavailableError(error.details()) from None

    def _send(self, request: ModelInferRequest, alone: bool) -> Answer:
        """A call that is `alone` is made when its answer is asked for, as gRPC starts a thread for futures."""
        address = self._address.replace("{family}", request.model_name.replace("_", "-"))
        metadata = [("application", request.model_name)]

        def ask() -> ModelInferResponse:
            shares = _EARLY_TRIES if request.ByteSize() <= _SMALL_CALL_BYTES else ()
            for share in shares:
                try:
                    return _infer(address)(request, share * self._timeout_s, metadata)
                except grpc.RpcError as error:
                    if error.code() is not grpc.StatusCode.DEADLINE_EXCEEDED:
                        raise
                    _stub.cache_clear()
            return _infer(address)(request, (1 - sum(shares)) * self._timeout_s, metadata)

        return ask if alone else _infer(address).future(request, self._timeout_s, metadata).result


def _calls(jobs: Sequence[Job]) -> Iterator[tuple[str, list[Piece]]]:
    """Many farms' rows to a call, each call under gRPC's usual 4 MB."""
    filling: dict[str, list[Piece]] = defaultdict(list)
    sizes: dict[str, int] = defaultdict(int)
    for index, (key, inputs) in enumerate(jobs):
        rows = rows_in(inputs)
        # Answers travel under the same limit, and a row of them may be larger than its inputs.
        row_bytes = max(sum(array.nbytes for array in inputs.values()) // rows, 256)
        for first in range(0, rows, step := max(_CALL_BYTES_MAX // row_bytes, 1)):
            size = row_bytes * min(step, rows - first)
            if filling[key.family] and sizes[key.family] + size > _CALL_BYTES_MAX:
                yield key.family, filling.pop(key.family)
                sizes[key.family] = 0
            filling[key.family].append(
                (index, (key, {name: a[first : first + step] for name, a in inputs.items()}))
            )
            sizes[key.family] += size
    yield from filling.items()


def _joined(parts: list[Outcome]) -> Outcome:
    arrays = [part for part in parts if not isinstance(part, HerdlineError)]
    return (
        np.concatenate(arrays)
        if len(arrays) == len(parts)
        else next(p for p in parts if isinstance(p, HerdlineError))
    )


def _infer(address: str) -> Any:
    return _stub(address, int(time.monotonic() // 60))


@lru_cache(16)
def _stub(address: str, minute: int) -> Any:
    """A channel looks its name up once. A new one each minute finds the replicas that were added since."""
    options = [("grpc.max_reconnect_backoff_ms", 1000), ("grpc.max_receive_message_length", 64 << 20)]
    # Channels would otherwise share one connection, and so stay with a Ray cluster that an upgrade has replaced.
    options += [("grpc.use_local_subchannel_pool", 1)]
    config = {"loadBalancingPolicy": "round_robin", "methodConfig": [{"name": [{}], "retryPolicy": _RETRIES}]}
    # gRPC tries again only if the request fits this buffer.
    options += [("grpc.per_rpc_retry_buffer_size", 2 * _CALL_BYTES_MAX)]
    channel = grpc.insecure_channel(address, [*options, ("grpc.service_config", json.dumps(config))])
    return channel.unary_unary(
        f"/{SERVICE}/{METHOD}", ModelInferRequest.SerializeToString, ModelInferResponse.FromString
    )
