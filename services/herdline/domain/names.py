"""What a farm's animals and barns are called, and the number that each has in arrays."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from herdline.domain.errors import NotFoundError
from herdline.domain.farm import Subject
from herdline.domain.ids import unpadded
from herdline.domain.time import Ints

NOBODY = -1
"""The subject of a reading whose device is not assigned, and the barn of an animal that is away."""


class Names:
    """The names of a farm's animals or barns, numbered from 1. Number 0 is the farm as a whole.

    A number is never used again: what was deleted keeps its place, with an empty name.
    """

    def __init__(self, subject: Subject, names: Iterable[str]) -> None:
        self.subject = subject
        self.texts = np.array(["", *names], object)
        self.ids: dict[str, int] = dict(zip(self.texts.tolist(), range(len(self.texts)), strict=True))
        self.ids[""] = 0

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def exists(self) -> np.ndarray:
        """For each number, whether it stands for anyone."""
        return self.texts != ""

    def all(self) -> Ints:
        return np.zeros(1, np.int64) if self.subject is Subject.FARM else np.flatnonzero(self.exists)

    def find(self, names: Sequence[str]) -> Ints:
        for name in names:
            if not self.ids.get(name):
                raise NotFoundError(f"this farm has no {self.subject} {name!r}")
        return np.array([self.ids[name] for name in names], np.int64)


class AnimalNames(Names):
    """An animal answers to its name, its electronic tag, and any other id that it was given."""

    def __init__(
        self, names: Iterable[str], eids: Iterable[str | None], other_ids: Mapping[str, int]
    ) -> None:
        super().__init__(Subject.ANIMAL, names)
        tagged = [(eid, number) for number, eid in enumerate(eids, 1) if eid]
        self.tags = dict(tagged)
        """A tag on two records stands for neither: a guess could give readings to the wrong animal."""
        if len(self.tags) < len(tagged):
            wearers = Counter(eid for eid, _ in tagged)
            self.tags = {eid: number for eid, number in tagged if wearers[eid] == 1}
        self.other_ids = other_ids
        self.joined = {self.ids[text]: n for text, n in other_ids.items() if self.ids.get(text, n) != n}
        """For each number whose name turned out to be an id of another animal, that animal."""
        ids = {**self.tags, **self.ids, **other_ids}
        # Release 0.1.0 stored a tag with the zeros that a reader had put before it.
        padded = {unpadded(text): number for text, number in ids.items() if text[:1] == "0"}
        # A spreadsheet drops the zero of a country code such as Australia's 036.
        bare = {text[1:]: number for text, number in padded.items() if re.fullmatch("0[0-9]{14}", text)}
        self.ids = bare | padded | ids

    @cached_property
    def exists(self) -> np.ndarray:
        exists = self.texts != ""
        exists[list(self.joined)] = False
        return exists
