"""What happens on a simulated farm that deserves an alert. It is the truth against which detection is measured."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from herdline.domain.time import DAY_US, HOUR_US, Ints
from herdline.simulator import lives
from herdline.simulator.plan import Episode, Plan, Trouble


class _Chance(NamedTuple):
    per_100_days: float
    hours_min: int
    hours_max: int
    severity_min: float = 0.6


def _chance(plan: Plan, trouble: Trouble) -> _Chance:
    ill, faulty = plan.episodes_per_100_animal_days, plan.faults_per_100_animal_days
    chronic = 0 if plan.calm else ill
    return {
        Trouble.ILLNESS: _Chance(0.6 * ill, 30, 72, 0.6 if plan.calm else 0.3),
        Trouble.STRESS: _Chance(0.4 * ill, 18, 40),
        Trouble.LAMENESS: _Chance(0.1 * chronic, 10 * 24, 21 * 24, 0.2),
        Trouble.MASTITIS: _Chance(0.1 * chronic, 5 * 24, 8 * 24, 0.05),
        Trouble.SILENT_TAG: _Chance(0.6 * faulty, 8, 48),
        Trouble.STUCK_TAG: _Chance(0.4 * faulty, 10, 48),
        Trouble.VENTILATION: _Chance(plan.barn_episodes_per_100_days, 3, 8),
    }[trouble]


def _subjects(plan: Plan, trouble: Trouble) -> int:
    return plan.barns if trouble is Trouble.VENTILATION else plan.animals


def episodes(plan: Plan, start_us: int, end_us: int, *troubles: Trouble) -> list[Episode]:
    """Those that overlap a range: of these troubles, or else of all."""
    found = []
    for trouble in troubles or Trouble:
        scripted = [episode for episode in plan.scripted if episode.trouble is trouble]
        # A scripted heat or calving is also in the life that was shifted to fit it.
        starts = {(episode.subject, episode.start_us) for episode in scripted}
        unscripted = _unscripted(plan, trouble, start_us, end_us)
        found += scripted + [e for e in unscripted if (e.subject, e.start_us) not in starts]
    return [episode for episode in found if episode.start_us < end_us and episode.end_us > start_us]


def _unscripted(plan: Plan, trouble: Trouble, start_us: int, end_us: int) -> list[Episode]:
    if trouble in (Trouble.ESTRUS, Trouble.CALVING):
        of_life = lives.heats if trouble is Trouble.ESTRUS else lives.calvings
        return [] if plan.calm else of_life(plan, start_us - DAY_US, end_us)
    earliest_us = start_us - _chance(plan, trouble).hours_max * HOUR_US
    days = range(earliest_us // DAY_US, end_us // DAY_US + 1)
    return [episode for day in days for episode in _by_chance(plan, trouble, day)]


@lru_cache(maxsize=1024)
def _by_chance(plan: Plan, trouble: Trouble, day: int) -> list[Episode]:
    chance, random, found = _chance(plan, trouble), plan.random(trouble, day), []
    struck = random.random(_subjects(plan, trouble)) < chance.per_100_days / 100
    if trouble is Trouble.MASTITIS and struck.any():
        struck &= ~lives.stage(plan, np.array([day, day + 9]) * DAY_US).dry.any(axis=1)
    for subject in np.flatnonzero(struck).tolist():
        begins_us = day * DAY_US + int(random.integers(24)) * HOUR_US
        ends_us = begins_us + int(random.integers(chance.hours_min, chance.hours_max + 1)) * HOUR_US
        found.append(Episode(trouble, subject, begins_us, ends_us, random.uniform(chance.severity_min, 1)))
    return found


def with_troubles(plan: Plan, now_us: int) -> Plan:
    """The plan with an illness and a stuck tag under way, and a barn whose fans stopped an hour ago.

    One more cow is in heat, and another will calve in two hours. A calm herd has a stressed cow instead.
    """
    hour_us = now_us // HOUR_US * HOUR_US
    script = [
        (Trouble.ILLNESS, plan.animals - 3, -30, 40, 0.9),
        (Trouble.STUCK_TAG, plan.animals - 1, -9, 24, 0.9),
        (Trouble.VENTILATION, plan.barns - 1, -1, 3, 0.9),
    ]
    if plan.calm:
        script += [(Trouble.STRESS, plan.animals - 2, -16, 20, 0.9)]
    else:
        script += [
            (Trouble.ESTRUS, plan.animals - 4, -13, 5, 1.3),
            (Trouble.CALVING, plan.animals - 5, -22, 2, 1.3),
        ]
    scripted = (
        Episode(trouble, subject, hour_us + first_h * HOUR_US, hour_us + last_h * HOUR_US, severity)
        for trouble, subject, first_h, last_h, severity in script
    )
    return replace(plan, scripted=tuple(scripted))


def strength(plan: Plan, trouble: Trouble, time_us: Ints) -> NDArray[np.float64]:
    """`[subject, time]`, from 0 to 1. A sensor fails at once; the rest builds up and fades."""
    levels = np.zeros((_subjects(plan, trouble), len(time_us)))
    if len(time_us) and (found := episodes(plan, int(time_us.min()), int(time_us.max()) + 1, trouble)):
        subject, start_us, end_us = np.array([(e.subject, e.start_us, e.end_us) for e in found]).T[..., None]
        depth_us = np.minimum(time_us + 1 - start_us, end_us - time_us)
        ramp_us = 1 if trouble in (Trouble.SILENT_TAG, Trouble.STUCK_TAG) else (end_us - start_us) / 6
        severity = np.array([[episode.severity] for episode in found])
        for row, level in zip(subject[:, 0], severity * (depth_us / ramp_us).clip(0, 1), strict=True):
            np.maximum(levels[row], level, out=levels[row])
    return levels
