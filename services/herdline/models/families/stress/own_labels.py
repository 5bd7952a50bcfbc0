"""Stress levels that people on the farm have logged, to learn from in place of the thresholds'."""

import numpy as np
from numpy.typing import NDArray

from herdline.domain import kinds
from herdline.domain.errors import InvalidError, NotEnoughDataError
from herdline.domain.farm import Subject
from herdline.domain.predictions import Params
from herdline.domain.time import HOUR_US, Ints
from herdline.features.farm_data import FarmData
from herdline.features.views import ANIMAL_HOURLY
from herdline.models.recent_events import recent_events

EVENT = "stress"
_LEVEL_OF = {"normal": 0, "mild": 1, "high": 2, "moderate": 1, "severe": 2, "0": 0, "1": 1, "2": 2}


def check_logged(data: FarmData) -> None:
    """A state that names no level is refused, since leaving it out would stretch the label before it."""
    extent_us, states = data.reader.extent_us([kinds.EVENTS]), set[str | None]()
    for subject in (Subject.ANIMAL, Subject.BARN):
        if extent_us and (rows := data.events(subject, *extent_us).get(EVENT)) is not None:
            states |= set(rows["state"])
    if unknown := sorted(state or "" for state in states if state not in _LEVEL_OF):
        raise InvalidError(
            f"a {EVENT} event needs the state normal, mild or high, and one has {unknown[0]!r}: correct or remove it"
        )
    if len({_LEVEL_OF[state] for state in states if state}) < 2:
        raise NotEnoughDataError(
            f"own_labels needs events named {EVENT} with at least two of the states normal, mild and high"
        )


def logged_levels(data: FarmData, params: Params, ids: Ints, hours: Ints) -> NDArray[np.float32]:
    """`[row]`: the newest level logged for the animal or its barn in the `label_hours` up to each hour, or NaN."""
    levels, series = np.full(len(ids), np.nan, np.float32), data.view(ANIMAL_HOURLY)
    if len(ids):
        barns, until_us = series.barns(ids, hours).clip(0), series.steps.start_us(hours + 1)
        reach_us = params["label_hours"] * HOUR_US
        for _, rows, _, states in recent_events(data, [EVENT], ids, barns, until_us, reach_us):
            levels[rows] = [_LEVEL_OF.get(state, np.nan) for state in states]
    return levels
