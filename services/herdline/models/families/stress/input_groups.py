"""Stress's inputs, grouped by what they say of the animal."""

import numpy as np

from herdline.domain.predictions import Params
from herdline.models.families.stress.assessment import FIGURES
from herdline.models.families.stress.comparison import CHANGES
from herdline.models.family import InputGroups

_FIGURES = {
    "distance from yesterday": (*(name for name in FIGURES if name.startswith("sigmas")), "distance"),
    "thresholds": ("threshold_mild", "threshold_high", "own_thresholds"),
    "score": ("score",),
    "last two hours against the usual": ("unusual_now", "unusual_before"),
    "usual next hour": ("usual_next", "spread_next"),
    "amplitude and phase": ("amplitude", "usual_amplitude", "phase_shift_h"),
    "changes in feeding and rumination": tuple(CHANGES),
    "thi": ("thi",),
    "time of day": ("hour_sin", "hour_cos"),
}


def stress_groups(params: Params) -> InputGroups:
    groups: InputGroups = {
        title: [("figures", np.s_[:, FIGURES.index(name)]) for name in names]
        for title, names in _FIGURES.items()
    }
    groups["time of day"].append(("hours", np.s_[..., -2:]))
    return groups | {name: [("hours", np.s_[..., index])] for index, name in enumerate(params["budgets"])}
