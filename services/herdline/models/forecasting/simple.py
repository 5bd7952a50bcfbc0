"""Forecasts with nothing to learn. Until calibrated, their intervals are their own misses over the window."""

from abc import abstractmethod

import numpy as np

from herdline.domain.predictions import Inputs
from herdline.models.architecture import FitJob, Fitted
from herdline.models.forecasting import gaps
from herdline.models.forecasting.forecaster import Forecaster, Sample, level
from herdline.models.forecasting.gaps import Array
from herdline.models.forecasting.question import RECENT, Question
from herdline.models.loaded_bundle import LoadedBundle
from herdline.models.tags import PERIOD


class Rule(Forecaster):
    @abstractmethod
    def apply(self, inputs: Inputs) -> Array:
        """`[row, variable, ahead]`"""

    @abstractmethod
    def misses(self, question: Question, inputs: Inputs, forecast: Array) -> Array:
        """`offsets`, from the inputs alone."""

    def learn(self, job: FitJob, valid: Sample) -> tuple[Fitted, Array]:
        return Fitted(), self.apply(valid.inputs)

    def forecast(self, model: LoadedBundle, inputs: Inputs) -> Array:
        return self.apply(inputs)

    def offsets(self, model: LoadedBundle, inputs: Inputs, forecast: Array) -> Array:
        if model.manifest.trained:
            return super().offsets(model, inputs, forecast)
        misses = self.misses(Question(**model.params), inputs, forecast)
        if PERIOD in inputs:
            # The hours of one reading are one miss, however many they are.
            readings = (~np.isnan(inputs["own"])).sum(axis=-1) / inputs[PERIOD]
            misses[readings < gaps.MIDDLE_COUNT_MIN] = np.nan
        return misses


class Persistence(Rule):
    """The last value holds."""

    name = "persistence"

    def apply(self, inputs: Inputs) -> Array:
        return level(inputs).repeat(inputs["usual"].shape[-1] - RECENT, axis=-1)

    def misses(self, question: Question, inputs: Inputs, forecast: Array) -> Array:
        own = question.as_targets(inputs["own"])
        held = gaps.latest(own)[0]
        reach = np.full(forecast.shape, np.nan, np.float32)
        for ahead in range(1, min(question.horizon, question.window - 1) + 1):
            # A morning's rise says as much about how far the air may fall, so the sign is dropped.
            sizes = np.abs(own[..., ahead:] - held[..., :-ahead])
            reach[..., ahead - 1] = gaps.middle(np.concatenate([-sizes, sizes], axis=-1))[..., 1]
        return np.stack([-reach, reach], axis=-1)


class RecentDays(Rule):
    """The same clock time on recent days; on the first day, the mean so far."""

    name = "recent_days"

    def apply(self, inputs: Inputs) -> Array:
        return gaps.either(inputs["usual"][:, :, -1, RECENT:], gaps.mean(inputs["own"]), level(inputs))

    def misses(self, question: Question, inputs: Inputs, forecast: Array) -> Array:
        own = inputs["own"]
        misses = gaps.either(inputs["misses"], gaps.middle(own - gaps.mean(own)))
        ends = question.as_targets(forecast[:, : own.shape[1], :, None] + misses[:, :, None])
        return ends - forecast[..., None]


RULES = (Persistence(), RecentDays())
