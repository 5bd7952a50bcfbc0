"""The intake paper's checks on a model, all on held-out animals."""

import numpy as np

from herdline.domain.predictions import Inputs, Params
from herdline.domain.time import Ints
from herdline.models.families.intake.inputs import TRAITS, variables
from herdline.models.family import InputGroups, with_other_inputs
from herdline.models.forecasting.gaps import Array

RESAMPLES = 400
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


def input_groups(inputs: Inputs, params: Params) -> InputGroups:
    """Each variable, with all that is made from it."""
    groups: InputGroups = {}
    for index, name in enumerate(variables(params)):
        groups.setdefault(name.removesuffix("_sin").removesuffix("_cos"), []).append(
            ("days", np.s_[..., index])
        )
    groups["weight_kg"].append(("growth", np.s_[:]))
    for index, name in enumerate(params["signals"]):
        groups[name].append(("habits", np.s_[:, index]))
    groups |= {name: [("traits", np.s_[:, index])] for index, name in enumerate(TRAITS)}
    return with_other_inputs(groups, {name: array for name, array in inputs.items() if name != "present"})
