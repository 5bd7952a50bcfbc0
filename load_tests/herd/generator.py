"""Sensors that send on time whatever the server does."""

import heapq
import time
from collections.abc import Callable, Iterator
from functools import cache
from math import inf
from operator import itemgetter

import numpy as np

from herdline.domain.time import SECOND_US
from herdline.simulator import collars
from herdline.simulator.plan import Plan
from herdline.v1.readings_pb2 import ReadingBatch
from herdline.wire.encode import add_readings
from load_tests.herd import faults
from load_tests.herd.farms import START_US, Farm, seconds

RATE_HZ = 30
_POOL_COLLARS, _POOL_S = 500, 240
"""Samples come from so many simulated collars and repeat after so long, so that making them costs no core."""

Message = tuple[str, bytes]
"""A farm's name, and a batch for it."""


class Collars:
    """Each second's messages. All blocks have one length, so a second is made by filling in an array."""

    def __init__(self, farms: list[Farm], per_message: int) -> None:
        self._pool = _pool()
        samples = b"\xff" * self._pool.shape[2]
        blocks = [_block(name, seconds(START_US), samples) for farm in farms for name in farm.collar_names]
        self._blocks = np.array([np.frombuffer(block, np.uint8) for block in blocks])
        blank, stamp = _block("collar-00000", seconds(START_US), samples), _stamp(seconds(START_US))
        self._samples, self._stamp = (
            slice(at := blank.index(part), at + len(part)) for part in (samples, stamp)
        )
        self._messages, first = [], 0
        for farm in farms:
            stop = first + farm.sending_collars
            self._messages += [
                (farm.name, slice(at, min(at + per_message, stop))) for at in range(first, stop, per_message)
            ]
            first = stop

    def at(self, second: int) -> list[Message]:
        if self._messages:
            turn, collar = np.divmod(np.arange(len(self._blocks)), _POOL_COLLARS)
            self._blocks[:, self._samples] = self._pool[collar, (second + 7 * turn) % _POOL_S]
            self._blocks[:, self._stamp] = np.frombuffer(_stamp(second), np.uint8)
        return [(farm, self._blocks[rows].tobytes()) for farm, rows in self._messages]


@cache
def _pool() -> np.ndarray:
    """`[collar, second, byte]`."""
    second, plan = np.arange(_POOL_S) + seconds(START_US), Plan(seed=99)
    made = collars.acceleration(plan, collars.behavior(plan, _POOL_COLLARS, second), second, RATE_HZ)
    return made.astype("<i2").reshape(_POOL_COLLARS, _POOL_S, -1).view(np.uint8)


def _block(animal: str, second: int, samples: bytes) -> bytes:
    block = {"animal": animal, "time": {"seconds": second}, "rate_hz": RATE_HZ, "samples_mg": samples}
    return ReadingBatch(acceleration=[block]).SerializeToString()


def _stamp(second: int) -> bytes:
    return ReadingBatch().acceleration.add(time={"seconds": second}).time.SerializeToString()


class Generator:
    def __init__(self, farms: list[Farm], per_message: int, end_us: int) -> None:
        self.tables = {farm: farm.sent(START_US, end_us) for farm in farms}
        self.faults = faults.plant(self.tables)
        self.late_s = 0.0
        """The most by which it began to send something after it was due."""
        self._collars = Collars(farms, per_message)
        self._singles = sorted(self._single_readings(), key=itemgetter(0))

    def run(
        self, send: Callable[[Message], object], now: Callable[[], float], sent: range, live_s: float = inf
    ) -> None:
        """Each second's samples go at the moment that it ends, all collars at once; other readings go one by one."""
        collars = ((second + 1.0, self._collars.at(second)) for second in sent)
        singles = (single for single in self._singles if sent.start <= single[0] < sent.stop)
        for due_s, messages in heapq.merge(singles, collars, key=itemgetter(0)):
            time.sleep(max(due_s - now(), 0))
            if due_s >= live_s:
                self.late_s = max(self.late_s, now() - due_s)
            for message in messages:
                send(message)

    def _single_readings(self) -> Iterator[tuple[float, list[Message]]]:
        for farm, tables in self.tables.items():
            for kind, table in tables.items():
                add_readings(batch := ReadingBatch(), kind, table.drop("sent_us"))
                for sent_us, reading in zip(table["sent_us"], getattr(batch, kind.name), strict=True):
                    message = ReadingBatch(**{kind.name: [reading]}).SerializeToString()
                    yield sent_us / SECOND_US, [(farm.name, message)]
