"""The default intake model."""

from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from herdline.domain.predictions import Inputs, Params
from herdline.features.derived import WEATHER
from herdline.models.architecture import FitJob, Fitted
from herdline.models.families.intake.engineered import Vocabulary, flat
from herdline.models.families.intake.estimator import Estimator, means_by
from herdline.models.families.intake.inputs import variables
from herdline.models.forecasting.gaps import Array
from herdline.models.loaded_bundle import LoadedBundle

if TYPE_CHECKING:
    import optuna


GRAPH = "trees"
_ROUNDS = 4


class MixedTrees(Estimator):
    """A ridge regression, then boosted trees on what it misses, with a random effect for each animal.

    Some animals simply eat more. Trees would learn to recognize them by their weight or their water, which
    is no use on another animal, so between rounds of boosting each animal's mean miss is taken out.
    """

    name = "mixed_trees"
    hyper: ClassVar[Params] = {
        "trees": 320,
        "leaves": 16,
        "learning_rate": 0.06,
        "ridge": 0.01,
        "rows_max": 100_000,
        "calibrate": True,
    }

    def learn(self, job: FitJob) -> Fitted:
        if job.start:
            kept = {name: job.start.config[name] for name in ("traits", "trust")}
            return Fitted(kept, job.start.arrays, job.start.bundle.graphs)
        fitted = self._boost(job)
        # How far to trust the trees is judged within animals, where a few validation animals say a lot.
        line, trees = self._parts(self.opened(job, fitted), job.valid.inputs())
        miss, trees = (v - means_by(v, job.valid.subject_id) for v in (job.valid.truth[:, 0] - line, trees))
        return fitted | Fitted({"trust": float(np.clip(miss @ trees / max(trees @ trees, 1e-9), 0, 1))})

    def completed(self, job: FitJob, fitted: Fitted) -> Fitted:
        """Animals are few, so those held out are learned from too in the end."""
        return fitted if job.start else fitted | self._boost(replace(job, train=job.train + job.valid))

    def estimate(self, model: LoadedBundle, inputs: Inputs) -> Array:
        line, trees = self._parts(model, inputs)
        return line + model.config["trust"] * trees

    def search(self, trial: "optuna.Trial") -> Params:
        return {
            "leaves": trial.suggest_int("leaves", 4, 48, log=True),
            "learning_rate": trial.suggest_float("learning_rate", 0.02, 0.15, log=True),
            "ridge": trial.suggest_float("ridge", 1e-3, 1, log=True),
        }

    def _parts(self, model: LoadedBundle, inputs: Inputs) -> tuple[Array, Array]:
        figures = flat(inputs, model.params, Vocabulary(model.config["traits"]))
        season, seen = _season(model.params), model.arrays["seasons"]
        # A time of year that training never saw is taken for the last that it did, and not for its mirror image.
        figures[:, season] = seen[np.searchsorted(_angle(seen), _angle(figures[:, season]) + 1e-4) - 1]
        line = _scaled(figures, model.arrays["scaling"]) @ model.arrays["slopes"] + model.arrays["intercept"]
        return line, model.run(GRAPH, figures).sum(axis=1)

    def _boost(self, job: FitJob) -> Fitted:
        from sklearn.ensemble import HistGradientBoostingRegressor
        from sklearn.linear_model import Ridge

        from herdline.models.trees import export_boosted

        inputs, truth, hyper = job.train.inputs(), job.train.truth[:, 0].astype(float), job.hyper
        traits = Vocabulary.of(inputs["traits"])
        figures = flat(inputs, job.params, traits)
        figures[:, np.isnan(figures).all(axis=0)] = 0
        low, high = np.nanquantile(figures, (0.002, 0.998), axis=0)
        clipped = figures.clip(low, high).astype(float)
        scaling = np.array([low, high, np.nanmean(clipped, axis=0), np.nanstd(clipped, axis=0).clip(1e-6)])
        scaled = _scaled(figures, scaling)
        ridge = Ridge(hyper["ridge"] * len(truth)).fit(scaled, truth)
        miss, rounds = truth - ridge.predict(scaled), []
        for number in range(_ROUNDS):
            job.progress("Training", number, _ROUNDS)
            trees = HistGradientBoostingRegressor(
                max_iter=max(1, hyper["trees"] // _ROUNDS),
                max_leaf_nodes=hyper["leaves"],
                learning_rate=hyper["learning_rate"],
                max_features=0.2,
                early_stopping=False,
                random_state=(job.seed + number) % 2**31,
            )
            rounds.append(trees.fit(figures, miss - means_by(miss, job.train.subject_id, zeros=1)))
            miss -= trees.predict(figures)
        job.progress("Training", _ROUNDS, _ROUNDS)
        seasons = np.unique(figures[:, _season(job.params)], axis=0)
        arrays = {
            "seasons": seasons[np.argsort(_angle(seasons))],
            "scaling": scaling,
            "slopes": ridge.coef_,
            "intercept": np.array([ridge.intercept_]),
        }
        return Fitted({"traits": traits.known}, arrays) | export_boosted(GRAPH, rounds)


def _season(params: Params) -> list[int]:
    """Where the figures hold the time of year."""
    names = (f"{WEATHER}{turn}_{wave}" for turn in ("day_of_year", "month") for wave in ("sin", "cos"))
    return [variables(params).index(name) for name in names]


def _angle(seasons: Array) -> Array:
    return np.arctan2(seasons[:, 0], seasons[:, 1])


def _scaled(figures: Array, scaling: Array) -> Array:
    """Held within what training saw, so that the line cannot run away in a new season. A gap is the mean."""
    low, high, center, spread = scaling
    return np.nan_to_num((figures.clip(low, high) - center) / spread)
