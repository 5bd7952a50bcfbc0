"""Simulated collar acceleration, with the behavior behind it."""

import numpy as np
from numpy.typing import NDArray

from herdline.domain.readings import to_milli_g
from herdline.domain.time import SECOND_US, Ints
from herdline.simulator import air
from herdline.simulator.plan import Plan

BOUT_S = 20
# The head's pitch in radians, the rhythm in Hz, its size in g, and the size of irregular movement in g.
_GAITS = {
    "grazing": (0.8, 1.3, 0.14, 0.10),
    "ruminating": (0.1, 1.0, 0.04, 0.015),
    "lying": (-0.1, 0.4, 0.004, 0.006),
    "standing": (0.05, 0.3, 0.01, 0.025),
    "walking": (0.2, 1.9, 0.25, 0.07),
    "flehmen": (-0.7, 3.0, 0.05, 0.02),
    "mating": (-0.4, 2.8, 0.7, 0.3),
}
LABELS = np.array(list(_GAITS))
_PITCH, _RHYTHM_HZ, _RHYTHM_G, _NOISE_G = np.array(list(_GAITS.values()), np.float32).T
_BY_DAY = np.array([0.36, 0.2, 0.12, 0.16, 0.16]).cumsum()
_BY_NIGHT = np.array([0.08, 0.34, 0.44, 0.1, 0.04]).cumsum()


def behavior(plan: Plan, collars: int, second: Ints, rare_share: float = 0.0002) -> Ints:
    """`[collar, second]` of indexes into LABELS. Usual behaviors last six bouts; `rare_share` of bouts are rare."""
    shift = plan.random("bout shift").integers(6 * BOUT_S, size=(collars, 1))
    collar = np.arange(collars)[:, None]

    def chance(purpose: str, length_s: int) -> NDArray[np.float64]:
        spans, at = np.unique((second + shift) // length_s, return_inverse=True)
        draws = np.stack([plan.random(purpose, span).random(collars) for span in spans.tolist()], axis=1)
        return draws[collar, at.reshape(collars, -1)]

    night = air.daily_peak(air.clock_hour(plan, second // 3600 * 3600 * SECOND_US), 2, 5)[:, None]
    usual = (
        chance("behavior", 6 * BOUT_S)[..., None] > (night * _BY_NIGHT + (1 - night) * _BY_DAY)[:, :-1]
    ).sum(axis=2)
    rare = chance("rare", BOUT_S)
    return np.where(rare < rare_share, len(_BY_DAY) + (rare < rare_share / 2), usual)


def acceleration(plan: Plan, label: Ints, second: Ints, rate_hz: int) -> NDArray[np.int16]:
    """`[collar, sample, axis]` in thousandths of g, for the labels `[collar, second]`. Collars sit at any roll."""
    collars = len(label)
    roll, vigor, pace = plan.random("collars").standard_normal((collars, 3), np.float32).T[..., None, None]
    shape = (collars, rate_hz, 3)
    noise = np.stack(
        [plan.random("shake", s).standard_normal(shape, np.float32) for s in second.tolist()], axis=1
    )
    time_s = ((second % 3600)[:, None] + np.arange(rate_hz) / rate_hz).astype(np.float32)
    own = label[..., None]
    beat = _RHYTHM_G[own] * np.sin(np.float32(2 * np.pi) * _RHYTHM_HZ[own] * (1 + 0.06 * pace) * time_s)
    size = np.exp(0.15 * vigor)
    forward, down = np.sin(_PITCH[own]) + 0.6 * size * beat, np.cos(_PITCH[own]) + size * beat
    g = np.stack([forward, down * np.sin(0.5 * roll), -down * np.cos(0.5 * roll)], axis=3)
    return to_milli_g(g + (size * _NOISE_G[own])[..., None] * noise).reshape(collars, -1, 3)
