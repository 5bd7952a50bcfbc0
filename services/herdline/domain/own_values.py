"""The variables that a farm declares for itself. They are kept among its settings, under `DECLARED`."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.kind import Kind, Number

DECLARED = "declared"
VALUE_MAX = 1e12
_NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
_CHARS_MAX = {"name": 40, "unit": 20, "label": 60}


class Type(StrEnum):
    AMOUNT = "amount"
    """A step's readings add up, as liters of water do."""
    LEVEL = "level"
    """A step's readings are averaged, as temperatures are."""


@dataclass(frozen=True)
class OwnVariable:
    name: str
    subject: Subject
    type: Type
    low: float
    high: float
    unit: str = ""
    label: str = ""

    @property
    def number(self) -> Number:
        """As a column of a file."""
        return Number(self.name, self.low, self.high, unit=self.unit)

    def check(self) -> None:
        for field, most in _CHARS_MAX.items():
            if len(text := getattr(self, field)) > most or not text.isprintable():
                raise InvalidError(f"a variable's {field} is one line of {most} characters at most")
        if not _NAME.fullmatch(self.name):
            raise InvalidError(
                f"{self.name!r} is not a variable's name: use lowercase letters, digits and single underscores,"
                " as in methane_g"
            )
        if not all(math.isfinite(end) and abs(end) <= VALUE_MAX for end in (self.low, self.high)):
            raise InvalidError(f"low and high must be between {-VALUE_MAX:g} and {VALUE_MAX:g}")
        if self.low >= self.high:
            raise InvalidError("low must be less than high")
        if self.type is Type.AMOUNT and self.low < 0:
            raise InvalidError("an amount cannot be negative: raise low to 0, or declare a level")


def own_variables(settings: Mapping[str, Any], subject: Subject | None = None) -> dict[str, OwnVariable]:
    """By name, in order: all that a farm has declared, or those of animals or of barns."""
    return {
        name: OwnVariable(**stored | {"subject": Subject(stored["subject"]), "type": Type(stored["type"])})
        for name, stored in sorted(settings.get(DECLARED, {}).get("variables", {}).items())
        if subject in (None, stored["subject"])
    }


def with_declared(settings: Mapping[str, Any], part: str, name: str, value: Any) -> dict[str, Any]:
    """The settings with one entry of "variables" or "features" replaced or, if `value` is empty, removed."""

    def put(into: Mapping[str, Any], key: str, item: Any) -> dict[str, Any]:
        return {**into, key: item} if item else {other: kept for other, kept in into.items() if other != key}

    declared = settings.get(DECLARED, {})
    return put(settings, DECLARED, put(declared, part, put(declared.get(part, {}), name, value)))


def values_kind(subject: Subject, has_period: bool) -> Kind:
    """A row holds one value of one variable, so that a declaration needs no new column or message."""
    return Kind(
        f"{subject}_values",
        (subject,),
        (Number("value", -VALUE_MAX, VALUE_MAX, marks=False),),
        texts=("variable",),
        has_period=has_period,
        required=("variable", "value"),
    )
