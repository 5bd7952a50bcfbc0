"""What simulated cows do by the hour and by the day. Arrays are `[animal, time]`."""

import numpy as np

from herdline.domain.time import DAY_US, HOUR_US, Ints
from herdline.features.derived import thi
from herdline.features.measures import Floats
from herdline.simulator import air
from herdline.simulator.episodes import strength
from herdline.simulator.plan import Plan, Trouble

FEEDING_HOURS = (7, 17)


def _heat(plan: Plan, time_us: Ints) -> Floats:
    """0 up to THI 68, and 1 at 83."""
    outside = air.weather(plan, time_us)
    return ((thi(outside["temp_c"], outside["rh_pct"]) - 68) / 15).clip(0, 1.5)


def _appetite(hour: Floats) -> Floats:
    morning, evening = (air.daily_peak(hour, at + 0.5, 1.8) for at in FEEDING_HOURS)
    return 0.15 + morning + evening + 0.45 * air.daily_peak(hour, 12, 2.5)


def activity(plan: Plan, hour_us: Ints) -> dict[str, Floats]:
    """A tag's report of each hour; NaN while it is silent."""
    ill, stressed = (strength(plan, trouble, hour_us) for trouble in (Trouble.ILLNESS, Trouble.STRESS))
    heat, hour = _heat(plan, hour_us), air.clock_hour(plan, hour_us) + 0.4 * plan.trait("early riser")
    noise = plan.noise("activity", hour_us // HOUR_US, 7 * plan.animals).reshape(7, plan.animals, -1)
    mood = plan.drift("mood", hour_us / (8 * HOUR_US), plan.animals)
    appetite = (1 - stressed) * _appetite(hour) + stressed * (0.2 + 0.5 * _appetite(hour + 7))
    night = (1 - stressed) * air.daily_peak(hour, 2, 4)
    usual = {
        "feeding_min": 22
        * appetite
        * (1 + 0.1 * plan.trait("eater") + 0.06 * mood)
        * (1 - 0.55 * ill - 0.15 * heat),
        "rumination_min": (18 + 12 * night - 6 * appetite)
        * (1 + 0.08 * plan.trait("chewer"))
        * (1 - 0.5 * ill),
        "active_min": (5 + 7 * appetite + 9 * stressed) * (1 + 0.15 * plan.trait("walker")) * (1 - 0.4 * ill),
        "intense_min": 0.3 + 0.6 * appetite + 3 * stressed,
        "resting_min": 17 + 12 * night - 8 * appetite + 18 * ill + 3 * heat,
    }
    minutes = np.stack([mean.clip(0.05) * np.exp(0.25 * noise[i]) for i, mean in enumerate(usual.values())])
    report = dict(zip(usual, 60 * minutes / minutes.sum(axis=0), strict=True))
    report["steps"] = np.rint(12 * report["active_min"] + 60 * report["intense_min"])
    rhythm = 0.2 * np.cos(2 * np.pi * (hour - 17) / 24)
    report["body_temp_c"] = 38.5 + 0.1 * plan.trait("warm") + rhythm + 1.5 * ill + 0.5 * heat + 0.1 * noise[5]
    stuck, silent = (strength(plan, fault, hour_us) > 0 for fault in (Trouble.STUCK_TAG, Trouble.SILENT_TAG))
    frozen = dict.fromkeys(report, 0.0) | {"resting_min": 60.0, "body_temp_c": 38.5}
    return {name: np.where(silent, np.nan, np.where(stuck, frozen[name], v)) for name, v in report.items()}


def _size_kg(plan: Plan, time_us: Ints) -> Floats:
    return (
        600
        + 55 * plan.trait("size")
        + 15 * np.sin(2 * np.pi * time_us / (365 * DAY_US) + 3 * plan.trait("calved"))
    )


def weight_kg(plan: Plan, time_us: Ints) -> Floats:
    """A walk-over scale's reading; now and then a cow is only half on it."""
    noise, slip = plan.noise("scale", time_us // DAY_US, 2 * plan.animals).reshape(2, plan.animals, -1)
    true_kg = _size_kg(plan, time_us) - 22 * strength(plan, Trouble.ILLNESS, time_us)
    return (true_kg + 3 * noise) * np.where(slip > 2.6, 0.6, 1)


def _hunger(plan: Plan, time_us: Ints) -> Floats:
    """About 1: what feed and water have in common."""
    own = 0.05 * plan.trait("eater") + 0.05 * plan.drift("hunger", time_us / (2 * DAY_US), plan.animals)
    return (
        (_size_kg(plan, time_us) / 600) ** 0.75
        * (1 + own)
        * (1 - 0.5 * strength(plan, Trouble.ILLNESS, time_us))
    )


def water_l(plan: Plan, hour_us: Ints) -> Floats:
    """What a cow drinks in the one visit that she makes every three hours; NaN in the other two."""
    hour = hour_us // HOUR_US
    litres = 9 * _hunger(plan, hour_us) * (0.7 + 0.6 * _appetite(air.clock_hour(plan, hour_us)))
    litres *= (1 + 0.3 * _heat(plan, hour_us)) * np.exp(0.2 * plan.noise("thirst", hour, plan.animals))
    return np.where((hour + np.arange(plan.animals)[:, None]) % 3 == 0, litres, np.nan)


def dmi_kg(plan: Plan, day_us: Ints) -> Floats:
    noon_us = day_us + 13 * HOUR_US
    efficiency = (
        1 + 0.04 * plan.trait("efficiency") + 0.04 * plan.noise("feed", day_us // DAY_US, plan.animals)
    )
    return 21 * _hunger(plan, noon_us) * (1 - 0.12 * _heat(plan, noon_us)) * efficiency
