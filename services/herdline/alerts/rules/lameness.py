"""A lasting fall in activity. A lame animal walks less day after day, where a quiet day is soon made up."""

from collections.abc import Iterator

import numpy as np

from herdline.alerts import causes
from herdline.alerts.arrays import strongest
from herdline.alerts.context import Context
from herdline.alerts.deviation import deviation
from herdline.alerts.evidence import Evidence, Finding
from herdline.alerts.rule import Knob, Needs, Rule, deviations
from herdline.alerts.tags import WINDOW_HOURS_MAX
from herdline.alerts.window import Scale
from herdline.domain.alerts import AlertKind
from herdline.domain.farm import Subject
from herdline.domain.time import DAY_US
from herdline.features.life import Stage
from herdline.features.usual import MOVEMENT


def judge(context: Context) -> Iterator[Evidence]:
    hours = round(context.choices.hours("lameness"))
    if not (names := [name for name in MOVEMENT if name in context.tags.seen]):
        return
    wholes, falls = [deviation(context, name, hours, Scale.LOG) for name in names], []
    for whole, name in zip(wholes, names, strict=True):
        newer = deviation(context, name, hours // 2, Scale.LOG).alone(-1)
        # Each half must show at least half of the fall.
        falls.append(
            np.minimum(whole.alone(-1), 2 * np.minimum(newer, 2 * whole.alone(-1) - newer)) / whole.spread
        )

    def describe(animal: int) -> Finding:
        whole = wholes[strongest(falls, animal)]
        return Finding("low activity", f"{whole.sentence(animal)} Check for lameness.")

    # A heavy animal walks less in her last days.
    strength = causes.unless(context.is_at(Stage.DUE), np.fmax.reduce(falls) / context.thresholds("lameness"))
    # After giving birth or drying off, it takes a week to know how much she walks.
    life = context.life
    strength[(life.changed_us > context.now_us - 7 * DAY_US) & (life.dry | context.is_at(Stage.FRESH))] = (
        np.nan
    )
    yield Evidence(Subject.ANIMAL, strength, describe, ended=causes.giving_birth(context))


RULE = Rule(
    "lameness",
    "Lameness",
    AlertKind.HEALTH,
    "Activity stays `threshold` below the animal's usual for `hours`.",
    judge,
    deviations(4),
    Knob(48, 12, WINDOW_HOURS_MAX),
    Needs(MOVEMENT),
)
