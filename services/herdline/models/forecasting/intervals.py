"""80% intervals: a width that follows how restless the series has been, calibrated on validation data."""

import numpy as np

from herdline.domain.predictions import Inputs
from herdline.models.architecture import Fitted
from herdline.models.forecasting import gaps
from herdline.models.forecasting.gaps import Array
from herdline.models.forecasting.question import RECENT, Question

_SHARE = 0.82
"""Later rows fit an interval less well than those it was made on, by about two points in rolling validation."""


def calibrate(question: Question, inputs: Inputs, forecast: Array, truth: Array) -> Fitted:
    """From forecasts `[row, target, ahead]` of rows that the model was not fitted on."""
    from scipy.optimize import nnls

    signs, miss = _signs(question, inputs, forecast), truth - forecast
    weights = np.zeros((miss.shape[1], signs.shape[-1]), np.float32)
    for target in range(miss.shape[1]):
        if (known := ~np.isnan(miss[:, target])).any():
            weights[target] = nnls(signs[:, target][known], np.abs(miss[:, target][known]))[0]
            # A sensor that has stood still for a while may yet move.
            weights[target, 0] += 0.05 * np.abs(miss[:, target][known]).mean() + 1e-6
    scale = _scale(signs, weights)
    ends = gaps.middle(np.moveaxis(miss / np.where(scale, scale, np.nan), 0, -1), _SHARE)
    return Fitted(arrays={"interval_weights": weights, "interval_ends": ends})


def offsets(arrays: dict[str, Array], question: Question, inputs: Inputs, forecast: Array) -> Array:
    """`[row, target, ahead, 2]`: from each forecast to the ends of its interval."""
    scale = _scale(_signs(question, inputs, forecast), arrays["interval_weights"])
    return scale[..., None] * arrays["interval_ends"]


def _scale(signs: Array, weights: Array) -> Array:
    return (signs @ weights[:, :, None])[..., 0]


def _signs(question: Question, inputs: Inputs, forecast: Array) -> Array:
    """`[row, target, ahead, sign]`: things known at the origin that go with a large miss."""
    own, usual = question.as_targets(inputs["own"]), question.as_targets(inputs["usual"])[..., RECENT:]
    moves = np.abs(own[..., 1:] - gaps.latest(own[..., :-1])[0])
    restless = [gaps.mean(moves[..., -steps:]) for steps in (RECENT, 3 * RECENT, question.window)]
    restless = [gaps.either(*restless[first:], 0) for first in range(3)]
    (last, age), ahead = gaps.last(own), np.sqrt(np.arange(1, question.horizon + 1, dtype=np.float32))
    signs: tuple[Array, ...] = (
        np.ones(1, np.float32),
        ahead,
        *restless,
        *(moved * ahead for moved in restless),
        np.sqrt(age),
        np.abs(forecast - last),
        np.abs(usual[:, :, 0] - usual[:, :, -1]),
        np.sqrt((forecast - np.fmin.reduce(own, axis=-1, keepdims=True)).clip(0)),
    )
    return gaps.either(np.stack(np.broadcast_arrays(*signs), axis=-1), 0)
