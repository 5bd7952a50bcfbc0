"""Grouped permutation importance, for any family: how much a model's error rises without each of its inputs."""

from typing import Any

import numpy as np
import polars as pl

from herdline.domain.predictions import Inputs
from herdline.domain.progress import Progress, silent
from herdline.domain.time import Ints
from herdline.features.farm_data import FarmData
from herdline.models.examples import Examples
from herdline.models.family import Place
from herdline.models.model import Model
from herdline.training.recipe import Recipe, enough
from herdline.training.sampling import training_examples

REPLICATES = 10
_ROWS_MAX = 2500


def measure_importance(
    data: FarmData, recipe: Recipe, progress: Progress = silent
) -> dict[str, pl.DataFrame]:
    """Train on most of the farm's examples, and shuffle the inputs of those that the family holds out."""
    family, params = recipe.family, recipe.params(data)
    train, held = family.holdout(enough(training_examples(data, family, params)), params, recipe.seed)
    table = importance(recipe.fit(train, params, progress), enough(held), recipe.seed, progress)
    return {f"Rise in {family.error_name}, when shuffled within or across {family.subject.value}s": table}


def importance(model: Model, examples: Examples, seed: int = 0, progress: Progress = silent) -> pl.DataFrame:
    """The median and the interquartile range of the rise, when a group of inputs is taken from another row.

    `within` turns each subject's rows in a circle, and so measures only what the group says of one time against
    another. `across` shuffles all rows, and also measures what it says of the subject.
    """
    examples = examples.sample(_ROWS_MAX, seed)
    examples = examples[np.lexsort((examples.origin_us, examples.subject_id))]
    inputs, family, orders = examples.inputs(), model.family, shuffles(examples.subject_id, seed)

    def error(places: list[Place], order: Ints) -> float:
        mixed = inputs | {name: inputs[name].copy() for name in dict(places)}
        for name, place in places:
            mixed[name][place] = inputs[name][place][order]
        return family.error(examples, model.predict(mixed), model.params)

    groups = family.input_groups(model.architecture, inputs, model.params)
    varying = {group: places for group, places in groups.items() if _varies(inputs, places)}
    plain, rows = error([], np.arange(0)), []
    for done, (group, places) in enumerate(varying.items()):
        progress("Shuffling", done, len(varying))
        row: dict[str, Any] = {"variable": group}
        for way, replicates in orders.items():
            rises = [error(places, order) - plain for order in replicates]
            low, median, high = np.quantile(rises, (0.25, 0.5, 0.75))
            row |= {way: median, f"{way}_iqr": high - low}
        rows.append(row)
    progress("Shuffling", len(varying), len(varying))
    schema = {"variable": str} | {way + part: float for way in orders for part in ("", "_iqr")}
    return pl.DataFrame(rows, schema).sort("across", descending=True, maintain_order=True)


def shuffles(subject_id: Ints, seed: int) -> dict[str, Ints]:
    """`[replicate, row]`: the row from which each takes its values. The rows are in order of subject and time."""
    random, row = np.random.default_rng(seed), np.arange(len(subject_id))
    _, first, subject, count = np.unique(subject_id, True, True, True)
    turns = random.integers(1, count.clip(2), (REPLICATES, len(count)))
    return {
        "within": first[subject] + (row - first[subject] + turns[:, subject]) % count[subject],
        "across": np.array([random.permutation(row) for _ in range(REPLICATES)]),
    }


def _varies(inputs: Inputs, places: list[Place]) -> bool:
    """Whether any known value differs between rows."""
    parts = (inputs[name][place] for name, place in places)
    return any(np.any(np.fmax.reduce(part) > np.fmin.reduce(part)) for part in parts)
