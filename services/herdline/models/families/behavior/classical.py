"""The behavior paper's forest and support vector machine, section 2.3.3, on one second of signal laid flat."""

from itertools import combinations
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from herdline.domain.errors import NotEnoughDataError
from herdline.domain.predictions import Inputs, Params
from herdline.domain.time import Ints
from herdline.features.motion import Singles
from herdline.models.architecture import FitJob, Fitted
from herdline.models.examples import Examples
from herdline.models.families.behavior import augment
from herdline.models.families.behavior.architectures import GRAPH, BehaviorArchitecture
from herdline.models.loaded_bundle import LoadedBundle

if TYPE_CHECKING:
    import optuna


class _Classical(BehaviorArchitecture):
    reads = "signal"

    def predict(self, model: LoadedBundle, inputs: Inputs) -> NDArray[Any]:
        signal = inputs[self.reads]
        probabilities = np.zeros((len(signal), len(model.params["labels"])))
        probabilities[:, model.config["learned"]] = self.learned_chances(
            model, signal.reshape(len(signal), -1)
        )
        return probabilities

    def learned_chances(self, model: LoadedBundle, flat: Singles) -> NDArray[Any]:
        """Probabilities of only the labels that the training data had."""
        return model.run(GRAPH, flat)


class Forest(_Classical):
    """Trees do not care about scale, so it skips the paper's z-scores; and nothing reads its out-of-bag score."""

    name = "forest"
    hyper: ClassVar[Params] = {"trees": 300, "leaf_rows_min": 1, "smote": True}

    def fit(self, job: FitJob) -> Fitted:
        from sklearn.ensemble import RandomForestClassifier

        from herdline.models.trees import export_forest

        forest = RandomForestClassifier(
            job.hyper["trees"], min_samples_leaf=job.hyper["leaf_rows_min"], random_state=job.seed
        )
        forest.fit(*_flat(job.train + job.valid, job))
        return export_forest(GRAPH, forest) | Fitted({"learned": forest.classes_.tolist()})

    def search(self, trial: "optuna.Trial") -> Params:
        return {"leaf_rows_min": trial.suggest_int("leaf_rows_min", 1, 30, log=True)}


class Svm(_Classical):
    """Its probabilities come from its pairwise margins: the paper's Platt scaling would fit it five more times."""

    name = "svm"
    holds_records = True
    hyper: ClassVar[Params] = {"c": 10.0, "smote": True}
    _ROWS_MAX = 20_000

    def fit(self, job: FitJob) -> Fitted:
        from sklearn.svm import SVC

        flat, truth = _flat((job.train + job.valid).sample(self._ROWS_MAX, job.seed), job)
        if len(np.unique(truth)) < 2:
            raise NotEnoughDataError("the animals left to train on have only one label between them")
        center, scale = flat.mean(axis=0), flat.std(axis=0) + np.float32(1e-6)
        svm = SVC(C=job.hyper["c"], gamma=1 / flat.shape[1], cache_size=500).fit(
            (flat - center) / scale, truth
        )
        arrays = {"center": center, "scale": scale, "vectors": svm.support_vectors_, **_pairwise(svm)}
        return Fitted(
            {"learned": svm.classes_.tolist()}, {n: a.astype(np.float32) for n, a in arrays.items()}
        )

    def learned_chances(self, model: LoadedBundle, flat: Singles) -> NDArray[Any]:
        own, scores = model.arrays, []
        for rows in np.array_split((flat - own["center"]) / own["scale"], len(flat) // 1024 + 1):
            distance = (
                np.square(rows).sum(axis=1)[:, None]
                - 2 * rows @ own["vectors"].T
                + np.square(own["vectors"]).sum(axis=1)
            )
            margins = np.exp(-distance / flat.shape[1]) @ own["weights"] + own["biases"]
            # A label is as likely as its closest contest makes it, so one that wins them all comes first.
            scores.append(np.where(own["sides"] != 0, margins[..., None] * own["sides"], np.inf).min(axis=1))
        chances = 1 / (1 + np.exp(-2 * np.concatenate(scores).clip(-20, 20)))
        return chances / chances.sum(axis=1, keepdims=True)

    def search(self, trial: "optuna.Trial") -> Params:
        return {"c": trial.suggest_float("c", 0.1, 100, log=True)}


def _pairwise(svm: Any) -> dict[str, NDArray[Any]]:
    """`weights[vector, pair]`, `biases[pair]`, and `sides[pair, label]`: which label a positive margin is for."""
    labels = len(svm.classes_)
    label, pairs = np.arange(labels).repeat(svm.n_support_), list(combinations(range(labels), 2))
    weights = [svm.dual_coef_[b - 1] * (label == a) + svm.dual_coef_[a] * (label == b) for a, b in pairs]
    sides = np.array([np.eye(labels)[a] - np.eye(labels)[b] for a, b in pairs])
    # With two labels, scikit-learn turns the signs around.
    return {
        "weights": np.stack(weights, axis=1),
        "biases": svm.intercept_,
        "sides": -sides if labels == 2 else sides,
    }


def _flat(examples: Examples, job: FitJob) -> tuple[Singles, Ints]:
    signal, truth = augment.signals(examples, job.seed)
    if job.hyper["smote"]:
        signal, truth = augment.smote(signal, truth, job.seed)
    return signal.reshape(len(signal), -1), truth
