"""What accounts for an animal's odd behavior other than illness."""

import numpy as np

from herdline.alerts.context import Context
from herdline.alerts.evidence import HOLDS, Bools
from herdline.domain.time import DAY_US

RECOVERY_US = 2 * DAY_US
"""After giving birth, so long passes before she eats and ruminates like others."""


def just_calved(context: Context) -> Bools:
    return context.life.calved_us > context.now_us - RECOVERY_US


def in_heat_or_calving(context: Context) -> Bools:
    """`[animal]`: by a rule, by an alert of the last day, or by the farm's own log."""

    def work_out() -> Bools:
        heat = context.holds("estrus", HOLDS) | (context.life.heat_us > context.now_us - DAY_US)
        for alert in context.record.heats():
            heat[alert.animal_id] |= context.now_us - DAY_US < alert.opened_us <= context.now_us
        return heat | context.holds("calving", 1) | just_calved(context)

    return context.keep("in heat or calving", work_out)


def unless(explained: Bools, strength: np.ndarray) -> np.ndarray:
    """An explained sign counts as absent, so that an illness which began earlier is not cleared at once."""
    return np.where(explained, 0 * strength, strength)
