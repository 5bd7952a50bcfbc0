"""Each barn's mean over the animals that were in it at each step, cached, so that one animal's answer is cheap."""

from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY, Herd
from herdline.domain.kinds import Kind
from herdline.domain.time import Ints, Steps
from herdline.features.window_cache import Part, WindowCache

_CELLS_AT_ONCE = 250_000


@dataclass(frozen=True)
class Averaged:
    """Something that animals have at each step."""

    key: Hashable
    """Equal keys share one cache."""
    values: Callable[[Ints, int, int], np.ndarray]
    """`[animal, step]` for these animals, from a first step to an exclusive last. NaN is left out of the mean."""
    kinds: Collection[Kind]
    """The readings that it is made from."""
    reach: int = 0
    """How many steps after its own a reading can affect."""


class BarnMeans:
    def __init__(self, steps: Steps, herd: Herd, cache: type[WindowCache]) -> None:
        self._steps, self._herd, self._cache = steps, herd, cache
        self._means: dict[Hashable, tuple[Averaged, WindowCache]] = {}

    def get(self, averaged: Averaged, barns: Ints, start: int, end: int) -> np.ndarray:
        """`[barn, step]`"""
        if averaged.key not in self._means:
            count = len(self._herd.names[Subject.BARN])
            cache = self._cache(partial(self._load, averaged), count, np.array([np.nan]))
            self._means[averaged.key] = averaged, cache
        return self._means[averaged.key][1].get(0, barns, start, end)

    def changed(self, kind: Kind, start: int, end: int) -> None:
        for averaged, cache in self._means.values():
            if kind in averaged.kinds:
                cache.invalidate(None, start, end + averaged.reach)

    def follow(self, herd: Herd, animals: Ints) -> None:
        """As `Series.follow`."""
        if self._means:
            known = animals[animals < len(self._herd.animals)]
            barns = np.union1d(self._herd.barns_ever(known), herd.barns_ever(animals))
            for _, cache in self._means.values():
                cache.reload(barns, len(herd.names[Subject.BARN]))
        self._herd = herd

    def _load(self, averaged: Averaged, some: Ints | None, start: int, end: int) -> Iterator[Part]:
        herd, time_us = self._herd, self._steps.start_us(np.arange(start, end))
        barns, ids = np.arange(len(herd.names[Subject.BARN])), herd.names[Subject.ANIMAL].all()
        ids = ids if some is None else np.intersect1d(ids, herd.ever_in(some), assume_unique=True)
        total, animals = np.zeros((2, len(barns), end - start))
        for own in np.array_split(ids, 1 + len(ids) * (end - start) // _CELLS_AT_ONCE):
            values = averaged.values(own, start, end)
            known = ~np.isnan(values)
            # Most animals have one stay throughout, and are added up a barn at a time.
            first, last = (herd.stay_of(own, at_us) for at_us in time_us[[0, -1]])
            stayed, barn = (first == last) & (first >= 0), herd.barn_of(own, time_us[0])
            for one in np.unique(barn[stayed & (barn != NOBODY)]).tolist():
                rows = np.flatnonzero(stayed & (barn == one))
                total[one] += np.where(known[rows], values[rows], 0).sum(axis=0, dtype=float)
                animals[one] += known[rows].sum(axis=0)
            row, step = np.nonzero(known[moved := np.flatnonzero(~stayed)])
            barn = herd.barn_of(own[moved[row]], time_us[step])
            row, step, barn = (column[barn != NOBODY] for column in (moved[row], step, barn))
            total += np.bincount(barn * (end - start) + step, values[row, step], total.size).reshape(
                total.shape
            )
            animals += np.bincount(barn * (end - start) + step, minlength=total.size).reshape(total.shape)
        wanted = barns if some is None else some
        yield Part(wanted, start, (total / np.where(animals, animals, np.nan))[None, wanted])
