"""The ways to estimate intake. The torch half is in `networks`, which is imported only to train."""

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from herdline.domain.errors import InvalidError
from herdline.domain.predictions import Inputs, Manifest, Params
from herdline.features.measures import Floats
from herdline.models.architecture import Architecture, FitJob, Fitted
from herdline.models.families.intake.engineered import WEEK, Vocabulary, week
from herdline.models.families.intake.estimator import Estimator
from herdline.models.families.intake.inputs import DAYS, token
from herdline.models.families.intake.mixed_trees import MixedTrees
from herdline.models.loaded_bundle import LoadedBundle

if TYPE_CHECKING:
    import optuna
    import torch


GRAPH = "lstm"
NEM_ASSUMED = 1.6
"""Mcal/kg. From 1.2 to 2.0, the equation's answer stays within 7% of what it is here."""
CATTLE = ("cattle", "cow", "bovine", "beef", "beef cattle", "dairy cattle", "bos taurus", "bos indicus")
_SURELY_CATTLE_KG = 200


def nasem_kg(inputs: Inputs, params: Params) -> Floats:
    """NASEM (2016) equation 10-1, for yearling beef cattle. NaN for other species, or with no weight."""
    nem = params["ration_nem_mcal_kg"] or NEM_ASSUMED
    weight, species = inputs["days"][:, -1, 0], inputs["traits"][:, 0]
    energy_mcal = weight**0.75 * (0.2435 * nem - 0.0466 * nem**2 - 0.0869)
    cattle = np.where(species > 0, np.isin(species, list(map(token, CATTLE))), weight >= _SURELY_CATTLE_KG)
    return np.where(cattle, energy_mcal / (nem if nem >= 1 else 0.95), np.nan)


def _without_interval(value: Floats) -> Floats:
    return value[:, None, None] * np.array([1, np.nan, np.nan])


class HerdMean(Architecture):
    name = "herd_mean"

    def fit(self, job: FitJob) -> Fitted:
        return Fitted({"mean_kg": float(job.train.truth.mean())})

    def predict(self, model: LoadedBundle, inputs: Inputs) -> NDArray[Any]:
        return _without_interval(np.full(len(inputs["days"]), model.config.get("mean_kg", np.nan)))


class Nasem(HerdMean):
    """The equation. As the rival of a trained model, it gives the herd's mean where it does not apply."""

    name = "nasem"

    def predict(self, model: LoadedBundle, inputs: Inputs) -> NDArray[Any]:
        value = _without_interval(nasem_kg(inputs, model.params))
        applies = ~np.isnan(value) & (model.params["target"] == "dmi_kg")
        return np.where(applies, value, super().predict(model, inputs))


class Lstm(Estimator):
    """The intake paper's network. Its own sizes are `width=256`, `batch_rows=32` and `learning_rate=0.0005`."""

    name = "lstm"
    needs_torch = True
    hyper: ClassVar[Params] = {
        "width": 64,
        "layers": 3,
        "dropout": 0.2,
        "epochs": 100,
        "batch_rows": 128,
        "learning_rate": 1e-3,
        "rows_max": 30_000,
        "window": WEEK,
        "loss": "huber",
        "adapt": "head",
        "grazing_weight": 4.0,
        "calibrate": True,
    }

    def learn(self, job: FitJob) -> Fitted:
        from herdline.models.families.intake import networks

        if job.hyper["adapt"] not in ("head", "bias"):
            raise InvalidError(f"setting adapt is head or bias, not {job.hyper['adapt']!r}")
        if job.hyper["loss"] not in networks.LOSSES:
            raise InvalidError(f"setting loss is huber or mse, not {job.hyper['loss']!r}")
        if job.hyper["window"] > DAYS:
            raise InvalidError(f"setting window is from 1 to {DAYS} days, not {job.hyper['window']}")
        if job.start:
            return networks.adapt(GRAPH, job, job.start, self.trained_network(GRAPH, job.start.bundle))
        return networks.fit(GRAPH, job)

    def estimate(self, model: LoadedBundle, inputs: Inputs) -> Floats:
        codes = Vocabulary(model.config["traits"]).codes(inputs["traits"])
        return model.run(GRAPH, week(inputs, model.params, model.config.get("window", WEEK)), codes)

    def network(self, graph: str, manifest: Manifest) -> "torch.nn.Module":
        from herdline.models.families.intake import networks

        return networks.IntakeLstm(**manifest.config["shape"])

    def search(self, trial: "optuna.Trial") -> Params:
        return {
            "width": trial.suggest_categorical("width", [32, 64, 128, 256]),
            "layers": trial.suggest_int("layers", 1, 3),
            "dropout": trial.suggest_float("dropout", 0.05, 0.5),
            "learning_rate": trial.suggest_float("learning_rate", 2e-4, 3e-3, log=True),
            "batch_rows": trial.suggest_categorical("batch_rows", [32, 64, 128]),
            "loss": trial.suggest_categorical("loss", ["huber", "mse"]),
        }


ARCHITECTURES = (MixedTrees(), Lstm(), Nasem(), HerdMean())
