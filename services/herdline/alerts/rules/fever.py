"""Body temperature against a fixed limit, in an animal whose usual is not known or is itself a fever."""

from collections.abc import Iterator

import numpy as np

from herdline.alerts.context import Context
from herdline.alerts.deviation import deviation, statement
from herdline.alerts.evidence import Evidence, Finding
from herdline.alerts.rule import Knob, Needs, Rule
from herdline.alerts.tags import TEMP
from herdline.alerts.window import Scale
from herdline.domain.alerts import AlertKind
from herdline.domain.farm import Subject

_TO_URGENT_C = 0.7


def judge(context: Context) -> Iterator[Evidence]:
    if TEMP not in context.tags.seen:
        return
    temp = deviation(context, TEMP, context.choices.hours("fever"), Scale.DEGREES)
    limit = context.thresholds("fever")

    def describe(animal: int) -> Finding:
        return Finding(
            "fever", f"{statement(context, TEMP, temp.window, animal)}; the limit is {limit[animal]:g}."
        )

    # A fever that lasts for weeks becomes her usual. Her herd mates show that it is not just her kind of sensor.
    usually = temp.window.expected
    judged = np.isnan(usually) | ((usually >= limit) & (context.barn_median(usually) < limit - _TO_URGENT_C))
    over = 1 + (temp.window.seen - limit) / _TO_URGENT_C
    yield Evidence(Subject.ANIMAL, np.where(judged, over, 0), describe, ended=context.holds("body_temp", 1))


RULE = Rule(
    "fever",
    "Fever",
    AlertKind.HEALTH,
    "An animal that has no usual yet, or has long had a fever, is at `threshold` or more over `hours`.",
    judge,
    Knob(39.8, 37, 44, "°C", {"sheep": 40.3, "goat": 40.5, "pig": 40.3, "rabbit": 40.5}),
    Knob(3, 1, 24),
    Needs((TEMP,)),
    urgent_at=2,
)
