"""What one forecaster is asked: its params with names, and the physical limits of its answers."""

from dataclasses import asdict, dataclass

import numpy as np

from herdline.domain import kinds
from herdline.domain.predictions import Params
from herdline.features.derived import thi
from herdline.models.forecasting.gaps import Array

RECENT = 12
"""The steps up to the origin that the inputs `usual` and `herd` cover."""
LIMITS = {
    **{
        number.name: (number.low, number.high) for number in (*kinds.ACTIVITY.numbers, *kinds.CLIMATE.numbers)
    },
    **dict.fromkeys((*kinds.MINUTES, "lying_min"), (0, 60)),
    "thi": (-np.inf, np.inf),
}


@dataclass(frozen=True)
class Question:
    variables: list[str]
    """What the farm measures and a model learns to forecast."""
    around: list[str]
    """What else it measures that may explain them."""
    window: int
    horizon: int
    days: int
    """How far back the subject's routine is taken from."""
    edition: int = 1

    def params(self) -> Params:
        return {name: value for name, value in asdict(self).items() if (name, value) != ("edition", 1)}

    @property
    def targets(self) -> list[str]:
        return [*self.variables, "thi"] if {"temp_c", "rh_pct"} <= set(self.variables) else self.variables

    def as_targets(self, values: Array) -> Array:
        """From `[row, variable, step]`. THI is worked out, so it agrees with temperature and humidity."""
        if "thi" not in self.targets:
            return values
        temp_c, rh_pct = (values[:, [self.variables.index(name)]] for name in ("temp_c", "rh_pct"))
        return np.concatenate([values, thi(temp_c, rh_pct)], axis=1)

    def physical(self, values: Array) -> Array:
        """`[row, variable or target, ...]`, held within what can be true."""
        limits = np.array([LIMITS[name] for name in self.targets[: values.shape[1]]], np.float32)
        return values.clip(*limits.T.reshape(2, -1, *[1] * (values.ndim - 2)))

    def by_target(self, truth: Array) -> Array:
        """`[row, output]` as `[row, target, ahead]`, without any outputs that follow the forecasts."""
        return truth[:, : len(self.targets) * self.horizon].reshape(len(truth), -1, self.horizon)

    def by_variable(self, truth: Array) -> Array:
        return self.by_target(truth)[:, : len(self.variables)]
