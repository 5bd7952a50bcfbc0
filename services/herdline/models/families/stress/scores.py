"""How stress's answers are judged, for this hour and the next."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import polars as pl

from herdline.domain.time import DAY_US
from herdline.models import class_scores
from herdline.models.examples import Examples
from herdline.models.families.stress.answers import CHANCES, LEVEL, LEVELS
from herdline.models.forecasting.gaps import Array


def tables(examples: Examples, predicted: Array) -> dict[str, pl.DataFrame]:
    levels, chances = predicted[:, LEVEL, 0], predicted[:, CHANCES, 0].reshape(-1, 2, len(LEVELS))
    parts = defaultdict(list)
    for ahead, truth in enumerate(examples.truth[:, LEVEL].T):
        if (known := ~np.isnan(truth)).any():
            for title, table in _of_one_hour(truth[known], levels[known, ahead], chances[known, ahead]):
                parts[title].append(table.select(pl.lit(ahead).alias("hours_ahead"), pl.all()))
    found = {title: pl.concat(hours) for title, hours in parts.items()}
    return found | {"Share at each level": _shares(examples, levels[:, 0])}


def _of_one_hour(truth: Array, said: Array, chances: Array) -> Iterator[tuple[str, pl.DataFrame]]:
    """A level that neither happened nor was answered has no scores, and no part in the means."""
    counts = class_scores.confusion(truth, said, len(LEVELS))
    met = counts.sum(axis=0) + counts.sum(axis=1) > 0
    scores = {name: np.where(met, values, np.nan) for name, values in class_scores.by_class(counts).items()}
    by_level = pl.DataFrame(
        {"level": LEVELS, "n": counts.sum(axis=1), **scores, "auc": class_scores.auc_by_class(truth, chances)}
    ).fill_nan(None)
    brier = np.square(chances - np.eye(len(LEVELS))[truth.astype(int)]).sum(axis=1).mean()
    whole = by_level.select(
        n=pl.sum("n"),
        accuracy=counts.trace() / counts.sum(),
        macro_f1=pl.mean("f1"),
        **{f"f1_{name}": pl.col("f1").get(index) for index, name in enumerate(LEVELS)},
        brier=pl.lit(float(brier)).fill_nan(None),
        macro_precision=pl.mean("precision"),
        macro_recall=pl.mean("recall"),
        auc=pl.mean("auc"),
    )
    yield "Level", whole
    yield "By level", by_level
    yield "Confusion", class_scores.confusion_table(counts, "level", LEVELS)


def _shares(examples: Examples, level: Array) -> pl.DataFrame:
    hours = pl.DataFrame({"animal": examples.subject_id, "day": examples.origin_us // DAY_US, "level": level})
    days = hours.group_by("animal", "day").agg(pl.col("level").max())
    return pl.concat(
        table.select(
            pl.lit(unit).alias("of"),
            *((pl.col("level") == n).mean().alias(name) for n, name in enumerate(LEVELS)),
        )
        for unit, table in (("hours", hours), ("animal-days, by their highest", days))
    )
