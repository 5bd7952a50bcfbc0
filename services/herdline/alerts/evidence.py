"""What a rule finds at one moment, for every animal or barn at once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from herdline.domain.farm import Subject
from herdline.domain.time import Ints
from herdline.features.measures import Floats

Bools = NDArray[np.bool_]

HOLDS = 0.6
"""A sign opens at strength 1 and lasts down to this, so that it does not flicker."""


class Finding(NamedTuple):
    title: str
    reason: str
    onset_us: int = 0
    inseminate_us: tuple[int, int] | None = None


@dataclass(frozen=True)
class Evidence:
    """Arrays are by the subject's id."""

    subject: Subject
    strength: Floats
    """1 is the rule's threshold. NaN where nothing is known, which neither opens nor clears."""
    describe: Callable[[int], Finding]
    may_open: Bools | bool = True
    ended: Bools | None = None
    """Where something else accounts for it, so that it ends at once."""
    animals: Ints | None = None
    """For a barn: how many of its animals show it."""
    foreseen: Bools | None = None
    """Where it is only forecast."""
    rule: str = ""
    """Filled in by the context."""

    @cached_property
    def finding(self) -> Callable[[int], Finding]:
        """`describe`, once for each subject."""
        return cache(self.describe)

    @cached_property
    def opens(self) -> Bools:
        return (self.strength >= 1) & self.may_open
