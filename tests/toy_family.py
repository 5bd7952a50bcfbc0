"""A tiny step family, so that the pipeline is tested apart from any real one."""

import numpy as np

from herdline.domain import kinds
from herdline.domain.errors import NotEnoughDataError
from herdline.features.views import ANIMAL_HOURLY
from herdline.models.architecture import Architecture, Fitted
from herdline.models.step_family import StepFamily


class Persistence(Architecture):
    name = "persistence"

    def predict(self, model, inputs):
        value = inputs["own"][:, -1, 0] + np.nan_to_num(inputs["herd"][:, -1, 0]) / 1000
        return (value + model.config.get("rise", 0))[:, None, None] + np.array([0, -1, 1])


class Trend(Persistence):
    name = "trend"

    def fit(self, job):
        return Fitted({"rise": float(np.mean(job.train.truth[:, 0] - job.train.inputs()["own"][:, -1, 0]))})


class Toy(StepFamily):
    name = "toy"
    view = ANIMAL_HOURLY
    subject = ANIMAL_HOURLY.subject
    shared = (kinds.ACTIVITY,)
    architectures = (Trend(), Persistence())
    default, baseline = "trend", "persistence"

    def configure(self, data, options):
        if not data.view(self.view).has("steps"):
            raise NotEnoughDataError("the farm reports no steps")
        return {}

    def outputs(self, params):
        return [("steps", 1)]

    def feature_digest(self, params):
        return self.view.digest(["steps"])

    def anchors(self, params):
        return ["steps"]

    def inputs(self, data, params, ids, origins):
        series = data.view(self.view)
        return {
            "own": series.windows(["steps"], ids, origins, 3),
            "herd": series.herd_windows(["steps"], ids, origins, 1),
        }

    def lacking(self, inputs, params):
        return np.where(np.isnan(inputs["own"]).any(axis=(1, 2)), "needs three hours in a row", "")
