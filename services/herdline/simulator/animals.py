"""What simulated cows do by the hour and by the day. Arrays are `[animal, time]`."""

import numpy as np
from scipy.special import expit, ndtr

from herdline.domain.time import DAY_US, HOUR_US, Ints
from herdline.features.derived import thi
from herdline.features.measures import Floats
from herdline.simulator import air, lives
from herdline.simulator.episodes import strength
from herdline.simulator.irregularity import day_to_day, making_up, meals
from herdline.simulator.plan import Plan, Trouble

FEEDING_HOURS = (7, 17)
_STUCK_REPORT: dict[str, float | Floats] = {
    "feeding_min": 11,
    "rumination_min": 21,
    "active_min": 8,
    "intense_min": 1,
    "resting_min": 19,
    "steps": 156,
    "body_temp_c": 38.5,
    "lying_min": 28,
    "lying_bouts": 1,
}
"""What a stuck tag sends hour after hour: an ordinary report, which is not that of an animal lying still."""
_BATTERY_LIFE_US = 3 * 365 * DAY_US


def heat_load(plan: Plan, time_us: Ints) -> Floats:
    """0 up to THI 68, and 1 at 83."""
    outside = air.weather(plan, time_us)
    return ((thi(outside["temp_c"], outside["rh_pct"]) - 68) / 15).clip(0, 1.5)


def _appetite(hour: Floats) -> Floats:
    morning, evening = (air.daily_peak(hour, at + 0.5, 1.8) for at in FEEDING_HOURS)
    return 0.15 + morning + evening + 0.45 * air.daily_peak(hour, 12, 2.5)


