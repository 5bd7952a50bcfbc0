"""The half of the default intake model that answers for days which training never saw, as a live model's are.

It is a line and a few small trees that do not read the season, moved to the herd's latest level. A change
of ration is what it cannot see, but a barn that drinks otherwise is likely to be fed otherwise.
"""

from dataclasses import asdict, replace

import numpy as np

from herdline.domain.predictions import Inputs, Params
from herdline.models.architecture import FitJob, Fitted
from herdline.models.bundle import Bundle
from herdline.models.examples import Examples
from herdline.models.families.intake import backtests, barn_days
from herdline.models.families.intake.backtests import LATER_DAYS, LEVEL_HALF_LIFE_DAYS, Table, recent_level
from herdline.models.families.intake.engineered import Vocabulary, flat, season_columns
from herdline.models.families.intake.estimator import Z_80, day_numbers, drift
from herdline.models.families.intake.line import Line, fit_lines
from herdline.models.forecasting.gaps import Array
from herdline.models.loaded_bundle import LoadedBundle

GRAPH = "later_trees"
_PREFIX = "later_"
# These three did best in backtests on the training months of one dairy pen.
_LATEST_HALF_LIFE_DAYS = 3
_SAME_RATION_WATER = 0.05
"""The herd's latest level is given up as the barn's water moves by more than this share."""
_INTAKE_PER_WATER = 0.6
"""The doubt about intake, as a share, for each share by which the barn's water has moved."""


def fit(job: FitJob, examples: Examples, traits: Vocabulary) -> Fitted:
    from herdline.models.trees import export_boosted

    inputs, ridge = examples.inputs(), job.hyper["ridge"]
    table = Table.of(examples, _figures(inputs, job.params, traits))
    chosen, figures = backtests.choose(table, ridge, job.seed), table.known_figures()
    (line,) = fit_lines(figures, table.truth, table.day, ridge, [chosen.herd_penalty])
    miss = table.truth - line.predict(figures)
    trees = backtests.grow(figures, miss, table.animal, job.seed)
    left = miss - chosen.trust * trees.predict(figures)
    levels = [recent_level(left, table.day, days) for days in (_LATEST_HALF_LIFE_DAYS, LEVEL_HALF_LIFE_DAYS)]
    herd_spread = drift(miss / table.truth.mean(), table.day, LATER_DAYS, LEVEL_HALF_LIFE_DAYS)
    arrays = {
        **replace(line, intercept=line.intercept + left.mean()).arrays(_PREFIX),
        "later_levels": np.array(levels) - left.mean(),
        "days_seen": np.setdiff1d(barn_days.keys(inputs, job.params), [0]),
    }
    fitted = Fitted({"later": asdict(chosen) | {"herd_spread": herd_spread}}, arrays)
    return fitted | export_boosted(GRAPH, [trees]) | water_of(examples, inputs)


def alone(bundle: Bundle) -> Bundle:
    """This half, with nothing of the farm's own days."""
    arrays = bundle.arrays | {"days_seen": np.empty(0, np.int64), "later_levels": np.zeros(2)}
    return replace(bundle, arrays=arrays, graphs={GRAPH: bundle.graphs[GRAPH]})


def water_of(examples: Examples, inputs: Inputs) -> Fitted:
    """What a barn's water is compared with from now on."""
    return Fitted(arrays={"recent_water": barn_days.recent_water(inputs, day_numbers(examples))})


def rows(model: LoadedBundle, inputs: Inputs) -> np.ndarray:
    """Which rows it answers. A model from before edition 2 has no such half."""
    if "later" not in model.config:
        return np.zeros(len(inputs["days"]), bool)
    return ~np.isin(barn_days.keys(inputs, model.params), model.arrays["days_seen"])


def estimate(model: LoadedBundle, inputs: Inputs) -> Array:
    figures = _figures(inputs, model.params, Vocabulary(model.config["traits"]))
    trees = model.config["later"]["trust"] * model.run(GRAPH, figures)[:, 0]
    moved, (latest, recent) = _moved(model, inputs), model.arrays["later_levels"]
    level = np.where(np.isnan(moved), recent, latest * np.exp(-np.square(moved / _SAME_RATION_WATER) / 2))
    return Line.of(model.arrays, _PREFIX).predict(figures) + trees + level


def spread(model: LoadedBundle, inputs: Inputs) -> Array:
    """`[row]`: half of the 80% interval, as a share of the estimate."""
    usual = np.hypot(model.config["later"]["animal_spread"], model.config["later"]["herd_spread"])
    return Z_80 * np.hypot(usual, _INTAKE_PER_WATER * np.nan_to_num(_moved(model, inputs)).clip(max=0.5))


def _moved(model: LoadedBundle, inputs: Inputs) -> Array:
    return barn_days.water_moved(inputs, model.arrays["recent_water"])


def _figures(inputs: Inputs, params: Params, traits: Vocabulary) -> Array:
    undated = np.delete(flat(inputs, params, traits), season_columns(params), axis=1)
    return np.hstack([undated, inputs["barn_weight"]])
