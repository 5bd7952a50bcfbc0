"""Time is handed in, so that a test or a replay can run on its own."""

import time
from collections.abc import Callable
from dataclasses import dataclass

Clock = Callable[[], int]
"""Gives the present, in microseconds since 1970."""


def wall_clock() -> int:
    return time.time_ns() // 1000


@dataclass
class ManualClock:
    now_us: int

    def __call__(self) -> int:
        return self.now_us
