"""Who is on a farm: its animals, barns and sources, and what belonged to what at each time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from herdline.domain.errors import NotFoundError
from herdline.domain.farm import Subject
from herdline.domain.time import FOREVER_US, Ints, pair_key

NOBODY = -1
"""The subject of a reading whose device is not assigned, and the barn of an animal that is away."""


class Names:
    """The names of a farm's animals or barns, numbered from 1. Number 0 is the farm as a whole."""

    def __init__(self, subject: Subject, names: Iterable[str]) -> None:
        self.subject = subject
        self.texts = np.array(["", *names], object)
        self.ids: dict[str, int] = {name: number for number, name in enumerate(self.texts)}

    def __len__(self) -> int:
        return len(self.texts)

    def all(self) -> Ints:
        return np.zeros(1, np.int64) if self.subject is Subject.FARM else np.arange(1, len(self))

    def find(self, names: Sequence[str]) -> Ints:
        for name in names:
            if not self.ids.get(name):
                raise NotFoundError(f"this farm has no {self.subject} {name!r}")
        return np.array([self.ids[name] for name in names], np.int64)


class Intervals:
    """Dated rows that do not overlap for one owner."""

    def __init__(self, owner: ArrayLike, start_us: ArrayLike, end_us: ArrayLike) -> None:
        starts = pair_key(owner, start_us)
        order = np.argsort(starts)
        self._row = np.append(-1, order)
        self._starts = starts[order]
        self._ends = np.append(np.iinfo(np.int64).min, pair_key(owner, end_us)[order])

    def row_at(self, owner: ArrayLike, time_us: ArrayLike) -> Ints:
        """The row in force for each owner at each time, or -1."""
        key = pair_key(owner, time_us)
        at = np.searchsorted(self._starts, key, "right")
        return np.where(key < self._ends[at], self._row[at], -1)


@dataclass(frozen=True, eq=False)
class Herd:
    revision: int
    names: dict[Subject, Names]
    animals: pl.DataFrame
    """One row an id, from 0: species, breed, sex, birth_date, eid, due_date, parity, left_reason."""
    sources: pl.DataFrame
    """One row an id, from 0: subject, device ("" if none) and the subject_id that its readings named."""
    assignments: pl.DataFrame
    """device, subject, subject_id, start_us, end_us"""
    stay_rows: pl.DataFrame
    """As they were sent: animal_id, start_us, left_us, barn_id, production_system."""

    @cached_property
    def source_ids(self) -> dict[tuple[str, str, int], int]:
        return {row: number for number, row in enumerate(self.sources.iter_rows())}

    @cached_property
    def source_rank(self) -> Ints:
        """An order of sources that does not depend on which was seen first."""
        return self.sources["device"].rank("dense").to_numpy().astype(np.int64)

    def subject_of(self, source: ArrayLike, time_us: ArrayLike) -> Ints:
        """Whose reading each is: the assignment's subject at that time, else the one it named."""
        named = self._named[np.asarray(source)]
        if not len(self.assigned):
            return named
        row = self._assigned_intervals.row_at(source, time_us)
        return np.where(row >= 0, self.assigned["subject_id"].to_numpy()[row], named)

    def sources_of(self, subject: Subject, ids: ArrayLike | None = None) -> Ints:
        """Every source that speaks, at any time, for one of these subjects (by default, for any)."""
        chosen = self._of_subject[subject]
        if ids is not None:
            wanted = np.isin(self._named, ids)
            wanted[self.assigned["source"].to_numpy()[np.isin(self.assigned["subject_id"], ids)]] = True
            chosen = chosen & wanted
        return np.flatnonzero(chosen)

    def barn_of(self, animal: ArrayLike, time_us: ArrayLike) -> Ints:
        """Each animal's barn at each time: 0 where none is known, and NOBODY outside its stays."""
        barns = np.append(self.stays["barn_id"].to_numpy(), NOBODY)[self.stay_of(animal, time_us)]
        return np.where(self._has_stays[np.asarray(animal)], barns, 0)

    def stay_of(self, animal: ArrayLike, time_us: ArrayLike) -> Ints:
        """The row of `stays` for each animal at each time, or -1."""
        return self._stay_intervals.row_at(animal, time_us)

    @cached_property
    def stays(self) -> pl.DataFrame:
        """animal_id, start_us, end_us, barn_id, production_system. A stay ends at a leaving or a move."""
        rows = self.stay_rows.sort("animal_id", "start_us")
        leavings = rows.select("animal_id", "left_us").drop_nulls().sort("left_us")
        moved_us = pl.col("start_us").shift(-1).over("animal_id")
        return (
            rows.with_columns(
                pl.col("barn_id", "production_system").forward_fill().over("animal_id"),
                end_us=pl.min_horizontal(moved_us, "left_us", pl.lit(FOREVER_US)),
            )
            .drop("left_us")
            .sort("start_us")
            .join_asof(
                leavings,
                left_on="start_us",
                right_on="left_us",
                by="animal_id",
                strategy="forward",
                allow_exact_matches=False,
                check_sortedness=False,
            )
            .select(
                "animal_id",
                "start_us",
                pl.min_horizontal("end_us", "left_us"),
                pl.col("barn_id").fill_null(0),
                "production_system",
            )
        )

    @cached_property
    def assigned(self) -> pl.DataFrame:
        """The assignments, once for each `source` of their device."""
        sources = self.sources.select("subject", "device").with_row_index("source")
        return self.assignments.join(sources, on=["subject", "device"])

    @cached_property
    def _assigned_intervals(self) -> Intervals:
        return Intervals(*self.assigned.select("source", "start_us", "end_us").to_numpy().T)

    @cached_property
    def _stay_intervals(self) -> Intervals:
        return Intervals(*self.stays.select("animal_id", "start_us", "end_us").to_numpy().T)

    @cached_property
    def _has_stays(self) -> np.ndarray:
        return np.isin(np.arange(len(self.animals)), self.stay_rows["animal_id"])

    @cached_property
    def _named(self) -> Ints:
        named = self.sources["subject_id"].to_numpy()
        return np.where((named > 0) | self._of_subject[Subject.FARM], named, NOBODY)

    @cached_property
    def _of_subject(self) -> dict[Subject, np.ndarray]:
        return {subject: (self.sources["subject"] == subject.value).to_numpy() for subject in Subject}
