"""Features as they stood at given moments, worked out from history for only the subjects and times asked about."""

from collections.abc import Sequence

import numpy as np

from herdline.domain.time import EARLIEST_US, FOREVER_US, Ints
from herdline.feature_store.layout import ttl_us
from herdline.feature_store.online import FeatureRows
from herdline.features.series import Series
from herdline.features.views import View
from herdline.history import marks
from herdline.history.farm_history import FarmHistory
from herdline.history.readings import reader
from herdline.pipeline.schedule import Schedule

_STEPS_AT_ONCE = 512
_VALUES_AT_ONCE = 4_000_000
_CANDIDATES = np.arange(1, 4)
"""How many steps before a moment's own one may lie, and still have ended within the view's time to live."""


def features_at(
    farm: FarmHistory,
    view: View,
    schedule: Schedule,
    names: list[str],
    subjects: Sequence[str],
    time_us: Ints,
) -> FeatureRows:
    """For each subject and moment, the newest closed step with a value that had ended by then, if it is recent.

    These are the rows of `exports.features`. A subject or a feature that the farm does not have gives gaps.
    """
    with farm.read() as tx:
        data = reader.farm_data(tx)
        known = data.herd.names[view.subject]
        ids = np.array([known.ids.get(name, -1) for name in subjects], np.int64)
        rows = np.flatnonzero(np.isin(ids, known.all()) & (time_us > EARLIEST_US) & (time_us < FOREVER_US))
        distinct, which = np.unique(ids[rows], return_inverse=True)
        mark = marks.of(tx, view.name, distinct)
    found = FeatureRows(
        subjects, np.zeros(len(ids), np.int64), names, np.full((len(ids), len(names)), np.nan)
    )
    if not len(rows):
        return found
    steps, had = data.view(view).steps, set(data.view(view).feature_names)
    columns = [at for at, name in enumerate(names) if name in had]
    stop = np.minimum(schedule.first_open(steps, mark, tx.now_us), steps.at(mark.until_us) + 1)[which]
    step = steps.at(time_us[rows])[:, None] - _CANDIDATES
    usable = (step < stop[:, None]) & (steps.start_us(step + 1) >= time_us[rows, None] - ttl_us(view))
    block = np.where(usable.any(axis=1), step[:, 0] // _STEPS_AT_ONCE, -1)
    at_once = max(
        1, _VALUES_AT_ONCE // (_STEPS_AT_ONCE * (len(columns) + len(data.view(view).measured_names) + 1))
    )
    for number in np.unique(block[block >= 0]):
        series, within = data.on_demand().view(view), np.flatnonzero(block == number)
        group = np.unique(which[within], return_inverse=True)[1] // at_once
        for some in (within[group == one] for one in range(group.max() + 1)):
            chosen = [names[at] for at in columns]
            has_row, newest, values = _newest(series, chosen, ids[rows[some]], step[some], usable[some])
            found.time_us[rows[some][has_row]] = steps.start_us(newest)[has_row]
            found.values[np.ix_(rows[some][has_row], np.array(columns, int))] = values[has_row]
    return found


def _newest(
    series: Series, names: list[str], ids: Ints, step: Ints, usable: np.ndarray
) -> tuple[np.ndarray, Ints, np.ndarray]:
    """For each row of `step[row, candidate]`: whether one has a value, the first that has, and its features."""
    distinct, which = np.unique(ids, return_inverse=True)
    start, end = int(step.min()), int(step.max()) + 1
    table = series.table(names, distinct, start, end)
    usable = (
        usable & series.any_known(series.measured_names, distinct, start, end)[which[:, None], step - start]
    )
    newest = step[np.arange(len(step)), usable.argmax(axis=1)]
    return usable.any(axis=1), newest, table[which, newest - start]
