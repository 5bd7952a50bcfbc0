"""A ridge regression for each variable and step ahead, of the change from the last value."""

import numpy as np

from herdline.models.forecasting.design import Design
from herdline.models.forecasting.gaps import Array

_PENALTIES = (0.001, 0.01, 0.03, 0.1, 0.3, 1, 10)
_NEAR_ENOUGH = 1.002
"""Of penalties whose validation errors are this close, the strongest is the safest."""


def predict(weights: Array, design: Design) -> Array:
    """`[row, variable, ahead]`, from `weights[variable, ahead, feature]` whose first feature is a constant."""
    changes = np.empty(design.ahead.shape[:3], np.float32)
    for variable, own in enumerate(weights):
        common = _common(design, variable)
        changes[:, variable] = common @ own[:, : common.shape[1]].T
        changes[:, variable] += np.einsum("rhf,hf->rh", design.ahead[:, variable], own[:, common.shape[1] :])
    return changes


def fit(
    design: Design, change: Array, weight: Array, trained: int, prior: Array | None
) -> tuple[Array, Array]:
    """Weights from the first `trained` rows, with the penalty that the other rows favor; then from all rows.

    The penalty pulls toward `prior`, another farm's weights, or else toward no change.
    """
    width = _common(design[:1], 0).shape[1] + design.ahead.shape[-1]
    prior = np.zeros((*change.shape[1:], width)) if prior is None else prior.astype(float)
    first, final = np.empty((2, *prior.shape), np.float32)
    for variable, toward in enumerate(prior):
        train, valid = (
            _moments(design[rows], change[rows, variable], weight[rows], variable)
            for rows in (slice(trained), slice(trained, None))
        )
        tried = [_solve(train, penalty, toward) for penalty in _PENALTIES]
        errors = np.array([_squared_error(valid, weights) for weights in tried])
        best = np.flatnonzero(errors <= errors.min() * _NEAR_ENOUGH + 1e-9)[-1]
        first[variable], final[variable] = tried[best], _solve(train + valid, _PENALTIES[best], toward)
    return first, final


def _common(design: Design, variable: int) -> Array:
    return np.concatenate([np.ones_like(design.level[:, 0]), design.shared, design.own[:, variable]], axis=1)


def _moments(design: Design, change: Array, weight: Array, variable: int) -> Array:
    """`[ahead, feature + 1, feature + 1]`: weighted sums of products of the features and, last, the change."""
    common, moments = _common(design, variable), []
    root = np.sqrt(weight, dtype=np.float32)[:, None]
    common *= root
    everyone = common.T @ common
    for ahead, column in enumerate(change.T):
        unknown = np.isnan(column)
        rest = np.column_stack([design.ahead[:, variable, ahead], column]) * root
        rest[unknown] = 0
        # Nearly every row is known at every step, so the large block is mostly shared.
        few = common[unknown if unknown.mean() < 0.5 else ~unknown]
        block = everyone - few.T @ few if unknown.mean() < 0.5 else few.T @ few
        cross = common.T @ rest
        moments.append(np.block([[block, cross], [cross.T, rest.T @ rest]]))
    return np.array(moments, float)


def _solve(moments: Array, penalty: float, toward: Array) -> Array:
    """A feature that never varied in training keeps its prior weight."""
    moments = moments / np.maximum(moments[:, :1, :1], 1e-9)
    squares, products = moments[:, :-1, :-1], moments[:, :-1, -1]
    raw = np.diagonal(squares, axis1=1, axis2=2)
    variance = raw - np.square(squares[:, 0])
    pull = np.where(variance > 1e-4 * raw + 1e-9, penalty * variance, 1e6 * (raw + 1))
    pull[:, 0] = 1e-6
    system = squares + pull[:, None] * np.eye(pull.shape[1])
    return np.linalg.solve(system, (products + pull * toward)[..., None])[..., 0]


def _squared_error(moments: Array, weights: Array) -> float:
    signed = np.concatenate([weights, -np.ones((len(weights), 1))], axis=1)
    return max(float(np.einsum("hi,hij,hj->", signed, moments, signed)), 0)
