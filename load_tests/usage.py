"""The memory, processor time and disk of the stack and the generator."""

import threading
from collections.abc import Callable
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
            self.rss_mb.append(sum(self.rss_mb_now().values()))

    def rss_mb_now(self) -> dict[str, float]:
        return self._summed(lambda process: process.memory_info().rss / 1e6)

    def cpu_s(self) -> dict[str, float]:
        return self._summed(lambda process: sum(process.cpu_times()[:4]))

    def _summed(self, measure: Callable[[psutil.Process], float]) -> dict[str, float]:
        used = {}
        for name, tree in self._trees().items():
            used[name] = 0.0
            for process in tree:
                with suppress(psutil.NoSuchProcess):
                    used[name] += measure(process)
        return used

    def kafka_mb(self) -> float:
        """The input topics' files. History is left out: the generator's repeating samples compress too well."""
        return sum(path.stat().st_size for path in self._stack.folder.glob("kafka/herdline.in.*/*.log")) / 1e6

    def _trees(self) -> dict[str, list[psutil.Process]]:
        return {
            "generator": [psutil.Process()],
            **{name: p.tree() for name, p in self._stack.processes.items()},
        }
