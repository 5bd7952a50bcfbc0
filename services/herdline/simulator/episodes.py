"""What goes wrong on a simulated farm. It is the truth against which detection is measured."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from herdline.domain.time import DAY_US, HOUR_US, Ints
from herdline.simulator.plan import Episode, Plan, Trouble

_DAYS_MAX = 4


def episodes(plan: Plan, start_us: int, end_us: int) -> list[Episode]:
    """Those that overlap a range."""
    chances = {
        Trouble.ILLNESS: (plan.animals, 0.6 * plan.episodes_per_100_animal_days, 30, 72),
        Trouble.STRESS: (plan.animals, 0.4 * plan.episodes_per_100_animal_days, 18, 40),
        Trouble.SILENT_TAG: (plan.animals, 0.6 * plan.faults_per_100_animal_days, 8, 48),
        Trouble.STUCK_TAG: (plan.animals, 0.4 * plan.faults_per_100_animal_days, 10, 48),
        Trouble.VENTILATION: (plan.barns, plan.barn_episodes_per_100_days, 3, 8),
    }
    found = list(plan.scripted)
    for day in range(start_us // DAY_US - _DAYS_MAX, end_us // DAY_US + 1):
        for trouble, (subjects, per_100_days, hours_min, hours_max) in chances.items():
            random = plan.random(trouble, day)
            for subject in np.flatnonzero(random.random(subjects) < per_100_days / 100).tolist():
                begins_us = day * DAY_US + int(random.integers(24)) * HOUR_US
                ends_us = begins_us + int(random.integers(hours_min, hours_max + 1)) * HOUR_US
                found.append(Episode(trouble, subject, begins_us, ends_us, random.uniform(0.6, 1)))
    return [episode for episode in found if episode.start_us < end_us and episode.end_us > start_us]


def with_troubles(plan: Plan, now_us: int) -> Plan:
    """The plan with an illness, a stress and a stuck tag under way, and a barn whose fans stopped an hour ago."""
    hour_us = now_us // HOUR_US * HOUR_US
    script = (
        (Trouble.ILLNESS, plan.animals - 3, -30, 40),
        (Trouble.STRESS, plan.animals - 2, -16, 20),
        (Trouble.STUCK_TAG, plan.animals - 1, -9, 24),
        (Trouble.VENTILATION, plan.barns - 1, -1, 3),
    )
    scripted = (
        Episode(trouble, subject, hour_us + first_h * HOUR_US, hour_us + last_h * HOUR_US, 0.9)
        for trouble, subject, first_h, last_h in script
    )
    return replace(plan, scripted=tuple(scripted))


def strength(plan: Plan, trouble: Trouble, time_us: Ints) -> NDArray[np.float64]:
    """`[subject, time]`, from 0 to 1. A sensor fails at once; the rest builds up and fades."""
    levels = np.zeros((plan.barns if trouble is Trouble.VENTILATION else plan.animals, len(time_us)))
    for episode in episodes(plan, int(time_us.min()), int(time_us.max()) + 1) if len(time_us) else ():
        if episode.trouble is trouble:
            depth_us = np.minimum(time_us + 1 - episode.start_us, episode.end_us - time_us)
            sudden = trouble in (Trouble.SILENT_TAG, Trouble.STUCK_TAG)
            ramp_us = 1 if sudden else (episode.end_us - episode.start_us) / 6
            level = episode.severity * (depth_us / ramp_us).clip(0, 1)
            levels[episode.subject] = np.maximum(levels[episode.subject], level)
    return levels
