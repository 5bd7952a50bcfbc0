"""The animals' tags over a stretch of hours, whatever their period, and the hours in which a tag was stuck."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from herdline.alerts.arrays import at, in_runs_over, last_known, last_set
from herdline.alerts.evidence import Bools
from herdline.domain.kinds import MINUTES
from herdline.domain.time import Ints
from herdline.features.hours import REACH, Hours
from herdline.features.measures import Floats
from herdline.features.usual import MOVEMENT, MOVING, repeats

TEMP = "body_temp_c"
AMOUNTS = (*MINUTES, "steps", "activity_index", "lying_min", "lying_bouts")
WINDOW_HOURS_MAX = 48
LATE_HOURS = 2
"""How far past its period a tag's next report may be, before the last no longer speaks for the present."""
_ALIKE_MAX, _ALIKE_AT_ONE_THING_MAX = 1, 5
"""More readings in a row than this that are the very same are not believed."""
_AT_THE_TROUGH = {"feeding_min", "drinking_min"}


@dataclass(frozen=True)
class Tags:
    """Arrays are `[animal, hour]`."""

    end: int
    """The step after the last."""
    clock: Ints
    """`[hour]`: the time on the farm's clock."""
    seen: dict[str, Floats]
    """Without the hours of a tag that may be stuck, which would look like a sick animal."""
    period_h: dict[str, Floats]
    """The length of the reading behind each value; 1 for an hour or less."""
    finest_h: Floats
    """The shortest of those; NaN where the tag gave no value."""
    repeated: Bools
    """Where every value is as in the hour before, and that is not just an animal at rest."""
    still: Bools
    """Where a tag that measures movement measured none."""
    _newest: dict[str, tuple[Ints, Floats]] = field(default_factory=dict)

    @property
    def length(self) -> int:
        return self.finest_h.shape[1]

    @cached_property
    def last(self) -> Ints:
        """`[animal]`: the last hour with any value, or -1."""
        return last_set(~np.isnan(self.finest_h))

    def newest(self, name: str) -> tuple[Ints, Floats]:
        """`[animal]`: the last hour with a value of one variable, or -1, and the period behind it."""
        if name not in self._newest:
            last = last_known(self.seen[name])
            self._newest[name] = last, at(self.period_h[name], last)
        return self._newest[name]

    def is_current(self, last: Ints, period_h: Floats) -> Bools:
        """`[animal]`: whether a reading that ends with the hour `last` still speaks for the present."""
        return (last >= 0) & (self.length - 1 - last <= LATE_HOURS + np.where(period_h > 1, period_h, 0))

    @cached_property
    def current(self) -> Bools:
        return self.is_current(self.last, at(self.finest_h, self.last))


def recent(hours: Hours, ids: Ints, end: int) -> Tags:
    """Enough for the longest window, which ends up to a day ago where a tag reports by the day."""
    start = end - WINDOW_HOURS_MAX - LATE_HOURS
    return read(hours, ids, start - REACH * hours.any_shared(ids, start, end), end)


def read(hours: Hours, ids: Ints, start: int, end: int) -> Tags:
    seen: dict[str, np.ndarray] = {}
    period_h: dict[str, np.ndarray] = {}
    for name in filter(hours.has, (*AMOUNTS, TEMP)):
        seen[name], period_h[name] = hours.read(name, ids, start, end)
    if TEMP in seen:
        _fill_between_moments(seen[TEMP], period_h[TEMP])
    finest_h: np.ndarray = np.full((len(ids), end - start), np.nan, np.float32)
    count = np.zeros((1, 1), np.int8)
    nowhere = np.zeros(finest_h.shape, bool)
    measures_movement, moved, by_a_tag = nowhere, nowhere, nowhere
    for name, values in seen.items():
        known = ~np.isnan(values)
        np.fmin(finest_h, period_h[name], out=finest_h)
        count = count + known
        if name in MOVEMENT:
            measures_movement = measures_movement | known
        if name in MOVING:
            moved = moved | (values > 0)
        if name not in _AT_THE_TROUGH:
            by_a_tag = by_a_tag | known
    # Feed bins truly report nothing but zeros all night.
    still = measures_movement & ~moved
    repeated = repeats(seen.values()) & ~still & (moved | by_a_tag) if seen else nowhere
    # One thermometer often repeats itself.
    maybe_stuck = repeated & (count > 1)
    if len(rows := np.flatnonzero(maybe_stuck.any(axis=1))):
        # So does an animal that spends whole hours on one thing, as one in heat does on walking.
        varied = sum(values[rows] > 0 for values in seen.values()) > 1
        readings = np.where(varied, _ALIKE_MAX, _ALIKE_AT_ONE_THING_MAX)
        maybe_stuck = in_runs_over(maybe_stuck[rows], readings * np.ceil(finest_h[rows]) - 1)
        # The first of the hours alike repeats nothing, but is one of them.
        maybe_stuck[:, :-1] |= maybe_stuck[:, 1:]
        for values in seen.values():
            values[rows] = np.where(maybe_stuck, np.nan, values[rows])
    return Tags(
        end,
        hours.steps.clock_hour(np.arange(start, end)).astype(np.int64),
        seen,
        period_h,
        finest_h,
        repeated,
        still,
    )


def _fill_between_moments(values: Floats, period_h: Floats) -> None:
    """A level that is taken every few hours stands for the time since the last, as if that were its period."""
    known = ~np.isnan(values)
    isolated = known[:, 1:-1] & ~known[:, 2:] & ~known[:, :-2]
    if not len(rows := np.flatnonzero(isolated.any(axis=1))):
        return
    row, hour = np.nonzero(known[rows])
    gap = np.where(np.diff(row, prepend=-1) == 0, np.diff(hour, prepend=0), 0)
    before = np.where(np.roll(gap, 1) > 0, np.roll(gap, 1), gap)
    regular = (gap > 1) & (gap <= REACH) & (before > 1) & (np.abs(gap - before) <= 1 + gap // 6)
    row, hour, gap = (part[regular].repeat(gap[regular]) for part in (rows[row], hour, gap))
    back = np.arange(len(hour)) - np.searchsorted(row * values.shape[1] + hour, row * values.shape[1] + hour)
    values[row, hour - back], period_h[row, hour - back] = values[row, hour], gap
