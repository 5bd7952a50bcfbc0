"""Judging a live farm's alerts, whose changes are stored with its mark."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from herdline.alerts import due, episodes
from herdline.alerts.record import Record
from herdline.alerts.review import Review
from herdline.alerts.rule import BARNS
from herdline.domain.time import FOREVER_US, Grid, Steps
from herdline.history import marks
from herdline.history.alerts import alert_rows, alert_rules
from herdline.history.farm_history import Tx
from herdline.models.runner import Job, Outcome
from herdline.pipeline.steps.memory import FarmMemory
from herdline.pipeline.task import Surroundings


class Alerting:
    """It reads the answers that history holds and asks no model, so it goes on while the models are down."""

    def __init__(self, tx: Tx, memory: FarmMemory, around: Surroundings, job: str) -> None:
        self._memory, self._job, self._grace_us = memory, job, around.schedule.grace_us
        self.jobs: list[Job] = []
        self._taken, self._now_us = marks.of(tx, job, due.FARM), tx.now_us
        # The state is first read here, after the mark, so that the data holds whatever set it.
        data, watch = memory.data(tx), memory.watch
        self._watch, changed_us = watch, watch.changed(job, int(self._taken.due_us[0]))
        context_at = partial(watch.context, data, alert_rules.chosen(tx), Record(tx, watch.live))
        now = context_at(tx.now_us)
        self._lasting, self._next_id = alert_rows.lasting(tx), alert_rows.next_id(tx)
        review = Review(now, context_at, changed_us)
        self._changes = list(episodes.changes(now, [job], self._lasting, self._next_id, review))
        watch.forget_past()

    def answer(self, outcomes: Sequence[Outcome]) -> None:
        """It asks no model."""

    def commit(self) -> None:
        with self._memory.history.write() as tx:
            if not marks.unchanged(tx, self._job, self._taken).all():
                return
            # If a person or another job has changed an alert meanwhile, the mark stays and this is done again.
            if self._changes and (alert_rows.lasting(tx), alert_rows.next_id(tx)) != (
                self._lasting,
                self._next_id,
            ):
                return
            alert_rows.record(tx, self._changes)
            self._watch.judged(self._job)
            marks.save(tx, self._job, self._next_look(tx))

    def _next_look(self, tx: Tx) -> marks.Marks:
        """Silence and calm come with no reading, so the clock calls it."""
        steps = Steps(Grid.TEN_MINUTES if self._job == BARNS else Grid.HOUR, tx.farm.timezone)
        next_us = steps.start_us(steps.at([self._now_us - self._grace_us]) + 1) + self._grace_us
        watching = self._taken.last_us[0] > self._now_us - due.IN_SIGHT_US or alert_rows.any_lasting(tx)
        return replace(
            self._taken,
            published_us=np.array([self._now_us]),
            due_us=np.array([FOREVER_US]),
            ready_us=next_us if watching else np.array([FOREVER_US]),
            stamp=self._taken.stamp + 1,
        )
