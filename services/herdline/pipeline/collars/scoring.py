"""Acceleration to behavior: new samples as they come, and stored ones again for a new model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from herdline.alerts import due
from herdline.domain.errors import HerdlineError
from herdline.domain.farm import Subject
from herdline.domain.predictions import Second
from herdline.domain.records import Records, Spans
from herdline.domain.time import FOREVER_US, SECOND_US, Grid, Steps
from herdline.features import motion
from herdline.history import marks
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.marks import Marks
from herdline.history.models import predictions, versions
from herdline.history.readings.tracks import ACCELERATION, BEHAVIOR
from herdline.history.work import RESCORE
from herdline.models.families.behavior import FAMILY
from herdline.models.runner import Outcome
from herdline.pipeline.backlog_slices import take_stretches
from herdline.pipeline.baselines import baseline
from herdline.pipeline.collars.recent_motion import CONTEXT_US, RecentMotion, Seconds
from herdline.pipeline.steps import budgets
from herdline.pipeline.task import Surroundings, Task

_RESCORE_STRETCHES = 30


class _Scoring(Task):
    """Turns some seconds into rows of the behavior track, and makes their hours' budgets due."""

    def __init__(self, tx: Tx, around: Surroundings, seconds: Seconds) -> None:
        self._farm, self._around, self._before_us = tx.history, around, seconds.before_us
        self._scored_sequence = tx.state.scored_sequence
        self._herd, model = (
            herds.load(tx),
            versions.live(tx, FAMILY.name) or baseline(tx, FAMILY, FAMILY.baseline_params(None)),
        )
        self._models = {model.key.version: model}
        self._version, self._labels = model.key.version, model.manifest.params["labels"]
        self._summaries = seconds.summaries[seconds.rows]
        self._answers = Records.empty(len(Second))
        if len(seconds.rows):
            inputs = FAMILY.inputs(
                model.manifest.architecture, seconds.samples, seconds.summaries, seconds.rows
            )
            self.jobs = [(model.key, inputs)]

    def answer(self, outcomes: Sequence[Outcome]) -> None:
        for probabilities in outcomes:
            if isinstance(probabilities, HerdlineError):
                raise probabilities
            summary = self._summaries.values
            values = np.empty((len(summary), len(Second)), np.int16)
            values[:, Second.VERSION] = self._version
            values[:, Second.LABEL] = probabilities.argmax(axis=1)
            values[:, Second.CONFIDENCE_PER_10K] = np.rint(probabilities.max(axis=1) * 10_000)
            values[:, Second.VM_MILLI_G] = np.rint(summary[:, motion.VM].clip(max=32) * 1000)
            values[:, Second.DELTA_VM_MILLI_G] = np.rint(summary[:, motion.DELTA_VM].clip(max=32) * 1000)
            self._answers = replace(self._summaries, values=values)

    def _save(self, tx: Tx) -> None:
        if not len(self._answers):
            return
        BEHAVIOR.append(tx, self._answers)
        again = (self._before_us < 0) | (self._answers.time_us <= self._before_us)
        due.behavior_stored(tx, self._answers, self._labels, bool(again.any()))
        # A mark a second would be most of the work. Only these seconds can change what is due.
        hours, time_us = Steps(Grid.HOUR, tx.farm.timezone), self._answers.time_us
        hour, end_us = hours.at(time_us), time_us + SECOND_US
        closed = hour < hours.at(np.maximum(end_us, tx.now_us - self._around.schedule.grace_us))
        matters = closed | (hours.at(self._before_us - SECOND_US) != hour)
        source, time_us = self._answers.source[matters].astype(np.int64), time_us[matters]
        self._around.schedule.note(
            tx, budgets.JOB, Grid.HOUR, source, time_us, end_us[matters], time_us, live=False
        )


class NewBehavior(_Scoring):
    """The oldest acceleration in the log that has no behavior yet."""

    def __init__(
        self, tx: Tx, around: Surroundings, recent: RecentMotion, new: Records, through: int
    ) -> None:
        state, self._recent, self._through = tx.state, recent, through
        self._live = state.live.get(FAMILY.name)
        if recent.sequence != state.scored_sequence:
            recent.reset(state.scored_sequence, state.scored_until_us)
        self._until_us = int(new.time_us.max(initial=0))
        # Until the commit, memory is ahead of history and stands for no point in the log.
        recent.sequence = -1
        seconds = recent.advance(new, lambda spans: ACCELERATION.read(tx, spans, self._through))
        super().__init__(tx, around, seconds)

    def answer(self, outcomes: Sequence[Outcome]) -> None:
        super().answer(outcomes)
        if self._around.outputs and len(self._answers):
            behaviors = predictions.by_animal(self._herd, self._answers, self._models)
            self._around.outputs.behaviors(self._farm.farm, self._herd, behaviors)

    def commit(self) -> None:
        with self._farm.write() as tx:
            # If another model went live meanwhile, the seconds stay due for that one.
            if (tx.state.scored_sequence, tx.state.live.get(FAMILY.name)) != (
                self._scored_sequence,
                self._live,
            ):
                return
            self._save(tx)
            tx.state.scored_sequence = self._through
            tx.state.scored_until_us = max(tx.state.scored_until_us, self._until_us)
            if self._through < tx.state.signal_sequence:
                tx.state.unscored_since_us = ACCELERATION.arrival_us(tx, self._through)
        self._recent.sequence = self._through


class Rescore(_Scoring):
    """A slice of stored acceleration, answered again by the model that is now live."""

    def __init__(self, tx: Tx, around: Surroundings, taken: Marks) -> None:
        spans, more_us = take_stretches(tx, ACCELERATION, taken, taken.until_us, _RESCORE_STRETCHES)
        self._taken = taken
        self._after = replace(
            taken, due_us=more_us, ready_us=np.where(more_us < FOREVER_US, tx.now_us, FOREVER_US)
        )
        wide = Spans(spans.source, spans.start_us - CONTEXT_US, spans.end_us)
        samples = ACCELERATION.read(tx, wide, tx.state.scored_sequence)
        summaries = motion.summarize(samples)
        rows = np.flatnonzero(spans.hold(summaries))
        super().__init__(tx, around, Seconds(samples, summaries, rows, np.full(len(rows), -1)))

    def commit(self) -> None:
        with self._farm.write() as tx:
            if (
                tx.state.scored_sequence == self._scored_sequence
                and marks.unchanged(tx, RESCORE, self._taken).all()
            ):
                self._save(tx)
                marks.save(tx, RESCORE, replace(self._after, stamp=self._taken.stamp + 1))


def rescore(tx: Tx, start_us: int) -> None:
    """Make all acceleration from a time on due again."""
    mark = marks.of(tx, RESCORE, herds.load(tx).sources_of(Subject.ANIMAL))
    mark.due_us[:] = np.minimum(mark.due_us, start_us // SECOND_US * SECOND_US)
    mark.until_us[:] = (tx.state.scored_until_us // SECOND_US + 1) * SECOND_US
    mark.ready_us[:] = tx.now_us
    marks.save(tx, RESCORE, replace(mark, stamp=mark.stamp + 1))
