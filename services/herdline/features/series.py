"""Any variable or feature of one kind of subject on one grid, as `[subject, step]` arrays."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import Protocol

import numpy as np

from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY, Herd
from herdline.domain.kinds import Kind
from herdline.domain.time import DAY_US, Grid, Ints, Steps
from herdline.features import transforms
from herdline.features.cells import place, reduce_cells
from herdline.features.derived import DAILY_FACTS, FORMULAS, WEATHER
from herdline.features.life_features import life_facts
from herdline.features.life_index import LifeIndex
from herdline.features.measures import (
    ANIMAL_KINDS,
    MEASURES,
    VISIT_KINDS,
    Columns,
    Floats,
    Measure,
    Reduce,
    readings_of,
)
from herdline.features.transforms import Feature
from herdline.features.views import VIEWS
from herdline.features.window_cache import Part, WindowCache

_CELLS_PER_LOAD = 500_000
_CELLS_AT_ONCE = 20_000


class NumberReader(Protocol):
    def numbers(self, kind: Kind, names: Sequence[str], sources: Ints, start_us: int, end_us: int) -> Columns:
        """source_id, time_us, period_s and the named columns, with NaN for a missing value."""


class Series:
    """Steps run from `start` to an exclusive `end`. NaN is a gap, as is any variable that the farm lacks."""

    def __init__(
        self,
        subject: Subject,
        grid: Grid,
        timezone: str,
        herd: Herd,
        columns: Collection[str],
        reader: NumberReader,
        weather: "Series | None",
        lives: Callable[[], LifeIndex],
    ) -> None:
        self.subject, self.grid, self.steps = subject, grid, Steps(grid, timezone)
        self._herd, self._columns, self._reader, self._weather = herd, columns, reader, weather
        view = next((v for v in VIEWS.values() if (v.subject, v.grid) == (subject, grid)), None)
        self._features = view.by_name if view else {}
        self._facts = DAILY_FACTS[subject] if grid is Grid.DAY else {}
        if (subject, grid) == (Subject.ANIMAL, Grid.DAY):
            self._facts = self._facts | life_facts(lives)
        self._of_kind: dict[Kind, list[Measure]] = defaultdict(list)
        self._measures: dict[str, list[tuple[Kind, int]]] = defaultdict(list)
        for measure in MEASURES:
            if subject in measure.kind.subjects and measure.is_in(columns):
                self._measures[measure.name].append((measure.kind, len(self._of_kind[measure.kind])))
                self._of_kind[measure.kind].append(measure)
        # Animals by the hour are most of the memory.
        dtype = np.float32 if (subject, grid) == (Subject.ANIMAL, Grid.HOUR) else np.float64
        self._cells = {
            kind: WindowCache(
                partial(self._load, kind),
                len(herd.names[subject]),
                np.array([0 if measure.reduce is Reduce.COUNT else np.nan for measure in measures], dtype),
            )
            for kind, measures in self._of_kind.items()
        }
        self._by_barn: dict[tuple[str, bool], WindowCache] = {}
        self._barn_caches: list[WindowCache] = []
        self._recipes = lru_cache(64)(partial(_recipes, self._features, grid))

    def has(self, name: str) -> bool:
        """Whether the farm sends what this variable or feature is made from."""
        if name.startswith(WEATHER):
            return self._weather is not None and self._weather.has(name.removeprefix(WEATHER))
        variable = self._features[name].variable if name in self._features else name
        if formula := FORMULAS[self.subject].get(variable):
            return all(self.has(name) for name in formula.inputs)
        return variable in self._measures or variable in self._facts

    @cached_property
    def feature_names(self) -> list[str]:
        """The view's features that this farm has."""
        return [name for name in self._features if self.has(name)]

    @cached_property
    def measured_names(self) -> list[str]:
        """The variables that come straight from this farm's readings."""
        return [name for name in self._measures if name not in map(readings_of, ANIMAL_KINDS)]

    def get(self, name: str, ids: Ints, start: int, end: int) -> Floats:
        """`[subject, step]`"""
        return self.table([name], ids, start, end)[..., 0]

    def table(self, names: Sequence[str], ids: Ints, start: int, end: int) -> Floats:
        """`[subject, step, name]`"""
        table = np.empty((len(names), len(ids), end - start))
        for terms, lookback, variables, places in self._recipes(tuple(names)):
            # For a few subjects the cost is in the calls, so variables with the same features go together.
            at_once = 1 + _CELLS_AT_ONCE // (1 + len(ids) * (end - start + lookback))
            for some in (slice(first, first + at_once) for first in range(0, len(variables), at_once)):
                series = np.concatenate(
                    [self._variable(v, ids, start - lookback, end) for v in variables[some]]
                )
                for term, at in zip(terms, places[some].T, strict=True):
                    made = transforms.apply(term, self.grid, series, end - start)
                    table[at] = made.reshape(len(at), *table.shape[1:])
        return table.transpose(1, 2, 0)

    def any_known(self, names: Sequence[str], ids: Ints, start: int, end: int) -> np.ndarray:
        """`[subject, step]`: whether any of these has a value."""
        return np.asarray(~np.isnan(self.table(names, ids, start, end)).all(axis=2))

    def stored(self, variable: str, ids: Ints, start: int, end: int) -> np.ndarray:
        """`[subject, step]` of a variable that comes straight from readings, in the precision that it is kept in."""
        if variable not in self._measures:
            return np.full((len(ids), end - start), np.nan)
        values, *others = (
            self._cells[kind].get(at, ids, start, end) for kind, at in self._measures[variable]
        )
        for other in others:
            np.copyto(values, other, where=np.isnan(values))
        return values

    def windows(self, names: Sequence[str], ids: Ints, origins: Ints, length: int) -> np.ndarray:
        """`[row, step, name]` as float32: for each row's subject, the `length` steps that end at its origin."""
        distinct, which = np.unique(ids, return_inverse=True)
        start, end = int(origins.min()) - length + 1, int(origins.max()) + 1
        return _cut(self.table(names, distinct, start, end), which, origins - origins.min(), length)

    def barns(self, ids: Ints, step: Ints) -> Ints:
        """Each animal's barn at each step, broadcast together; see `Herd.barn_of`."""
        return self._herd.barn_of(ids, self.steps.start_us(step))

    def herd_table(self, names: Sequence[str], start: int, end: int) -> Floats:
        """`[barn, step, name]`: the mean over each barn's animals."""
        return np.stack([self._barn_layer(name, False, start, end) for name in names], axis=2)

    def barn_cache(self, values_of: Callable[[Ints, int, int], np.ndarray]) -> WindowCache:
        """Each barn's mean of `values_of(animals, start, end)[animal, step]`. It follows edits of the herd."""

        def load(some: Ints | None, start: int, end: int) -> Iterator[Part]:
            barns, count = np.arange(len(self._herd.names[Subject.BARN])), end - start
            wanted = barns if some is None else some
            ids = self._herd.names[Subject.ANIMAL].all() if some is None else self._herd.ever_in(some)
            values = values_of(ids, start, end)
            row, step = np.nonzero(~np.isnan(values))
            barn = self.barns(ids[row], start + step)
            known = barn != NOBODY
            cell, size = (barn * count + step)[known], len(barns) * count
            animals = np.bincount(cell, minlength=size)
            mean = np.bincount(cell, values[row, step][known], size) / np.where(animals, animals, np.nan)
            yield Part(wanted, start, mean.reshape(1, -1, count)[:, wanted])

        self._barn_caches.append(WindowCache(load, len(self._herd.names[Subject.BARN]), np.array([np.nan])))
        return self._barn_caches[-1]

    def herd_windows(self, names: Sequence[str], ids: Ints, origins: Ints, length: int) -> np.ndarray:
        """`[row, step, name]`: the mean of each animal's barn, for the steps that end one before its origin.

        The origin itself is left out because the rest of the herd may not have reported it yet.
        """
        start, end = int(origins.min()) - length, int(origins.max())
        means = self.herd_table(names, start, end)
        return _cut(means, self.barns(ids, origins).clip(0), origins - origins.min(), length)

    def changed(self, kind: Kind, ids: Ints, time_us: Ints) -> None:
        if kind not in self._cells or not len(ids):
            return
        step = self.steps.at(time_us)
        start, end = int(step.min()), int(step.max()) + 1
        self._cells[kind].invalidate(np.unique(ids), start, end)
        for (name, visits), layer in self._by_barn.items():
            made_of = [own for own, _ in self._measures.get(name, ())]
            # Whether no visit is a zero depends on every kind.
            if kind in made_of or not (visits or (made_of and made_of[0] not in VISIT_KINDS)):
                layer.invalidate(None, start, end + DAY_US // self.grid.value)

    def follow(self, herd: Herd, ids: Ints) -> None:
        """Go on with an edited herd, in which these subjects have other readings, stays or traits."""
        for cells in self._cells.values():
            cells.reload(ids, len(herd.names[self.subject]))
        if self._barn_caches:
            known = ids[ids < len(self._herd.animals)]
            barns = np.union1d(self._herd.barns_ever(known), herd.barns_ever(ids))
            for layer in self._barn_caches:
                layer.reload(barns, len(herd.names[Subject.BARN]))
        self._herd = herd

    def _variable(self, variable: str, ids: Ints, start: int, end: int) -> Floats:
        shape = (len(ids), end - start)
        if variable.startswith(WEATHER) and self._weather:
            farm = np.zeros(1, np.int64)
            return np.broadcast_to(self._weather.get(variable.removeprefix(WEATHER), farm, start, end), shape)
        if formula := FORMULAS[self.subject].get(variable):
            return formula.value(*self.table(formula.inputs, ids, start, end).transpose(2, 0, 1))
        if fact := self._facts.get(variable):
            return np.broadcast_to(fact(self._herd, self.steps, ids[:, None], np.arange(start, end)), shape)
        values = self._measured(variable, ids, start, end)
        if variable in self._measures and self._measures[variable][0][0] in VISIT_KINDS:
            values[self._made_no_visit(variable, ids, start, end)] = 0
        return values

    def _measured(self, variable: str, ids: Ints, start: int, end: int) -> Floats:
        values = self.stored(variable, ids, start, end)
        # Rounding gives back the 17.7 that was sent, where float32 holds 17.700001.
        exact = values.astype(float, copy=False)
        return exact.round(4) if values.dtype == np.float32 else exact

    def _made_no_visit(self, variable: str, ids: Ints, start: int, end: int) -> np.ndarray:
        """Where silence means zero: the tag was heard in the last day, and the barn's troughs were recording."""
        kind = self._measures[variable][0][0]
        day = DAY_US // self.grid.value
        counted = (readings_of(other) for other in ANIMAL_KINDS if other in self._cells)
        heard = np.cumsum(sum(self._measured(name, ids, start - day, end) for name in counted), axis=1)
        alive = heard[:, day:] > heard[:, :-day]
        barn = self.barns(ids[:, None], np.arange(start, end))
        recording = self._barn_layer(variable, True, start, end)[barn, np.arange(end - start)] > 0
        return (
            alive & recording & (barn != NOBODY) & (self._measured(readings_of(kind), ids, start, end) == 0)
        )

    def _barn_layer(self, name: str, visits: bool, start: int, end: int) -> np.ndarray:
        """`[barn, step]`: the mean over its animals of a variable, or of the visits that measured it."""

        def visits_of(ids: Ints, start: int, end: int) -> Floats:
            made = self._measured(f"{self._measures[name][0][0].name}_visits", ids, start, end)
            return made + 0 * self._measured(name, ids, start, end)

        if (name, visits) not in self._by_barn:
            self._by_barn[name, visits] = self.barn_cache(visits_of if visits else partial(self.get, name))
        return self._by_barn[name, visits].get(0, np.arange(len(self._herd.names[Subject.BARN])), start, end)

    def _load(self, kind: Kind, ids: Ints | None, start: int, end: int) -> Iterator[Part]:
        wanted = np.arange(len(self._herd.names[self.subject])) if ids is None else ids
        names = [name for name in kind.number_names if f"{kind.name}.{name}" in self._columns]
        start_us, end_us = self.steps.start_us([start, end]).tolist()
        per_load = max(1, _CELLS_PER_LOAD * min(Grid.HOUR.value, self.grid.value) // (end_us - start_us))
        for first in range(0, len(wanted), per_load):
            some = wanted[first : first + per_load]
            found = self._reader.numbers(
                kind, names, self._herd.sources_of(self.subject, some), start_us, end_us
            )
            source, time_us = found["source_id"].astype(np.int64), found["time_us"]
            owner = self._herd.subject_of(source, time_us)
            if len(rows := np.intersect1d(owner, some)):
                row = np.searchsorted(rows, owner)
                row[rows.take(row, mode="clip") != owner] = NOBODY
                columns = {**dict.fromkeys(kind.number_names, np.full(len(source), np.nan)), **found}
                oldest, newest = self.steps.at([time_us.min(), time_us.max()]).tolist()
                rank = self._herd.source_rank[source]
                placed = place(columns, row, rank, len(rows), self.steps, oldest, newest + 1)
                yield Part(rows, oldest, np.stack([reduce_cells(m, placed) for m in self._of_kind[kind]]))


def _recipes(
    known: Mapping[str, Feature], grid: Grid, names: tuple[str, ...]
) -> list[tuple[tuple[Feature, ...], int, list[str], Ints]]:
    """Each set of transforms, how far back it reads, the variables that have it, and `[variable, transform]` places."""
    by_variable: dict[str, list[tuple[Feature, int]]] = defaultdict(list)
    for index, name in enumerate(names):
        feature = known.get(name) or Feature(name)
        by_variable[feature.variable].append((replace(feature, variable=""), index))
    alike: dict[tuple[Feature, ...], dict[str, list[int]]] = defaultdict(dict)
    for variable, wanted in by_variable.items():
        alike[tuple(term for term, _ in wanted)][variable] = [index for _, index in wanted]
    return [
        (terms, max(term.lookback(grid) for term in terms), list(own), np.array(list(own.values())))
        for terms, own in alike.items()
    ]


def _cut(table: np.ndarray, row: Ints, first_step: Ints, length: int) -> np.ndarray:
    values = np.ascontiguousarray(table, np.float32)
    return values[row[:, None], first_step[:, None] + np.arange(length)]
