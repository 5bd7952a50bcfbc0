"""What every forecasting architecture has in common: physical answers with a calibrated 80% interval."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from herdline.domain.predictions import Inputs
from herdline.models.architecture import Architecture, FitJob, Fitted
from herdline.models.examples import Examples
from herdline.models.forecasting import gaps, intervals
from herdline.models.forecasting.gaps import Array
from herdline.models.forecasting.question import RECENT, Question
from herdline.models.loaded_bundle import LoadedBundle
from herdline.models.tags import PERIOD, told_period

_VALID_ROWS_MAX = 8000


@dataclass(frozen=True)
class Sample:
    """Some examples, with their inputs built."""

    inputs: Inputs
    truth: Array
    """[row, output]"""
    origin_us: Array

    @classmethod
    def of(cls, examples: Examples, rows_max: int, seed: int) -> "Sample":
        chosen = examples.sample(rows_max, seed)
        parts = [chunk.inputs() for chunk in chosen.chunks()]
        inputs = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        return cls(inputs, chosen.truth, chosen.origin_us)


class Forecaster(Architecture):
    def __init__(self, bridged_steps: int = 0) -> None:
        self._bridged_steps = bridged_steps

    def to_learn(self, question: Question, inputs: Inputs, truth: Array) -> Array:
        """`[row, variable, ahead]`: the truth, with straight lines across gaps of up to `bridged_steps`.

        Of a sensor that reports hourly, each step ahead would otherwise be learned from only one age of the last
        value, and never from the age at which the stream asks. No error or interval is measured on these lines.
        """
        truth = question.by_variable(truth)
        if not self._bridged_steps:
            return truth
        joined = np.concatenate([inputs["own"][..., -1 - self._bridged_steps :], truth], axis=-1)
        return gaps.bridged(joined, self._bridged_steps)[..., -question.horizon :]

    @abstractmethod
    def learn(self, job: FitJob, valid: Sample) -> tuple[Fitted, Array]:
        """The model, and forecasts of `valid` that were made without learning from it."""

    @abstractmethod
    def forecast(self, model: LoadedBundle, inputs: Inputs) -> Array:
        """`[row, variable, ahead]`"""

    def offsets(self, model: LoadedBundle, inputs: Inputs, forecast: Array) -> Array:
        return intervals.offsets(model.arrays, Question(**model.params), inputs, forecast)

    def fit(self, job: FitJob) -> Fitted:
        question, valid = Question(**job.params), Sample.of(job.valid, _VALID_ROWS_MAX, job.seed)
        fitted, forecast = self.learn(job, valid)
        forecast = _answerable(question, valid.inputs, forecast)
        return fitted | intervals.calibrate(question, valid.inputs, forecast, question.by_target(valid.truth))

    def predict(self, model: LoadedBundle, inputs: Inputs) -> Array:
        question = Question(**model.params)
        value = _answerable(question, inputs, self.forecast(model, inputs))
        offsets = self.offsets(model, inputs, value)
        offsets = np.stack([_by_reading(inputs, offsets[..., end]) for end in (0, 1)], axis=-1)
        ends = value + np.minimum(offsets[..., 0], 0), value + np.maximum(offsets[..., 1], 0)
        answer = question.physical(np.stack([value, *ends], axis=-1)).reshape(len(value), -1, 3)
        return np.concatenate([answer, told_period(inputs[PERIOD])], axis=1) if PERIOD in inputs else answer


def level(inputs: Inputs) -> Array:
    """`[row, variable, 1]`: the last value, else the usual one; NaN where the subject has no such sensor."""
    usual = inputs["usual"][:, :, -1]
    return gaps.either(gaps.last(inputs["own"])[0], usual[..., RECENT - 1 : RECENT], gaps.mean(usual))


def _answerable(question: Question, inputs: Inputs, forecast: Array) -> Array:
    known = np.where(np.isnan(level(inputs)), np.nan, _by_reading(inputs, forecast))
    return question.as_targets(question.physical(known))


def _by_reading(inputs: Inputs, values: Array) -> Array:
    """`[row, variable, ahead]`, with the hours of each coming reading averaged: a slow tag shows no finer detail."""
    if PERIOD not in inputs or not (slow := inputs[PERIOD] > 1).any():
        return values
    since = gaps.last(inputs["own"][slow])[1] + np.arange(values.shape[-1])
    reading = since // np.ceil(inputs[PERIOD][slow])[:, None]
    together, values = reading[:, :, None] == reading[:, None], values.copy()
    values[slow] = (together * values[slow][:, None]).sum(axis=2) / together.sum(axis=2)
    return values
