"""Asking the gateway for every collar's every second until it is there."""

import time
from dataclasses import dataclass, field

import grpc

from herdline.v1.predictions_pb2 import ListBehaviorRequest
from herdline.v1.predictions_pb2_grpc import PredictionsStub

GIVE_UP_S = 60
_PAUSE_S = 0.03


@dataclass
class Seen:
    lost: int = 0
    batches: list[tuple[int, float, int]] = field(default_factory=list)
    """A second, how long after its end some of its predictions were returned, and how many."""


def watch(address: str, key: str, collars: dict[str, int], seconds: range) -> Seen:
    """Only a trained model's answer counts. The time between two polls counts as latency."""
    stub, metadata = PredictionsStub(grpc.insecure_channel(address)), [("authorization", f"Bearer {key}")]
    seen, waiting, upcoming = Seen(), {farm: dict[int, int]() for farm in collars}, seconds.start

    def poll(farm: str, found: dict[int, int]) -> bool:
        request = ListBehaviorRequest(farm=farm, page_size=100_000)
        request.start.seconds, request.end.seconds = min(found), max(found) + 1
        try:
            frames = stub.ListBehavior(request, timeout=10, metadata=metadata).frames
        except grpc.RpcError:
            frames = []
        now, news = time.time(), False
        for second, before in list(found.items()):
            count = sum(len(f.animals) for f in frames if f.time.seconds == second and not f.model.baseline)
            if count > before:
                seen.batches.append((second, now - second - 1, count - before))
                found[second], news = count, True
            if count == collars[farm] or now > second + GIVE_UP_S:
                seen.lost += collars[farm] - found.pop(second)
        return news

    while upcoming < seconds.stop or any(waiting.values()):
        while upcoming < seconds.stop and upcoming + 1 <= time.time():
            for found in waiting.values():
                found[upcoming] = 0
            upcoming += 1
        if not any(waiting.values()):
            time.sleep(max(upcoming + 1 - time.time(), 0))
        for farm, found in waiting.items():
            if found and not poll(farm, found):
                time.sleep(_PAUSE_S)
    return seen
