"""A barn whose climate sensors were reporting, and have stopped."""

from collections.abc import Iterator

from herdline.alerts import faults
from herdline.alerts.context import Context
from herdline.alerts.evidence import Evidence
from herdline.alerts.rule import BARNS, Knob, Rule
from herdline.domain.alerts import AlertKind


def judge(context: Context) -> Iterator[Evidence]:
    if context.climate.measured.channels:
        yield faults.silent(context, "barn_silent", faults.barns_heard(context))


RULE = Rule(
    "barn_silent",
    "Silent barn sensor",
    AlertKind.SENSOR,
    "A barn's climate sensors send nothing for `hours`, beyond their period if that is over an hour.",
    judge,
    hours=Knob(2, 0.5, 24),
    job=BARNS,
    mild=True,
)
