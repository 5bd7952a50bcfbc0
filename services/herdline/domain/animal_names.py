"""An animal answers to its name, its electronic tag, and any other id that it was given."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np

from herdline.domain.farm import Subject
from herdline.domain.herd import Names
from herdline.domain.time import Ints


class AnimalNames(Names):
    def __init__(
        self, names: Iterable[str], eids: Iterable[str | None], other_ids: Mapping[str, int]
    ) -> None:
        super().__init__(Subject.ANIMAL, names)
        tagged = [(eid, number) for number, eid in enumerate(eids, 1) if eid]
        wearers = Counter(eid for eid, _ in tagged)
        self.tags = {eid: number for eid, number in tagged if wearers[eid] == 1}
        """A tag on two records stands for neither: a guess could give readings to the wrong animal."""
        self.other_ids = other_ids
        self.ids = {**self.tags, **self.ids, **other_ids}

    def all(self) -> Ints:
        return self._distinct

    @cached_property
    def _distinct(self) -> Ints:
        """Without those whose name turned out to be another animal's id."""
        numbers = np.arange(1, len(self))
        if self.other_ids:
            numbers = numbers[[self.ids[name] for name in self.texts[1:]] == numbers]
        numbers.flags.writeable = False
        return numbers
