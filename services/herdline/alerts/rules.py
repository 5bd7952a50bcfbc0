"""The rules, their defaults for each species, and a farm's own values."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from herdline.domain.alerts import AlertKind, Choice
from herdline.domain.errors import InvalidError, NotFoundError
from herdline.domain.herd import Herd
from herdline.domain.time import Ints
from herdline.features.measures import Floats

_SPECIES = {
    "cattle": ("cattle", "cow", "bovine", "dairy", "beef", "bull", "heifer", "steer"),
    "sheep": ("sheep", "ewe", "ram", "lamb", "ovine"),
    "goat": ("goat", "caprine"),
    "pig": ("pig", "swine", "sow", "porcine", "hog"),
    "rabbit": ("rabbit",),
}
_SPECIES_OF = {word + s: species for species, words in _SPECIES.items() for word in words for s in ("", "s")}
_THI = {"sheep": 78, "goat": 80, "pig": 75, "rabbit": 78}


@dataclass(frozen=True)
class Knob:
    """A number that a farm may change. The default is for cattle, and for a species that is not listed."""

    default: float
    low: float
    high: float
    unit: str = "h"
    by_species: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Rule:
    name: str
    kind: AlertKind
    description: str
    threshold: Knob | None = None
    hours: Knob | None = None
    urgent_at: float = 0
    """The strength at which it is urgent; 0 for never."""
    mild: bool = False
    """In one animal it is a notice rather than a warning."""

    def check(self, choice: Choice) -> None:
        for name in ("threshold", "hours"):
            value, knob = getattr(choice, name), getattr(self, name)
            if value is not None and knob is None:
                raise InvalidError(f"the {self.name} rule has no {name}")
            if value is not None and not knob.low <= value <= knob.high:
                raise InvalidError(f"{self.name}: {name} must be between {knob.low:g} and {knob.high:g}")


def _deviations(default: float) -> Knob:
    return Knob(default, 2, 20, "standard deviations")


def _limit(name: str, kind: AlertKind, label: str, threshold: Knob, hours: float) -> Rule:
    description = f"{label} is at `threshold` or more for `hours`, or is forecast to be."
    return Rule(name, kind, description, threshold, Knob(hours, 0, 6), urgent_at=2)


def _too_little(name: str, label: str) -> Rule:
    description = f"{label} over `hours`, or twice that, is `threshold` below the animal's forecast."
    return Rule(name, _HEALTH, description, _deviations(4.5), Knob(12, 4, 24), urgent_at=2)


def _fault(name: str, description: str, hours: Knob) -> Rule:
    return Rule(name, AlertKind.SENSOR, description, hours=hours, mild=True)


_HEALTH = AlertKind.HEALTH
_ALL = (
    _too_little("rumination", "Rumination"),
    _too_little("feeding", "Feeding time"),
    Rule(
        "body_temp",
        _HEALTH,
        "Body temperature over `hours` is `threshold` above the animal's forecast, or twice that below.",
        Knob(0.6, 0.2, 5, "°C", {"sheep": 0.7, "goat": 0.7, "pig": 0.8, "rabbit": 0.8}),
        Knob(3, 1, 24),
        urgent_at=2,
    ),
    Rule(
        "fever",
        _HEALTH,
        "An animal that has no forecast yet is at `threshold` or more over `hours`.",
        Knob(39.8, 37, 44, "°C", {"sheep": 40.3, "goat": 40.5, "pig": 40.3, "rabbit": 40.5}),
        Knob(3, 1, 24),
        urgent_at=2,
    ),
    Rule(
        "stress",
        _HEALTH,
        "Stress has been high or is forecast to be, and behavior over `hours` is `threshold` off its daily rhythm.",
        _deviations(5),
        Knob(12, 3, 24),
        mild=True,
    ),
    Rule("water", _HEALTH, "A day's water intake is `threshold` below usual.", Knob(35, 5, 95, "%")),
    Rule(
        "weight",
        _HEALTH,
        "Two weighings in a row are `threshold` below the animal's earlier weight.",
        Knob(4, 1, 24, "%", {"sheep": 6, "goat": 6, "pig": 5, "rabbit": 8}),
        mild=True,
    ),
    Rule(
        "herd",
        _HEALTH,
        "`threshold` of a barn's animals feed, ruminate or drink less than forecast, or are warmer.",
        Knob(50, 10, 100, "%"),
    ),
    Rule(
        "outbreak",
        _HEALTH,
        "`threshold` of a barn's animals show signs of their own. One alert for the barn stands for theirs.",
        Knob(25, 5, 100, "%"),
        urgent_at=1,
    ),
    _limit("heat", AlertKind.HEAT, "THI", Knob(72, 60, 100, "THI", _THI), 0.5),
    _limit("co2", AlertKind.AIR, "CO2", Knob(2500, 600, 20_000, "ppm", {"pig": 3000}), 0.3),
    _limit("nh3", AlertKind.AIR, "Ammonia", Knob(20, 2, 200, "ppm"), 0.3),
    Rule(
        "mating",
        AlertKind.MATING,
        "A collar shows a bout of mating or mounting of `threshold`. The alert lasts `hours` after the last.",
        Knob(3, 2, 60, "s", {"sheep": 2, "goat": 2, "rabbit": 2, "pig": 10}),
        Knob(12, 1, 24),
        mild=True,
    ),
    _fault("silent", "An animal's tag or collar sends nothing for `hours`.", Knob(6, 2, 72)),
    _fault("stuck", "An animal's tag sends the same values for `hours`.", Knob(6, 3, 24)),
    Rule(
        "outage",
        AlertKind.SENSOR,
        "`threshold` of a barn's tags are silent or stuck. One alert for the barn stands for theirs.",
        Knob(25, 5, 100, "%"),
    ),
    _fault("barn_silent", "A barn's climate sensors send nothing for `hours`.", Knob(2, 0.5, 24)),
    _fault("barn_stuck", "A barn's climate readings stay the same for `hours`.", Knob(6, 1, 24)),
)
RULES = {rule.name: rule for rule in _ALL}


def rule_named(name: str) -> Rule:
    if name not in RULES:
        raise NotFoundError(f"there is no rule {name!r}: choose from {', '.join(RULES)}")
    return RULES[name]


class Rules:
    """The rules as they apply to one farm."""

    def __init__(self, herd: Herd, choices: Mapping[str, Choice]) -> None:
        self.choices = choices
        named = herd.animals["species"].cast(pl.String).str.to_lowercase()
        order = {word: list(_SPECIES).index(species) for word, species in _SPECIES_OF.items()}
        species = named.replace_strict(order, default=-1, return_dtype=pl.Int64).fill_null(-1).to_numpy()
        self._most_common = int(np.bincount(species[species >= 0], minlength=1).argmax())
        self._species = np.where(species >= 0, species, self._most_common)

    def enabled(self, name: str) -> bool:
        return self._choice(name).enabled is not False

    def hours(self, name: str) -> float:
        chosen, knob = self._choice(name).hours, RULES[name].hours
        assert knob is not None
        return knob.default if chosen is None else chosen

    def threshold(self, name: str) -> float:
        """For the farm's most common species."""
        return float(self._by_species(name)[self._most_common])

    def thresholds(self, name: str) -> Floats:
        """`[animal]`, by id."""
        return self._by_species(name)[self._species]

    def barn_thresholds(self, name: str, barn_of: Ints, barns: int) -> Floats:
        """`[barn]`, by id: that of the most sensitive species in each."""
        lowest, housed = np.full(barns, np.inf), barn_of > 0
        np.minimum.at(lowest, barn_of[housed], self.thresholds(name)[housed])
        return np.where(np.isinf(lowest), self.threshold(name), lowest)

    def _by_species(self, name: str) -> Floats:
        chosen, knob = self._choice(name).threshold, RULES[name].threshold
        assert knob is not None
        defaults = [knob.by_species.get(species, knob.default) for species in _SPECIES]
        return np.array(defaults if chosen is None else [chosen] * len(defaults), float)

    def _choice(self, name: str) -> Choice:
        return self.choices.get(name, Choice())
