"""The machine under a run: which cores the stack gets, and how fast they are meanwhile."""

import os
import threading
import time
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np
import psutil

_SAMPLE = np.random.default_rng(0).integers(16, size=50_000, dtype=np.uint8).tobytes()


def share_cores(count: int | None) -> tuple[set[int], set[int]]:
    """The stack's cores and the generator's. The generator has the rest, or the same if there are no more."""
    cores = sorted(os.sched_getaffinity(0))
    if count and count > len(cores):
        raise ValueError(f"--cores is {count}, but this machine offers {len(cores)}")
    own = set(cores[:count])
    return own, set(cores) - own or own


def pin(processes: Iterable[psutil.Process], cores: set[int]) -> int:
    """Hold every thread to these cores; return how many were not. What they start later is held too."""
    moved = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            for thread in process.threads():
                with suppress(ProcessLookupError):
                    moved += not os.sched_getaffinity(thread.id) <= cores
                    os.sched_setaffinity(thread.id, cores)
    return moved


class Speed:
    """Times the same few milliseconds of work each second, by processor time, so a wait for a core does not count.

    The work is compression, which lets go of the interpreter and so does not hold up the generator.
    """

    def __init__(self, cores: set[int], now: Callable[[], float]) -> None:
        self._cores, self._now = cores, now
        self._samples: list[tuple[float, float]] = []

    def sample_until(self, stop: threading.Event) -> None:
        os.sched_setaffinity(threading.get_native_id(), self._cores)
        # A little over a second, so that it meets every moment of the collars' beat.
        while not stop.wait(1.037):
            before_s = time.thread_time()
            zlib.compress(_SAMPLE)
            self._samples.append((self._now(), len(_SAMPLE) / 1e6 / (time.thread_time() - before_s)))

    def mb_per_s(self, start_s: float, end_s: float) -> dict[str, float]:
        speeds = [speed for at_s, speed in self._samples if start_s <= at_s < end_s]
        found = np.quantile(speeds, [0.05, 0.5, 0.95]).round(1).tolist() if speeds else []
        return dict(zip(("p5", "p50", "p95"), found, strict=False))
