"""How the pipeline's two threads pace themselves, and share an interpreter."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_IDLE_WAIT_S = 0.5
_GIVE_WAY_S, _OWN_TURN_S = 0.5, 0.3
"""The first lane is never idle while it catches up. The second waits this long for it, then works this long."""
_RUSH_JOBS, _RUSH_S = 7, 2
_GOLDEN_RATIO = 0.618034


def staggered(farm_id: int, every_s: float) -> float:
    """A farm's next turn at a recurring job, half a period away or more. Farms that start together are spread out."""
    earliest = time.monotonic() + every_s / 2
    return earliest + (farm_id * _GOLDEN_RATIO * every_s - earliest) % every_s


class Lane:
    def __init__(self) -> None:
        self.news, self.working = threading.Event(), threading.Lock()
        self.retry_us: dict[int, int] = {}
        """After a farm's failure, nothing is tried on it before this."""

    def pace(self, work: Callable[[], bool], lull_s: float, gather_s: float) -> None:
        """Do one pass, and if it found nothing, wait for news. More may then gather, until a lull or for so long."""
        self.news.clear()
        if not work() and self.news.wait(_IDLE_WAIT_S):
            deadline = time.monotonic() + gather_s
            while self.news.is_set() and time.monotonic() < deadline:
                self.news.clear()
                time.sleep(lull_s)


class SpareTurns:
    """A pass has room for one slice of work that can wait, and the next reports wait for that slice."""

    def __init__(self) -> None:
        self._taken_at: dict[str, float] = {}

    def take(self, live_jobs: int, **wanted: bool) -> str | None:
        """The kinds of work take it in turn. Passes that are long already give it only now and then."""
        now = time.monotonic()
        if live_jobs >= _RUSH_JOBS and any(now < at + _RUSH_S for at in self._taken_at.values()):
            return None
        if chosen := min(
            filter(wanted.get, wanted), key=lambda kind: self._taken_at.get(kind, 0), default=None
        ):
            self._taken_at[chosen] = now
        return chosen


class RightOfWay:
    def __init__(self) -> None:
        self._free = threading.Event()
        self._free.set()
        self._own_turn_until = self._kept_until = 0.0

    @contextmanager
    def taken(self) -> Iterator[None]:
        """By the first lane. The second begins no task during this block."""
        free = self._free.is_set()
        self._free.clear()
        try:
            yield
        finally:
            if free:
                self._free.set()

    def keep(self, seconds: float) -> None:
        """For a caller that is likely to be back within this time."""
        self._kept_until = time.monotonic() + seconds

    def give(self) -> None:
        if (now := time.monotonic()) < self._own_turn_until:
            return
        deadline = now + _GIVE_WAY_S
        while (kept_s := min(self._kept_until, deadline) - time.monotonic()) > 0:
            time.sleep(kept_s)
        if not self._free.wait(max(deadline - time.monotonic(), 0)) or self._kept_until > deadline:
            self._own_turn_until = time.monotonic() + _OWN_TURN_S
