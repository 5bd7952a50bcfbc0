"""How far simulated cows stray from their habits for no reason. The sizes are set so that they match real herds."""

from typing import NamedTuple

import numpy as np

from herdline.domain.time import DAY_US, HOUR_US, Ints
from herdline.features.measures import Floats
from herdline.simulator.plan import Plan


class _Spread(NamedTuple):
    """Standard deviations of a logarithm."""

    own: float
    herd: float
    lasts_days: float
    """How long a departure lasts."""


_SPREADS = {
    "feeding_min": _Spread(0.03, 0.09, 0.6),
    "rumination_min": _Spread(0.5, 0.05, 0.85),
    "active_min": _Spread(0.2, 0.03, 0.9),
    "resting_min": _Spread(0.05, 0.01, 1),
    "lying_min": _Spread(0.2, 0.02, 1),
    "lying_bouts": _Spread(0.2, 0.03, 1.2),
    "body_temp_c": _Spread(0.002, 0.001, 1),
    "water_l": _Spread(0.01, 0.07, 0.4),
    "dmi_kg": _Spread(0.01, 0.045, 0.5),
    "milk_kg": _Spread(0.08, 0.026, 1.05),
    "conductivity_mscm": _Spread(0.034, 0.012, 1.05),
    "fat_pct": _Spread(0.069, 0.015, 0.9),
    "protein_pct": _Spread(0.035, 0.01, 0.95),
    "lactose_pct": _Spread(0.018, 0.003, 0.95),
}
_MEAL_HOURS = 3


def day_to_day(plan: Plan, name: str, time_us: Ints) -> Floats:
    """`[animal, time]`: a factor near 1 that wanders, partly with her herd mates'. Some cows wander further."""
    if plan.calm:
        return np.ones((plan.animals, len(time_us)))
    spread = _SPREADS[name]
    noise = plan.drift(f"days of {name}", time_us / (spread.lasts_days * DAY_US), plan.animals + 1)
    own = spread.own * np.exp(0.25 * plan.trait("erratic")) * noise[1:]
    return np.exp(plan.irregularity * (own + spread.herd * noise[0]))


def making_up(plan: Plan, name: str, day: Ints, today: float, yesterday: float) -> Floats | float:
    """`[animal, time]` near 0: a cow who took too much yesterday takes less today. The two sizes are shares."""
    if plan.calm:
        return 0
    days, at = np.unique(day, return_inverse=True)
    excess, earlier = (plan.noise(f"excess of {name}", days - ago, plan.animals) for ago in (0, 1))
    return plan.irregularity * (today * excess - yesterday * earlier)[:, at]


def meals(plan: Plan, hour_us: Ints) -> Floats:
    """`[animal, time]`: a factor of mean 1 that is 0 between meals.

    Each hour's is a share of the hours around it, as a cow who skips a meal makes it up. So her hours
    differ far more than her days.
    """
    around = hour_us // HOUR_US + np.arange(-_MEAL_HOURS, _MEAL_HOURS + 1)[:, None]
    hours, at = np.unique(around, return_inverse=True)
    urge = (plan.noise("meals", hours, plan.animals) + 0.35).clip(0.001)
    nearby = sum(urge[:, shifted] for shifted in at.reshape(around.shape)) / len(around)
    share = urge[:, at.reshape(around.shape)[_MEAL_HOURS]] / nearby
    return 1 + plan.irregularity * (share - 1)
