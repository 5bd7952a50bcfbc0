"""A bout of mating or mounting, which a collar's behavior model has seen."""

from collections.abc import Iterator

import numpy as np

from herdline.alerts.context import Context
from herdline.alerts.evidence import Evidence, Finding
from herdline.alerts.mounting import recent_bouts
from herdline.alerts.rule import MATING, Knob, Rule
from herdline.domain.alerts import AlertKind
from herdline.domain.farm import Subject
from herdline.domain.time import MINUTE_US

LIVE_US = 30 * MINUTE_US
"""A bout that was longer ago than this when it became known is the past, and raises nothing."""


def judge(context: Context) -> Iterator[Evidence]:
    hours, last_us = context.choices.hours("mating"), np.zeros(len(context.animals), np.int64)
    if (found := recent_bouts(context, hours)) is not None:
        np.maximum.at(last_us, found["animal_id"].to_numpy(), found["end_us"].to_numpy())

    def describe(animal: int) -> Finding:
        assert found is not None
        own = found.filter(animal_id=animal)
        earlier = f", the last of {len(own)} bouts in {hours:g} h" * (len(own) > 1)
        when = context.when(own["start_us"][-1])
        return Finding(
            "mating", f"The collar showed {own['seconds'][-1]:.0f} s of mating at {when}{earlier}."
        )

    yield Evidence(Subject.ANIMAL, (last_us > 0).astype(float), describe, last_us > context.now_us - LIVE_US)


RULE = Rule(
    "mating",
    "Mating",
    AlertKind.MATING,
    "A collar shows a bout of mating or mounting of `threshold`. The alert lasts `hours` after the last.",
    judge,
    Knob(3, 2, 60, "s", {"sheep": 2, "goat": 2, "rabbit": 2, "pig": 10}),
    Knob(12, 1, 24),
    job=MATING,
    mild=True,
)
