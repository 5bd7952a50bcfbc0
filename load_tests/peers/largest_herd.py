"""The search for the most collars whose every second can be read within a second of its end."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
import typer
from kafka import KafkaProducer

from infra.local.process import Process
from infra.local.stack import Stack
from load_tests.herd.farms import Farm, shared_out
from load_tests.herd.generator import Collars
from load_tests.peers.harness import Meter, wait_until

PER_MESSAGE, LIMIT_S = 50, 1
_GROWTH, _STEP_BACK = 1.4, 1.12
_SETTLE_S, _GLANCE_S = 4, 5
"""A larger herd's new collars are registered in the first seconds of a trial, which are not judged."""
_LATE_SHARE = 0.05
_HOPELESS_S = 8


@dataclass(frozen=True)
class Side:
    """One of the two that are compared, running."""

    stack: Stack
    worker: Process
    topic_prefix: str
    has: Callable[[str, str, int], bool]
    """Whether a farm's animal has a stored answer for a second or a later one."""

    def send(self, producer: KafkaProducer, messages: list[tuple[str, bytes]]) -> None:
        for farm, message in messages:
            producer.send(self.topic_prefix + farm, message, partition=0)

    def wait_for(self, farms: list[Farm], second: int) -> None:
        """A farm's messages are answered in order, so its last animal speaks for all."""
        for farm in reversed(farms):
            wait_until(partial(self.has, farm.name, farm.collar_names[-1], second), self.worker)


def herd(farms: int, collars: int) -> list[Farm]:
    return shared_out(farms, collars, tags=0, burst=0, new_collars=0)


def search(side: Side, producer: KafkaProducer, farms: int, collars: int, hold_s: int) -> dict[str, object]:
    """Grow the herd in short trials until it is clearly too large, then shrink it until it holds for a long one."""
    trials: list[dict[str, object]] = []

    def holds(count: int, for_s: int, late_share: float) -> bool:
        meter, allowed = Meter(side.stack), int(late_share * for_s)
        late_s = _trial(side, producer, herd(farms, count), for_s, allowed, meter)
        held = len(late_s) == for_s and sum(late > LIMIT_S for late in late_s) <= allowed
        p50_s, max_s = np.quantile(late_s or [_HOPELESS_S], [0.5, 1]).round(2).tolist()
        trials.append(
            {"collars": count, "seconds": len(late_s), "held": held, "p50_s": p50_s, "max_s": max_s}
        )
        trials[-1]["cpu_us_each"] = meter.figures()["cpu_us_each"]
        typer.echo(f"{side.worker.log.stem}: {trials[-1]}", err=True)
        return held

    while holds(collars, _GLANCE_S, late_share=0.5):
        collars = round(collars * _GROWTH)
    while (collars := round(collars / _STEP_BACK)) >= farms * PER_MESSAGE:
        if holds(collars, hold_s, _LATE_SHARE):
            return {"largest_herd": collars, "trials": trials}
    return {"largest_herd": 0, "trials": trials}


def _trial(
    side: Side, producer: KafkaProducer, farms: list[Farm], for_s: int, allowed: int, meter: Meter
) -> list[float]:
    """How long each judged second took until all of it could be read. It ends early once too many were late."""
    collars, stop, late_s = Collars(farms, PER_MESSAGE), threading.Event(), list[float]()
    first_s = math.ceil(time.time())
    seconds = range(first_s, first_s + _SETTLE_S + for_s)

    def send_on_time() -> int:
        for second in seconds:
            messages = collars.at(second)
            if stop.wait(second + 1 - time.time()):
                return second - first_s
            side.send(producer, messages)
        return len(seconds)

    with meter.timing(), ThreadPoolExecutor(1) as beside:
        sending = beside.submit(send_on_time)
        try:
            for second in seconds:
                time.sleep(max(second + 1 - time.time(), 0))
                side.wait_for(farms, second)
                took_s = time.time() - second - 1
                if second >= first_s + _SETTLE_S:
                    late_s.append(took_s)
                if took_s > _HOPELESS_S or sum(late > LIMIT_S for late in late_s) > allowed:
                    break
        finally:
            stop.set()
        side.wait_for(farms, first_s + sending.result() - 1)
        meter.count += sending.result() * sum(farm.collars for farm in farms)
    return late_s
