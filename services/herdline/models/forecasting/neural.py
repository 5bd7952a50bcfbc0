"""How the papers' networks are trained, fine-tuned and served."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np

from herdline.domain.errors import InvalidError
from herdline.domain.predictions import Inputs, Manifest, Params
from herdline.models.architecture import FitJob, Fitted
from herdline.models.forecasting import gaps
from herdline.models.forecasting.forecaster import Forecaster, Sample
from herdline.models.forecasting.gaps import Array
from herdline.models.forecasting.question import Question
from herdline.models.loaded_bundle import LoadedBundle

if TYPE_CHECKING:
    import optuna

    from herdline.models.forecasting.layers import ForecastNetwork

_GRAPH = "network"
_ROWS_MAX = 100_000
_VALID_ROWS = 2048
_ROWS_PER_RUN = 64
"""A network's activations take about a megabyte a row."""
_FINE_TUNING = 0.2
"""The share of the learning rate, and of the updates, when going on from another model."""


class Neural(Forecaster):
    """`hyper` has epochs, steps_max, batch_rows and learning_rate, and then the settings of `shape`."""

    can_continue = needs_torch = True
    shape: tuple[str, ...]

    @abstractmethod
    def build(self, question: Question, **shape: Any) -> "ForecastNetwork": ...

    def known(self, inputs: Inputs, before: Params) -> Params:
        """What `arrays` needs to remember of the training inputs, given what an earlier model did."""
        return {}

    def arrays(self, inputs: Inputs, known: Params) -> tuple[Array, ...]:
        """The network's arguments. Gaps are filled from inside the window, and the second says where."""
        series = _series(inputs)
        return gaps.filled(series), np.isnan(series).astype(np.float32)

    def network(self, graph: str, manifest: Manifest) -> "ForecastNetwork":
        return self.build(Question(**manifest.params), **manifest.config["shape"])

    def search(self, trial: "optuna.Trial") -> Params:
        return {
            "learning_rate": trial.suggest_float("learning_rate", 1e-4, 3e-3, log=True),
            "width": trial.suggest_categorical("width", [32, 64, 128]),
            "depth": trial.suggest_int("depth", 1, 3),
        }

    def learn(self, job: FitJob, valid: Sample) -> tuple[Fitted, Array]:
        from herdline.models import networks

        question, hyper, start = Question(**job.params), job.hyper, job.start
        shape = self._shape(job)
        train = Sample.of(job.train, min(_ROWS_MAX, hyper["steps_max"] * hyper["batch_rows"]), job.seed)
        known = self.known(train.inputs, start.config["known"] if start else {})
        learned, held = (
            (self.to_learn(question, part.inputs, part.truth), *self.arrays(part.inputs, known))
            for part in (train, valid)
        )
        share = _FINE_TUNING if start else 1
        schedule = networks.Schedule(
            hyper["epochs"],
            hyper["batch_rows"],
            hyper["learning_rate"] * share,
            clip_norm=1.0,
            patience=max(3, hyper["epochs"] // 2),
            one_cycle=True,
            steps_max=max(hyper["epochs"], int(hyper["steps_max"] * share)),
        )
        with networks.seeded(job.seed):
            network = self.build(question, **shape)
            if start and (earlier := self.trained_network(_GRAPH, start.bundle)):
                network.load_state_dict(earlier.state_dict())
            network.adapt(_series(train.inputs))
            stride = -(-len(valid.truth) // _VALID_ROWS)
            networks.train(network, type(network).loss, schedule, job, learned, [a[::stride] for a in held])
        exported = networks.export(_GRAPH, network, *held[1:])
        forecast = _in_parts(networks.on_device(network, networks.best_device()), held[1:])
        return Fitted({"shape": shape, "known": known}) | exported, forecast

    def forecast(self, model: LoadedBundle, inputs: Inputs) -> Array:
        return _in_parts(lambda part: model.run(_GRAPH, *part), self.arrays(inputs, model.config["known"]))

    def _shape(self, job: FitJob) -> Params:
        for name, value in job.hyper.items():
            if type(value) is not bool and value <= 0 and name not in ("prior_share", "alignment"):
                raise InvalidError(f"setting {name} must be above 0, not {value}")
        asked = {name: job.hyper[name] for name in self.shape}
        if not job.start:
            return asked
        kept = job.start.config["shape"]
        if changed := [name for name, value in asked.items() if value not in (kept[name], self.hyper[name])]:
            raise InvalidError(f"{', '.join(changed)} cannot change when starting from another model")
        return kept


def _series(inputs: Inputs) -> Array:
    return np.concatenate([inputs["own"], inputs["around"]], axis=1)


def _in_parts(run: Any, arrays: tuple[Array, ...]) -> Array:
    starts = range(0, len(arrays[0]), _ROWS_PER_RUN)
    return np.concatenate(
        [run([array[first : first + _ROWS_PER_RUN] for array in arrays]) for first in starts]
    )
