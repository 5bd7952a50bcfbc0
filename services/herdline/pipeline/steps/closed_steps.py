"""Closed steps to online features, to each family's window, and to predictions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from herdline.alerts import due
from herdline.domain.errors import HerdlineError, UnavailableError
from herdline.domain.predictions import Inputs, ModelVersion, Predictions
from herdline.domain.time import DAY_US, SECOND_US, Grid, Ints
from herdline.feature_store.online import FeatureRows, Window
from herdline.features.farm_data import FarmData
from herdline.features.series import Series
from herdline.features.views import ANIMAL_HOURLY, View
from herdline.history import marks
from herdline.history.farm_history import Tx
from herdline.history.marks import Marks
from herdline.history.models import predictions
from herdline.models.runner import Job, Outcome
from herdline.models.step_family import StepFamily
from herdline.pipeline.schedule import SETTLE_US, families_of
from herdline.pipeline.steps.memory import FarmMemory
from herdline.pipeline.task import Surroundings

RETRY_US = 5 * SECOND_US
CATCH_UP_STEPS = 24
"""Steps this recent are each answered when late or corrected; of older ones, only the newest."""


@dataclass(frozen=True)
class _Asked:
    model: ModelVersion
    ids: Ints
    origin_us: Ints
    inputs: Inputs


class ClosedSteps:
    """Some subjects of one view. What can be done is done, even while Feast or a model is down."""

    def __init__(self, tx: Tx, memory: FarmMemory, around: Surroundings, view: View, taken: Marks) -> None:
        self._memory, self._around, self._view, self._taken = memory, around, view, taken
        around.online.open()
        # The state is first read here, after the marks, so that the data holds whatever set them.
        self._data = data = memory.data(tx)
        self._sequence = tx.state.sequence
        models = [(family, memory.model(tx, family)) for family in families_of(view)]
        series = data.view(view)
        self._names = data.herd.names[view.subject].texts
        first_open = around.schedule.first_open(series.steps, taken, tx.now_us)
        last = np.minimum(first_open - 1, series.steps.at(taken.until_us))
        self._held_back_us = 0
        if last.max() > series.steps.at(taken.last_us.max()):
            # Nothing is carried past the farm's own newest reading: an old import has no answer for today.
            farms_last = series.steps.at(marks.newest_us(tx))
            if last.max() > farms_last:
                self._held_back_us = int(series.steps.start_us(farms_last + 1))
            last = np.minimum(last, farms_last)
        last_measured = np.minimum(last, series.steps.at(taken.last_us + DAY_US))
        recent = np.maximum(series.steps.at(taken.due_us), series.steps.at(tx.now_us) - CATCH_UP_STEPS)
        answer_from = np.where(taken.published_us > 0, recent, last + 1)

        names = series.feature_names
        time_us, values = np.zeros(len(taken), np.int64), np.full((len(taken), len(names)), np.nan)
        self._asked: list[_Asked] = []
        self._windows: dict[str, dict[str, Window]] = {family.name: {} for family, model in models if model}
        for rows in _close_in_time(last_measured):
            ids = taken.subject_id[rows]
            newest = _newest_measured(series, ids, last_measured[rows])
            if (found := newest > 0).any():
                newest = newest[found]
                table = series.table(names, ids[found], int(newest.min()), int(newest.max()) + 1)
                values[rows[found]] = table[np.arange(len(newest)), newest - newest.min()]
                time_us[rows[found]] = series.steps.start_us(newest)
        answered = np.zeros(len(taken), np.int64)
        for rows in _close_in_time(last):
            for family, model in models:
                if model:
                    origins = self._ask(
                        data, family, model, taken.subject_id[rows], last[rows], answer_from[rows]
                    )
                    answered[rows] = np.maximum(answered[rows], origins)
        for windows in self._windows.values():
            # One whose readings have all gone to another is as one who never had any.
            windows.update(dict.fromkeys(self._names[taken.subject_id[taken.last_us == 0]], Window(0)))
        self._features = FeatureRows(list(self._names[taken.subject_id]), time_us, names, values)
        # A subject whose newest closed steps are all gaps keeps its last row, unless it has no readings left.
        self._written = (time_us > 0) | (taken.published_us == 0)
        after = around.schedule.after(series.steps, taken, first_open)
        published_us = np.where(self._written, time_us, taken.published_us)
        if view is ANIMAL_HOURLY:
            # A slow tag has answers but no hourly features, and a new model must make those answers again.
            published_us = np.maximum(published_us, (answered > 0) * series.steps.start_us(answered))
        self._after = replace(after, published_us=published_us)
        self.jobs: list[Job] = [(asked.model.key, asked.inputs) for asked in self._asked]
        self._answers: list[Predictions] = []
        self._failure: HerdlineError | None = None
        self._striking = view is ANIMAL_HOURLY and memory.watch.strikes(data, taken.subject_id, tx.now_us)

    def _ask(
        self,
        data: FarmData,
        family: StepFamily,
        model: ModelVersion,
        ids: Ints,
        last: Ints,
        answer_from: Ints,
    ) -> Ints:
        """Prepare the family's answers, and return each subject's newest origin, or 0."""
        series, params, windows = data.view(self._view), model.manifest.params, self._windows[family.name]
        anchors = family.anchors(params)
        step, known = _recent_steps(self._view.grid, partial(family.anchored, data, params), ids, last)
        newest = np.where(known, step, 0).max(axis=1)
        nothing = Window(model.key.version, lacking=f"no recent step has any of {', '.join(anchors)}")
        windows.update(dict.fromkeys(self._names[ids[newest == 0]], nothing))
        subject, column = np.nonzero(known & (step >= np.minimum(answer_from, newest)[:, None]))
        if not len(subject):
            return newest
        origins = step[subject, column]
        origin_us = series.steps.start_us(origins)
        inputs = family.inputs(data, params, ids[subject], origins)
        lacking = family.lacking(inputs, params)
        for row in np.flatnonzero(origins == newest[subject]).tolist():
            own = (
                {} if lacking[row] else {name: array[row : row + 1].copy() for name, array in inputs.items()}
            )
            window = Window(model.key.version, int(origin_us[row]), own, str(lacking[row]))
            windows[self._names[ids[subject[row]]]] = window
        if (enough := lacking == "").any():
            kept = {name: array[enough] for name, array in inputs.items()}
            self._asked.append(_Asked(model, ids[subject][enough], origin_us[enough], kept))
        return newest

    def answer(self, outcomes: Sequence[Outcome]) -> None:
        for asked, outcome in zip(self._asked, outcomes, strict=True):
            if isinstance(outcome, HerdlineError):
                self._failure = outcome
                continue
            self._answers.append(Predictions(asked.model, asked.ids, asked.origin_us, outcome))
        if self._around.outputs and self._answers:
            with self._memory.history.read() as tx:
                self._answers = [predictions.differing(tx, answers) for answers in self._answers]
            for new in filter(len, self._answers):
                self._around.outputs.predictions(tx.farm, self._data.herd, new)

    def commit(self) -> None:
        try:
            self._save()
        except UnavailableError:
            # A process that stalled has lost the lock, and may have written Feast over another's newer work.
            with self._memory.history.write() as tx:
                marks.reopen(tx, self._view.name, tx.now_us)
            raise
        if self._failure:
            raise self._failure

    def _save(self) -> None:
        # Feast is written under the farm's lock, so that older work cannot overwrite newer.
        with self._memory.history.write() as tx:
            current = marks.unchanged(tx, self._view.name, self._taken)
            ids = self._taken.subject_id[current]
            for answers in self._answers:
                predictions.save(tx, answers[np.isin(answers.subject_id, ids)])
            due.steps_closed(tx, self._view, self._taken[current], self._striking)
            try:
                self._publish(tx, current, set(self._names[ids]))
            except UnavailableError as error:
                self._failure = error
            retry = replace(self._taken, ready_us=np.full(len(current), tx.now_us + RETRY_US))
            after = marks.with_missed(tx, self._view.name, self._after, self._sequence, tx.now_us + SETTLE_US)
            marks.save(tx, self._view.name, (retry if self._failure else after)[current])
            if self._held_back_us:
                held_back, job = tx.state.held_back, self._view.name
                held_back[job] = min(held_back.get(job, self._held_back_us), self._held_back_us)
                marks.carry_on(tx, marks.newest_us(tx), tx.now_us + SETTLE_US)

    def _publish(self, tx: Tx, current: np.ndarray, subjects: set[str]) -> None:
        self._around.online.write(tx.farm, self._view, self._features[current & self._written])
        for family, windows in self._windows.items():
            self._around.online.write_windows(
                tx.farm, family, {s: w for s, w in windows.items() if s in subjects}
            )


def _lookback(grid: Grid) -> int:
    return 7 if grid is Grid.DAY else 48


def _recent_steps(
    grid: Grid, known: Callable[[Ints, int, int], np.ndarray], ids: Ints, last: Ints
) -> tuple[Ints, np.ndarray]:
    """`[subject, step]`: the steps up to each subject's last, and what `known(ids, start, end)` says of them."""
    step = last[:, None] + np.arange(1 - _lookback(grid), 1)
    start = int(step.min())
    return step, np.take_along_axis(known(ids, start, int(last.max()) + 1), step - start, axis=1)


def _newest_measured(series: Series, ids: Ints, last: Ints) -> Ints:
    """Each subject's newest recent step that has a value, or 0. The first variable usually settles it."""
    newest = np.zeros_like(last)
    for names in (series.measured_names[:1], series.measured_names[1:]):
        if names and (newest < last).any():
            step, known = _recent_steps(series.grid, partial(series.any_known, names), ids, last)
            newest = np.maximum(newest, np.where(known, step, 0).max(axis=1))
    return newest


def _close_in_time(last: Ints) -> Iterator[Ints]:
    """Groups of rows whose steps are near enough to share arrays, oldest first."""
    order = np.argsort(last, kind="stable")
    while len(order):
        count = int(np.searchsorted(last[order], last[order[0]] + CATCH_UP_STEPS, "right"))
        yield np.sort(order[:count])
        order = order[count:]
