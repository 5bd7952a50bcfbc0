"""The ways to tell behavior. What trains them is in `mlp` and `networks`, which are imported only then."""

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from herdline.domain.predictions import Inputs, Manifest, Params
from herdline.models.architecture import Architecture, FitJob, Fitted
from herdline.models.loaded_bundle import LoadedBundle

if TYPE_CHECKING:
    import optuna
    import torch


GRAPH = "classifier"


class BehaviorArchitecture(Architecture):
    reads: str
    """The one input that it needs; the stream builds no other."""

    def predict(self, model: LoadedBundle, inputs: Inputs) -> NDArray[Any]:
        return model.run(GRAPH, inputs[self.reads])


class Threshold(BehaviorArchitecture):
    """Active where acceleration varies by more than 0.05 g within the second, else still.

    Fitted, it names each side after the label most common there.
    """

    name = "threshold"
    reads = "movement"
    labels = ("still", "active")
    _LIMIT = float(np.log(0.05 + 0.01))

    def fit(self, job: FitJob) -> Fitted:
        active = np.concatenate([chunk.inputs()[self.reads] for chunk in job.train.chunks()]) > self._LIMIT
        counts = (np.bincount(job.train.truth[active == side], minlength=1) for side in (False, True))
        return Fitted({"sides": [int(count.argmax()) for count in counts]})

    def predict(self, model: LoadedBundle, inputs: Inputs) -> NDArray[Any]:
        still, active = model.config.get("sides", (0, 1))
        chance = 1 / (1 + np.exp(3 * (self._LIMIT - inputs[self.reads])))
        probabilities = np.zeros((len(chance), len(model.params["labels"])))
        probabilities[:, still] += 1 - chance
        probabilities[:, active] += chance
        return probabilities


class MotionMlp(BehaviorArchitecture):
    """A few small networks, averaged, on the size, shape and rhythm of movement over the last 10 s."""

    name = "motion_mlp"
    reads = "motion"
    can_continue = True
    hyper: ClassVar[Params] = {"members": 4, "width": 32, "epochs": 4, "noise": 0.5, "learning_rate": 5e-3}

    def fit(self, job: FitJob) -> Fitted:
        from herdline.models.families.behavior import mlp

        return mlp.fit(GRAPH, job)

    def network(self, graph: str, manifest: Manifest) -> "torch.nn.Module":
        from herdline.models.families.behavior import networks

        return networks.MotionMlp(len(manifest.params["labels"]), **manifest.config["shape"])

    def search(self, trial: "optuna.Trial") -> Params:
        return {
            "width": trial.suggest_categorical("width", [32, 64, 128]),
            "epochs": trial.suggest_int("epochs", 1, 12, log=True),
            "noise": trial.suggest_float("noise", 0.1, 1.2),
            "learning_rate": trial.suggest_float("learning_rate", 1e-3, 2e-2, log=True),
        }


class Recurrent(BehaviorArchitecture):
    """The behavior paper's networks, on one second of raw signal."""

    reads = "signal"
    needs_torch = True
    hyper: ClassVar[Params] = {"epochs": 40, "batch_rows": 64, "learning_rate": 1e-3, "smote": True}

    def __init__(self, name: str, convolve: bool, both_ways: bool) -> None:
        self.name, self._layers = name, (convolve, both_ways)

    def fit(self, job: FitJob) -> Fitted:
        from herdline.models.families.behavior import networks

        return networks.fit_on_signal(
            GRAPH, lambda: networks.SignalNetwork(len(job.params["labels"]), *self._layers), job
        )

    def network(self, graph: str, manifest: Manifest) -> "torch.nn.Module":
        from herdline.models.families.behavior import networks

        return networks.SignalNetwork(len(manifest.params["labels"]), *self._layers)

    def search(self, trial: "optuna.Trial") -> Params:
        return {
            "batch_rows": trial.suggest_categorical("batch_rows", [32, 64, 128, 256]),
            "learning_rate": trial.suggest_float("learning_rate", 2e-4, 1e-2, log=True),
        }
