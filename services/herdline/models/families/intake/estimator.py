"""What the trained intake models share: calibration to a new herd, and the interval."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from herdline.domain.predictions import Inputs, Manifest
from herdline.domain.time import DAY_US, Ints
from herdline.features.measures import Floats
from herdline.models.architecture import Architecture, FitJob, Fitted
from herdline.models.bundle import Bundle
from herdline.models.examples import Examples
from herdline.models.loaded_bundle import LoadedBundle

CALIBRATION_ROWS_MIN = 50
_POOLED = "pooled"
_WEIGHED_ROWS = 1000
Z_80 = 1.2816


class Estimator(Architecture):
    can_continue = True

    @abstractmethod
    def learn(self, job: FitJob) -> Fitted:
        """From `job.train`, or on from `job.start`."""

    @abstractmethod
    def estimate(self, model: LoadedBundle, inputs: Inputs) -> Floats:
        """`[row]` in kg, before calibration."""

    def fit(self, job: FitJob) -> Fitted:
        rows_max = job.hyper["rows_max"]
        job = replace(
            job, train=job.train.sample(rows_max, job.seed), valid=job.valid.sample(rows_max // 4, job.seed)
        )
        fitted = self.learn(job) | Fitted({"affine": {}})
        model = self.opened(job, fitted)
        if job.start and job.hyper["calibrate"]:
            inputs = job.train.inputs()
            lines = _lines(self.estimate(model, inputs), job.train.truth[:, 0], inputs["traits"][:, -1])
            fitted |= Fitted({"affine": lines})
        inputs, truth = job.valid.inputs(), job.valid.truth[:, 0]
        value = _calibrated(self.estimate(model, inputs), inputs, fitted.config["affine"])
        miss = means_by(truth - value, job.valid.subject_id)
        ends = np.quantile(truth / value - 1, (0.1, 0.9))
        below, above = np.hypot(ends, Z_80 * _weekly_drift(job.train + job.valid)).tolist()
        judged = {
            "interval": [max(1 - below, 0), 1 + above],
            "animal_error_kg": float(np.sqrt(np.mean(np.square(miss)))),
        }
        every = (job.train + job.valid).sample(_WEIGHED_ROWS, job.seed)
        weights = every.inputs()["days"][:, -1, 0]
        if not np.isnan(weights).all():
            judged["weights_kg"] = np.nanquantile(weights, (0.002, 0.998)).round().tolist()
        return self.completed(job, fitted) | Fitted(judged)

    def completed(self, job: FitJob, fitted: Fitted) -> Fitted:
        """The last word, once the validation animals have given the interval."""
        return fitted

    def predict(self, model: LoadedBundle, inputs: Inputs) -> NDArray[Any]:
        value = _calibrated(self.estimate(model, inputs), inputs, model.config["affine"])
        return np.column_stack([value, value[:, None] * self.interval(model, inputs)])[:, None]

    def interval(self, model: LoadedBundle, inputs: Inputs) -> Floats:
        """Its ends as multiples of the estimate: `[row, 2]`, or `[2]` for all rows."""
        return np.array(model.config["interval"])

    def opened(self, job: FitJob, fitted: Fitted) -> LoadedBundle:
        manifest = Manifest(
            family="intake", architecture=self.name, params=job.params, outputs=[], config=fitted.config
        )
        return LoadedBundle(Bundle(manifest, fitted.arrays, fitted.graphs))


def means_by(values: Floats, ids: Ints, zeros: float = 0) -> Floats:
    """For each row, the mean of the rows with its id, and of so many zeros."""
    which = np.unique(ids, return_inverse=True)[1]
    return (np.bincount(which, values) / (np.bincount(which) + zeros))[which]


def day_numbers(examples: Examples) -> Ints:
    """From 0 for the first day. A local day is not always 24 hours."""
    return np.rint((examples.origin_us - examples.origin_us.min()) / DAY_US).astype(np.int64)


def _weekly_drift(examples: Examples) -> float:
    """Validation animals share their days with training's, and so hide this. A live model answers for later days."""
    truth = examples.truth[:, 0]
    return drift(truth / means_by(truth, examples.subject_id), day_numbers(examples), days_max=7)


def drift(share: Floats, day: Ints, days_max: int, half_life_days: float = np.inf) -> float:
    """How far the whole herd's mean share moves within so many days, beyond chance. Newer moves can count for more."""
    animals = np.bincount(day)
    animals = np.where(animals > 1, animals, np.nan)
    level = np.bincount(day, share) / animals
    chance = np.bincount(day, np.square(share - level[day])) / (animals - 1) / animals
    lags, recency = range(1, days_max + 1), 0.5 ** (np.arange(len(level))[::-1] / half_life_days)
    moves = np.concatenate([np.square(level[n:] - level[:-n]) - chance[n:] - chance[:-n] for n in lags])
    weight = np.concatenate([recency[n:] for n in lags]) * ~np.isnan(moves)
    return float(np.sqrt(max(np.nan_to_num(moves) @ weight, 0) / max(weight.sum(), 1e-9)))


def _lines(estimate: Floats, truth: Floats, system: Ints) -> dict[str, list[float]]:
    """A slope and an intercept for the farm, and for each production system with enough days."""

    def line(rows: np.ndarray) -> list[float]:
        x, y = estimate[rows].astype(float), truth[rows].astype(float)
        enough = len(x) >= CALIBRATION_ROWS_MIN and x.std() > 1e-6
        slope = float(np.clip(np.polyfit(x, y, 1)[0], 0, 4)) if enough else 1.0
        return [slope, float(y.mean() - slope * x.mean())]

    systems, days = np.unique(system, return_counts=True)
    own = {str(one): line(system == one) for one in systems[days >= CALIBRATION_ROWS_MIN].tolist()}
    return {_POOLED: line(np.ones(len(truth), bool)), **own}


def _calibrated(estimate: Floats, inputs: Inputs, lines: dict[str, list[float]]) -> Floats:
    systems, system = np.unique(inputs["traits"][:, -1], return_inverse=True)
    slope, intercept = np.array(
        [lines.get(str(one), lines.get(_POOLED, (1, 0))) for one in systems.tolist()]
    )[system].T
    return (slope * estimate + intercept).clip(0.01)
