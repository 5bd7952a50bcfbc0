"""Variables that are formulas over other variables, the calendar or the animal's record."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.time import DAY_US, Ints, Steps
from herdline.features.measures import WEATHER_LEVELS, Floats

WEATHER = "weather."
"""Marks an input that is read from the farm's weather rather than from the subject itself."""


@dataclass(frozen=True)
class Formula:
    """A variable computed step by step from others."""

    inputs: tuple[str, ...]
    value: Callable[..., Floats]


Fact = Callable[[Herd, Steps, Ints, Ints], Floats]
"""A variable that needs no readings: given `ids[subject, 1]` and `step[1, step]`, it broadcasts to both."""


def thi(temp_c: Floats, rh_pct: Floats) -> Floats:
    """The temperature-humidity index in the NRC form with 26.8: 30 °C at 60% gives 80.02."""
    return (1.8 * temp_c + 32) - (0.55 - 0.0055 * rh_pct) * (1.8 * temp_c - 26.8)


def _levels(variable: str, *thresholds: float) -> Formula:
    """How many of the thresholds a value has reached."""
    return Formula((variable,), lambda v: np.where(np.isnan(v), np.nan, np.digitize(v, thresholds)))


def _product(first: str, second: str) -> Formula:
    return Formula((first, second), np.multiply)


_HEAT = {
    "thi": Formula(("temp_c", "rh_pct"), thi),
    "thi_category": _levels("thi", 72, 80, 90),
    "thi_high": _levels("thi", 72),
}

FORMULAS: dict[Subject, dict[str, Formula]] = {
    Subject.ANIMAL: {
        **{
            f"{own}_x_{outside}": _product(own, WEATHER + outside)
            for own in ("weight_kg", "water_l", "dmi_kg")
            for outside in ("temp_c", "rh_pct", "thi")
        },
        "water_l_x_weight_kg": _product("water_l", "weight_kg"),
        "water_l_low": Formula(
            ("water_l", "water_l_mean_7d"),
            lambda day, week: np.where(np.isnan(day), np.nan, day < 0.75 * week),
        ),
        "dmi_kg_low": Formula(
            ("dmi_kg", "dmi_kg_mean_7d"), lambda day, week: np.where(np.isnan(day), np.nan, day < 0.75 * week)
        ),
    },
    Subject.BARN: _HEAT,
    Subject.FARM: {
        **_HEAT,
        **{f"{name}_range": Formula((f"{name}_max", f"{name}_min"), np.subtract) for name in WEATHER_LEVELS},
        "temp_c_x_rh_pct": _product("temp_c", "rh_pct"),
        "temp_c_hot": _levels("temp_c", 25),
        "precip_any": _levels("precip_mm", 1e-9),
    },
}


def _age_days(herd: Herd, steps: Steps, ids: Ints, step: Ints) -> Floats:
    born = herd.animals["birth_date"].str.to_date("%F").to_physical().cast(float).to_numpy()
    return step - born[ids]


def _stay_days(herd: Herd, steps: Steps, ids: Ints, step: Ints) -> Floats:
    time_us = steps.start_us(step)
    began_us = np.append(herd.stays["start_us"].to_numpy(), 0)[herd.stay_of(ids, time_us)]
    return np.where(began_us > 0, np.rint((time_us - began_us) / DAY_US), np.nan)


def _day_of_year(day: Ints) -> Floats:
    dates = day.astype("datetime64[D]")
    return (dates - dates.astype("datetime64[Y]")).astype(float) / 365.25


_TURNS: dict[str, Callable[[Ints], Floats]] = {
    "day_of_week": lambda day: (day + 3) % 7 / 7,  # 1 January 1970 was a Thursday
    "day_of_year": _day_of_year,
    "month": lambda day: day.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) % 12 / 12,
}


def _cyclical(turn: Callable[[Ints], Floats], wave: np.ufunc) -> Fact:
    return lambda herd, steps, ids, step: wave(2 * np.pi * turn(step))


DAILY_FACTS: dict[Subject, dict[str, Fact]] = {
    Subject.ANIMAL: {"age_days": _age_days, "stay_days": _stay_days},
    Subject.BARN: {},
    Subject.FARM: {
        f"{name}_{wave.__name__}": _cyclical(turn, wave)
        for name, turn in _TURNS.items()
        for wave in (np.sin, np.cos)
    },
}
