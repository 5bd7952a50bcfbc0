"""A fall in a day's water intake."""

from collections.abc import Iterator

import numpy as np

from herdline.alerts import causes, together
from herdline.alerts.context import Context
from herdline.alerts.daily import yesterday
from herdline.alerts.deviation import share
from herdline.alerts.evidence import Bools, Evidence, Finding
from herdline.alerts.rule import Knob, Needs, Rule
from herdline.domain import kinds
from herdline.domain.alerts import AlertKind
from herdline.domain.farm import Subject
from herdline.features.usual import MAD_TO_SD, median

_DEVIATIONS = 4


def judge(context: Context) -> Iterator[Evidence]:
    if not context.daily.has("water_l"):
        return
    water, needed = yesterday(context, kinds.WATER, "water_l"), context.thresholds("water") / 100
    spread = np.fmax(MAD_TO_SD * median(np.abs(water.past).ravel()), 0.03)
    # Where intake swings from day to day, the threshold alone would raise an alert every day.
    strength = water.alone(-1) / np.maximum(needed, np.minimum(_DEVIATIONS * spread, 0.8))

    def describe(animal: int) -> Finding:
        return Finding(
            "low water intake",
            f"Water intake was {water.seen[animal]:.1f} L on {water.day}, "
            f"{share(water.change[animal])} the usual {water.usual[animal]:.1f} L.",
        )

    def average_of(animals: Bools) -> str:
        seen, usual = water.seen[animals].mean(), water.usual[animals].mean()
        return f"{seen:.1f} L on {water.day}, against the usual {usual:.1f} L"

    strength = causes.unless(causes.in_heat_or_calving(context), strength)
    yield Evidence(Subject.ANIMAL, strength, describe, ended=causes.giving_birth(context))
    deviations = -water.change / np.maximum(spread, needed / 2 / together.MOVED)
    yield together.moved(context, deviations, "low water intake", "Water intake is low", average_of)


RULE = Rule(
    "water",
    "Water",
    AlertKind.HEALTH,
    "A day's water intake is `threshold` below usual.",
    judge,
    Knob(35, 5, 95, "%"),
    needs=Needs(("water_l",)),
)