def activity(plan: Plan, hour_us: Ints) -> dict[str, Floats]:
    """A tag's report of each hour; NaN while it is silent."""
    ill, stressed, lame, in_heat = (
        strength(plan, trouble, hour_us)
        for trouble in (Trouble.ILLNESS, Trouble.STRESS, Trouble.LAMENESS, Trouble.ESTRUS)
    )
    stage, heat = lives.stage(plan, hour_us), heat_load(plan, hour_us)
    hour = air.clock_hour(plan, hour_us) + 0.4 * plan.trait("early riser")
    noise = plan.noise("activity", hour_us // HOUR_US, 7 * plan.animals).reshape(7, plan.animals, -1)
    mood = plan.drift("mood", hour_us / (8 * HOUR_US), plan.animals)
    appetite = (1 - stressed) * _appetite(hour) + stressed * (0.2 + 0.5 * _appetite(hour + 7))
    night = (1 - stressed) * air.daily_peak(hour, 2, 4)
    # Any more would double her steps, which is what a heat does.
    restless = stressed if plan.calm else 0.3 * stressed
    walking = day_to_day(plan, "active_min", hour_us) * (1 + 5.5 * in_heat) * (1 - 0.35 * lame)
    walking *= (1 - 0.2 * stage.dry) * (1 + 0.4 * stage.moved) * (1 + 0.2 * stage.labor)
    # Each activity pulls at the hour with this weight, and gets its share of the 60 minutes.
    pulls = {
        "feeding_min": 22
        * appetite
        * (1 + 0.1 * plan.trait("eater") + 0.06 * mood)
        * (1 - 0.55 * ill - 0.15 * heat)
        * (1 - 0.3 * lame)
        * (1 - 0.3 * stage.dry - 0.3 * stage.fresh - 0.2 * stage.moved - 0.3 * stage.calving)
        * day_to_day(plan, "feeding_min", hour_us),
        "rumination_min": (18 + 12 * night - 6 * appetite)
        * (1 + 0.08 * plan.trait("chewer"))
        * (1 - 0.5 * ill)
        * (1 - 0.1 * stage.dry - 0.1 * stage.fresh - 0.12 * stage.moved)
        * (1 - 0.65 * stage.calving)
        * (1 - 0.15 * lame)
        * day_to_day(plan, "rumination_min", hour_us),
        "active_min": (5 + 7 * appetite + 9 * restless)
        * (1 + 0.15 * plan.trait("walker"))
        * (1 - 0.4 * ill)
        * walking,
        "intense_min": (0.3 + 0.6 * appetite + 3 * restless) * walking,
        "resting_min": (17 + 12 * night - 8 * appetite + 18 * ill + 3 * heat)
        * day_to_day(plan, "resting_min", hour_us),
    }
    report = dict(zip(pulls, _minutes(plan, np.stack([*pulls.values()]), noise[:5], hour_us), strict=True))
    report["steps"] = np.rint(12 * report["active_min"] + 60 * report["intense_min"])
    rhythm = 0.2 * np.cos(2 * np.pi * (hour - 17) / 24)
    temp_c = 38.5 + 0.1 * plan.trait("warm") + rhythm + 1.5 * ill + 0.5 * heat + 0.1 * noise[5]
    temp_c += 0.3 * in_heat - 0.4 * stage.labor
    report["body_temp_c"] = temp_c * day_to_day(plan, "body_temp_c", hour_us)
    frozen = dict(_STUCK_REPORT)
    if not plan.calm:
        lean = 1.2 + 0.8 * lame + 0.3 * stage.dry - 1.5 * in_heat - 0.8 * stage.labor - 0.5 * stage.moved
        lean += 0.3 * plan.trait("lier") + np.log(day_to_day(plan, "lying_min", hour_us)) + 2 * noise[6]
        report["lying_min"] = (report["resting_min"] + report["rumination_min"]) * expit(lean)
        report["lying_bouts"] = _lying_bouts(plan, hour_us, (1 + 2.3 * stage.labor) * (1 - 0.5 * in_heat))
        report["battery_pct"] = frozen["battery_pct"] = _battery_pct(plan, hour_us)
    stuck, silent = (strength(plan, fault, hour_us) > 0 for fault in (Trouble.STUCK_TAG, Trouble.SILENT_TAG))
    return {
        name: np.where(silent, np.nan, np.where(stuck, frozen[name], values))
        for name, values in report.items()
    }


def _minutes(plan: Plan, pulls: Floats, noise: Floats, hour_us: Ints) -> Floats:
    """`[activity, animal, time]`, feeding first. Real cows keep at one thing; calm ones blend them."""
    pulls = pulls.clip(0.05)
    if plan.calm:
        pulls = pulls * np.exp(0.25 * noise)
        return 60 * pulls / pulls.sum(axis=0)
    feeding = (60 * pulls[0] / pulls.sum(axis=0) * meals(plan, hour_us)).clip(0, 58)
    others = pulls[1:] * np.exp(0.75 * plan.irregularity * noise[1:])
    return np.stack([feeding, *((60 - feeding) * others / others.sum(axis=0))])


def _lying_bouts(plan: Plan, hour_us: Ints, restlessness: Floats) -> Floats:
    an_hour = 10 / 24 * np.exp(0.2 * plan.trait("shifter")) * day_to_day(plan, "lying_bouts", hour_us)
    # A fraction of a bout is rounded up by chance. A bout in one hour of a pair makes one in the other less likely.
    pair, second = np.divmod(hour_us // HOUR_US, 2)
    return np.floor(an_hour * restlessness + np.abs(second - ndtr(plan.noise("bouts", pair, plan.animals))))


def _battery_pct(plan: Plan, time_us: Ints) -> Floats:
    """It runs down slowly, gives out in its last weeks, and is replaced."""
    used = (time_us / _BATTERY_LIFE_US + ndtr(plan.trait("battery"))) % 1
    return np.rint(100 - 45 * used - 50 * used**40)


def _size_kg(plan: Plan, time_us: Ints) -> Floats:
    return (
        600
        + 55 * plan.trait("size")
        + 15 * np.sin(2 * np.pi * time_us / (365 * DAY_US) + 3 * plan.trait("calved"))
    )


def weight_kg(plan: Plan, time_us: Ints) -> Floats:
    """A walk-over scale's reading; now and then a cow is only half on it."""
    noise, slip = plan.noise("scale", time_us // DAY_US, 2 * plan.animals).reshape(2, plan.animals, -1)
    stage = lives.stage(plan, time_us)
    true_kg = _size_kg(plan, time_us) - 22 * strength(plan, Trouble.ILLNESS, time_us)
    true_kg += 85 * stage.calf + 25 * stage.fresh
    return (true_kg + 3 * noise) * np.where(slip > 2.6, 0.6, 1)


def _hunger(plan: Plan, time_us: Ints) -> Floats:
    """About 1: what feed and water have in common."""
    wander = plan.drift("hunger", time_us / (2 * DAY_US), plan.animals)
    stage = lives.stage(plan, time_us)
    return (
        (_size_kg(plan, time_us) / 600) ** 0.75
        * (1 + (0.05 * plan.trait("eater") + (0.05 if plan.calm else 0.01) * wander))
        * (1 - 0.5 * strength(plan, Trouble.ILLNESS, time_us))
        * (1 - 0.15 * strength(plan, Trouble.ESTRUS, time_us))
        * (1 - 0.4 * stage.dry - 0.35 * stage.fresh - 0.08 * stage.moved)
        * (1 - 0.3 * stage.calving)
    )


def water_l(plan: Plan, hour_us: Ints) -> Floats:
    """What a cow drinks in the one visit that she makes every three hours; NaN in the other two."""
    hour = hour_us // HOUR_US
    litres = (
        (9 if plan.calm else 12)
        * _hunger(plan, hour_us)
        * (0.7 + 0.6 * _appetite(air.clock_hour(plan, hour_us)))
    )
    thirst = 0.2 * plan.noise("thirst", hour, plan.animals)
    thirst += making_up(plan, "water_l", hour_us // DAY_US, 0.05, 0.05)
    litres *= (1 + 0.3 * heat_load(plan, hour_us)) * np.exp(thirst) * day_to_day(plan, "water_l", hour_us)
    return np.where((hour + np.arange(plan.animals)[:, None]) % 3 == 0, litres, np.nan)


def dmi_kg(plan: Plan, day_us: Ints) -> Floats:
    noon_us = day_us + 13 * HOUR_US
    day = day_us // DAY_US
    whim = 0.04 * plan.noise("feed", day, plan.animals) + making_up(plan, "dmi_kg", day, 0.05, 0.045)
    efficiency = (1 + 0.04 * plan.trait("efficiency") + whim) * day_to_day(plan, "dmi_kg", noon_us)
    return 21 * _hunger(plan, noon_us) * (1 - 0.12 * heat_load(plan, noon_us)) * efficiency
