"""The time and memory that Herdline's processes take for one piece of work."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import psutil

_SAMPLE_S = 0.02
_SAMPLES_PER_CENSUS = 10
_REPEAT_FOR_S = 0.4


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_s: float
    peak_mb: float


def our_children() -> list[psutil.Process]:
    return psutil.Process().children(recursive=True)


def measure(
    work: Callable[[], object],
    processes: Callable[[], list[psutil.Process]] = our_children,
    repeat: bool = False,
) -> Cost:
    """This process is the client, and is left out. With `repeat`, quick work is done again, for its mean."""
    peak, done = 0, threading.Event()

    # Sampled, because the peak that the kernel reports for a child starts from its parent's size.
    def sample() -> None:
        nonlocal peak
        taken = 0
        watched: list[psutil.Process] = []
        # It waits first: until a child has started its program, it has this process's memory.
        while not done.wait(_SAMPLE_S):
            if taken % _SAMPLES_PER_CENSUS == 0:
                watched = processes()
            peak = max(peak, int(_summed(watched, lambda process: process.memory_info().rss)))
            taken += 1

    sampler, before_s, count = threading.Thread(target=sample), _cpu_s(processes()), 0
    started = time.perf_counter()
    sampler.start()
    try:
        while not count or (repeat and time.perf_counter() - started < _REPEAT_FOR_S):
            work()
            count += 1
        seconds = time.perf_counter() - started
    finally:
        done.set()
        sampler.join()
    return Cost(seconds / count, (_cpu_s(processes()) - before_s) / count, peak / 1e6)


def wait_until_idle() -> None:
    """A server has chores as it starts, and after some calls."""

    def idle() -> bool:
        before_s = _cpu_s(our_children())
        time.sleep(0.1)
        return _cpu_s(our_children()) - before_s < 0.015

    if our_children():
        wait_until(idle, 0)


def _cpu_s(running: list[psutil.Process]) -> float:
    ended = os.times()
    return ended.children_user + ended.children_system + _summed(running, lambda p: sum(p.cpu_times()[:4]))


def _summed(processes: list[psutil.Process], value: Callable[[psutil.Process], float]) -> float:
    total = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += value(process)
    return total


def wait_until(condition: Callable[[], object], every_s: float = 0.05, timeout_s: float = 600) -> None:
    deadline = time.monotonic() + timeout_s
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"still waiting after {timeout_s:.0f} s")
        time.sleep(every_s)
