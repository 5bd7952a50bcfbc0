"""The ways to tell the level an hour ahead. The torch half is in `networks`, which is imported only to train."""

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from herdline.domain.errors import NotEnoughDataError
from herdline.domain.predictions import Inputs, Manifest, Params
from herdline.models.architecture import Architecture, FitJob, Fitted
from herdline.models.examples import Examples
from herdline.models.families.stress.answers import LEVEL, answer
from herdline.models.families.stress.assessment import FORETELLING, level
from herdline.models.forecasting.gaps import Array
from herdline.models.loaded_bundle import LoadedBundle

if TYPE_CHECKING:
    import optuna
    import torch


GRAPH = "levels"
_VALID_ROWS_MAX = 20_000


def f1_by_level(truth: Array, answered: Array) -> Array:
    """Over the rows whose truth is known; NaN for a level that neither happened nor was answered."""
    known = ~np.isnan(truth)
    counts = np.bincount((3 * truth[known] + answered[known]).astype(int), minlength=9).reshape(3, 3)
    both = counts.sum(axis=0) + counts.sum(axis=1)
    return 2 * counts.diagonal() / np.where(both, both, np.nan)


def _rhythm(inputs: Inputs) -> NDArray[np.float32]:
    """The score and the figures that foretell the next hour."""
    return np.ascontiguousarray(inputs["figures"][:, : len(FORETELLING) + 1])


def _labelled(examples: Examples, rows_max: int, seed: int) -> tuple[Inputs, NDArray[np.int64]]:
    """Inputs, and `[row, ahead]` of levels."""
    chosen = examples[~np.isnan(examples.truth[:, LEVEL]).any(axis=1)].sample(rows_max, seed)
    if not len(chosen):
        raise NotEnoughDataError("no two hours in a row have a level")
    return chosen.inputs(), chosen.truth[:, LEVEL].astype(np.int64)


def _leaning(chances: Array, truth: NDArray[np.int64]) -> list[float]:
    """How much to favor each level when choosing one, for the best macro-F1. Rare levels need some."""
    tried = [[1, mild, high] for mild in (1, 1.25, 1.5, 2) for high in (1, 1.25, 1.5, 2)]
    return max(tried, key=lambda lean: np.nanmean(f1_by_level(truth, (chances * lean).argmax(axis=1))))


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
    """

    name = "circadian_trees"
    hyper: ClassVar[Params] = {"trees": 60, "leaves": 12, "learning_rate": 0.12, "rows_max": 60_000}

    def fit(self, job: FitJob) -> Fitted:
        from sklearn.ensemble import HistGradientBoostingClassifier

        from herdline.models.trees import export_boosted

        inputs, levels = _labelled(job.train, job.hyper["rows_max"], job.seed)
        if len(np.unique(levels[:, 1])) < 3:
            raise NotEnoughDataError("too little history: not every level has been seen yet")
        trees = HistGradientBoostingClassifier(
            max_iter=job.hyper["trees"],
            max_leaf_nodes=job.hyper["leaves"],
            learning_rate=job.hyper["learning_rate"],
            l2_regularization=10,
            early_stopping=False,
            random_state=job.seed,
        )
        # A figure with no value at all cannot be binned.
        figures = _rhythm(inputs)
        trees.fit(np.where(np.isnan(figures).all(axis=0), 0, figures), levels[:, 1])
        inputs, levels = _labelled(job.valid, _VALID_ROWS_MAX, job.seed)
        leaning = _leaning(trees.predict_proba(_rhythm(inputs)), levels[:, 1])
        return export_boosted(GRAPH, [trees]) | Fitted({"leaning": leaning})

    def predict(self, model: LoadedBundle, inputs: Inputs) -> NDArray[Any]:
        odds, now = np.exp(model.run(GRAPH, _rhythm(inputs))), level(inputs).astype(int)
        following = odds / odds.sum(axis=1, keepdims=True)
        levels = np.column_stack([now, (following * model.config["leaning"]).argmax(axis=1)])
        return answer(inputs, levels, np.stack([np.eye(3)[now], following], axis=1))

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
            _labelled(job.train, job.hyper["rows_max"], job.seed),
            _labelled(job.valid, _VALID_ROWS_MAX // 2, job.seed),
        )
        train, valid = ((inputs["hours"], _rhythm(inputs), levels) for inputs, levels in parts)
        fitted, chances = networks.fit(GRAPH, job, train, valid)
        return fitted | Fitted({"leaning": _leaning(chances[:, 1], valid[2][:, 1])})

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


ARCHITECTURES = (CircadianTrees(), FftLstm(), Circadian())
