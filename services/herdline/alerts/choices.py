"""The rules as they apply on one farm: its own values, else the defaults for each animal's species."""

from collections.abc import Mapping

import numpy as np

from herdline.alerts.evidence import Bools
from herdline.alerts.rule import all_rules
from herdline.domain.alerts import Choice, Scope
from herdline.domain.herd import Herd
from herdline.domain.species import SPECIES, species_of
from herdline.domain.time import Ints
from herdline.features.life import STAGES
from herdline.features.measures import Floats

Chosen = Mapping[str, Mapping[Scope, Choice]]
"""By the rule's name."""


class Choices:
    """A stage's value comes before a barn's, and a barn's before the farm's."""

    def __init__(self, herd: Herd, chosen: Chosen) -> None:
        self.herd, self.chosen = herd, chosen
        self.species = species_of(herd)

    def of_farm(self, name: str) -> Choice:
        return self.chosen.get(name, {}).get(Scope(), Choice())

    def hours(self, name: str) -> float:
        chosen, knob = self.of_farm(name).hours, all_rules()[name].hours
        assert knob is not None
        return knob.default if chosen is None else chosen

    def threshold(self, name: str) -> float:
        """For the whole farm, and its most common species."""
        return float(self._by_species(name)[self.species[0]])

    def thresholds(self, name: str, barn_of: Ints, stage: Ints) -> Floats:
        """`[animal]`"""
        return self._scoped(name, "threshold", self._by_species(name)[self.species], barn_of, stage)

    def barn_thresholds(self, name: str, barn_of: Ints, stage: Ints, barns: int, sign: int) -> Floats:
        """`[barn]`: that of its most sensitive animal, who has the lowest, or with a `sign` of -1 the highest."""
        lowest, housed = np.full(barns, np.inf), barn_of > 0
        np.minimum.at(lowest, barn_of[housed], sign * self.thresholds(name, barn_of, stage)[housed])
        empty = self._scoped(name, "threshold", np.full(barns, self.threshold(name)), np.arange(barns), -1)
        return np.where(np.isinf(lowest), empty, sign * lowest)

    def enabled(self, name: str, barn_of: Ints, stage: Ints | int = -1) -> Bools:
        """For animals in these barns and at these stages, or with no stage for the barns themselves."""
        on_the_farm = np.full(len(barn_of), self.of_farm(name).enabled is not False)
        return self._scoped(name, "enabled", on_the_farm, barn_of, stage)

    def _by_species(self, name: str) -> Floats:
        chosen, knob = self.of_farm(name).threshold, all_rules()[name].threshold
        assert knob is not None
        defaults = [knob.by_species.get(species.name, knob.default) for species in SPECIES]
        return np.array(defaults if chosen is None else [chosen] * len(defaults), float)

    def _scoped(
        self, name: str, field: str, values: np.ndarray, barn_of: Ints, stage: Ints | int
    ) -> np.ndarray:
        for scope, choice in sorted(self.chosen.get(name, {}).items(), key=lambda pair: pair[0].stage):
            if scope != Scope() and (value := getattr(choice, field)) is not None:
                here = stage == STAGES.index(scope.stage) if scope.stage else barn_of == scope.barn_id
                values = np.where(here, value, values)
        return values
