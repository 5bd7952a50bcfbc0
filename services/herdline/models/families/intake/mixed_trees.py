"""The default intake model."""

from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from herdline.domain.predictions import Inputs, Params
from herdline.models.architecture import FitJob, Fitted
from herdline.models.bundle import Bundle
from herdline.models.families.intake import later_days
from herdline.models.families.intake.backtests import Table
from herdline.models.families.intake.engineered import Vocabulary, flat, season_angle, season_columns
from herdline.models.families.intake.estimator import Estimator, means_by
from herdline.models.families.intake.line import Line, fit_lines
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

    Through the season, these trees also learn what the ration was like on each day. That says nothing of any
    other day, so those are answered by `later_days`.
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
            kept: Params = {
                name: job.start.config[name]
                for name in ("traits", "trust", "later")
                if name in job.start.config
            }
            start = Fitted(kept, job.start.arrays, job.start.bundle.graphs)
            return start | later_days.water_of(job.train, job.train.inputs())
        fitted = self._boost(job)
        # How far to trust the trees is judged within animals, where a few validation animals say a lot.
        line, trees = self._parts(self.opened(job, fitted), job.valid.inputs())
        miss, trees = (v - means_by(v, job.valid.subject_id) for v in (job.valid.truth[:, 0] - line, trees))
        return fitted | Fitted({"trust": float(np.clip(miss @ trees / max(trees @ trees, 1e-9), 0, 1))})

    def completed(self, job: FitJob, fitted: Fitted) -> Fitted:
        """Animals are few, so those held out are learned from too in the end."""
        if job.start:
            return fitted
        everything = job.train + job.valid
        fitted |= self._boost(replace(job, train=everything))
        return fitted | later_days.fit(job, everything, Vocabulary(fitted.config["traits"]))

    def estimate(self, model: LoadedBundle, inputs: Inputs) -> Array:
        later = later_days.rows(model, inputs)
        value = np.empty(len(later))
        if later.any():
            value[later] = later_days.estimate(model, _some(inputs, later))
        if not later.all():
            line, trees = self._parts(model, _some(inputs, ~later))
            value[~later] = line + model.config["trust"] * trees
        return value

    def interval(self, model: LoadedBundle, inputs: Inputs) -> Array:
        if not (later := later_days.rows(model, inputs)).any():
            return super().interval(model, inputs)
        spread, (lower, upper) = later * later_days.spread(model, inputs), model.config["interval"]
        return np.column_stack([(1 - spread).clip(0, lower), np.maximum(1 + spread, upper)])

    def for_other_farms(self, bundle: Bundle) -> Bundle:
        return later_days.alone(bundle) if "later" in bundle.manifest.config else bundle

    def search(self, trial: "optuna.Trial") -> Params:
        return {
            "leaves": trial.suggest_int("leaves", 4, 48, log=True),
            "learning_rate": trial.suggest_float("learning_rate", 0.02, 0.15, log=True),
            "ridge": trial.suggest_float("ridge", 1e-3, 1, log=True),
        }

    def _parts(self, model: LoadedBundle, inputs: Inputs) -> tuple[Array, Array]:
        figures = flat(inputs, model.params, Vocabulary(model.config["traits"]))
        season, seen = season_columns(model.params), model.arrays["seasons"]
        # A time of year that training never saw is taken for the last that it did, and not for its mirror image.
        figures[:, season] = seen[
            np.searchsorted(season_angle(seen), season_angle(figures[:, season]) + 1e-4) - 1
        ]
        line = Line.of(model.arrays).predict(figures)
        return line, model.run(GRAPH, figures).sum(axis=1)

    def _boost(self, job: FitJob) -> Fitted:
        from sklearn.ensemble import HistGradientBoostingRegressor

        from herdline.models.trees import export_boosted

        inputs, hyper = job.train.inputs(), job.hyper
        traits = Vocabulary.of(inputs["traits"])
        table = Table.of(job.train, flat(inputs, job.params, traits))
        figures = table.known_figures()
        (line,) = fit_lines(figures, table.truth, table.day, hyper["ridge"], herd_penalties=[0])
        miss, rounds = table.truth - line.predict(figures), []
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
        seasons = np.unique(figures[:, season_columns(job.params)], axis=0)
        arrays = {"seasons": seasons[np.argsort(season_angle(seasons))], **line.arrays()}
        return Fitted({"traits": traits.known}, arrays) | export_boosted(GRAPH, rounds)


def _some(inputs: Inputs, rows: np.ndarray) -> Inputs:
    return {name: values[rows] for name, values in inputs.items()}
