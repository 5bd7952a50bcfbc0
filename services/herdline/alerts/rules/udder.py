"""Signs of mastitis: an inflamed udder gives less milk, with more salt and more cells in it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from herdline.alerts import causes
from herdline.alerts.context import Context
from herdline.alerts.daily import Yesterday, yesterday
from herdline.alerts.deviation import share
from herdline.alerts.evidence import Evidence, Finding
from herdline.alerts.rule import Needs, Rule, deviations
from herdline.domain import kinds
from herdline.domain.alerts import AlertKind
from herdline.domain.farm import Subject
from herdline.features import usual
from herdline.features.measures import Floats


@dataclass(frozen=True)
class _Sign:
    name: str
    direction: int
    least_spread: float
    """As a share of her usual. No herd is steadier than this from day to day."""
    title: str
    words: str


_SIGNS = (
    _Sign("milk_kg", -1, 0.05, "low milk yield", "Milk yield was {:.1f} kg"),
    _Sign("conductivity_mscm", 1, 0.025, "high conductivity", "Conductivity was {:.1f} mS/cm"),
    _Sign("somatic_cells_per_ml", 1, 0.75, "high cell count", "The cell count was {:,.0f} a mL"),
)
_WORTH_A_WORD = 1.5


def judge(context: Context) -> Iterator[Evidence]:
    days = {
        sign: yesterday(context, kinds.MILK, sign.name) for sign in _SIGNS if context.daily.has(sign.name)
    }
    if not days:
        return
    scores = np.stack([_score(sign, day) for sign, day in days.items()])

    def describe(animal: int) -> Finding:
        ranked = sorted(zip(np.nan_to_num(scores[:, animal]), days, strict=True), key=lambda pair: -pair[0])
        shown = [sign for place, (score, sign) in enumerate(ranked) if not place or score >= _WORTH_A_WORD]
        reasons = (_sentence(sign, days[sign], animal) for sign in shown)
        return Finding(" and ".join(sign.title for sign in shown), f"{' '.join(reasons)} Check the udder.")

    together = np.sqrt(np.nansum(scores.clip(0) ** 2, axis=0)) + 0 * np.fmax.reduce(scores)
    yield Evidence(
        Subject.ANIMAL, together / context.thresholds("udder"), describe, ended=causes.giving_birth(context)
    )


def _score(sign: _Sign, day: Yesterday) -> Floats:
    # A milking at which her tag was not read is milk that she may well have given.
    unrecorded = day.missing * (sign.name == "milk_kg")
    return (day.alone(sign.direction) - unrecorded) / usual.spread(day.past, sign.least_spread)


def _sentence(sign: _Sign, day: Yesterday, animal: int) -> str:
    ordinary = f"{day.usual[animal]:,.{int(day.usual[animal] < 1000)}f}"
    return f"{sign.words.format(day.seen[animal])} on {day.day}, {share(day.change[animal])} the usual {ordinary}."


RULE = Rule(
    "udder",
    "Udder",
    AlertKind.HEALTH,
    "A day's fall in milk yield and rise in conductivity and cell count come to `threshold` together.",
    judge,
    deviations(5),
    needs=Needs(tuple(sign.name for sign in _SIGNS)),
    urgent_at=2,
)
