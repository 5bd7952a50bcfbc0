"""The memory, processor time and disk of the stack."""

import threading
from collections.abc import Callable
from contextlib import suppress

import psutil
from sqlalchemy import text

from herdline.history.database import History
from infra.local.stack import Stack

EVERY_S = 10
GENERATOR = "generator"


class Usage:
    def __init__(self, stack: Stack) -> None:
        self._stack = stack
        self.rss_mb: list[float] = []
        """Summed over the stack's processes, so shared pages count once for each."""
        self.pss_mb: list[float] = []
        """By the minute. Each shared page is divided among the processes that share it."""

    def sample_until(self, stop: threading.Event) -> None:
        def of_stack(used: dict[str, float]) -> float:
            return sum(used.values()) - used[GENERATOR]

        while not stop.wait(EVERY_S):
            if len(self.rss_mb) % (60 // EVERY_S) == 0:
                self.pss_mb.append(
                    of_stack(self._summed(lambda process: process.memory_full_info().pss / 1e6))
                )
            self.rss_mb.append(of_stack(self.rss_mb_now()))

    def rss_mb_now(self) -> dict[str, float]:
        return self._summed(lambda process: process.memory_info().rss / 1e6)

    def cpu_s(self) -> dict[str, float]:
        return self._summed(lambda process: sum(process.cpu_times()[:4]))

    def disk_mb(self) -> dict[str, float]:
        """The input topics' files, and the tracks' segments with their indexes."""
        if self._stack.settings.profile != "cluster":
            return {}
        logs = self._stack.folder.glob("kafka/herdline.in.*/*.log")
        sizes = {"kafka": sum(path.stat().st_size for path in logs)}
        history = History(self._stack.settings.history_url)
        with history.connect() as connection:
            for track in ("acceleration", "behavior"):
                sizes[track] = connection.scalar(text(f"SELECT hypertable_size('{track}_segments')"))
        history.close()
        return {name: size / 1e6 for name, size in sizes.items()}

    def _summed(self, measure: Callable[[psutil.Process], float]) -> dict[str, float]:
        trees = {
            GENERATOR: [psutil.Process()],
            **{name: p.tree() for name, p in self._stack.processes.items()},
        }
        used = dict.fromkeys(trees, 0.0)
        for name, tree in trees.items():
            for process in tree:
                with suppress(psutil.NoSuchProcess):
                    used[name] += measure(process)
        return used
