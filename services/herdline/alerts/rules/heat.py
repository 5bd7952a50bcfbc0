"""Heat stress, by the temperature-humidity index in each barn, and outdoors where no barn sensor covers the animals."""

from collections.abc import Iterator

import numpy as np

from herdline.alerts import outdoors
from herdline.alerts.context import Context
from herdline.alerts.evidence import Evidence, Finding
from herdline.alerts.limits import Limit, over
from herdline.alerts.rule import BARNS, Knob, Needs, Rule
from herdline.domain.alerts import AlertKind
from herdline.domain.farm import Subject
from herdline.features.derived import thi

_LIMIT = Limit("heat", "thi", "THI", "", "heat stress", to_urgent=8)


def judge(context: Context) -> Iterator[Evidence]:
    weather, limit = outdoors.weather(context), context.choices.threshold("heat")
    if not (weather or context.climate.has("thi")):
        return
    inside = over(context, _LIMIT)
    if not weather:
        yield inside
        return
    level = thi(np.array(weather.temp_c), np.array(weather.rh_pct))

    def describe(barn: int) -> Finding:
        outside = f"THI outdoors was {level:.0f} {weather.when}; the limit is {limit:g}."
        return inside.describe(barn) if barn else Finding(_LIMIT.title, outside)

    strength = np.where(context.barns == 0, 1 + (level - limit) / _LIMIT.to_urgent, inside.strength)
    yield Evidence(Subject.BARN, strength, describe, foreseen=inside.foreseen)


RULE = Rule(
    "heat",
    "Heat stress",
    AlertKind.HEAT,
    _LIMIT.description,
    judge,
    Knob(72, 60, 100, "THI", {"sheep": 78, "goat": 80, "pig": 75, "rabbit": 78}),
    Knob(0.5, 0, 6),
    Needs(("thi",), (Subject.BARN, Subject.FARM)),
    BARNS,
    urgent_at=2,
)
