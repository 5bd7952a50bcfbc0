"""How well classes were told apart, for every family that answers with one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from herdline.domain.time import Ints


def confusion(truth: NDArray[Any], said: NDArray[Any], classes: int) -> Ints:
    """`[true class, class said]` of counts, from the classes' indexes."""
    return np.bincount((truth * classes + said).astype(np.int64), minlength=classes**2).reshape(classes, -1)


def by_class(counts: Ints) -> dict[str, NDArray[np.float64]]:
    """Precision, recall and F1 from a `confusion`. One with nothing to divide by is 0."""
    right, true, said = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    return {
        "precision": right / np.maximum(said, 1),
        "recall": right / np.maximum(true, 1),
        "f1": 2 * right / np.maximum(true + said, 1),
    }


def auc_by_class(truth: NDArray[Any], chances: NDArray[Any]) -> NDArray[np.float64]:
    """The area under the ROC curve of each class against the rest, from `chances[row, class]`.

    It is NaN for a class that never or always happened, and without probabilities.
    """
    from sklearn.metrics import roc_auc_score

    areas = np.full(chances.shape[1], np.nan)
    for index, chance in enumerate(chances.T):
        if 0 < (truth == index).sum() < len(truth) and not np.isnan(chance).any():
            areas[index] = roc_auc_score(truth == index, chance)
    return areas


def confusion_table(counts: Ints, column: str, names: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame({column: names, **{f"as {name}": counts[:, at] for at, name in enumerate(names)}})
