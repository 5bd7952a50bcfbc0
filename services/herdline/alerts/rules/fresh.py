"""An animal with no usual of her own, judged against her herd mates: above all a fresh cow, in her riskiest days."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from herdline.alerts import causes
from herdline.alerts.arrays import ratio, strongest
from herdline.alerts.context import Context, group_median
from herdline.alerts.deviation import Deviation, deviation, share, statement
from herdline.alerts.evidence import Evidence, Finding
from herdline.alerts.rule import Knob, Needs, Rule
from herdline.alerts.window import Scale
from herdline.domain.alerts import AlertKind
from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY
from herdline.features.life import STAGES, Stage
from herdline.features.measures import Floats
from herdline.features.usual import MAD_TO_SD

_SIGNS = {"rumination_min": "low rumination", "feeding_min": "low feeding"}
_DEVIATIONS = 3
"""Of the differences between herd mates."""
_AFTER_A_MOVE = 1.5
"""An animal that was moved or dried off is expected to change, so it takes this much more."""
_NOT_MILKING = (Stage.YOUNG, Stage.DRY, Stage.DUE, Stage.MALE)


@dataclass(frozen=True)
class _Compared:
    own: Deviation
    mates: Floats
    strength: Floats


def judge(context: Context) -> Iterator[Evidence]:
    if not (names := [name for name in _SIGNS if name in context.tags.seen]):
        return
    compared = [_compare(context, name) for name in names]

    def describe(animal: int) -> Finding:
        worst = compared[strongest((one.strength for one in compared), animal)]
        name, own, mates = worst.own.question.name, worst.own.window, worst.mates[animal]
        calved_us = context.life.calved_us[animal]
        fresh = context.is_at(Stage.FRESH)[animal]
        return Finding(
            _SIGNS[name],
            f"{statement(context, name, own, animal)}, {share(own.seen[animal] / mates - 1)} her herd mates' "
            f"{mates * own.known[animal]:.0f}."
            + (f" She gave birth on {context.day(calved_us)}." if fresh else ""),
        )

    strength = np.fmax.reduce([one.strength for one in compared])
    yield Evidence(Subject.ANIMAL, causes.unless(causes.in_heat_or_calving(context), strength), describe)


def _compare(context: Context, name: str) -> _Compared:
    own, life = deviation(context, name, 24, Scale.ROOT), context.life
    seen = own.window.seen
    # A fresh cow who has been ill from the start has a usual, but it is no guide.
    strength, fresh = 0 * seen, context.is_at(Stage.FRESH)
    if not (judged := (np.isnan(own.fall) | (fresh & (own.fall < _DEVIATIONS))) & ~np.isnan(seen)).any():
        return _Compared(own, seen, strength)
    housed = context.barn_of != NOBODY
    alike = np.where(housed, context.barn_of * len(STAGES) + life.stage, NOBODY)
    mates, spread = _middle(seen, alike)
    # Few farms have five fresh cows in a barn at once. Then the rest of the milking herd stands in.
    herd, herd_spread = _middle(seen, np.where(housed & ~context.is_at(*_NOT_MILKING), 0, NOBODY))
    alone = np.isnan(mates) & fresh
    mates, spread = np.where(alone, herd, mates), np.where(alone, herd_spread, spread)
    needed = np.fmax(context.thresholds("fresh") / 100, np.minimum(_DEVIATIONS * ratio(spread, mates), 0.8))
    needed = np.where(context.unsettled & ~fresh, needed * _AFTER_A_MOVE, needed)
    judged &= life.changed_us <= context.now_us - causes.RECOVERY_US
    # Healthy animals differ so much in feeding time that it tells only where illness is likely.
    judged &= (fresh & np.isnan(own.fall)) | (name == "rumination_min")
    return _Compared(own, mates, np.where(judged, (1 - ratio(seen, mates)) / needed, strength))


def _middle(seen: Floats, group: np.ndarray) -> tuple[Floats, Floats]:
    middle = group_median(seen, group)
    return middle, MAD_TO_SD * group_median(np.abs(seen - middle), group)


RULE = Rule(
    "fresh",
    "Fresh and new animals",
    AlertKind.HEALTH,
    "An animal with no usual of her own, such as a fresh cow, ruminates or feeds `threshold` less than her herd mates.",
    judge,
    Knob(35, 10, 90, "%"),
    needs=Needs(tuple(_SIGNS)),
    urgent_at=2,
)
