"""Judging a recipe on data that its models never saw."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import polars as pl

from herdline.domain.errors import NotEnoughDataError
from herdline.domain.progress import Progress, silent
from herdline.features.farm_data import FarmData
from herdline.models.examples import earliest
from herdline.training.recipe import Recipe, enough


@dataclass(frozen=True)
class Evaluation:
    errors: dict[str, float]
    """By architecture: the one asked for first, then the simple ones that it is compared with."""
    tables: dict[str, pl.DataFrame]
    """The family's metrics, with an `architecture` column."""
    _answers: Callable[[], pl.DataFrame]

    @cached_property
    def answers(self) -> pl.DataFrame:
        """The held-out answers of the architecture asked for; see `Family.answers`. They can be very many."""
        return self._answers()


def evaluate(
    data: FarmData,
    recipe: Recipe,
    test_from_us: int | None = None,
    progress: Progress = silent,
    share: float = 1,
) -> Evaluation:
    """`share` keeps only the earliest part of the training data, as a farm that is new would have."""
    family, params = recipe.family, recipe.params(data)
    progress("Gathering examples", 0, 1)
    examples = enough(family.examples(data, params))
    progress("Gathering examples", 1, 1)
    splits = family.folds(data, examples, params, test_from_us)
    folds = [(earliest(train, share), test) for train, test in splits if len(test)]
    del examples  # The folds have copies of its truth, which is most of the memory.
    if not folds:
        raise NotEnoughDataError("there is nothing to test on: no readings follow the start of the test data")
    tested = sum((test for _, test in folds[1:]), folds[0][1])
    errors: dict[str, float] = {}
    tables: dict[str, list[pl.DataFrame]] = {}

    def judge(name: str) -> np.ndarray:
        parts: list[np.ndarray] = []
        for train, test in folds:
            progress(f"Evaluating {name}", len(parts), len(folds))
            model = recipe.with_architecture(name).fit(train, params, progress)
            parts.append(model.predict_all(test))
        progress(f"Evaluating {name}", len(folds), len(folds))
        values = np.concatenate(parts)
        errors[name] = family.error(tested, values, params)
        for title, table in family.metrics(tested, values, params).items():
            tables.setdefault(title, []).append(table.select(pl.lit(name).alias("architecture"), pl.all()))
        return values

    predicted = judge(recipe.architecture.name)
    for name in (family.baseline, *family.compared):
        if name not in errors:
            judge(name)
    return Evaluation(
        errors,
        {title: pl.concat(parts, how="diagonal_relaxed") for title, parts in tables.items()},
        partial(family.answers, data, tested, predicted, params),
    )
