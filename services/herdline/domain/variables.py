"""Variables as people read them: a name, a unit and a sensible precision."""

from dataclasses import dataclass
from typing import Any

from herdline.domain.kinds import STORED


@dataclass(frozen=True)
class Variable:
    label: str
    unit: str = ""
    decimals: int = 0
    signed: bool = False
    short: str = ""
    """For a narrow column, where the label is too long."""
    scale: float = 1
    shift: float = 0
    """A stored value, times `scale` plus `shift`, is in `unit`. See `Units.variable`."""

    @property
    def heading(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label

    def convert(self, value: Any) -> Any:
        """A stored number, array or Polars column, in `unit`."""
        return value if self.scale == 1 else value * self.scale + self.shift

    def to_stored(self, value: float) -> float:
        return (value - self.shift) / self.scale

    def number(self, value: float) -> str:
        rounded = round(self.convert(value), self.decimals)
        return f"{rounded or 0:{'+' if self.signed and rounded else ''},.{self.decimals}f}"

    def amount(self, value: float) -> str:
        return f"{self.number(value)}{'' if self.unit in ('%', '') else ' '}{self.unit}"


_VARIABLES = {
    **{
        number.variable: Variable(number.label, number.unit, number.decimals, short=number.short)
        for kind in STORED.values()
        for number in kind.numbers
        if number.label
    },
    "rumination_change_pct": Variable("Rumination vs usual", "%", signed=True, short="vs usual"),
    "feeding_change_pct": Variable("Feeding vs usual", "%", signed=True, short="vs usual"),
    "weight_change_kg": Variable("Weight change in 7 days", "kg", 1, signed=True, short="in 7 days"),
    "thi": Variable("THI"),
    "days_in_milk": Variable("Days in milk"),
    "days_to_due": Variable("Days to due"),
}


def variable(name: str) -> Variable:
    return _VARIABLES.get(name) or Variable(name.replace("_", " ").capitalize(), decimals=2)


def duration(minutes: float) -> str:
    if minutes < 1:
        return f"{round(minutes * 60)} s"
    hours, rest = divmod(round(minutes), 60)
    return " ".join(f"{count} {unit}" for count, unit in ((hours, "h"), (rest, "min")) if count)


def sentence(text: str) -> str:
    """An error's message, which starts in lower case and has no full stop, as a sentence."""
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?")) else ".")
