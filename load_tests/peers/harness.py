"""What the comparisons share: a tenant on a Stack, and timing by the clock and by CPU."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import psutil

from herdline.cli.compose import build_service
from herdline.domain.access import Caller
from herdline.history.farm_history import FarmHistory
from herdline.service.core import Call
from infra.local.process import Process
from infra.local.stack import Stack

TENANT = "peers"
_PATIENCE_S = 150


def operator(stack: Stack) -> Call:
    return Call(build_service(stack.settings), Caller(TENANT))


def new_farm(call: Call, name: str) -> FarmHistory:
    return call.tenant.create_farm(name, "UTC", simulated=True, prepare=call.service.inlet.open)


def wait_until(done: Callable[[], bool], worker: Process) -> None:
    deadline = time.monotonic() + _PATIENCE_S
    while not done():
        if not worker.running or time.monotonic() > deadline:
            raise RuntimeError(f"{worker.log.stem} did not finish:\n{worker.log.read_text()[-4000:]}")
        time.sleep(0.02)


@contextmanager
def paused(worker: Process) -> Iterator[None]:
    """What is sent meanwhile is a backlog, and sending it takes none of the measured time."""
    tree = worker.tree()
    for process in tree:
        process.suspend()
    try:
        yield
    finally:
        for process in tree:
            process.resume()


@dataclass
class Meter:
    """Adds up spells of work. CPU time is that of the Stack's processes, so it leaves out this one's."""

    stack: Stack
    count: int = 0
    seconds: float = 0
    cpu_s: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def timing(self, count: int = 0) -> Iterator[None]:
        trees = {name: process.tree() for name, process in self.stack.processes.items()}
        before, started = {name: _cpu_s(tree) for name, tree in trees.items()}, time.perf_counter()
        yield
        self.seconds += time.perf_counter() - started
        self.count += count
        for name, tree in trees.items():
            self.cpu_s[name] = self.cpu_s.get(name, 0) + max(_cpu_s(tree) - before[name], 0)

    @property
    def per_s(self) -> float:
        return self.count / self.seconds

    def figures(self) -> dict[str, object]:
        each_us = {name: round(1e6 * used / self.count, 1) for name, used in self.cpu_s.items()}
        busy = {name: us for name, us in each_us.items() if us > 0.02 * sum(each_us.values())}
        return {"per_s": round(self.per_s), "cpu_us_each": busy}


def _cpu_s(tree: list[psutil.Process]) -> float:
    total = 0.0
    for process in tree:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:2])
    return total
