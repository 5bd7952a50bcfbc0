"""Removing each kind of data once it has been kept for as long as the settings say."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress

from sqlalchemy import Table

from herdline.domain.errors import NotFoundError
from herdline.domain.time import DAY_US
from herdline.history import chunks, retention, schema
from herdline.history.farm_history import FarmHistory
from herdline.history.tracks import ACCELERATION, BEHAVIOR
from herdline.pipeline import behavior, budgets
from herdline.runtime.telemetry import metrics
from herdline.service.core import Service
from herdline.worker.chore import Chore

_KINDS: dict[str, tuple[Callable[[FarmHistory, int], Iterator[int]], list[Table]]] = {
    "acceleration": (
        lambda farm, before_us: retention.expire_track(farm, ACCELERATION, behavior.RESCORE, before_us),
        [ACCELERATION.segments],
    ),
    "behavior": (
        lambda farm, before_us: retention.expire_track(farm, BEHAVIOR, budgets.JOB, before_us),
        [BEHAVIOR.segments],
    ),
    "readings": (retention.expire_readings, list(schema.readings.values())),
    "predictions": (retention.expire_predictions, [schema.predictions]),
    "rejects": (retention.expire_rejects, []),
}


def expire(service: Service, stop: threading.Event) -> None:
    history = service.pipeline.history
    for kind, (remove, tables) in _KINDS.items():
        if (days := getattr(service.settings, f"keep_{kind}_days")) is None:
            continue
        before_us = max(history.clock() - days * DAY_US, 0)
        metrics.EXPIRED.record(0, kind=kind)
        for farm in history.farms():
            with suppress(NotFoundError):
                for rows in remove(farm, before_us):
                    metrics.EXPIRED.record(rows, kind=kind)
                    # SQLite has one writer, and gives a waiting one no turn of its own accord.
                    if stop.wait(0.05 if rows else 0):
                        return
        for table in tables:
            chunks.reclaim(history, table, before_us)


CHORE = Chore(expire, every_s=3600)
