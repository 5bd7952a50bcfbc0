"""What a simulated parlor records of each cow's day."""

import numpy as np

from herdline.domain.time import HOUR_US, Ints
from herdline.features.measures import Floats
from herdline.simulator import lives
from herdline.simulator.animals import heat_load
from herdline.simulator.episodes import strength
from herdline.simulator.irregularity import day_to_day
from herdline.simulator.plan import Plan, Trouble


def milk(plan: Plan, day_us: Ints) -> dict[str, Floats]:
    """Each `[animal, day]`; NaN while she is dry."""
    noon_us = day_us + 12 * HOUR_US
    stage = lives.stage(plan, noon_us)
    mastitis, ill, lame, in_heat = (
        strength(plan, trouble, noon_us)
        for trouble in (Trouble.MASTITIS, Trouble.ILLNESS, Trouble.LAMENESS, Trouble.ESTRUS)
    )
    # Wood's lactation curve, with a peak of 42 kg at 55 days.
    days = stage.days_in_milk + 2
    curve_kg = 21.2 * days**0.228 * np.exp(-0.004 * days)
    # Most cases of mastitis cost little milk, and a few cost half.
    kept = (1 - 0.5 * mastitis**2) * (1 - 0.35 * ill) * (1 - 0.08 * lame) * (1 - 0.06 * in_heat)
    kept *= (1 - 0.08 * stage.moved) * (1 - 0.1 * heat_load(plan, noon_us))
    usual = {
        "milk_kg": curve_kg * np.exp(0.17 * plan.trait("milker")) * kept,
        "conductivity_mscm": 5.2 * np.exp(0.08 * plan.trait("salty")) * (1 + 0.17 * mastitis),
        "fat_pct": 3.7 * np.exp(0.11 * plan.trait("creamy")) * (1 + 0.25 * stage.fresh),
        "protein_pct": 3.1 * np.exp(0.06 * plan.trait("protein")) * (1 + 0.2 * stage.fresh),
        "lactose_pct": 4.8 * np.exp(0.02 * plan.trait("sweet")) * (1 - 0.03 * mastitis),
    }
    return {
        name: np.where(stage.dry > 0, np.nan, values * day_to_day(plan, name, noon_us))
        for name, values in usual.items()
    }
