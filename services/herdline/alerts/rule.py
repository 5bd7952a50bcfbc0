"""What a rule declares. Each file in `rules/` exports one as `RULE`, and is found by its place."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from herdline.alerts import rules
from herdline.alerts.evidence import Evidence
from herdline.domain.alerts import AlertKind, Choice
from herdline.domain.errors import InvalidError, NotFoundError
from herdline.domain.farm import Subject

if TYPE_CHECKING:
    from herdline.alerts.context import Context

ANIMALS, BARNS, MATING = JOBS = ("alerts.animals", "alerts.barns", "alerts.mating")
"""The rules of one job are judged together: each hour, each ten minutes, and at each bout of mating."""


@dataclass(frozen=True)
class Knob:
    """A number that a farm may change. The default is for cattle, and for a species that is not listed."""

    default: float
    low: float
    high: float
    unit: str = "h"
    by_species: Mapping[str, float] = field(default_factory=dict)


def deviations(default: float) -> Knob:
    return Knob(default, 2, 20, "standard deviations")


@dataclass(frozen=True)
class Needs:
    """A rule finds nothing on a farm that sends none of these variables."""

    variables: tuple[str, ...]
    subjects: tuple[Subject, ...] = (Subject.ANIMAL,)
    due_dates: bool = False


@dataclass(frozen=True)
class Rule:
    name: str
    title: str
    kind: AlertKind
    description: str
    judge: Callable[["Context"], Iterable[Evidence]]
    """At most one piece of evidence for animals, and one for barns."""
    threshold: Knob | None = None
    hours: Knob | None = None
    needs: Needs | None = None
    job: str = ANIMALS
    urgent_at: float = 0
    """The strength at which it is urgent; 0 for never."""
    mild: bool = False
    """In one animal it is a notice rather than a warning."""
    folds: bool = False
    """Its alert for a barn stands for that barn's animals' alerts of the same kind."""

    def check(self, choice: Choice) -> None:
        for name in ("threshold", "hours"):
            value, knob = getattr(choice, name), getattr(self, name)
            if value is not None and knob is None:
                raise InvalidError(f"the {self.name} rule has no {name}")
            if value is not None and not knob.low <= value <= knob.high:
                raise InvalidError(f"{self.name}: {name} must be between {knob.low:g} and {knob.high:g}")


@cache
def all_rules() -> dict[str, Rule]:
    """By name, in the order of their kinds."""
    modules = pkgutil.iter_modules(rules.__path__, f"{rules.__name__}.")
    found = [importlib.import_module(module.name).RULE for module in modules]
    return {rule.name: rule for rule in sorted(found, key=lambda rule: list(AlertKind).index(rule.kind))}


def rule_named(name: str) -> Rule:
    if name not in all_rules():
        raise NotFoundError(f"there is no rule {name!r}: choose from {', '.join(all_rules())}")
    return all_rules()[name]
