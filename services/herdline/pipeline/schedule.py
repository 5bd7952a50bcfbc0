"""When a step is closed, and what a reading makes due."""

from dataclasses import dataclass, replace

import numpy as np

from herdline.alerts import due
from herdline.domain import kinds
from herdline.domain.kinds import Kind
from herdline.domain.time import DAY_US, FOREVER_US, HOUR_US, SECOND_US, Grid, Ints, Steps
from herdline.features.measures import VISIT_KINDS
from herdline.features.spreading import SLACK_US, last_moment_us
from herdline.features.views import ANIMAL_DAILY, ANIMAL_HOURLY, VIEWS, View
from herdline.history import marks
from herdline.history.farm_history import Tx
from herdline.history.herd import lives
from herdline.history.marks import Marks
from herdline.models.family import all_families
from herdline.models.step_family import StepFamily
from herdline.runtime.settings.pace import PaceSettings

SETTLE_US = 30 * SECOND_US
"""How long the rest of a farm waits after a late reading, so that a trickle of them is one recomputation."""
_SHARED_REACH_US = 32 * DAY_US
"""No feature or family reads further back than this in other subjects' readings."""
_LINGER_US = {
    **{(kind, Grid.HOUR): 23 * HOUR_US for kind in VISIT_KINDS},
    (kinds.WEIGHTS, Grid.DAY): 119 * DAY_US,
}
"""How long later steps have a value with no further reading: zeros follow a visit, and a weight is carried."""


def families_of(view: View) -> list[StepFamily]:
    return [
        family for family in all_families().values() if isinstance(family, StepFamily) and family.view is view
    ]


