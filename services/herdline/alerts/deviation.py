"""How far each animal is from her usual, once her herd mates' move is allowed for, and how to say so."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from herdline.alerts.arrays import ratio
from herdline.alerts.context import Context
from herdline.alerts.tags import TEMP
from herdline.alerts.window import Question, Scale, Window, spread, window
from herdline.domain.variables import variable
from herdline.features.measures import Floats

_LABELS = {
    "feeding_min": "Feeding time",
    "active_min": "Active time",
    "resting_min": "Resting time",
    "lying_min": "Lying time",
    "steps": "The step count",
    "lying_bouts": "The count of lying bouts",
    "activity_index": "Activity",
}
_WORTH_A_WORD = 0.1


@dataclass(frozen=True)
class Deviation:
    """Arrays are `[animal]`. Strengths are NaN where she has no usual that holds today."""

    context: Context
    question: Question
    window: Window
    shared: Floats
    """The median miss of her herd mates."""
    spread: Floats

    def alone(self, direction: int) -> Floats:
        """What is left of a move up (1) or down (-1) after her herd mates'."""
        shared = (direction * self.shared).clip(0)
        if direction > 0 and self.question.scale is Scale.LOG:
            # An animal in heat stirs up her mates, so their rise counts against hers only beyond one spread.
            shared = shared * (shared / self.spread.min() - 1).clip(0, 1)
        return direction * self.window.miss - shared

    @cached_property
    def rise(self) -> Floats:
        """In standard deviations."""
        return self.alone(1) / self.spread

    @cached_property
    def fall(self) -> Floats:
        return self.alone(-1) / self.spread

    @cached_property
    def change(self) -> Floats:
        """As a share of her usual: -0.3 is 30% less."""
        return ratio(self.window.seen, self.window.expected) - 1

    @cached_property
    def _mates_change(self) -> Floats:
        return self.context.mates_median(self.change)

    def sentence(self, animal: int) -> str:
        own, context = self.window, self.context
        stated = statement(context, self.question.name, own, animal)
        if self.question.scale is Scale.DEGREES:
            return f"{stated}, against the usual {own.expected[animal]:.1f}."
        change, mates = self.change[animal], self._mates_change[animal]
        usual = f"the usual {own.expected[animal] * own.known[animal]:,.{_decimals(self.question.name)}f}"
        against = f"{share(change)} {usual}" if np.isfinite(change) else f"against {usual}"
        also = f" Herd mates are {share(mates)} theirs." * bool(abs(mates) >= _WORTH_A_WORD)
        return f"{stated}, {against}.{also}"


def deviation(context: Context, name: str, hours: float, scale: Scale, any_usual: bool = False) -> Deviation:
    question = Question(name, round(hours), scale, any_usual)

    def work_out() -> Deviation:
        own = window(question, context.tags, context.baseline.usual(name))
        # Her usual temperature holds through any change.
        shared = (
            np.nan_to_num(context.barn_median(own.miss)) if name == TEMP else context.mates_median(own.miss)
        )
        return Deviation(context, question, own, shared, spread(question, context.baseline))

    return context.keep(question, work_out)


def statement(context: Context, name: str, own: Window, animal: int) -> str:
    """As in "Rumination was 289 min in the 24 h to 07:00 on 2 Jan"."""
    known, hours, about = own.known[animal], own.hours[animal], variable(name)
    until = f"the {hours} h to {context.hour_began(own.end[animal])}"
    if about.unit == "°C":
        return f"{label(name)} averaged {about.amount(own.seen[animal])} in {until}"
    amount = f"{own.seen[animal] * known:,.0f}{' min' * name.endswith('_min')}"
    return f"{label(name)} was {amount} in {f'{known} of ' * bool(known < hours)}{until}"


def label(name: str) -> str:
    return _LABELS.get(name) or variable(name).label


def share(change: float) -> str:
    return f"{abs(change):.0%} {'below' if change < 0 else 'above'}"


def _decimals(name: str) -> int:
    return int(name == "lying_bouts")
