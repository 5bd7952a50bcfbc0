"""The categorical context of GCL-Sheep's prefix. Token 0 of every field is "unknown"."""

import numpy as np

from herdline.domain.predictions import Inputs
from herdline.models.families.animal_state.management import EQUIPMENT
from herdline.models.forecasting.gaps import Array

DOMAIN_SIZES = (64, 5, 256)
"""Farm, season and barn. The tables have room to spare, for the farms that a model moves on to."""
_STAGES_H = ((1, 3, 6, 12), (1, 6), (24, 72), (24, 72))
"""For each of OPERATIONS, the hours after it at which the next stage begins."""
EVENT_SIZES = (2, *(len(stages) + 2 for stages in _STAGES_H), *[3] * len(EQUIPMENT))
"""Night or day, the stage after each operation, and each piece of equipment off or on."""


def vocabulary(domain: Array, before: list[list[int]]) -> list[list[int]]:
    """Each field's known values, those of an earlier model first."""
    return [
        list(dict.fromkeys([*earlier, *np.unique(values).tolist()]))[: size - 1]
        for earlier, values, size in zip(before, domain.T, DOMAIN_SIZES, strict=True)
    ]


def domain_tokens(domain: Array, known: list[list[int]]) -> Array:
    fields = (
        (values[:, None] == np.array([-1, *seen])) for values, seen in zip(domain.T, known, strict=True)
    )
    return np.stack([matches.argmax(axis=1) for matches in fields], axis=1)


def event_tokens(inputs: Inputs) -> Array:
    hour, events = inputs["clock"][:, 0], inputs["events"]
    edges = (*_STAGES_H, *[(0.5,)] * len(EQUIPMENT))
    stages = [np.digitize(values, stages) + 1 for values, stages in zip(events.T, edges, strict=True)]
    return np.column_stack([(hour >= 6) & (hour < 18), np.stack(stages, axis=1) * ~np.isnan(events)])
