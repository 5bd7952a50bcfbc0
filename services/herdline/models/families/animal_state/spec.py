"""The question that `animal_state` answers, and its inputs."""

from dataclasses import replace
from functools import partial
from typing import ClassVar

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.predictions import Inputs, Params
from herdline.domain.time import Grid, Ints
from herdline.features.derived import WEATHER
from herdline.features.farm_data import FarmData
from herdline.features.hours import Timed
from herdline.features.views import ANIMAL_HOURLY
from herdline.models import tags
from herdline.models.examples import Examples
from herdline.models.families.animal_state import periods
from herdline.models.families.animal_state.gcl_sheep import GclSheep
from herdline.models.families.animal_state.management import management
from herdline.models.forecasting import routine
from herdline.models.forecasting.blend import Blend, Ridge
from herdline.models.forecasting.boosting import Growth
from herdline.models.forecasting.family import WAIT_H_MAX, ForecastFamily, tokens
from herdline.models.forecasting.gaps import Array
from herdline.models.forecasting.question import RECENT, Question
from herdline.models.forecasting.simple import RULES

_AIR = ("temp_c", "rh_pct", "nh3_ppm", "co2_ppm", "pm25_ugm3", "pm10_ugm3", "light_lux")
_HALF_LIFE_DAYS = 120
"""An example this much older counts half as much in training."""
_HERD_WAITS_H = (0, 2)
"""An older hour of the barn's mean can count more of the slow tags, whose readings have since ended."""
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
    candidates, anchor_kinds, edition = kinds.ACTIVITY.variables, tags.KINDS, 2
    half_lives_days = (2, 14)
    options: ClassVar[Params] = {"window": 96, "horizon": 12, "days": 21}
    limits: ClassVar = {"window": (24, 336), "horizon": (1, 12), "days": (1, 28)}

    def surroundings(self, data: FarmData) -> list[str]:
        """The barn's air. The weather stands in for a temperature or humidity that no barn reports."""
        air = data.series(Subject.BARN, Grid.HOUR)
        choices = ([known for known in (name, WEATHER + name) if air.has(known)] for name in _AIR)
        return [choice[0] for choice in choices if choice]

    def outputs(self, params: Params) -> list[tuple[str, int]]:
        told = [(f"{name}_{tags.PERIOD}", 1) for name in params["variables"]]
        return super().outputs(params) + told * tags.any_period(params)

    def takes_long_readings(self, params: Params) -> bool:
        return tags.any_period(params)

    def measured(self, data: FarmData, params: Params, ids: Ints, start: int, end: int) -> Timed:
        return tags.read(data, params, params["variables"], ids, start, end)

    def anchored(self, data: FarmData, params: Params, ids: Ints, start: int, end: int) -> Array:
        return tags.reported(data, params, params["variables"], ids, start, end)[0]

    def truth(self, data: FarmData, params: Params, ids: Ints, origins: Ints) -> Array:
        """For a long reading, its mean hour."""
        (animals, animal), horizon = np.unique(ids, return_inverse=True), params["horizon"]
        later = self.measured(data, params, animals, int(origins.min()) + 1, int(origins.max()) + 1 + horizon)
        truth = np.full((len(ids), len(self.outputs(params))), np.nan, np.float32)
        hours = routine.cut(later.values, animal, origins - origins.min(), horizon).reshape(len(ids), -1)
        truth[:, : hours.shape[1]] = hours
        return truth

    def explain(self, values: Array, params: Params) -> str:
        return periods.sentence(values, Question(**params))

    def metrics(self, examples: Examples, predicted: Array, params: Params) -> dict[str, pl.DataFrame]:
        """A long reading's mean hour is easier to forecast than one hour, so each period is judged apart."""
        tables, period_h = (
            super().metrics(examples, predicted, params),
            periods.of_outputs(predicted, Question(**params)),
        )
        if (period_h > 1).any():
            parts = []
            for one in np.unique(period_h).tolist():
                own = replace(examples, truth=np.where(period_h == one, examples.truth, np.nan))
                table = super().metrics(own, predicted, params)["By target"]
                parts.append(table.insert_column(1, pl.lit(one).alias(tags.PERIOD)))
            tables["By target"] = pl.concat(parts).sort("target", tags.PERIOD)
        return tables

    def answers(self, data: FarmData, examples: Examples, predicted: Array, params: Params) -> pl.DataFrame:
        answers = super().answers(data, examples, predicted, params)
        return answers.filter(pl.col("target").is_in(params["variables"]))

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
        end, hours = int(origins.max()), data.hours
        shared = tags.any_period(question.params()) and hours.any_shared(
            data.herd.names[self.subject].all(), start, end
        )

        def means(wait_max: int, start: int) -> Array:
            mean = partial(hours.barn_mean, wait_max=wait_max) if shared else data.view(self.view).barn_mean
            return np.array([mean(name, distinct, start, end) for name in question.variables]).swapaxes(0, 1)

        usual = routine.usual(means(WAIT_H_MAX, start), earlier, self.half_lives_days)
        # The rest of the herd may not have reported the origin yet, so it is a gap for all.
        recent, oldest = (
            np.full((len(barns), len(question.variables), RECENT), np.nan, np.float32),
            origins.min(),
        )
        for wait_max in _HERD_WAITS_H if shared else (0,):
            length = RECENT - 1 - wait_max
            table = means(wait_max, int(oldest) - RECENT + 1)
            recent[..., :length] = routine.cut(table, which, origins - oldest, length)
        return recent, routine.cut(usual, which, first, RECENT + question.horizon)
