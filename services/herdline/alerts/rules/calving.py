"""The last hours before a birth. She lies down and gets up again and again, paces, and stops ruminating."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from herdline.alerts.context import Context
from herdline.alerts.deviation import Deviation, deviation
from herdline.alerts.evidence import Evidence, Finding
from herdline.alerts.rule import Knob, Needs, Rule
from herdline.alerts.tags import TEMP
from herdline.alerts.window import Scale
from herdline.domain.alerts import AlertKind
from herdline.domain.farm import Subject
from herdline.features.life import Stage
from herdline.features.measures import Floats
from herdline.features.usual import MOVEMENT

_BOUTS, _RUMINATION = "lying_bouts", "rumination_min"
_CHANGES = {_BOUTS: 1.5, _RUMINATION: -0.6, "feeding_min": -0.8, **dict.fromkeys(MOVEMENT, 1.0)}
"""What is typical of the last six hours, as a share of her usual."""
_TEMP_DROP_C = 0.4
"""Over the last day."""
_DEVIATIONS = 3
"""A change counts only as far as it is beyond her herd's ordinary swings."""
_ONE_SIGN_MAX = 1.3
"""So that a sensor which has dropped to zero is not two signs."""


@dataclass(frozen=True)
class _Sign:
    deviation: Deviation
    strength: Floats
    """Beside another sign."""
    alone: Floats


def judge(context: Context) -> Iterator[Evidence]:
    due = context.is_at(Stage.DUE) | context.is_dated_today(context.life.calved_us)
    signs = {
        name: _sign(context, name) for name in (*_CHANGES, TEMP) if due.any() and name in context.tags.seen
    }
    strength = np.full(len(due), np.nan)
    if signs:
        # Lying bouts tell a calving from an illness. Only where a tag counts none is rumination enough alone.
        bouts, rumination = (signs[n].alone if n in signs else strength for n in (_BOUTS, _RUMINATION))
        moving = np.fmax.reduce([strength, *(signs[name].strength for name in MOVEMENT if name in signs)])
        others = [sign.strength for name, sign in signs.items() if name not in MOVEMENT]
        ranked = np.sort(np.nan_to_num([moving, *others]).clip(0, _ONE_SIGN_MAX), axis=0)
        known = ~np.isnan([moving, *others])
        two = np.where(known.any(axis=0), ranked[-2:].sum(axis=0) / known.sum(axis=0).clip(1, 2), np.nan)
        strength = np.fmax(two, np.where(np.isnan(bouts), rumination, bouts))

    def describe(animal: int) -> Finding:
        ranked = sorted(signs.values(), key=lambda sign: -np.nan_to_num(sign.strength[animal]))
        shown = [ranked[0], *(sign for sign in ranked[1:3] if sign.strength[animal] >= 0.5)]
        reasons = " ".join(sign.deviation.sentence(animal) for sign in shown)
        due_us = context.life.due_us[animal]
        date = f" Her due date is {context.day(due_us)}." if due_us else ""
        return Finding(
            "close to giving birth", f"{reasons}{date} If she is not giving birth, check her for illness."
        )

    strength = strength / context.thresholds("calving") * 100
    # A restless night may come days early. It must end, so that the real thing is a new alert.
    yield Evidence(Subject.ANIMAL, np.where(strength < 1, 0, strength), describe, ended=~due)


def _sign(context: Context, name: str) -> _Sign:
    """A move to the calving pen does not silence this rule, so it takes no account of herd mates."""
    if name == TEMP:
        temp = deviation(context, name, 24, Scale.DEGREES)
        drop = -temp.window.miss / np.maximum(_TEMP_DROP_C, _DEVIATIONS * temp.spread)
        return _Sign(temp, drop, drop)
    # Lying bouts are spread evenly enough over the day to be compared with a usual that is from daily totals.
    own = deviation(context, name, context.choices.hours("calving"), Scale.ROOT, any_usual=name == _BOUTS)
    beyond_noise = np.sign(_CHANGES[name]) * own.window.miss / own.spread / _DEVIATIONS
    share = own.change / _CHANGES[name]
    # A longer window dilutes the last hours, and a whole day's total swings too much to be enough alone.
    undiluted = share * np.sqrt(own.window.hours.clip(6) / 6)
    return _Sign(
        own, np.minimum(undiluted, beyond_noise), np.minimum(share, beyond_noise) * (own.window.hours < 24)
    )


RULE = Rule(
    "calving",
    "Calving",
    AlertKind.CALVING,
    "Near her due date, her lying bouts, rumination, activity or temperature over `hours` show `threshold` "
    "of the change that is typical before a birth.",
    judge,
    Knob(100, 30, 300, "%"),
    Knob(6, 2, 24),
    Needs((*_CHANGES, TEMP), due_dates=True),
)
