"""Weight loss. It takes two weighings, since one may be a scale's error or an empty gut."""

from collections.abc import Iterator

import numpy as np

from herdline.alerts.context import Context
from herdline.alerts.evidence import Evidence, Finding
from herdline.alerts.rule import Knob, Needs, Rule
from herdline.domain.alerts import AlertKind
from herdline.domain.farm import Subject
from herdline.domain.time import Grid
from herdline.features.life import Stage
from herdline.features.usual import median

_DAYS = 90
_WEIGHINGS = 9
_SLIPPED = 0.25
"""An animal that has lost more than this was only partly on the scale."""


def judge(context: Context) -> Iterator[Evidence]:
    if not context.daily.has("weight_kg"):
        return
    first, days = context.today - _DAYS, context.daily.steps
    weights = context.daily.get("weight_kg", context.animals, first, context.today + 1)
    # A replay must not see a weighing of later today.
    midnight, hour = context.hours.at([int(days.start_us(context.today)), context.now_us - 1]).tolist()
    so_far = context.data.series(Subject.ANIMAL, Grid.HOUR).get(
        "weight_kg", context.animals, midnight - 1, hour + 1
    )
    weights[np.isnan(so_far[:, 1:]).all(axis=1), -1] = np.nan
    # She is lighter by her calf, and then by what early lactation takes.
    weights[days.start_us(first + np.arange(_DAYS + 1)) < context.life.calved_us[:, None]] = np.nan
    weighed = np.argsort(~np.isnan(weights), axis=1, kind="stable")[:, -_WEIGHINGS:]
    latest = np.take_along_axis(weights, weighed, axis=1)
    usual = median(latest[:, :-2])
    loss = 1 - latest[:, -2:].max(axis=1) / usual
    sound = (weighed[:, -1] >= _DAYS - 1) & (latest[:, -2:].min(axis=1) > (1 - _SLIPPED) * usual)
    needed = context.thresholds("weight") / 100 * np.where(context.is_at(Stage.FRESH), 2, 1)

    def describe(animal: int) -> Finding:
        before, last = latest[animal, -2:]
        day = context.day(days.start_us(first + weighed[animal, -1]))
        return Finding(
            "weight loss",
            f"Weight was {before:.4g} kg, then {last:.4g} kg on {day}: "
            f"{1 - last / usual[animal]:.1%} below the earlier {usual[animal]:.4g} kg.",
        )

    yield Evidence(Subject.ANIMAL, np.where(sound & ~context.unsettled, loss / needed, np.nan), describe)


RULE = Rule(
    "weight",
    "Weight",
    AlertKind.HEALTH,
    "Two weighings in a row are `threshold` below the animal's earlier weight.",
    judge,
    Knob(4, 1, 24, "%", {"sheep": 6, "goat": 6, "pig": 5, "rabbit": 8}),
    needs=Needs(("weight_kg",)),
    mild=True,
)
