"""What a family's model is asked about some subjects' newest steps."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from herdline.domain.predictions import Inputs, ModelVersion
from herdline.domain.time import Grid, Ints
from herdline.feature_store.online import Window
from herdline.features.farm_data import FarmData
from herdline.features.series import Series
from herdline.models.step_family import StepFamily

CATCH_UP_STEPS = 24
"""Steps this recent are each answered when late or corrected; of older ones, only the newest."""


class Question:
    """For subjects whose last closed steps are near each other: each step from `answer_from` on that has input."""

    def __init__(
        self,
        data: FarmData,
        family: StepFamily,
        model: ModelVersion,
        ids: Ints,
        last: Ints,
        answer_from: Ints,
    ) -> None:
        steps, params, version = data.view(family.view).steps, model.manifest.params, model.key.version
        names = data.herd.names[family.subject].texts[ids]
        step, known = _recent_steps(steps.grid, partial(family.anchored, data, params), ids, last)
        self.model, self.newest = model, np.where(known, step, 0).max(axis=1)
        """Each subject's newest origin, or 0."""
        nothing = Window(version, lacking=f"no recent step has any of {', '.join(family.anchors(params))}")
        self.windows = dict.fromkeys(names[self.newest == 0], nothing)
        """Each subject's newest inputs, from which `Predict` answers."""
        subject, column = np.nonzero(known & (step >= np.minimum(answer_from, self.newest)[:, None]))
        origins = step[subject, column]
        self.ids, self.origin_us = ids[subject], steps.start_us(origins)
        self.inputs: Inputs = family.inputs(data, params, self.ids, origins) if len(subject) else {}
        lacking = family.declined(self.inputs, model.manifest) if len(subject) else np.array([], str)
        for row in np.flatnonzero(origins == self.newest[subject]).tolist():
            own = {} if lacking[row] else {name: array[row : row + 1] for name, array in self.inputs.items()}
            self.windows[names[subject[row]]] = Window(
                version, int(self.origin_us[row]), own, str(lacking[row])
            )
        enough = lacking == ""
        self.ids, self.origin_us = self.ids[enough], self.origin_us[enough]
        self.inputs = {name: array[enough] for name, array in self.inputs.items()}


def newest_measured(series: Series, ids: Ints, last: Ints) -> Ints:
    """Each subject's newest recent step that has a value, or 0. The first variable usually settles it."""
    newest = np.zeros_like(last)
    for names in (series.measured_names[:1], series.measured_names[1:]):
        if names and (newest < last).any():
            step, known = _recent_steps(series.grid, partial(series.any_known, names), ids, last)
            newest = np.maximum(newest, np.where(known, step, 0).max(axis=1))
    return newest


def close_in_time(last: Ints) -> Iterator[Ints]:
    """Groups of rows whose steps are near enough to share arrays, oldest first."""
    order = np.argsort(last, kind="stable")
    while len(order):
        count = int(np.searchsorted(last[order], last[order[0]] + CATCH_UP_STEPS, "right"))
        yield np.sort(order[:count])
        order = order[count:]


def _recent_steps(
    grid: Grid, known: Callable[[Ints, int, int], np.ndarray], ids: Ints, last: Ints
) -> tuple[Ints, np.ndarray]:
    """`[subject, step]`: the steps up to each subject's last, and what `known(ids, start, end)` says of them."""
    step = last[:, None] + np.arange(1 - (7 if grid is Grid.DAY else 48), 1)
    start = int(step.min())
    return step, np.take_along_axis(known(ids, start, int(last.max()) + 1), step - start, axis=1)
