"""A barn whose climate readings do not change."""

from collections.abc import Iterator

from herdline.alerts import faults
from herdline.alerts.context import Context
from herdline.alerts.evidence import Evidence
from herdline.alerts.rule import BARNS, Knob, Rule
from herdline.domain.alerts import AlertKind
from herdline.features.usual import repeats

_STEADY = ("light_lux", "air_speed_ms", "battery_pct")
"""Darkness and still air are steady by nature."""
_CURRENT_STEPS = 3 * 6


def judge(context: Context) -> Iterator[Evidence]:
    if lively := [at for at, name in enumerate(context.climate.measured.channels) if name not in _STEADY]:
        table, heard = faults.barn_readings(context), faults.barns_heard(context)
        repeated = repeats([table[:, :-1, at] for at in lively])
        needed_h = context.choices.hours("barn_stuck") * (1 if len(lively) > 1 else 2)
        yield faults.stuck(
            context, heard, repeated, needed_h, heard.step >= context.ten_minutes - _CURRENT_STEPS
        )


RULE = Rule(
    "barn_stuck",
    "Stuck barn sensor",
    AlertKind.SENSOR,
    "A barn's climate readings stay the same for `hours`.",
    judge,
    hours=Knob(6, 1, 24),
    job=BARNS,
    mild=True,
)
