"""The sixth family with a window and its barn's mean, so that the pipeline is tested apart from any real one."""

import numpy as np

from herdline.domain import kinds
from tests.models.sixth_family.pace import Pace


class Toy(Pace):
    name = "toy"
    shared = (kinds.ACTIVITY,)

    def inputs(self, data, params, ids, origins):
        """With a trace of the barn's steps, so that an answer shows which mean it saw."""
        series = data.view(self.view)
        # The step before the origin, which the rest of the herd has reported.
        means = series.barn_mean(
            "steps", series.barns(ids, origins).clip(0), origins.min() - 1, origins.max()
        )
        herd = np.nan_to_num(means[np.arange(len(ids)), origins - origins.min()]).astype("f4")[:, None, None]
        return {"steps": series.windows(["steps"], ids, origins, 3) + herd / 1000}

    def lacking(self, inputs, params):
        return np.where(np.isnan(inputs["steps"]).any(axis=(1, 2)), "needs three hours in a row", "")
