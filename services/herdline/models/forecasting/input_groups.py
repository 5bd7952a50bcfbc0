"""A forecaster's inputs, grouped by the variable that they come from."""

import numpy as np

from herdline.domain.predictions import Inputs, Params
from herdline.models.family import InputGroups, with_other_inputs
from herdline.models.tags import PERIOD

_BY_VARIABLE = {
    "{}": ("own", "misses", PERIOD),
    "{}, routine": ("usual",),
    "{}, barn mean": ("herd", "herd_usual"),
}


def forecast_groups(inputs: Inputs, params: Params) -> InputGroups:
    groups: InputGroups = {
        title.format(variable): [(name, np.s_[:, index]) for name in names if name in inputs]
        for index, variable in enumerate(params["variables"])
        for title, names in _BY_VARIABLE.items()
    }
    groups |= {name: [("around", np.s_[:, index])] for index, name in enumerate(params["around"])}
    return with_other_inputs(groups, inputs)
