"""Simulated weather, and the air in the barns."""

import numpy as np

from herdline.domain.time import DAY_US, HOUR_US, MINUTE_US, Grid, Ints, Steps
from herdline.features.measures import Floats
from herdline.simulator.episodes import strength
from herdline.simulator.plan import Plan, Trouble


def clock_hour(plan: Plan, time_us: Ints) -> Floats:
    hours = Steps(Grid.HOUR, plan.timezone)
    hour = hours.at(time_us)
    return hours.clock_hour(hour) + (time_us - hours.start_us(hour)) / HOUR_US


def daily_peak(hour: Floats, at: float, width: float) -> Floats:
    """A bump of height 1 that comes every day."""
    return np.exp(-np.square(((hour - at + 12) % 24 - 12) / width))


def weather(plan: Plan, time_us: Ints) -> dict[str, Floats]:
    """Each `[time]`: the seasons, spells of a few days (heat waves among them), and the day's own cycle."""
    day = time_us / DAY_US
    spell, damp, wind, pressure = plan.drift("spells", day / 3, 4)
    passing = plan.drift("passing", time_us / (3 * HOUR_US), 3)
    summer = -np.cos(2 * np.pi * (day - 20) / 365.25)
    daytime = np.cos(2 * np.pi * (clock_hour(plan, time_us) - 15) / 24)
    return {
        "temp_c": 12 + 8 * summer + 3.5 * spell + 4.5 * daytime + 0.7 * passing[0],
        "rh_pct": (70 - 5 * summer + 8 * damp - 14 * daytime + 3 * passing[1]).clip(20, 100),
        "pressure_hpa": 1013 + 7 * pressure,
        "wind_ms": (3 + 1.2 * wind + daytime).clip(0),
        "precip_mm": (damp + passing[2] - 1.6).clip(0),
        "radiation_wm2": (daytime * (450 + 250 * summer) * (1 - 0.2 * damp.clip(0, 3))).clip(0),
    }


def climate(plan: Plan, time_us: Ints) -> dict[str, Floats]:
    """Each `[barn, time]`. A barn follows the weather an hour late, and its fans speed up with the heat."""
    outside, earlier = weather(plan, time_us), weather(plan, time_us - HOUR_US)
    hour, stale = clock_hour(plan, time_us), strength(plan, Trouble.VENTILATION, time_us)
    slow = plan.drift("barns", time_us / (2 * HOUR_US), 3 * plan.barns).reshape(3, plan.barns, -1)
    fast = plan.noise("sensors", time_us // MINUTE_US, 3 * plan.barns).reshape(3, plan.barns, -1)
    busy = daily_peak(hour, 7, 1.5) + daily_peak(hour, 17, 1.5)
    air_speed_ms = (0.3 + 0.05 * (earlier["temp_c"] - 10).clip(0)) * (1 - stale)
    co2_ppm = 1150 - 450 * air_speed_ms + 200 * busy + 2800 * stale + 50 * slow[2] + 15 * fast[2]
    return {
        "temp_c": 8 + 0.65 * earlier["temp_c"] + 0.8 * busy + 5 * stale + 0.3 * slow[0] + 0.1 * fast[0],
        "rh_pct": (
            30 + 0.55 * earlier["rh_pct"] + 3 * busy + 12 * stale + 1.5 * slow[1] + 0.4 * fast[1]
        ).clip(0, 100),
        "co2_ppm": co2_ppm.clip(420),
        "nh3_ppm": ((co2_ppm - 400) / 110).clip(0),
        "air_speed_ms": air_speed_ms,
        "outdoor_temp_c": np.broadcast_to(outside["temp_c"], stale.shape),
        "outdoor_rh_pct": np.broadcast_to(outside["rh_pct"], stale.shape),
    }
