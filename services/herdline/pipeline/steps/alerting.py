"""Judging a live farm's alerts, whose changes are stored with its mark."""

from functools import partial

from herdline.alerts import due, episodes
from herdline.alerts.record import Record
from herdline.alerts.review import Review
from herdline.history.alerts import alert_rows, alert_rules
from herdline.pipeline.steps.memory import FarmMemory
from herdline.pipeline.task import Surroundings, Task


class Alerting(Task):
    """It reads the answers that history holds and asks no model, so it goes on while the models are down."""

    def __init__(self, memory: FarmMemory, around: Surroundings, job: str) -> None:
        self._memory, self._grace_us = memory, around.schedule.grace_us
        with memory.history.write() as tx:
            self._begun = due.begin(tx, job)
        with memory.history.read() as tx:
            data, watch = memory.data(tx), memory.watch
            self._watch, changed_us = watch, watch.changed(job, self._begun.changed_us)
            context_at = partial(watch.context, data, alert_rules.chosen(tx), Record(tx, watch.live))
            now = context_at(self._begun.now_us)
            self._before = alert_rows.lasting(tx), alert_rows.next_id(tx)
            self._changes = list(
                episodes.changes(now, [job], *self._before, Review(now, context_at, changed_us))
            )
        watch.forget_past()

    def commit(self) -> None:
        with self._memory.history.write() as tx:
            # If a person or another job has changed an alert meanwhile, the mark stays and this is done again.
            if self._changes and (alert_rows.lasting(tx), alert_rows.next_id(tx)) != self._before:
                return
            if not due.corrected_since(tx, self._begun):
                alert_rows.record(tx, self._changes)
                self._watch.judged(self._begun.job)
                due.finish(tx, self._begun, self._grace_us)
