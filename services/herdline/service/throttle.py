"""Each tenant's share of one gateway process. Past it, a call is refused at once and told when to return."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager

from herdline.domain.access import Limits
from herdline.domain.errors import BusyError

BURST_S = 5
"""A rate that goes unused is saved up for this long."""
FARM_QUEUE_MAX = 32
EXPORTS_MAX = 2
_RETRY_S = 1.0


class Throttle:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._paid_until: dict[Hashable, float] = {}
        self._open: Counter[Hashable] = Counter()
        self._turns: dict[Hashable, threading.Lock] = defaultdict(threading.Lock)

    def call(self, tenant: str, limits: Limits) -> AbstractContextManager[None]:
        self._count_call(tenant, limits)
        return self._hold(("calls", tenant), limits.open_calls_max, "a tenant may have {:,} calls under way")

    def stream(self, tenant: str, limits: Limits) -> AbstractContextManager[None]:
        self._count_call(tenant, limits)
        return self._hold(("streams", tenant), limits.open_streams_max, "a tenant may have {:,} streams open")

    def export(self, tenant: str) -> AbstractContextManager[None]:
        return self._hold(("exports", tenant), EXPORTS_MAX, "a tenant may have {:,} exports under way")

    def evaluation(self, tenant: str) -> AbstractContextManager[None]:
        return self._hold(
            ("evaluations", tenant), 1, "a tenant may have {:,} evaluation of alerts or lags under way"
        )

    def ingest(self, tenant: str, limits: Limits, size: int) -> None:
        limit = "a tenant may send {:,} MB of readings a second"
        self._spend(("bytes", tenant), size / 1e6, limits.ingest_mb_per_s, limit)

    @contextmanager
    def turn(self, queue: Hashable, most: int | None = None) -> Iterator[None]:
        """One batch of a farm at a time, so that its flood queues behind itself and ahead of no other farm."""
        with self._hold(("turns", queue), most or FARM_QUEUE_MAX, "a farm may have {:,} batches waiting"):
            with self._lock:
                turn = self._turns[queue]
            with turn:
                yield

    def loading_models(self, tenant: str) -> AbstractContextManager[None]:
        """A tenant's calls that load a model take turns, since one may take hundreds of megabytes."""
        return self.turn(("models", tenant))

    def _count_call(self, tenant: str, limits: Limits) -> None:
        self._spend(("calls", tenant), 1, limits.calls_per_s, "a tenant may make {:,} calls a second")

    def _spend(self, account: Hashable, amount: float, per_s: int, limit: str) -> None:
        with self._lock:
            now = self._clock()
            owed_s, cost_s = max(self._paid_until.get(account, now) - now, 0), amount / per_s
            # What is larger than a whole burst passes when nothing is owed, or it never could.
            if (over_s := owed_s + min(cost_s, BURST_S) - BURST_S) > 1e-9:
                raise BusyError(limit.format(per_s), over_s)
            self._paid_until[account] = now + owed_s + cost_s

    @contextmanager
    def _hold(self, account: Hashable, most: int, limit: str) -> Iterator[None]:
        with self._lock:
            if self._open[account] >= most:
                raise BusyError(limit.format(most), _RETRY_S)
            self._open[account] += 1
        try:
            yield
        finally:
            with self._lock:
                self._open[account] -= 1
