"""A whole family in one folder: the next hour's steps, from this one."""

from typing import ClassVar

import numpy as np

from herdline.domain.errors import NotEnoughDataError
from herdline.features.views import ANIMAL_HOURLY
from herdline.models.architecture import Architecture, Fitted
from herdline.models.step_family import StepFamily


class Same(Architecture):
    name = "same"

    def predict(self, model, inputs):
        value = inputs["steps"][:, -1, 0] + model.config.get("rise", 0)
        return value[:, None, None] + np.array([0, -1, 1])


class Rising(Same):
    name = "rising"
    hyper: ClassVar = {"share": 1.0}

    def fit(self, job):
        rise = np.mean(job.train.truth[:, 0] - job.train.inputs()["steps"][:, -1, 0])
        return Fitted({"rise": float(rise) * job.hyper["share"]})

    def search(self, trial):
        return {"share": trial.suggest_float("share", 0, 4)}


class Pace(StepFamily):
    name = "pace"
    view = ANIMAL_HOURLY
    subject = ANIMAL_HOURLY.subject
    architectures = (Rising(), Same())
    default, baseline = "rising", "same"

    def configure(self, data, options):
        if not data.view(self.view).has("steps"):
            raise NotEnoughDataError("the farm reports no steps")
        return {}

    def outputs(self, params):
        return [("steps", 1)]

    def anchors(self, params):
        return ["steps"]

    def inputs(self, data, params, ids, origins):
        return {"steps": data.view(self.view).windows(["steps"], ids, origins, 1)}


FAMILY = Pace()
