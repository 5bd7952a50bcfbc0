"""A look at a live farm, whose changes are stored with its mark."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from herdline.alerts import due, episodes
from herdline.alerts.look import Look
from herdline.alerts.rules import Rules
from herdline.alerts.watch import ANIMALS, BARNS
from herdline.domain.time import FOREVER_US, Grid, Steps
from herdline.history import alerts, marks, predictions
from herdline.history.farm_history import Tx
from herdline.models.runner import Job, Outcome
from herdline.pipeline.memory import FarmMemory
from herdline.pipeline.task import Surroundings


class Alerting:
    """It reads the answers that history holds and asks no model, so it goes on while the models are down."""

    def __init__(self, tx: Tx, memory: FarmMemory, around: Surroundings, job: str) -> None:
        self._memory, self._job, self._grace_us = memory, job, around.schedule.grace_us
        self.jobs: list[Job] = []
        self._taken = marks.of(tx, job, due.FARM)
        # The state is first read here, after the mark, so that the data holds whatever set it.
        data = memory.data(tx)
        if job == ANIMALS:
            memory.watch.changed(int(self._taken.due_us[0]))
        self._look = Look(
            data, Rules(data.herd, alerts.choices(tx)), tx.now_us, partial(predictions.read, tx)
        )
        self._found = memory.watch.evidence(tx, self._look, job)

    def answer(self, outcomes: Sequence[Outcome]) -> None:
        """It asks no model."""

    def commit(self) -> None:
        look, taken = self._look, self._taken
        with self._memory.history.write() as tx:
            if not marks.unchanged(tx, self._job, taken).all():
                return
            changes = list(episodes.changes(look, self._found, alerts.lasting(tx), alerts.next_id(tx)))
            alerts.record(tx, changes)
            # Silence and calm come with no reading, so the clock calls the next look.
            steps = Steps(Grid.TEN_MINUTES if self._job == BARNS else Grid.HOUR, tx.farm.timezone)
            next_us = steps.start_us(steps.at([look.now_us - self._grace_us]) + 1) + self._grace_us
            watching = taken.last_us[0] > look.now_us - due.IN_SIGHT_US or alerts.any_lasting(tx)
            after = replace(
                taken,
                published_us=np.array([look.now_us]),
                due_us=np.array([FOREVER_US]),
                ready_us=next_us if watching else np.array([FOREVER_US]),
                stamp=taken.stamp + 1,
            )
            marks.save(tx, self._job, after)
