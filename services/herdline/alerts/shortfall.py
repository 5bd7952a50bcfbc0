"""Rules for too little time spent on something."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from herdline.alerts import causes, together
from herdline.alerts.arrays import strongest
from herdline.alerts.context import Context
from herdline.alerts.deviation import deviation, label
from herdline.alerts.evidence import Bools, Evidence, Finding
from herdline.alerts.rule import Knob, Needs, Rule, deviations
from herdline.alerts.window import Scale
from herdline.domain.alerts import AlertKind
from herdline.domain.farm import Subject
from herdline.features.life import Stage


def too_little(rule: str, name: str) -> Rule:
    return Rule(
        rule,
        rule.capitalize(),
        AlertKind.HEALTH,
        f"{label(name)} over `hours`, or twice that, is `threshold` below the animal's usual.",
        partial(_judge, rule, name),
        deviations(4.5),
        Knob(12, 4, 24),
        Needs((name,)),
        urgent_at=2,
    )


def _judge(rule: str, name: str, context: Context) -> Iterator[Evidence]:
    """A sharp fall shows in the rule's window, a slow one in twice that, and a whole barn's in half."""
    if name not in context.tags.seen:
        return
    hours = round(context.choices.hours(rule))
    half, *whole = (deviation(context, name, h, Scale.ROOT) for h in (max(hours // 2, 2), hours, 2 * hours))
    falls = np.stack([one.fall for one in whole])

    def describe(animal: int) -> Finding:
        reason = whole[strongest(falls, animal)].sentence(animal)
        said_already = rule != "rumination" and context.holds("rumination", 1)[animal]
        if context.is_at(Stage.DUE)[animal] and not said_already:
            reason += (
                f" Her due date is {context.day(context.life.due_us[animal])}, so she may be giving birth."
            )
        return Finding(f"low {rule}", reason)

    def average_of(animals: Bools) -> str:
        own = half.window
        seen, expected = ((layer * own.known)[animals].mean() for layer in (own.seen, own.expected))
        until = context.when(context.hours.start_us(own.end[animals].max()))
        return (
            f"{seen:.0f} min in the {own.hours[animals].max()} h to {until}, against the usual {expected:.0f}"
        )

    strength = causes.unless(
        causes.in_heat_or_calving(context), np.fmax.reduce(falls) / context.thresholds(rule)
    )
    yield Evidence(Subject.ANIMAL, strength, describe, ended=causes.giving_birth(context))
    yield together.moved(
        context, -half.window.miss / half.spread, f"low {rule}", f"{label(name)} is low", average_of
    )
