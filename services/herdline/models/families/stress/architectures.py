"""The ways to tell the level an hour ahead. The torch half is in `networks`, which is imported only to train."""

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from herdline.domain.errors import NotEnoughDataError
from herdline.domain.predictions import Inputs, Manifest, Params
from herdline.models.architecture import Architecture, FitJob, Fitted
from herdline.models.families.stress.answers import answer, own_labels
from herdline.models.families.stress.assessment import FORETELLING, level
from herdline.models.families.stress.learning import best_leaning, chances_from, labelled
from herdline.models.families.stress.logistic import Logistic
from herdline.models.forecasting.gaps import Array
from herdline.models.loaded_bundle import LoadedBundle

if TYPE_CHECKING:
    import optuna
    import torch


GRAPH = "levels"
_NOW = "now"
_VALID_ROWS_MAX = 20_000


def _rhythm(inputs: Inputs) -> NDArray[np.float32]:
    """The score and the figures that foretell the next hour."""
    return np.ascontiguousarray(inputs["figures"][:, : len(FORETELLING) + 1])


def _for_trees(inputs: Inputs, params: Params) -> NDArray[np.float32]:
    """What people label may show in any figure, such as the THI."""
    return inputs["figures"] if own_labels(params) else _rhythm(inputs)


class Circadian(Architecture):
    """The thresholds alone, and the same level for the next hour."""

    name = "circadian"

    def predict(self, model: LoadedBundle, inputs: Inputs) -> NDArray[Any]:
        now = level(inputs).astype(int)
        chances = np.stack([np.eye(3)[now], np.full((len(now), 3), np.nan)], axis=1)
        return answer(inputs, np.column_stack([now, now]), chances)


class CircadianTrees(Architecture):
    """The thresholds for this hour, and boosted trees for the next.

    Of the 12 changes that make the next hour's distance, 11 are already known; the trees weigh what the last may do.
    With a farm's own labels, trees tell this hour too.
    """

    name = "circadian_trees"
    hyper: ClassVar[Params] = {"trees": 60, "leaves": 12, "learning_rate": 0.12, "rows_max": 60_000}

    def fit(self, job: FitJob) -> Fitted:
        from sklearn.ensemble import HistGradientBoostingClassifier

        from herdline.models.trees import export_boosted

        inputs, levels = labelled(job.train, job.hyper["rows_max"], job.seed)
        own, figures, fitted = own_labels(job.params), _for_trees(inputs, job.params), Fitted()
        # A figure with no value at all cannot be binned.
        figures = np.where(np.isnan(figures).all(axis=0), 0, figures)
        for graph, ahead in {_NOW: 0, GRAPH: 1}.items() if own else [(GRAPH, 1)]:
            if len(seen := np.unique(levels[:, ahead]).tolist()) < (2 if own else 3):
                raise NotEnoughDataError("too little history: not every level has been seen yet")
            trees = HistGradientBoostingClassifier(
                max_iter=job.hyper["trees"],
                max_leaf_nodes=job.hyper["leaves"],
                learning_rate=job.hyper["learning_rate"],
                l2_regularization=10,
                early_stopping=False,
                random_state=job.seed,
            ).fit(figures, levels[:, ahead])
            fitted |= export_boosted(graph, [trees]) | Fitted({f"{graph}_seen": seen} if own else {})
        inputs, levels = labelled(job.valid, _VALID_ROWS_MAX, job.seed)
        scores = trees.decision_function(_for_trees(inputs, job.params)).reshape(len(levels), -1)
        return fitted | Fitted({"leaning": best_leaning(chances_from(scores, seen), levels[:, 1])})

    def predict(self, model: LoadedBundle, inputs: Inputs) -> NDArray[Any]:
        def chances_by(graph: str) -> Array:
            scores = model.run(graph, _for_trees(inputs, model.params))
            return chances_from(scores, model.config.get(f"{graph}_seen", (0, 1, 2)))

        now = chances_by(_NOW) if own_labels(model.params) else np.eye(3)[level(inputs).astype(int)]
        chances = np.stack([now, chances_by(GRAPH)], axis=1)
        return answer(inputs, (chances * model.config["leaning"]).argmax(axis=2), chances)

    def search(self, trial: "optuna.Trial") -> Params:
        return {
            "trees": trial.suggest_int("trees", 30, 200, log=True),
            "leaves": trial.suggest_int("leaves", 6, 40, log=True),
            "learning_rate": trial.suggest_float("learning_rate", 0.03, 0.3, log=True),
        }


class FftLstm(Architecture):
    """The stress paper's network, for this hour and the next."""

    name = "fft_lstm"
    needs_torch = True
    hyper: ClassVar[Params] = {
        "epochs": 8,
        "batch_rows": 128,
        "learning_rate": 3e-3,
        "dropout": 0.2,
        "rows_max": 40_000,
    }

    def fit(self, job: FitJob) -> Fitted:
        from herdline.models.families.stress import networks

        parts = (
            labelled(job.train, job.hyper["rows_max"], job.seed),
            labelled(job.valid, _VALID_ROWS_MAX // 2, job.seed),
        )
        train, valid = ((inputs["hours"], _rhythm(inputs), levels) for inputs, levels in parts)
        fitted, chances = networks.fit(GRAPH, job, train, valid)
        return fitted | Fitted({"leaning": best_leaning(chances[:, 1], valid[2][:, 1])})

    def predict(self, model: LoadedBundle, inputs: Inputs) -> NDArray[Any]:
        chances = model.run(GRAPH, inputs["hours"], _rhythm(inputs))
        return answer(inputs, (chances * [[1, 1, 1], model.config["leaning"]]).argmax(axis=2), chances)

    def network(self, graph: str, manifest: Manifest) -> "torch.nn.Module":
        from herdline.models.families.stress import networks

        return networks.FftLstm(len(manifest.params["budgets"]) + 2, len(FORETELLING) + 1)

    def search(self, trial: "optuna.Trial") -> Params:
        return {
            "learning_rate": trial.suggest_float("learning_rate", 5e-4, 1e-2, log=True),
            "dropout": trial.suggest_float("dropout", 0, 0.4),
        }


ARCHITECTURES = (CircadianTrees(), FftLstm(), Logistic(), Circadian())
