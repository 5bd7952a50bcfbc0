"""Boosted trees, one model a variable, in which the step ahead is a feature like any other."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from herdline.domain.time import Ints
from herdline.models.forecasting.design import Design
from herdline.models.forecasting.gaps import Array

_PAIRS_MAX = 500_000
_PAIRS_MIN = 500
_VALID_PAIRS = 20_000
_ROWS_PER_RUN = 1024


@dataclass(frozen=True)
class Growth:
    """How a family's trees are grown."""

    corrects_ridge: bool
    """They learn what ridge missed, and stop when that no longer helps; else they learn the whole change."""
    steps_per_row: int
    """How many of an origin's steps ahead are learned from, on average. Its steps say much the same."""
    refit: bool
    """Whether to grow them again with the validation rows, which pays where the newest days matter most."""


@dataclass(frozen=True)
class Task:
    """One variable's rows. `linear` is ridge's forecast of the change, `[row, ahead]`."""

    design: Design
    variable: int
    linear: Array
    growth: Growth

    def features(self, row: Ints, ahead: Ints) -> Array:
        design, linear = self.design, self.linear[row, ahead]
        parts = (
            design.shared[row],
            design.plain[row],
            design.own[row, self.variable],
            design.ahead[row, self.variable, ahead],
            ahead,
            linear,
            linear + design.level[row, self.variable, 0],
        )
        return np.nan_to_num(
            np.column_stack([part.astype(np.float32, copy=False) for part in parts]), copy=False
        )

    def predict(self, run: Callable[[Array], Array], rows: Ints) -> Array:
        """`[row, ahead]` of changes, from whatever runs the trees."""
        horizon, parts = self.linear.shape[1], []
        for some in np.split(rows, range(_ROWS_PER_RUN, len(rows), _ROWS_PER_RUN)):
            features = self.features(some.repeat(horizon), np.tile(np.arange(horizon), len(some)))
            parts.append(run(features).reshape(-1, horizon))
        return (np.concatenate(parts) + self.growth.corrects_ridge * self.linear[rows]).astype(np.float32)

    def grow(self, change: Array, weight: Array, trained: int, trees: int, seed: int) -> Any | None:
        """From the first `trained` rows; None if they hold too little. Any other rows say when to stop."""
        from sklearn.ensemble import HistGradientBoostingRegressor

        random, wanted = np.random.default_rng(seed), change - self.growth.corrects_ridge * self.linear
        row, ahead = np.nonzero(~np.isnan(wanted))

        def sample(pairs: Ints, most: int) -> tuple[Array, Array]:
            # Drawing by weight is many times faster than scikit-learn's binning with sample weights.
            odds = weight[row[pairs]]
            pairs = np.sort(random.choice(pairs, min(most, 2 * len(pairs)), p=odds / odds.sum()))
            return self.features(row[pairs], ahead[pairs]), wanted[row[pairs], ahead[pairs]]

        learned, held = np.flatnonzero(row < trained), np.flatnonzero(row >= trained)
        if len(learned) < _PAIRS_MIN:
            return None
        features, truth = sample(learned, min(_PAIRS_MAX, self.growth.steps_per_row * trained))
        stopping = {}
        if self.growth.corrects_ridge and len(held):
            stopping = dict(zip(("X_val", "y_val"), sample(held, _VALID_PAIRS), strict=True))
        return HistGradientBoostingRegressor(
            max_iter=trees,
            learning_rate=0.06,
            min_samples_leaf=100,
            max_bins=63,
            max_features=0.2,
            early_stopping=bool(stopping),
            tol=1e-4 * float(truth.var()),
            random_state=seed,
        ).fit(features, truth, **stopping)
