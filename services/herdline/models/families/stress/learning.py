"""What the stress architectures that learn have in common."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from herdline.domain.errors import NotEnoughDataError
from herdline.domain.predictions import Inputs
from herdline.models import class_scores
from herdline.models.examples import Examples
from herdline.models.families.stress.answers import LEVEL, LEVELS
from herdline.models.forecasting.gaps import Array


def labelled(examples: Examples, rows_max: int, seed: int) -> tuple[Inputs, NDArray[np.int64]]:
    """Inputs, and `[row, ahead]` of levels."""
    chosen = examples[~np.isnan(examples.truth[:, LEVEL]).any(axis=1)].sample(rows_max, seed)
    if not len(chosen):
        raise NotEnoughDataError("no two hours in a row have a level")
    return chosen.inputs(), chosen.truth[:, LEVEL].astype(np.int64)


def macro_f1(truth: Array, answered: Array) -> float:
    """Over the rows whose truth is known, and the levels that happened or were answered."""
    known = ~np.isnan(truth)
    counts = class_scores.confusion(truth[known], answered[known], len(LEVELS))
    met = counts.sum(axis=0) + counts.sum(axis=1) > 0
    return float(class_scores.by_class(counts)["f1"][met].mean()) if met.any() else np.nan


def best_leaning(chances: Array, truth: NDArray[np.int64]) -> list[float]:
    """How much to favor each level when choosing one, for the best macro-F1. Rare levels need some."""
    tried = [[1, mild, high] for mild in (1, 1.25, 1.5, 2) for high in (1, 1.25, 1.5, 2)]
    return max(tried, key=lambda lean: macro_f1(truth, (chances * lean).argmax(axis=1)))


def chances_from(scores: Array, seen: Sequence[int]) -> Array:
    """`[row, level]` from a scikit-learn classifier's raw scores, of which two levels have only one."""
    if len(seen) == 2:
        scores = np.hstack([np.zeros_like(scores), scores])
    odds, chances = np.exp(scores - scores.max(axis=1, keepdims=True)), np.zeros((len(scores), len(LEVELS)))
    chances[:, list(seen)] = odds / odds.sum(axis=1, keepdims=True)
    return chances
