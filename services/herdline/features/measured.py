"""The variables that come straight from readings, for one kind of subject on one grid, loaded and cached."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import Protocol

import numpy as np

from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY, Herd
from herdline.domain.kinds import Kind
from herdline.domain.time import Grid, Ints, Steps
from herdline.features.cells import place, reduce_cells
from herdline.features.measures import MEASURES, Columns, Floats, Measure, Reduce
from herdline.features.packed_days import Packable, PackedDay
from herdline.features.window_cache import Part, WindowCache

_CELLS_PER_LOAD = 500_000


class NumberReader(Protocol):
    def numbers(
        self, herd: Herd, kind: Kind, names: Sequence[str], sources: Ints, start_us: int, end_us: int
    ) -> Columns:
        """source_id, time_us, period_s and the named columns, with NaN for a missing value.

        The herd says which sources are one device under two ids, whose readings count once.
        """

    def packed(self, herd: Herd, name: str, start_us: int, end_us: int) -> list[PackedDay]:
        """See `Packable.packed`."""


class Measured:
    def __init__(
        self,
        subject: Subject,
        steps: Steps,
        herd: Herd,
        columns: Collection[str],
        reader: NumberReader,
        cache: type[WindowCache],
    ) -> None:
        self._subject, self._steps, self._herd, self._reader = subject, steps, herd, reader
        self._columns = columns
        self._of_kind: dict[Kind, list[Measure]] = defaultdict(list)
        self.channels: dict[str, dict[Kind, int]] = {}
        """For each of the farm's variables: the kinds that give it, preferred first, and its place in each cache."""
        for measure in MEASURES:
            if subject in measure.kind.subjects and measure.is_in(columns):
                self.channels.setdefault(measure.name, {})[measure.kind] = len(self._of_kind[measure.kind])
                self._of_kind[measure.kind].append(measure)
        # Animals by the hour are most of the memory.
        hourly_animals = (subject, steps.grid) == (Subject.ANIMAL, Grid.HOUR)
        self._dtype: type[np.floating] = np.float32 if hourly_animals else np.float64
        self.packables = {
            kind: Packable(
                " ".join([subject.value, steps.grid.name, kind.name, *(m.name for m in measures)]),
                steps,
                np.array([0 if m.reduce is Reduce.COUNT else np.nan for m in measures], self._dtype),
                partial(self._load, kind),
                lambda *asked: reader.packed(self._herd, *asked),
            )
            for kind, measures in self._of_kind.items()
        }
        count = len(herd.names[subject])
        self._cells = {kind: cache(one.load, count, one.blank) for kind, one in self.packables.items()}

    def stored(self, variable: str, ids: Ints, start: int, end: int) -> np.ndarray:
        """`[subject, step]`, in the precision that it is kept in."""
        values = None
        for kind, channel in self.channels.get(variable, {}).items():
            found = self._cells[kind].get(channel, ids, start, end)
            values = found if values is None else np.where(np.isnan(values), found, values)
        return np.full((len(ids), end - start), np.nan) if values is None else values

    def get(self, variable: str, ids: Ints, start: int, end: int) -> Floats:
        """`[subject, step]`"""
        values = self.stored(variable, ids, start, end)
        # Rounding gives back the 17.7 that was sent, where float32 holds 17.700001.
        return values.astype(float).round(4) if values.dtype == np.float32 else values

    def changed(self, kind: Kind, ids: Ints, start: int, end: int) -> None:
        if kind in self._cells:
            self._cells[kind].invalidate(np.unique(ids), start, end)

    def follow(self, herd: Herd, ids: Ints) -> None:
        """As `Series.follow`."""
        self._herd = herd
        for cells in self._cells.values():
            cells.reload(ids, len(herd.names[self._subject]))

    def _load(self, kind: Kind, ids: Ints | None, start: int, end: int) -> Iterator[Part]:
        herd, steps = self._herd, self._steps
        wanted = np.arange(len(herd.names[self._subject])) if ids is None else ids
        names = [name for name in kind.number_names if f"{kind.name}.{name}" in self._columns]
        start_us, end_us = steps.start_us([start, end]).tolist()
        per_load = max(1, _CELLS_PER_LOAD * min(Grid.HOUR.value, steps.grid.value) // (end_us - start_us))
        for first in range(0, len(wanted), per_load):
            some = wanted[first : first + per_load]
            sources = herd.sources_of(self._subject, some)
            found = self._reader.numbers(herd, kind, names, sources, start_us, end_us)
            source, time_us = found["source_id"].astype(np.int64), found["time_us"]
            owner = herd.subject_of(source, time_us)
            if len(rows := np.intersect1d(owner, some)):
                row = np.searchsorted(rows, owner)
                row[rows.take(row, mode="clip") != owner] = NOBODY
                columns = {**dict.fromkeys(kind.number_names, np.full(len(source), np.nan)), **found}
                oldest, newest = steps.at([time_us.min(), time_us.max()]).tolist()
                placed = place(columns, row, herd.source_rank[source], len(rows), steps, oldest, newest + 1)
                cells = np.array([reduce_cells(m, placed) for m in self._of_kind[kind]], self._dtype)
                yield Part(rows, oldest, cells)
