"""What a simulated farm is like, and its randomness."""

import zlib
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from herdline.domain.time import Ints


class Trouble(StrEnum):
    """Whatever on a simulated farm deserves an alert."""

    ILLNESS = "illness"
    """Less feeding, rumination and water; more rest; a fever; lost weight."""
    STRESS = "stress"
    """Restless at the wrong hours: the daily rhythm flattens and shifts."""
    LAMENESS = "lameness"
    """For weeks: fewer steps, less feeding and more lying."""
    MASTITIS = "mastitis"
    """Less milk, of higher conductivity."""
    ESTRUS = "estrus"
    CALVING = "calving"
    """The last day before a birth."""
    SILENT_TAG = "silent_tag"
    STUCK_TAG = "stuck_tag"
    VENTILATION = "ventilation"
    """A barn's fans stop."""


@dataclass(frozen=True)
class Episode:
    trouble: Trouble
    subject: int
    """The index of an animal, or of a barn for ventilation."""
    start_us: int
    end_us: int
    severity: float
    """Chance brings none above 1."""


@dataclass(frozen=True)
class Plan:
    """Every reading is a function of the plan and its own time, so ranges can be asked for in any order."""

    seed: int = 0
    animals: int = 40
    barns: int = 2
    timezone: str = "UTC"
    episodes_per_100_animal_days: float = 1.0
    faults_per_100_animal_days: float = 0.3
    barn_episodes_per_100_days: float = 4.0
    scripted: tuple[Episode, ...] = ()
    """Episodes beside those that chance brings. A heat or a calving shifts the cow's whole life to fit it."""
    calm: bool = False
    """Cows far more regular than real ones, for a test that plants one change. They stay in mid-lactation with no
    life events, lameness or mastitis, and send no milk, lying or battery readings."""
    irregularity: float = 1.0
    """How much cows that are not calm stray from their habits, where 1 is as much as recorded herds do."""

    def random(self, purpose: str, *numbers: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode()), *numbers])

    def noise(self, purpose: str, steps: Ints, width: int) -> NDArray[np.float64]:
        """`[width, step]` of standard normal values, the same for a step whichever range holds it."""
        rows = [self.random(purpose, step).standard_normal(width) for step in steps.tolist()]
        return np.reshape(rows, (len(steps), width)).T

    def drift(self, purpose: str, time: NDArray[np.float64], width: int) -> NDArray[np.float64]:
        """`[width, time]` of noise that changes smoothly from one whole number of `time` to the next."""
        knots, at = np.unique(np.floor(time).astype(np.int64), return_inverse=True)
        weight = (1 - np.cos(np.pi * (time % 1))) / 2
        before, after = (self.noise(purpose, knots + ahead, width)[:, at] for ahead in (0, 1))
        return before * (1 - weight) + after * weight

    def trait(self, name: str) -> NDArray[np.float64]:
        """`[animal, 1]`: a standard normal value that an animal keeps for life."""
        return self.random(name).standard_normal((self.animals, 1))

    @property
    def animal_names(self) -> list[str]:
        return [f"cow-{number:04}" for number in range(1, self.animals + 1)]

    @property
    def barn_names(self) -> list[str]:
        return [f"barn-{number}" for number in range(1, self.barns + 1)]

    @property
    def barn_of(self) -> Ints:
        return np.arange(self.animals) % self.barns
