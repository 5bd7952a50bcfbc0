"""A tag or collar that was reporting, and has stopped."""

from collections.abc import Iterator
from dataclasses import replace

from herdline.alerts import faults
from herdline.alerts.context import Context
from herdline.alerts.evidence import Evidence
from herdline.alerts.rule import Knob, Rule
from herdline.domain.alerts import AlertKind
from herdline.domain.herd import NOBODY
from herdline.domain.time import HOUR_US


def judge(context: Context) -> Iterator[Evidence]:
    silence = faults.silent(context, "silent", faults.tags_heard(context))
    # An animal that has just come back was not silent, but away.
    then_us = context.now_us - round(context.choices.hours("silent") * HOUR_US)
    was_here = context.data.herd.barn_of(context.animals, then_us) != NOBODY
    yield replace(silence, may_open=was_here & silence.may_open)


RULE = Rule(
    "silent",
    "Silent tag",
    AlertKind.SENSOR,
    "An animal's tag or collar sends nothing for `hours`, beyond its period if that is over an hour.",
    judge,
    hours=Knob(6, 2, 72),
    mild=True,
)
