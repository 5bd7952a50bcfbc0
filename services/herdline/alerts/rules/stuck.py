"""A tag that repeats one report. One that reports no movement at all may be on a down animal, and is not this."""

from collections.abc import Iterator

from herdline.alerts import faults
from herdline.alerts.context import Context
from herdline.alerts.evidence import Evidence
from herdline.alerts.rule import Knob, Rule
from herdline.domain.alerts import AlertKind


def judge(context: Context) -> Iterator[Evidence]:
    tags = context.tags
    # One thermometer can truly read the same for some hours.
    needed_h = context.choices.hours("stuck") * (1 if len(tags.seen) > 1 else 2)
    yield faults.stuck(context, faults.tags_heard(context), tags.repeated, needed_h, tags.current)


RULE = Rule(
    "stuck",
    "Stuck tag",
    AlertKind.SENSOR,
    "An animal's tag sends the same values for `hours`, and three times at least.",
    judge,
    hours=Knob(6, 3, 24),
    mild=True,
)
