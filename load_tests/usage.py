"""The memory, processor time and disk of the stack and the generator."""

import threading
from collections.abc import Callable
from contextlib import suppress

import psutil
import psycopg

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

    def disk_mb_per_collar_day(self, sent_s: int) -> dict[str, float]:
        """From the input topics' files, and from history's segments with their indexes."""
        kafka = sum(path.stat().st_size for path in self._stack.folder.glob("kafka/herdline.in.*/*.log"))
        per_second = {"kafka": kafka / sent_s}
        with psycopg.connect(self._stack.settings.history_url) as connection:
            for track in ("acceleration", "behavior"):
                table = f"{track}_segments"
                query = f"SELECT hypertable_size('{table}') * 1e6 / sum(last_us - time_us) FROM {table}"
                per_second[track] = float(connection.execute(query).fetchall()[0][0] or 0)
        return {name: round(size * 86_400 / 1e6, 1) for name, size in per_second.items()}

    def _trees(self) -> dict[str, list[psutil.Process]]:
        return {
            "generator": [psutil.Process()],
            **{name: p.tree() for name, p in self._stack.processes.items()},
        }
