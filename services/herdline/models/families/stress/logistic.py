"""The stress paper's baseline: a logistic regression on one hour's time budgets."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from herdline.domain.predictions import Inputs, Params
from herdline.models.architecture import Architecture, FitJob, Fitted
from herdline.models.families.stress.answers import LEVELS, answer
from herdline.models.families.stress.learning import chances_from, labelled
from herdline.models.forecasting import gaps
from herdline.models.forecasting.gaps import Array
from herdline.models.loaded_bundle import LoadedBundle


class Logistic(Architecture):
    """One regression for this hour and one for the next. It knows nothing of earlier hours.

    It answers with the level whose chance is highest against how common it is, as class weights would make it.
    """

    name = "logistic"
    hyper: ClassVar[Params] = {"rows_max": 20_000}

    def fit(self, job: FitJob) -> Fitted:
        from sklearn.linear_model import LogisticRegression

        inputs, levels = labelled(job.train, job.hyper["rows_max"], job.seed)
        hour = _newest_hour(inputs)
        center = gaps.mean(hour.T)[:, 0]
        spread = np.sqrt(gaps.mean(np.square(hour - center).T))[:, 0]
        arrays = {"center": np.nan_to_num(center), "scale": np.where(spread > 1e-6, spread, 1)}
        arrays["counts"] = np.bincount(levels.ravel(), minlength=len(LEVELS)).clip(1)
        scaled, seen = _scaled(hour, arrays), [np.unique(level).tolist() for level in levels.T]
        for ahead, level in enumerate(levels.T):
            weights, biases = np.zeros((1, hour.shape[1])), np.zeros(1)
            if len(seen[ahead]) > 1:
                fitted = LogisticRegression(max_iter=500).fit(scaled, level)
                weights, biases = fitted.coef_, fitted.intercept_
            arrays |= {f"weights{ahead}": weights, f"biases{ahead}": biases}
        return Fitted({"seen": seen}, {name: array.astype(np.float32) for name, array in arrays.items()})

    def predict(self, model: LoadedBundle, inputs: Inputs) -> NDArray[Any]:
        own, scaled = model.arrays, _scaled(_newest_hour(inputs), model.arrays)
        hours = [
            chances_from(scaled @ own[f"weights{ahead}"].T + own[f"biases{ahead}"], seen)
            for ahead, seen in enumerate(model.config["seen"])
        ]
        chances = np.stack(hours, axis=1)
        return answer(inputs, (chances / own["counts"]).argmax(axis=2), chances)


def _newest_hour(inputs: Inputs) -> Array:
    """`[row, budget + 2]`: the last known value of each budget, and the time of day."""
    return gaps.last(inputs["hours"].transpose(0, 2, 1))[0][..., 0]


def _scaled(hour: Array, arrays: dict[str, Array]) -> Array:
    return np.nan_to_num((hour - arrays["center"]) / arrays["scale"])