@dataclass(frozen=True)
class Schedule:
    grace_us: int
    pace: PaceSettings

    def first_open(self, steps: Steps, taken: Marks, now_us: int) -> Ints:
        """Each subject's earliest step that is not closed by its readings, a later reading or the clock."""
        return steps.at(np.maximum(taken.covered_us, now_us - self.grace_us))

    def note(
        self, tx: Tx, job: str, grid: Grid, ids: Ints, time_us: Ints, end_us: Ints, until_us: Ints, live: bool
    ) -> None:
        """Record readings of these subjects, each from `time_us` to `end_us`.

        What Herdline derives itself is not `live`: it comes for a whole herd at once, and waits behind reports.
        """
        if not len(ids):
            return
        distinct, which = np.unique(ids, return_inverse=True)
        mark = marks.of(tx, job, distinct)
        np.maximum.at(mark.last_us, which, time_us)
        np.maximum.at(mark.covered_us, which, end_us)
        np.maximum.at(mark.until_us, which, until_us)
        np.minimum.at(mark.due_us, which, time_us)
        steps = Steps(grid, tx.farm.timezone)
        first = steps.at(mark.due_us)
        closes_us = steps.start_us(first + 1) + self.grace_us
        closed, soon_us = (
            first < self.first_open(steps, mark, tx.now_us),
            np.minimum(mark.ready_us, tx.arrived_us),
        )
        if live and len(ids) > self.pace.batch_subjects:
            # More is likely to follow so large a batch, and would undo the work that was done in between.
            soon_us = np.full(len(mark), tx.now_us + round(self.pace.tick_s * SECOND_US))
        ready_us, urgent = np.where(closed, soon_us, closes_us), closed & (live | (mark.urgent > 0))
        marks.save(tx, job, replace(mark, ready_us=ready_us, urgent=urgent, stamp=mark.stamp + 1))
        marks.carry_on(tx, int(time_us.max()), tx.now_us + SETTLE_US)

    def note_own(self, tx: Tx, kind: Kind, ids: Ints, time_us: Ints, period_us: Ints) -> None:
        """What readings make due for their own subjects."""
        for view in VIEWS.values():
            if kind in view.with_own_kinds:
                fits = (period_us <= view.grid.value) | (view.grid is Grid.DAY)
                start_us, length_us = time_us[fits], period_us[fits]
                until_us = start_us + (length_us == 0) * _LINGER_US.get((kind, view.grid), 0)
                times_us = start_us, start_us + length_us, until_us
                self.note(tx, view.name, view.grid, ids[fits], *times_us, live=kind is not kinds.BUDGETS)
            if kind is kinds.ACTIVITY and view is ANIMAL_HOURLY:
                self._note_last_hours(tx, ids, time_us, period_us)

    def note_readings(self, tx: Tx, kind: Kind, ids: Ints, time_us: Ints, period_us: Ints) -> None:
        """What readings make due for their subjects, and for others that have them as an input."""
        self.note_own(tx, kind, ids, time_us, period_us)
        if kind is kinds.EVENTS and len(ids):
            lives.events_changed(tx, ids, int(time_us.min()))
            due.events_logged(tx, int(time_us.min()))
        if kind is kinds.WEATHER and len(ids):
            due.weather_stored(tx, time_us)
        if kind is kinds.BATTERY and len(ids):
            due.batteries_stored(tx, time_us)
        if (
            kind in (kinds.CLIMATE, kinds.WEATHER)
            and len(ids)
            and f"{kind.name}.battery_pct" in tx.state.columns
        ):
            due.barn_batteries_stored(tx, time_us)
        for view in VIEWS.values():
            visits = kind in VISIT_KINDS and kind in view.kinds and not period_us.all()
            weather = kind is kinds.WEATHER and view is ANIMAL_DAILY
            if len(ids) and (visits or weather or any(kind in family.shared for family in families_of(view))):
                # Herd means leave out the step in which a reading ends, so a herd mate's report of it changes nothing.
                steps, lag = Steps(view.grid, tx.farm.timezone), kind in view.kinds and not visits
                counts_us = time_us + lag * (period_us - SLACK_US - 1).clip(0)
                first_us = int(steps.start_us(steps.at(counts_us.min()) + lag))
                marks.reopen(
                    tx, view.name, tx.now_us + SETTLE_US, first_us, int(time_us.max()) + _SHARED_REACH_US
                )

    def _note_last_hours(self, tx: Tx, ids: Ints, time_us: Ints, period_us: Ints) -> None:
        """A reading that is shared among hours reaches models and alerts when the last of them closes."""
        steps = Steps(Grid.HOUR, tx.farm.timezone)
        hour_us = steps.start_us(steps.at(time_us))
        last_hour = last_moment_us(time_us - hour_us + period_us) // HOUR_US
        shared = last_hour > 0
        last_hour_us = (hour_us + last_hour * HOUR_US)[shared]
        start_us, end_us = time_us[shared], (time_us + period_us)[shared]
        # A day's total that is sent at noon does not close the afternoon.
        end_us = np.where(end_us <= tx.now_us + SLACK_US, end_us, start_us)
        both_ids, end_us, until_us = (np.tile(column, 2) for column in (ids[shared], end_us, last_hour_us))
        hours_us = np.append(start_us, last_hour_us)
        self.note(tx, ANIMAL_HOURLY.name, Grid.HOUR, both_ids, hours_us, end_us, until_us, live=True)

    def after(
        self, steps: Steps, taken: Marks, first_open: Ints, now_us: int, more_us: Ints | int = FOREVER_US
    ) -> Marks:
        """The marks once every closed step is done, or all before `more_us` where some are left."""
        open_us = steps.start_us(first_open)
        waiting = taken.until_us >= open_us
        closes_us = np.where(waiting, steps.start_us(first_open + 1) + self.grace_us, FOREVER_US)
        return replace(
            taken,
            due_us=np.minimum(more_us, np.where(waiting, open_us, FOREVER_US)),
            ready_us=np.where(np.asarray(more_us) < FOREVER_US, now_us, closes_us),
            urgent=np.zeros(len(taken), bool),
            stamp=taken.stamp + 1,
        )
