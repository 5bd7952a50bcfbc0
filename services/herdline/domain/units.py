"""The units that a farm's people read. Storage, rules and the API are always metric."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum

import polars as pl

from herdline.domain.variables import Variable, variable


@dataclass(frozen=True)
class _Conversion:
    """A metric number, times `scale` plus `shift`, is in `unit`."""

    metric: str
    metric_ending: str
    unit: str
    ending: str
    scale: float
    shift: float = 0


_TO_US = {
    conversion.metric: conversion
    for conversion in (
        _Conversion("kg", "_kg", "lb", "_lb", 1 / 0.45359237),
        _Conversion("L", "_l", "gal", "_gal", 1 / 3.785411784),
        _Conversion("°C", "_c", "°F", "_f", 1.8, 32),
        _Conversion("m/s", "_ms", "mph", "_mph", 1 / 0.44704),
        _Conversion("mm", "_mm", "in", "_in", 1 / 25.4),
    )
}
_NUMBER = r"(?<![\w.,])[-+]?\d+(?:,\d{3})*(?:\.\d+)?"
# An amount, or a bare number that is compared with one, as in "39.9 °C, against the usual 38.5."
_AMOUNT = re.compile(
    rf"(?P<number>{_NUMBER}) (?P<unit>{'|'.join(_TO_US)})(?![\w/])(?=(?P<difference> (above|below))?)"
    rf"|(?:(?<=the usual )|(?<=the limit is ))(?P<bare>{_NUMBER})(?=[.,;]?$|[.,;] )"
    r"|\. "
)


class Units(StrEnum):
    METRIC = "metric"
    US = "us"
    """Pounds, US gallons and °F."""

    @classmethod
    def of(cls, setting: str | None) -> "Units":
        """From a farm's `units` setting, which may be unset."""
        return cls(setting or cls.METRIC)

    def variable(self, name: str) -> Variable:
        """Its `number`, `amount` and `convert` take metric values, and give them in these units."""
        return self.convert(variable(name))

    def convert(self, metric: Variable, difference: bool = False) -> Variable:
        if not (to := self is Units.US and _TO_US.get(metric.unit)):
            return metric
        shift = 0 if difference or metric.signed else to.shift
        return replace(metric, unit=to.unit, scale=to.scale, shift=shift)

    def column(self, name: str) -> str:
        """A column's name in these units, which an import understands: weight_lb for weight_kg."""
        to = self is Units.US and _TO_US.get(variable(name).unit)
        return name.removesuffix(to.metric_ending) + to.ending if to else name

    def table(self, metric: pl.DataFrame) -> pl.DataFrame:
        """With its variables' columns converted and renamed."""
        names = {name: own for name in metric.columns if (own := self.column(name)) != name}
        return metric.with_columns(self.variable(n).convert(pl.col(n)).round(2) for n in names).rename(names)

    def text(self, metric: str) -> str:
        """A sentence that Herdline wrote, such as an alert's reason, in these units. Not for a person's note."""
        if self is Units.METRIC:
            return metric
        last: _Conversion | None = None

        def convert(found: re.Match[str]) -> str:
            nonlocal last
            if found["number"]:
                last = _TO_US[found["unit"]]
                return f"{_converted(found['number'], last, bool(found['difference']))} {last.unit}"
            if found["bare"] and last:
                return _converted(found["bare"], last, False)
            last = None
            return found[0]

        return _AMOUNT.sub(convert, metric)


def _converted(number: str, to: _Conversion, difference: bool) -> str:
    """With as many decimals as it came with, and more in a unit that is much larger."""
    decimals = max(len(number.partition(".")[2]), 2 if to.scale < 0.1 else 1 if to.scale < 1 else 0)
    shown = Variable("", "", decimals, number[0] == "+", scale=to.scale, shift=0 if difference else to.shift)
    return shown.number(float(number.replace(",", "")))
