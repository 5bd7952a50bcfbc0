"""What accounts for an animal's odd behavior other than illness."""

import numpy as np

from herdline.alerts.context import Context
from herdline.alerts.evidence import HOLDS, Bools
from herdline.domain.alerts import AlertKind
from herdline.domain.time import DAY_US, HOUR_US

RECOVERY_US = 2 * DAY_US
"""After giving birth, so long passes before she eats and ruminates like others."""
_AFTER_LABOR_US = 36 * HOUR_US


def giving_birth(context: Context) -> Bools:
    """`[animal]`: now, or in the last two days by the farm's log."""
    return context.holds("calving", 1) | (context.life.calved_us > context.now_us - RECOVERY_US)


def in_heat_or_calving(context: Context) -> Bools:
    """`[animal]`: by a rule, by a recent alert, or by the farm's own log. A birth at night is logged late."""

    def work_out() -> Bools:
        now_us = context.now_us
        found = (
            context.holds("estrus", HOLDS) | (context.life.heat_us > now_us - DAY_US) | giving_birth(context)
        )
        for alert in context.record.recent(AlertKind.ESTRUS):
            found[alert.animal_id] |= now_us - DAY_US < alert.opened_us <= now_us
        for alert in context.record.recent(AlertKind.CALVING):
            found[alert.animal_id] |= alert.opened_us <= now_us < alert.signs[0].seen_us + _AFTER_LABOR_US
        return found

    return context.keep("in heat or calving", work_out)


def unless(explained: Bools, strength: np.ndarray) -> np.ndarray:
    """An explained sign counts as absent, so that an illness which began earlier is not cleared at once."""
    return np.where(explained, 0 * strength, strength)
