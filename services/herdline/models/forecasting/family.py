"""A family that forecasts a view's variables from their recent steps and the subject's routine."""

import zlib
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import partial
from typing import ClassVar

import numpy as np

from herdline.domain.errors import InvalidError, NotEnoughDataError
from herdline.domain.farm import Subject
from herdline.domain.predictions import Inputs, Params
from herdline.domain.time import Ints
from herdline.features.farm_data import FarmData
from herdline.features.hours import Timed
from herdline.models.architecture import Architecture
from herdline.models.family import InputGroups
from herdline.models.forecasting import gaps, routine
from herdline.models.forecasting.gaps import Array
from herdline.models.forecasting.input_groups import forecast_groups
from herdline.models.forecasting.question import RECENT, Question
from herdline.models.step_family import StepFamily
from herdline.models.tags import PERIOD

SEASONS = ("Dec-Feb", "Mar-May", "Jun-Aug", "Sep-Nov")
_MARGIN = 24
"""Steps read before the oldest one used, so that cleaning and clock changes find their neighbors."""
WAIT_H_MAX = 11
"""An hour that waits no longer for its reading is known by the time that it is part of a routine 12 hours ahead."""


class ForecastFamily(StepFamily):
    """Its inputs, to which a family adds `around [row, variable, window]`:

    own     [row, variable, window]
    usual   [row, variable, memory, RECENT + horizon]: the same clock time on earlier days, shortest memory first
    misses  [row, variable, 2]: the middle 80% of own minus the longest memory's usual, over the window
    clock   [row, 1]: the origin's hour on the farm's clock
    period_h  [row, variable]: the length of the newest reading, if the family takes readings longer than a step
    """

    candidates: ClassVar[Sequence[str]]
    """It forecasts those of these that the farm reports."""
    half_lives_days: ClassVar[Sequence[float]]
    limits: ClassVar[dict[str, tuple[int, int]]]
    """The range of each option. A horizon of over half a day would have `usual` read past the origin."""

    @abstractmethod
    def surroundings(self, data: FarmData) -> list[str]:
        """The variables of `around` that the farm reports."""

    def measured(self, data: FarmData, params: Params, ids: Ints, start: int, end: int) -> Timed:
        """`[subject, variable, step]`"""
        return Timed.hourly(
            data.view(self.view).table(params["variables"], ids, start, end).transpose(0, 2, 1)
        )

    def takes_long_readings(self, params: Params) -> bool:
        return False

    def cleaned(self, values: Array, names: Sequence[str]) -> Array:
        """A window without its sensors' errors."""
        return values

    def mended(self, values: Array, names: Sequence[str]) -> Array:
        """Earlier days, ready to be averaged."""
        return values

    def configure(self, data: FarmData, options: Params) -> Params:
        for name, (low, high) in self.limits.items():
            if not low <= options[name] <= high:
                raise InvalidError(f"{self.name} takes a {name} from {low} to {high}, not {options[name]}")
        variables = [name for name in self.candidates if data.view(self.view).has(name)]
        if not variables:
            raise NotEnoughDataError(f"the farm reports none of {', '.join(self.candidates)}")
        return Question(variables, self.surroundings(data), **options, edition=self.edition).params()

    def outputs(self, params: Params) -> list[tuple[str, int]]:
        question = Question(**params)
        return [(target, ahead + 1) for target in question.targets for ahead in range(question.horizon)]

    def anchors(self, params: Params) -> list[str]:
        return params["variables"]

    def inputs(self, data: FarmData, params: Params, ids: Ints, origins: Ints) -> Inputs:
        question, series = Question(**params), data.view(self.view)
        names, window = question.variables, question.window
        distinct, which = np.unique(ids, return_inverse=True)
        back = max(window, RECENT)
        first, start, earlier = self.spans(data, question, origins, back)
        timed = self.measured(data, params, distinct, start, int(origins.max()) + 1)
        table, waits = timed.values.astype(np.float32, copy=False), timed.wait.any()
        slow = timed.period_h > WAIT_H_MAX if waits else None
        usual = routine.usual(self.mended(table, names), earlier, self.half_lives_days, slow)
        cut = partial(routine.cut, subject=which, first=origins - window + 1 - start, length=window)
        own = cut(table)
        if waits:
            own[cut(timed.wait) > np.arange(window)[::-1]] = np.nan
        own, periods = self.cleaned(own, names), {}
        if self.takes_long_readings(params):
            period_h = cut(timed.period_h) + 0 * own if waits else 1 + 0 * own
            periods = {PERIOD: gaps.last(period_h)[0][..., 0]}
        return {
            **periods,
            "own": own,
            "usual": routine.cut(usual, which, first + back - RECENT, RECENT + question.horizon),
            "misses": gaps.middle(own - routine.cut(usual[:, :, -1], which, first + back - window, window)),
            "clock": series.steps.clock_hour(origins)[:, None].astype(np.float32),
        }

    def input_groups(self, architecture: Architecture, inputs: Inputs, params: Params) -> InputGroups:
        return forecast_groups(inputs, params)

    def spans(self, data: FarmData, question: Question, origins: Ints, back: int) -> tuple[Ints, int, Ints]:
        """For a routine from `back` steps before each origin to its horizon: where each row's stretch of it
        starts, the first step of the table to read, and the earlier days as indexes into that table."""
        steps, oldest = data.view(self.view).steps, int(origins.min())
        end = int(origins.max()) + question.horizon + 1
        earlier = routine.earlier_days(steps, oldest - back + 1, end, question.days)
        start = oldest - back - question.days * routine.steps_per_day(steps) - _MARGIN
        return origins - oldest, start, earlier - start

    def barns(self, data: FarmData, ids: Ints, origins: Ints) -> Ints:
        return ids if self.subject is Subject.BARN else data.view(self.view).barns(ids, origins).clip(0)

    @staticmethod
    def seasons(origin_us: Ints) -> Ints:
        """Indexes into SEASONS."""
        return (origin_us.astype("datetime64[us]").astype("datetime64[M]").astype(np.int64) + 1) % 12 // 3


def tokens(names: Iterable[str]) -> Ints:
    """A number for each name that is the same on every farm and in every process."""
    return np.array([zlib.crc32(name.encode()) for name in names], np.int64)
