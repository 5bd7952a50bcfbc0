"""Choices for later days, made by backtests inside the training data: on other animals, in the weeks that followed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from herdline.domain.time import Ints
from herdline.models.examples import Examples, folds_by_subject
from herdline.models.families.intake.estimator import day_numbers, means_by
from herdline.models.families.intake.line import fit_lines
from herdline.models.forecasting.gaps import Array

LATER_DAYS = 56
"""How far past its training a model is meant to hold."""
_HERD_PENALTIES = [0, 0.3, 1, 3, 10]
_NEAR_ENOUGH = 1.01
"""Of penalties whose squared errors are this close, the strongest is the safest."""
_CUTS = (0.4, 0.55, 0.7, 0.85)
_BACKTEST_ROWS_MIN, _BACKTEST_ROWS_MAX = 20, 12_000
LEVEL_HALF_LIFE_DAYS = 30


@dataclass(frozen=True)
class Table:
    """Examples with their figures, `[row, figure]`."""

    figures: Array
    truth: Array
    animal: Ints
    day: Ints

    @classmethod
    def of(cls, examples: Examples, figures: Array) -> "Table":
        return cls(figures, examples.truth[:, 0].astype(float), examples.subject_id, day_numbers(examples))

    def __getitem__(self, rows: Array) -> "Table":
        return Table(*(column[rows] for column in vars(self).values()))

    def known_figures(self) -> Array:
        """With zeros for any figure that is never known."""
        return np.where(np.isnan(self.figures).all(axis=0), np.float32(0), self.figures)


@dataclass(frozen=True)
class Choices:
    herd_penalty: float = 1
    trust: float = 0
    """How much of the trees' correction holds on later days."""
    animal_spread: float = 0
    """The standard deviation of misses among the animals of one day, as a share of the estimate."""


def choose(table: Table, ridge: float, seed: int) -> Choices:
    """The defaults, where there are too few days to backtest on."""
    backtests = [(past, past.known_figures(), later) for past, later in _backtests(table, seed)]
    if not backtests:
        return Choices()
    lines = [
        fit_lines(figures, past.truth, past.day, ridge, _HERD_PENALTIES) for past, figures, _ in backtests
    ]
    errors = np.zeros(len(_HERD_PENALTIES))
    for (past, figures, later), tried in zip(backtests, lines, strict=True):
        for number, line in enumerate(tried):
            level = recent_level(past.truth - line.predict(figures), past.day)
            errors[number] += np.square(later.truth - line.predict(later.figures) - level).sum()
    best, parts = np.flatnonzero(errors <= errors.min() * _NEAR_ENOUGH)[-1], list[list[Array]]()
    for (past, figures, later), tried in zip(backtests, lines, strict=True):
        miss = past.truth - tried[best].predict(figures)
        trees = grow(figures, miss, past.animal, seed)
        plain = tried[best].predict(later.figures) + recent_level(miss, past.day)
        correction = trees.predict(later.figures) - recent_level(trees.predict(figures), past.day)
        parts.append([later.truth, plain, correction, len(parts) * 2**20 + later.day])
    truth, plain, correction, day = np.hstack(parts)
    trust = float(np.clip((truth - plain) @ correction / max(correction @ correction, 1e-9), 0, 1))
    share, freedom = truth / (plain + trust * correction).clip(0.01), max(len(day) - len(np.unique(day)), 1)
    spread = np.sqrt(np.square(share - means_by(share, day)).sum() / freedom)
    return Choices(_HERD_PENALTIES[best], trust, float(spread))


def grow(figures: Array, miss: Array, animal: Ints, seed: int) -> Any:
    """A few small trees, on what the line missed beyond each animal's own appetite."""
    from sklearn.ensemble import HistGradientBoostingRegressor

    return HistGradientBoostingRegressor(
        max_iter=40,
        max_leaf_nodes=8,
        learning_rate=0.15,
        min_samples_leaf=50,
        max_features=0.2,
        max_bins=63,
        early_stopping=False,
        random_state=seed % 2**31,
    ).fit(figures, miss - means_by(miss, animal, zeros=1))


def recent_level(values: Array, day: Ints, half_life_days: float = LEVEL_HALF_LIFE_DAYS) -> float:
    """Their mean, in which newer days count for more."""
    return float(np.average(values, weights=0.5 ** ((day.max() - day) / half_life_days)))


def _backtests(table: Table, seed: int) -> Iterator[tuple[Table, Table]]:
    """At each of a few days: half of the animals before it, and the other half in the weeks after."""
    rows = Examples(table.animal, table.day, table.truth, np.arange(len(table.day)), lambda _: {})
    rows = rows.sample(_BACKTEST_ROWS_MAX, seed)
    for number, cut in enumerate(np.quantile(table.day, _CUTS, method="higher")):
        for some, others in folds_by_subject(rows, 2, seed + number):
            past, ahead = some.handle[table.day[some.handle] < cut], table.day[others.handle] - cut
            later = others.handle[(ahead >= 0) & (ahead < LATER_DAYS)]
            if min(len(past), len(later)) >= _BACKTEST_ROWS_MIN:
                yield table[past], table[later]
