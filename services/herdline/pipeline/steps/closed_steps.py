"""Closed steps to online features, to each family's window, and to predictions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from herdline.alerts import due
from herdline.domain.errors import HerdlineError, UnavailableError
from herdline.domain.predictions import Predictions
from herdline.domain.time import DAY_US, Ints
from herdline.feature_store.online import FeatureRows, Window
from herdline.features.views import ANIMAL_HOURLY, View
from herdline.history import marks
from herdline.history.farm_history import Tx
from herdline.history.marks import Marks
from herdline.history.models import predictions
from herdline.models.runner import Outcome
from herdline.pipeline.schedule import SETTLE_US, families_of
from herdline.pipeline.steps.memory import FarmMemory
from herdline.pipeline.steps.windows import CATCH_UP_STEPS, Question, close_in_time, newest_measured
from herdline.pipeline.task import Surroundings, Task


class ClosedSteps(Task):
    """Some subjects of one view. What can be done is done, even while Feast or a model is down."""

    def __init__(self, tx: Tx, memory: FarmMemory, around: Surroundings, view: View, taken: Marks) -> None:
        self._memory, self._around, self._view, self._taken = memory, around, view, taken
        # The state is first read here, after the marks, so that the data holds whatever set them.
        self._data, self._sequence = memory.data(tx), tx.state.sequence
        self._series = self._data.view(view)
        self._names = self._data.herd.names[view.subject].texts[taken.subject_id]
        self._first_open = around.schedule.first_open(self._series.steps, taken, tx.now_us)
        self._last, self._held_back_us = self._last_steps(tx)
        self._features = self._newest_features()
        # A subject whose newest closed steps are all gaps keeps its last row, unless it has no readings left.
        self._written = (self._features.time_us > 0) | (taken.published_us == 0)
        self._windows: dict[str, dict[str, Window]] = {}
        self._questions: list[Question] = []
        self._answers: list[predictions.Differing] = []
        self._after: Marks | None = None
        self._failure: HerdlineError | None = None

    def _last_steps(self, tx: Tx) -> tuple[Ints, int]:
        """Each subject's last step to answer; and if some were held back, the time of a reading that frees them.

        Nothing is carried past the farm's own newest reading: an old import has no answer for today.
        """
        steps = self._series.steps
        last = np.minimum(self._first_open - 1, steps.at(self._taken.until_us))
        carried = last.max() > steps.at(self._taken.last_us.max())
        if carried and last.max() > (farms_last := steps.at(marks.newest_us(tx))):
            return np.minimum(last, farms_last), int(steps.start_us(farms_last + 1))
        return last, 0

    def _newest_features(self) -> FeatureRows:
        series, taken, names = self._series, self._taken, self._series.feature_names
        last = np.minimum(self._last, series.steps.at(taken.last_us + DAY_US))
        time_us, values = np.zeros(len(taken), np.int64), np.full((len(taken), len(names)), np.nan)
        for rows in close_in_time(last):
            newest = newest_measured(series, taken.subject_id[rows], last[rows])
            rows, newest = rows[newest > 0], newest[newest > 0]
            if len(rows):
                table = series.table(names, taken.subject_id[rows], int(newest.min()), int(newest.max()) + 1)
                values[rows] = table[np.arange(len(rows)), newest - newest.min()]
                time_us[rows] = series.steps.start_us(newest)
        return FeatureRows(list(self._names), time_us, names, values)

    def ask_models(self, tx: Tx, more: bool) -> None:
        """Without this call the features alone are published, and the steps stay due. `more` are waiting."""
        steps, taken, last = self._series.steps, self._taken, self._last
        recent = np.maximum(steps.at(taken.due_us), steps.at(tx.now_us) - CATCH_UP_STEPS)
        answer_from = np.where(taken.published_us > 0, recent, last + 1)
        models = [(f, model) for f in families_of(self._view) if (model := self._memory.model(tx, f))]
        answered = np.zeros(len(taken), np.int64)
        for rows in close_in_time(last):
            for family, model in models:
                asked = Question(
                    self._data, family, model, taken.subject_id[rows], last[rows], answer_from[rows]
                )
                self._windows.setdefault(family.name, {}).update(asked.windows)
                self._questions += [asked] if len(asked.ids) else []
                answered[rows] = np.maximum(answered[rows], asked.newest)
        for windows in self._windows.values():
            # One whose readings have all gone to another is as one who never had any.
            windows.update(dict.fromkeys(self._names[taken.last_us == 0], Window(0)))
        self.jobs = [(asked.model.key, asked.inputs) for asked in self._questions]
        published_us, self._striking = (
            np.where(self._written, self._features.time_us, taken.published_us),
            False,
        )
        if self._view is ANIMAL_HOURLY:
            # A slow tag has answers but no hourly features, and a new model must make those answers again.
            published_us = np.maximum(published_us, (answered > 0) * steps.start_us(answered))
            self._striking = not more and self._memory.watch.strikes(self._data, taken.subject_id, tx.now_us)
        after = self._around.schedule.after(steps, taken, self._first_open, tx.now_us)
        self._after = replace(after, published_us=published_us)

    def publish(self) -> None:
        """Feast is written under the farm's lock, so that older work cannot overwrite newer."""
        try:
            with self._memory.history.write() as tx:
                current = marks.unchanged(tx, self._view.name, self._taken)
                self._write_feast(tx, current)
                if self._after is None:
                    marks.save(tx, self._view.name, self._left_due(tx)[current])
        except UnavailableError:
            # A process that stalled has lost the lock, and may have written Feast over another's newer work.
            with self._memory.history.write() as tx:
                marks.reopen(tx, self._view.name, tx.now_us)
            raise

    def _write_feast(self, tx: Tx, current: np.ndarray) -> None:
        try:
            with self._around.online.batch() as batch:
                batch.write(tx.farm, self._view, self._features[current & self._written])
                for family, windows in self._windows.items():
                    batch.write_windows(
                        tx.farm, family, {name: windows[name] for name in self._names[current]}
                    )
        except UnavailableError as error:
            self._failure = error

    def answer(self, outcomes: Sequence[Outcome]) -> None:
        for asked, outcome in zip(self._questions, outcomes, strict=True):
            if isinstance(outcome, HerdlineError):
                self._failure = outcome
                continue
            with self._memory.history.read() as tx:
                new = predictions.differing(tx, Predictions(asked.model, asked.ids, asked.origin_us, outcome))
            self._answers.append(new)
            if self._around.outputs and len(new.answers):
                self._around.outputs.predictions(tx.farm, self._data.herd, new.answers)

    def commit(self) -> None:
        if self._after is not None:
            with self._memory.history.write() as tx:
                self._save(tx, self._after)
        if self._failure:
            raise self._failure

    def _save(self, tx: Tx, after: Marks) -> None:
        job, settled_us = self._view.name, tx.now_us + SETTLE_US
        current = marks.unchanged(tx, job, self._taken)
        for answers in self._answers:
            predictions.save(tx, answers, self._taken.subject_id[current])
        due.steps_closed(tx, self._view, self._taken[current], self._striking)
        after = marks.with_missed(tx, job, after, self._sequence, settled_us)
        marks.save(tx, job, (self._left_due(tx) if self._failure else after)[current])
        if self._held_back_us:
            tx.state.held_back[job] = min(tx.state.held_back.get(job, self._held_back_us), self._held_back_us)
            marks.carry_on(tx, marks.newest_us(tx), settled_us)

    def _left_due(self, tx: Tx) -> Marks:
        """At the back of the queue, so that they hold up no other subject."""
        count = len(self._taken)
        return replace(self._taken, urgent=np.zeros(count, bool), ready_us=np.full(count, tx.now_us))
