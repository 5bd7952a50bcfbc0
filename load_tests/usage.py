"""The memory and processor time of the stack and the generator."""

import threading
from contextlib import suppress

import psutil

from infra.local.stack import Stack

_EVERY_S = 5


class Usage:
    def __init__(self, stack: Stack) -> None:
        self._stack = stack
        self.rss_mb: list[float] = []
        """Summed over processes, so shared pages count once for each."""

    def sample_until(self, stop: threading.Event) -> None:
        while not stop.wait(_EVERY_S):
            total = 0
            for process in (process for tree in self._trees().values() for process in tree):
                with suppress(psutil.NoSuchProcess):
                    total += process.memory_info().rss
            self.rss_mb.append(total / 1e6)

    def cpu_s(self) -> dict[str, float]:
        used = {}
        for name, tree in self._trees().items():
            used[name] = 0.0
            for process in tree:
                with suppress(psutil.NoSuchProcess):
                    used[name] += sum(process.cpu_times()[:4])
        return used

    def _trees(self) -> dict[str, list[psutil.Process]]:
        return {
            "generator": [psutil.Process()],
            **{name: p.tree() for name, p in self._stack.processes.items()},
        }
