"""Following a stored batch until the work that it made due is done, for its traces and for freshness.

Scoring reads its input back from history, so nothing travels with the readings. A batch's place in the farm's
log is remembered here, and its traces take in the farm's stages until history has passed that place.
"""

import threading
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass

from herdline.domain.errors import NotFoundError, UnavailableError
from herdline.domain.readings import Readings
from herdline.domain.time import HOUR_US, MINUTE_US, SECOND_US
from herdline.history import marks
from herdline.history.farm_history import FarmHistory, Tx
from herdline.runtime import telemetry
from herdline.runtime.clock import Clock
from herdline.runtime.telemetry import metrics

_TIMED_EVERY_US = 5 * SECOND_US
"""Checking on a batch costs a query a pass, so of those that are not traced, a farm has one timed this often."""
_BATCHES_MAX = 16
_TRACED_FOR_US = MINUTE_US
_FORGOTTEN_AFTER_US = HOUR_US
"""A batch whose transaction was rolled back would otherwise wait forever."""


@dataclass(frozen=True, eq=False)
class _Batch:
    arrived_us: int
    stored_us: int
    traces: telemetry.Traces
    signal_sequence: int
    revision: int
    """0 if it held only acceleration."""


class Trails:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._waiting: dict[FarmHistory, list[_Batch]] = {}
        self._timed_us: dict[int, int] = {}
        self._lock, self._settling = threading.Lock(), threading.Lock()

    def stored(self, tx: Tx, readings: Readings, arrived_us: int | None) -> None:
        if not metrics.FRESHNESS.on:
            return
        metrics.READINGS.record(readings.accepted, tenant=tx.farm.tenant)
        metrics.REJECTS.record(len(readings.rejects), tenant=tx.farm.tenant)
        traces = telemetry.followed()
        if not traces and tx.now_us < self._timed_us.get(tx.farm.id, 0) + _TIMED_EVERY_US:
            return
        self._timed_us[tx.farm.id] = tx.now_us
        sequence = tx.state.signal_sequence if readings.signals else 0
        revision = tx.state.revision if readings.tables else 0
        with self._lock:
            if len(batches := self._waiting.setdefault(tx.history, [])) < _BATCHES_MAX:
                batches.append(_Batch(arrived_us or tx.now_us, tx.now_us, traces, sequence, revision))

    def following(self, *farms: FarmHistory) -> AbstractContextManager[None]:
        """Stages in this block belong to the traces that wait on these farms."""
        batches = (batch for farm in farms for batch in self._waiting.get(farm, ()))
        since_us = self._clock() - _TRACED_FOR_US
        return telemetry.following(span for b in batches if b.stored_us > since_us for span in b.traces)

    def settle(self) -> None:
        """After a pass, let go of the batches that have nothing left due."""
        if metrics.FRESHNESS.on:
            with self._settling:
                self._settle()

    def _settle(self) -> None:
        now_us = oldest_us = self._clock()
        for farm, batches in list(self._waiting.items()):
            done: list[_Batch] = []
            with suppress(UnavailableError, NotFoundError), farm.read() as tx:
                done = _done(tx, list(batches))
            for batch in done:
                metrics.FRESHNESS.record(max(now_us - batch.arrived_us, 0) / SECOND_US)
            with self._lock:
                batches[:] = (
                    b for b in batches if b not in done and b.stored_us > now_us - _FORGOTTEN_AFTER_US
                )
                if batches:
                    oldest_us = min(oldest_us, batches[0].stored_us)
                else:
                    del self._waiting[farm]
        metrics.BACKLOG.record((now_us - oldest_us) / SECOND_US)


def _done(tx: Tx, batches: list[_Batch]) -> list[_Batch]:
    state = tx.state
    passed = [
        b for b in batches if b.signal_sequence <= state.scored_sequence and b.revision <= state.revision
    ]
    if any(batch.revision for batch in passed) and marks.count_ready(tx):
        return [batch for batch in passed if not batch.revision]
    return passed
