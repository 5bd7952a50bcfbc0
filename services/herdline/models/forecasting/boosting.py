"""Boosted trees, one model a variable, in which the step ahead is a feature like any other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from herdline.domain.predictions import Params
from herdline.domain.time import Ints
from herdline.models.forecasting.design import Design
from herdline.models.forecasting.gaps import Array

_PAIRS_MAX = 500_000
PAIRS_MIN = 500
"""Fewer known steps ahead than this are too few to grow trees on."""
_VALID_PAIRS = 20_000
_QUICK_PAIRS = 10_000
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
    columns: Sequence[int] | None = None
    """The features that the trees read, in ascending order; None for all."""

    def features(self, row: Ints, ahead: Ints) -> Array:
        """`[pair, column]`: of what is known at each origin, then of each step ahead."""
        design, linear = self.design, self.linear[row, ahead]
        rows, which = np.unique(row, return_inverse=True)
        by_row = np.hstack([design.shared[rows], design.plain[rows], design.own[rows, self.variable]])
        forecast = np.nan_to_num([ahead, linear, linear + design.level[row, self.variable, 0]]).T
        by_step = np.hstack([design.ahead[row, self.variable, ahead], forecast], dtype=np.float32)
        if self.columns is not None:
            columns, width = np.array(self.columns), by_row.shape[1]
            by_row = by_row.take(columns[columns < width], axis=1)
            by_step = by_step.take(columns[columns >= width] - width, axis=1)
        return np.hstack([by_row.take(which, axis=0), by_step], dtype=np.float32)

    def predict(self, run: Callable[[Array], Array], rows: Ints) -> Array:
        """`[row, ahead]` of changes, from whatever runs the trees."""
        horizon, parts = self.linear.shape[1], []
        for some in np.split(rows, range(_ROWS_PER_RUN, len(rows), _ROWS_PER_RUN)):
            features = self.features(some.repeat(horizon), np.tile(np.arange(horizon), len(some)))
            parts.append(run(features).reshape(-1, horizon))
        return (np.concatenate(parts) + self.growth.corrects_ridge * self.linear[rows]).astype(np.float32)

    def narrowed(self, change: Array, weight: Array, trained: int, most: int, seed: int) -> "Task":
        """With only the `most` features that a few quick trees gain the most from, on a sample of the first rows.

        Growing trees and feeding them cost in proportion to the features, and most of those say the same.
        """
        from sklearn.ensemble import HistGradientBoostingRegressor

        from herdline.models.trees import gains

        features, truth = self._sample(
            change, weight, slice(trained), _QUICK_PAIRS, np.random.default_rng(seed)
        )
        if features.shape[1] <= most:
            return self
        quick = HistGradientBoostingRegressor(
            max_iter=15,
            learning_rate=0.2,
            max_leaf_nodes=16,
            min_samples_leaf=50,
            max_bins=15,
            max_features=0.2,
            early_stopping=False,
            random_state=seed,
        ).fit(features, truth)
        return replace(self, columns=sorted(np.argsort(-gains(quick), kind="stable")[:most].tolist()))

    def grow(self, change: Array, weight: Array, trained: int, hyper: Params, seed: int) -> Any:
        """From the first `trained` rows. Any other rows say when to stop."""
        from sklearn.ensemble import HistGradientBoostingRegressor

        random, most = np.random.default_rng(seed), min(_PAIRS_MAX, self.growth.steps_per_row * trained)
        features, truth = self._sample(change, weight, slice(trained), most, random)
        stopping = {}
        if self.growth.corrects_ridge and not np.isnan(change[trained:]).all():
            held = self._sample(change, weight, slice(trained, None), _VALID_PAIRS, random)
            stopping = dict(zip(("X_val", "y_val"), held, strict=True))
        return HistGradientBoostingRegressor(
            max_iter=hyper["trees"],
            learning_rate=hyper["learning_rate"],
            min_samples_leaf=100,
            max_bins=63,
            max_features=0.2 if self.columns is None else 0.3,
            early_stopping=bool(stopping),
            n_iter_no_change=5,
            tol=1e-4 * float(truth.var()),
            random_state=seed,
        ).fit(features, truth, **stopping)

    def _sample(
        self, change: Array, weight: Array, rows: slice, most: int, random: np.random.Generator
    ) -> tuple[Array, Array]:
        """Features, and what is to be learned, for some known steps ahead of these rows."""
        row, ahead = np.nonzero(~np.isnan(change[rows]))
        row += rows.start or 0
        # Drawing by weight is many times faster than scikit-learn's binning with sample weights.
        odds = weight[row]
        pairs = np.sort(random.choice(len(row), min(most, 2 * len(row)), p=odds / odds.sum()))
        row, ahead = row[pairs], ahead[pairs]
        wanted = change[row, ahead] - self.growth.corrects_ridge * self.linear[row, ahead]
        return self.features(row, ahead), wanted
