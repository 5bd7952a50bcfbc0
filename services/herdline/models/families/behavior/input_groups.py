"""Behavior's inputs, grouped by what they say of the movement."""

import numpy as np

from herdline.features import motion_context
from herdline.models.family import InputGroups

_SIGNAL = ("x axis", "y axis", "z axis", "VM", "ΔVM")


def groups_of(name: str) -> InputGroups:
    """Of the one input that an architecture reads."""
    if name == "signal":
        return {title: [(name, np.s_[..., index])] for index, title in enumerate(_SIGNAL)}
    if name == "motion":
        titles = np.array(motion_context.feature_groups())
        return {title: [(name, np.s_[:, titles == title])] for title in dict.fromkeys(titles.tolist())}
    return {name: [(name, np.s_[:])]}
