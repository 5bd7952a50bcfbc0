"""Body temperature against the animal's own usual."""

from collections.abc import Iterator

import numpy as np

from herdline.alerts import causes, together
from herdline.alerts.context import Context
from herdline.alerts.deviation import deviation
from herdline.alerts.evidence import Bools, Evidence, Finding
from herdline.alerts.rule import Knob, Needs, Rule
from herdline.alerts.tags import TEMP
from herdline.alerts.window import Scale
from herdline.domain.alerts import AlertKind
from herdline.domain.farm import Subject

_IN_HEAT_C = 0.4
"""An animal in heat, giving birth or newly moved may be warmer by about this much."""


def judge(context: Context) -> Iterator[Evidence]:
    if TEMP not in context.tags.seen:
        return
    temp = deviation(context, TEMP, context.choices.hours("body_temp"), Scale.DEGREES)
    own = temp.window
    # A noisy thermometer needs more, and so does a fall: a drink cools a rumen bolus.
    needed = np.fmax(context.thresholds("body_temp"), 4 * temp.spread)
    rise_needed = needed + _IN_HEAT_C * (causes.in_heat_or_calving(context) | context.unsettled)

    def describe(animal: int) -> Finding:
        return Finding("fever" if own.miss[animal] > 0 else "low body temperature", temp.sentence(animal))

    def average_of(animals: Bools) -> str:
        until = context.when(context.hours.start_us(own.end[animals].max()))
        return (
            f"{own.seen[animals].mean():.1f} °C in the {own.hours[animals].max()} h to {until}, "
            f"against the usual {own.expected[animals].mean():.1f}"
        )

    yield Evidence(
        Subject.ANIMAL, np.fmax(temp.alone(1) / rise_needed, temp.alone(-1) / (2 * needed)), describe
    )
    high = together.MOVED * own.miss / needed
    yield together.moved(context, high, "raised body temperature", "Body temperature is high", average_of)


RULE = Rule(
    "body_temp",
    "Body temperature",
    AlertKind.HEALTH,
    "Body temperature over `hours` is `threshold` above the animal's usual, or twice that below.",
    judge,
    Knob(0.6, 0.2, 5, "°C", {"sheep": 0.7, "goat": 0.7, "pig": 0.8, "rabbit": 0.8}),
    Knob(3, 1, 24),
    Needs((TEMP,)),
    urgent_at=2,
)
