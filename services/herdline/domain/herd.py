"""Who is on a farm: its animals, barns and sources, and what belonged to what at each time."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from herdline.domain.farm import Subject
from herdline.domain.holdings import by_source, holdings
from herdline.domain.names import NOBODY, Names
from herdline.domain.stays import departures, stay_periods
from herdline.domain.time import FOREVER_US, Ints, pair_key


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
    """One row an id, from 0: species, breed, sex, birth_date, eid, due_date, parity, left_reason, parity_us."""
    sources: pl.DataFrame
    """One row an id, from 0: subject, device ("" if none), the subject_id that its readings named, and the
    id by which they `named` that animal."""
    assignment_rows: pl.DataFrame
    """As they were given: device, subject, subject_id, start_us, end_us."""
    stay_rows: pl.DataFrame
    """As they were sent: animal_id, start_us, left_us, barn_id, production_system."""
    former_ids: pl.DataFrame
    """name, until_us, animal_id: whom a number stood for before it was given to another animal."""
    stored: Mapping[str, pl.DataFrame]
    """The rows of history that all this was made from, by table."""

    def inherit(self, older: "Herd") -> None:
        """Take over what an older herd has worked out from frames that this one shares with it."""
        for name, inputs in _INPUTS.items():
            if name in vars(older) and all(getattr(self, n) is getattr(older, n) for n in inputs):
                vars(self)[name] = vars(older)[name]

    @cached_property
    def source_ids(self) -> dict[tuple[str, str, int], int]:
        """A source for each subject, device and subject_id, by whichever of its ids readings named it."""
        return {row: number for number, row in enumerate(self.sources.drop("named").rows())}

    @cached_property
    def exact_source_ids(self) -> dict[tuple[str, str, int, str], int]:
        """By the whole row of `sources`. Of several that are alike, the first."""
        return dict(zip(self.sources.rows()[::-1], range(len(self.sources))[::-1], strict=True))

    @cached_property
    def source_rank(self) -> Ints:
        """An order of sources that does not depend on which was seen first. It is 0 with no device."""
        device = self.sources["device"]
        return np.where(device == "", 0, device.rank("dense")).astype(np.int64)

    @cached_property
    def twin_group(self) -> Ints:
        """Equal for sources that may have one device and name one animal or barn; -1 for the rest.

        They come from an animal's several ids, or from barns that were merged.
        """
        # Through a number that was passed on, any of its bearers' sources may be twins.
        passed_on = self.sources.filter(pl.col("named").is_in(self.former_ids["name"].implode()))
        bearers = np.isin(self._named, np.append(passed_on["subject_id"], self.former_ids["animal_id"]))
        whose = np.where(bearers, 0, 2 * (self._named + 2))
        whose = np.where(self._of_subject[Subject.BARN], 2 * (self._named + 2) + 1, whose)
        key = pair_key(self.source_rank, whose * 1000)
        key = np.where(self._of_subject[Subject.FARM], -1 - np.arange(len(key)), key)
        _, group, counts = np.unique(key, return_inverse=True, return_counts=True)
        return np.where(counts[group] > 1, group, -1)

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

    def periods_of(self, sources: Ints) -> pl.DataFrame:
        """source, start_us, end_us, subject_id: all time, cut wherever each source changes hands."""
        own = self.assigned.filter(np.isin(self.assigned["source"], sources))
        source = np.concatenate([sources, own["source"], own["source"]]).astype(np.int64)
        edge_us = np.concatenate([np.zeros_like(sources), own["start_us"], own["end_us"]]).astype(np.int64)
        edges = pl.DataFrame({"source": source, "start_us": edge_us}).unique().sort("source", "start_us")
        periods = edges.filter(pl.col("start_us") < FOREVER_US).with_columns(
            end_us=pl.col("start_us").shift(-1, fill_value=FOREVER_US).over("source")
        )
        return periods.with_columns(subject_id=self.subject_of(periods["source"], periods["start_us"]))

    def barn_of(self, animal: ArrayLike, time_us: ArrayLike) -> Ints:
        """Each animal's barn at each time: 0 where none is known, and NOBODY outside its stays."""
        barns = np.append(self.stays["barn_id"].to_numpy(), NOBODY)[self.stay_of(animal, time_us)]
        return np.where(self._unplaced[np.asarray(animal)], 0, barns)

    def barns_ever(self, animals: Ints) -> Ints:
        """The barns that any of these animals has had, with 0 for none."""
        barns = self.stays.filter(np.isin(self.stays["animal_id"], animals))["barn_id"]
        return np.union1d(barns, np.flatnonzero([self._unplaced[animals].any()])).astype(np.int64)

    def ever_in(self, barns: Ints) -> Ints:
        """The animals that any of these barns has had. Those with no stay are in barn 0."""
        animals = self.stays.filter(np.isin(self.stays["barn_id"], barns))["animal_id"]
        return np.union1d(animals, np.flatnonzero(self._unplaced & (0 in barns))[1:]).astype(np.int64)

    def stay_of(self, animal: ArrayLike, time_us: ArrayLike) -> Ints:
        """The row of `stays` for each animal at each time, or -1."""
        return self._stay_intervals.row_at(animal, time_us)

    @cached_property
    def stays(self) -> pl.DataFrame:
        """animal_id, start_us, end_us, barn_id, production_system. A stay ends at a leaving or a move."""
        return stay_periods(self.stay_rows)

    @cached_property
    def departures(self) -> pl.DataFrame:
        """animal_id and left_us of each animal whose last stay has an end."""
        return departures(self.stay_rows)

    @cached_property
    def assignments(self) -> pl.DataFrame:
        """device, subject, subject_id, start_us, end_us: who held each device, with loans and sales applied."""
        return holdings(self.assignment_rows, self.departures)

    @cached_property
    def assigned(self) -> pl.DataFrame:
        """When each `source` speaks for other than the subject_id in `sources`, with the columns of `assignments`."""
        return by_source(self.assignments, self.sources, self.former_ids)

    @cached_property
    def _assigned_intervals(self) -> Intervals:
        return Intervals(*self.assigned.select("source", "start_us", "end_us").to_numpy().T)

    @cached_property
    def _stay_intervals(self) -> Intervals:
        return Intervals(*self.stays.select("animal_id", "start_us", "end_us").to_numpy().T)

    @cached_property
    def _unplaced(self) -> np.ndarray:
        """Which animals have no stay. Number 0 has none either; one that was deleted is nowhere."""
        unplaced = self.names[Subject.ANIMAL].exists.copy()
        unplaced[0], unplaced[self.stay_rows["animal_id"].to_numpy()] = True, False
        return unplaced

    @cached_property
    def _named(self) -> Ints:
        named = self.sources["subject_id"].to_numpy()
        return np.where((named > 0) | self._of_subject[Subject.FARM], named, NOBODY)

    @cached_property
    def _of_subject(self) -> dict[Subject, np.ndarray]:
        return {subject: (self.sources["subject"] == subject.value).to_numpy() for subject in Subject}


_INPUTS = {
    **dict.fromkeys(("source_ids", "exact_source_ids", "source_rank", "_named", "_of_subject"), ("sources",)),
    **dict.fromkeys(("stays", "_stay_intervals", "departures"), ("stay_rows",)),
    "twin_group": ("sources", "former_ids"),
    "assignments": ("assignment_rows", "stay_rows"),
    **dict.fromkeys(
        ("assigned", "_assigned_intervals"), ("assignment_rows", "stay_rows", "sources", "former_ids")
    ),
}
"""The frames from which each of `Herd`'s cached properties is made."""
