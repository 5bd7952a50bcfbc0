"""Removing each kind of data once it has been kept for as long as the settings say."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from sqlalchemy import Table

from herdline.domain.errors import NotFoundError
from herdline.domain.time import from_us
from herdline.history import schema
from herdline.history.alerts import outbox
from herdline.history.farm_history import FarmHistory
from herdline.history.operations import chunks, retention, running_time
from herdline.history.readings.tracks import ACCELERATION, BEHAVIOR
from herdline.history.work import RESCORE
from herdline.pipeline.steps import budgets
from herdline.runtime.telemetry import metrics
from herdline.service.core import Service
from herdline.worker.chore import Chore

log = logging.getLogger(__name__)

Remove = Callable[[FarmHistory, int], Iterator[int]]


def expire(service: Service, stop: threading.Event) -> None:
    history, settings = service.pipeline.history, service.settings
    imported_before_us = running_time.days_ago_us(history, settings.keep_imported_days)
    for kind, (remove, tables) in _kinds(imported_before_us).items():
        metrics.EXPIRED.record(0, kind=kind)
        if not (before_us := running_time.days_ago_us(history, getattr(settings, f"keep_{kind}_days"))):
            continue
        named = f"HERDLINE_KEEP_{kind.upper()}_DAYS"
        if imported_before_us and kind in schema.track_segments:
            named += ", and HERDLINE_KEEP_IMPORTED_DAYS for what was imported or restored"
        for farm in history.farms():
            with suppress(NotFoundError):
                _expire_farm(farm, kind, named, remove, before_us, stop)
            if stop.is_set():
                return
        for table in tables:
            chunks.reclaim(history, table, before_us)


def _kinds(imported_before_us: int) -> dict[str, tuple[Remove, list[Table]]]:
    """For each kind's name in the settings, how to remove it and which hypertables hold it."""
    track = partial(retention.expire_track, imported_before_us=imported_before_us)
    return {
        "acceleration": (partial(track, track=ACCELERATION, job=RESCORE), [ACCELERATION.segments]),
        "behavior": (partial(track, track=BEHAVIOR, job=budgets.JOB), [BEHAVIOR.segments]),
        "readings": (retention.expire_readings, list(schema.readings.values())),
        "predictions": (retention.expire_predictions, [schema.predictions]),
        "rejects": (retention.expire_rejects, []),
        "alert_events": (outbox.expire_events, []),
    }


def _expire_farm(
    farm: FarmHistory, kind: str, setting: str, remove: Remove, before_us: int, stop: threading.Event
) -> None:
    removed = 0
    try:
        for rows in remove(farm, before_us):
            removed += rows
            metrics.EXPIRED.record(rows, kind=kind)
            # SQLite has one writer, and gives a waiting one no turn of its own accord.
            if stop.wait(0.05 if rows else 0):
                return
    finally:
        if removed:
            log.info(
                "%s/%s: retention removed %s that arrived before %s (rows: %d; setting: %s)",
                farm.farm.tenant,
                farm.farm.name,
                kind.replace("_", " "),
                f"{from_us(before_us):%Y-%m-%d %H:%M} UTC",
                removed,
                setting,
            )


CHORE = Chore(expire, every_s=3600)
