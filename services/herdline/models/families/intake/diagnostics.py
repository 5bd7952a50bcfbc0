"""The intake paper's checks on a model, all on held-out animals."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
import polars as pl

from herdline.domain.predictions import Inputs, Params
from herdline.domain.progress import Progress, silent
from herdline.domain.time import Ints
from herdline.models.examples import Examples
from herdline.models.families.intake.inputs import TRAITS, variables
from herdline.models.forecasting.gaps import Array

RESAMPLES = 400
REPLICATES = 10
_ROWS_MAX = 10_000


def rmse(truth: Array, value: Array) -> float:
    return float(np.sqrt(np.mean(np.square(truth - value))))


def accuracy(ids: Ints, truth: Array, predicted: Array) -> dict[str, float]:
    """From `predicted[row, 3]`. The bootstrap draws animals, not days, because an animal's days err together."""
    (value, lower, upper), random = predicted.T, np.random.default_rng(0)
    animal, error = np.unique(ids, return_inverse=True)[1], rmse(truth, value)
    squares, days = np.bincount(animal, np.square(truth - value)), np.bincount(animal)
    drawn = random.integers(len(days), size=(RESAMPLES, len(days)))
    low, high = np.quantile(np.sqrt(squares[drawn].sum(axis=1) / days[drawn].sum(axis=1)), (0.025, 0.975))
    some = random.permutation(len(truth))[:_ROWS_MAX]
    null = np.array([rmse(random.permutation(truth[some]), value[some]) for _ in range(RESAMPLES)])
    spread = truth.std() or np.nan
    return {
        "n": len(truth),
        "rmse": error,
        "rmse_2.5%": low,
        "rmse_97.5%": high,
        "null_rmse": null.mean(),
        "mae": np.abs(truth - value).mean(),
        "r2": 1 - (error / spread) ** 2,
        "cv_rmse": error / truth.mean(),
        "nrmse_sd": error / spread,
        "in_80%_interval": np.nan if np.isnan(lower).all() else np.mean((lower <= truth) & (truth <= upper)),
    }


class Answering(Protocol):
    params: Params

    def predict(self, inputs: Inputs) -> Array: ...


def importance(
    model: Answering, examples: Examples, seed: int = 0, progress: Progress = silent
) -> pl.DataFrame:
    """How much the RMSE rises when a variable, with all that is made from it, is taken from another row.

    `within` turns each animal's days in a circle, as the paper does, and so measures only what the variable
    says of one day against another. `across` shuffles all rows, and also measures what it says of the animal.
    """
    examples = examples.sample(_ROWS_MAX // 4, seed)
    examples = examples[np.lexsort((examples.origin_us, examples.subject_id))]
    inputs, truth, random = examples.inputs(), examples.truth[:, 0], np.random.default_rng(seed)
    _, first, animal, days = np.unique(examples.subject_id, True, True, True)
    turns = random.integers(1, days.clip(2), (REPLICATES, len(days)))
    orders = {
        "within": first[animal] + (np.arange(len(truth)) - first[animal] + turns[:, animal]) % days[animal],
        "across": np.array([random.permutation(len(truth)) for _ in range(REPLICATES)]),
    }

    def error(places: list[tuple[str, Any]], order: Ints) -> float:
        mixed = inputs | {name: inputs[name].copy() for name, _ in places}
        for name, place in places:
            mixed[name][place] = inputs[name][place][order]
        return rmse(truth, model.predict(mixed)[:, 0, 0])

    plain, groups, rows = error([], np.arange(0)), list(_groups(inputs, model.params)), []
    for done, (variable, places) in enumerate(groups):
        progress("Shuffling", done, len(groups))
        row: dict[str, Any] = {"variable": variable}
        for way, shuffles in orders.items():
            low, median, high = np.quantile(
                [error(places, order) - plain for order in shuffles], (0.25, 0.5, 0.75)
            )
            row |= {way: median, f"{way}_iqr": high - low}
        rows.append(row)
    progress("Shuffling", len(groups), len(groups))
    return pl.DataFrame(rows).sort("across", descending=True)


def _groups(inputs: Inputs, params: Params) -> Iterator[tuple[str, list[tuple[str, Any]]]]:
    """Each variable that varies, and where in the inputs it lies."""
    groups: dict[str, list[tuple[str, Any]]] = {}
    for index, name in enumerate(variables(params)):
        groups.setdefault(name.removesuffix("_sin").removesuffix("_cos"), []).append(
            ("days", np.s_[..., index])
        )
    groups["weight_kg"].append(("growth", np.s_[:]))
    for index, name in enumerate(params["signals"]):
        groups[name].append(("habits", np.s_[:, index]))
    groups |= {name: [(name, np.s_[:])] for name in ("barn_water", "drinking_hours") if name in inputs}
    groups |= {name: [("traits", np.s_[:, index])] for index, name in enumerate(TRAITS)}
    for variable, places in groups.items():
        values = inputs[places[0][0]][places[0][1]]
        if np.fmax.reduce(values, axis=None) > np.fmin.reduce(values, axis=None):
            yield variable, places
