"""An animal answers to its name, its electronic tag, and any other id that it was given."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property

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

    @cached_property
    def distinct(self) -> Ints:
        numbers = self.all()
        return numbers[[self.ids[name] for name in self.texts[1:]] == numbers] if self.other_ids else numbers


def listed(names: Names) -> Ints:
    """`Names.all`, without those whose name turned out to be another animal's id. They have no readings."""
    return names.distinct if isinstance(names, AnimalNames) else names.all()
