"""The question that `barn_climate` answers, and its inputs."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from herdline.domain.predictions import Inputs, Params
from herdline.domain.time import Ints
from herdline.features.farm_data import FarmData
from herdline.features.views import BARN_CLIMATE
from herdline.models.families.barn_climate.patch_cross_former import PatchCrossFormer
from herdline.models.families.barn_climate.recurrent import CELLS, Recurrent
from herdline.models.forecasting import gaps
from herdline.models.forecasting.blend import Blend, Ridge
from herdline.models.forecasting.boosting import Growth
from herdline.models.forecasting.family import ForecastFamily
from herdline.models.forecasting.gaps import Array
from herdline.models.forecasting.simple import RULES

_SPIKES = {
    "temp_c": 4,
    "rh_pct": 15,
    "co2_ppm": 1500,
    "nh3_ppm": 15,
    "air_speed_ms": 3,
    "outdoor_temp_c": 5,
    "outdoor_rh_pct": 25,
}
"""A step that lies this far outside both of its neighbors is a sensor's error."""
_HOUR = 6
_HALF_LIFE_DAYS = 14
"""An example this much older counts half as much in training."""
_TREES = Growth(corrects_ridge=False, steps_per_row=5, refit=True)


class _ThoroughBlend(Blend):
    """Barns are few, so answering costs little however many trees there are, and whatever they read."""

    hyper: ClassVar[Params] = {"trees": 120, "learning_rate": 0.06, "features": 500}


class BarnClimate(ForecastFamily):
    name = "barn_climate"
    view = BARN_CLIMATE
    subject = BARN_CLIMATE.subject
    architectures = (
        _ThoroughBlend(_HALF_LIFE_DAYS, _TREES, _HOUR),
        Ridge(_HALF_LIFE_DAYS, _HOUR),
        *RULES,
        PatchCrossFormer(_HOUR),
        *(Recurrent(cell, _HOUR) for cell in CELLS),
    )
    default, baseline, compared = "blend", "persistence", ("recent_days", "ridge")
    candidates = ("temp_c", "rh_pct", "co2_ppm", "nh3_ppm")
    half_lives_days = (0.7, 3, 14)
    options: ClassVar[Params] = {"window": 72, "horizon": 12, "days": 14}
    limits: ClassVar = {"window": (6, 432), "horizon": (1, 72), "days": (1, 28)}

    def surroundings(self, data: FarmData) -> list[str]:
        names = ("air_speed_ms", "outdoor_temp_c", "outdoor_rh_pct")
        return [name for name in names if data.view(self.view).has(name)]

    def cleaned(self, values: Array, names: Sequence[str]) -> Array:
        return gaps.without_spikes(values, np.array([_SPIKES[name] for name in names])[:, None], _HOUR)

    def mended(self, values: Array, names: Sequence[str]) -> Array:
        return gaps.bridged(self.cleaned(values, names), _HOUR)

    def inputs(self, data: FarmData, params: Params, ids: Ints, origins: Ints) -> Inputs:
        around = data.view(self.view).windows(params["around"], ids, origins, params["window"])
        return {
            **super().inputs(data, params, ids, origins),
            "around": self.cleaned(around.transpose(0, 2, 1), params["around"]),
        }
