"""The question that `animal_state` answers, and its inputs."""

from typing import ClassVar

import numpy as np

from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.predictions import Inputs, Params
from herdline.domain.time import Grid, Ints
from herdline.features.derived import WEATHER
from herdline.features.farm_data import FarmData
from herdline.features.views import ANIMAL_HOURLY
from herdline.models.families.animal_state.gcl_sheep import GclSheep
from herdline.models.families.animal_state.management import management
from herdline.models.forecasting import routine
from herdline.models.forecasting.blend import Blend, Ridge
from herdline.models.forecasting.boosting import Growth
from herdline.models.forecasting.family import ForecastFamily, tokens
from herdline.models.forecasting.gaps import Array
from herdline.models.forecasting.question import RECENT, Question
from herdline.models.forecasting.simple import RULES

_AIR = ("temp_c", "rh_pct", "nh3_ppm", "co2_ppm", "pm25_ugm3", "pm10_ugm3", "light_lux")
_HALF_LIFE_DAYS = 120
"""An example this much older counts half as much in training."""
_TREES = Growth(corrects_ridge=True, steps_per_row=3, refit=False)


class AnimalState(ForecastFamily):
    """Beside a forecaster's inputs:

    herd        [row, variable, RECENT]: its barn's mean, up to the hour before the origin
    herd_usual  like `usual`, for that mean
    events      [row, event]: see `management`
    domain      [row, 3]: tokens for the farm, the season and the barn
    """

    name = "animal_state"
    view = ANIMAL_HOURLY
    subject = ANIMAL_HOURLY.subject
    shared = (kinds.ACTIVITY, kinds.BUDGETS, kinds.CLIMATE, kinds.WEATHER, kinds.EVENTS)
    architectures = (Blend(_HALF_LIFE_DAYS, _TREES), Ridge(_HALF_LIFE_DAYS), *RULES, GclSheep())
    default, baseline, compared = "blend", "recent_days", ("persistence", "ridge")
    candidates = kinds.ACTIVITY.number_names
    half_lives_days = (2, 14)
    options: ClassVar[Params] = {"window": 96, "horizon": 12, "days": 21}
    limits: ClassVar = {"window": (24, 336), "horizon": (1, 12), "days": (1, 28)}

    def surroundings(self, data: FarmData) -> list[str]:
        """The barn's air. The weather stands in for a temperature or humidity that no barn reports."""
        air = data.series(Subject.BARN, Grid.HOUR)
        choices = ([known for known in (name, WEATHER + name) if air.has(known)] for name in _AIR)
        return [choice[0] for choice in choices if choice]

    def inputs(self, data: FarmData, params: Params, ids: Ints, origins: Ints) -> Inputs:
        question, steps, barns = (
            Question(**params),
            data.view(self.view).steps,
            self.barns(data, ids, origins),
        )
        air = data.series(Subject.BARN, Grid.HOUR).windows(question.around, barns, origins, question.window)
        farm, names = data.farm.name, data.herd.names[Subject.BARN].texts
        domain = (
            tokens([farm]).repeat(len(ids)),
            self.seasons(steps.start_us(origins)),
            tokens(f"{farm}/{barn}" for barn in names)[barns],
        )
        herd, herd_usual = self._herd(data, question, barns, origins)
        return {
            **super().inputs(data, params, ids, origins),
            "around": np.ascontiguousarray(air.transpose(0, 2, 1)),
            "herd": herd,
            "herd_usual": herd_usual,
            "events": management(data, ids, barns, steps.start_us(origins + 1)),
            "domain": np.stack(domain, axis=1),
        }

    def _herd(self, data: FarmData, question: Question, barns: Ints, origins: Ints) -> tuple[Array, Array]:
        distinct, which = np.unique(barns, return_inverse=True)
        first, start, earlier = self.spans(data, question, origins, RECENT)
        means = data.view(self.view).herd_table(question.variables, start, int(origins.max()))
        means = means[distinct].transpose(0, 2, 1)
        usual = routine.usual(means, earlier, self.half_lives_days)
        # The rest of the herd may not have reported the origin yet, so it is a gap for all.
        before = routine.cut(means, which, origins - RECENT + 1 - start, RECENT - 1)
        recent = np.pad(before, ((0, 0), (0, 0), (0, 1)), constant_values=np.nan)
        return recent, routine.cut(usual, which, first, RECENT + question.horizon)
