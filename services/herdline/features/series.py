"""Any variable or feature of one kind of subject on one grid, as `[subject, step]` arrays."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property, partial
from typing import Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY, Herd
from herdline.domain.kinds import Kind
from herdline.domain.time import DAY_US, Grid, Ints, Steps
from herdline.features import transforms
from herdline.features.cells import place, reduce_cells
from herdline.features.derived import DAILY_FACTS, FORMULAS, WEATHER
from herdline.features.measures import (
    ANIMAL_KINDS,
    MEASURES,
    VISIT_KINDS,
    Columns,
    Floats,
    Measure,
    readings_of,
)
from herdline.features.transforms import Feature
from herdline.features.views import VIEWS
from herdline.features.window_cache import WindowCache

_CELLS_PER_LOAD = 500_000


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
    ) -> None:
        self.subject, self.grid, self.steps = subject, grid, Steps(grid, timezone)
        self._herd, self._columns, self._reader, self._weather = herd, columns, reader, weather
        view = next((v for v in VIEWS.values() if (v.subject, v.grid) == (subject, grid)), None)
        self._features = view.by_name if view else {}
        self._facts = DAILY_FACTS[subject] if grid is Grid.DAY else {}
        self._of_kind: dict[Kind, list[Measure]] = defaultdict(list)
        self._measures: dict[str, list[tuple[Kind, int]]] = defaultdict(list)
        for measure in MEASURES:
            if subject in measure.kind.subjects and measure.is_in(columns):
                self._measures[measure.name].append((measure.kind, len(self._of_kind[measure.kind])))
                self._of_kind[measure.kind].append(measure)
        # Animals by the hour are most of the memory.
        dtype = np.float32 if (subject, grid) == (Subject.ANIMAL, Grid.HOUR) else np.float64
        self._cells = {kind: WindowCache(partial(self._load, kind), dtype) for kind in self._of_kind}
        self._by_barn: dict[tuple[str, bool], WindowCache] = {}

    def has(self, name: str) -> bool:
        """Whether the farm sends what this variable or feature is made from."""
        if name.startswith(WEATHER):
            return self._weather is not None and self._weather.has(name.removeprefix(WEATHER))
        variable = self._feature(name).variable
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
        by_variable = defaultdict(list)
        for index, name in enumerate(names):
            feature = self._feature(name)
            by_variable[feature.variable].append((index, feature))
        for variable, features in by_variable.items():
            lookback = max(feature.lookback(self.grid) for _, feature in features)
            series = self._variable(variable, ids, start - lookback, end)
            for index, feature in features:
                table[index] = transforms.apply(feature, self.grid, series, end - start)
        return table.transpose(1, 2, 0)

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
        for layer in self._by_barn.values():
            layer.invalidate(None, start, end + DAY_US // self.grid.value)

    def _feature(self, name: str) -> Feature:
        return self._features.get(name) or Feature(name)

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
        values = np.full((len(ids), end - start), np.nan)
        for kind, channel in self._measures.get(variable, ()):
            cells = self._cells[kind].get(start, end)[channel, ids]
            # Rounding gives back the 17.7 that was sent, where float32 holds 17.700001.
            exact = cells.astype(float).round(4) if cells.dtype == np.float32 else cells
            values = np.where(np.isnan(values), exact, values)
        return values

    def _made_no_visit(self, variable: str, ids: Ints, start: int, end: int) -> np.ndarray:
        """Where silence means zero: the tag was heard in the last day, and the barn's troughs were recording."""
        kind = self._measures[variable][0][0]
        day = DAY_US // self.grid.value
        counted = (readings_of(other) for other in ANIMAL_KINDS if other in self._cells)
        heard = sum(self._measured(name, ids, start - day + 1, end) for name in counted)
        alive = sliding_window_view(np.asarray(heard) > 0, day, axis=1).any(axis=2)
        barn = self.barns(ids[:, None], np.arange(start, end))
        recording = self._barn_layer(variable, True, start, end)[barn, np.arange(end - start)] > 0
        return (
            alive & recording & (barn != NOBODY) & (self._measured(readings_of(kind), ids, start, end) == 0)
        )

    def _barn_layer(self, name: str, visits: bool, start: int, end: int) -> np.ndarray:
        """`[barn, step]`: the mean over its animals of a variable, or of the visits that measured it."""

        def load(_: Ints | None, start: int, end: int) -> Floats:
            ids, count = self._herd.names[Subject.ANIMAL].all(), end - start
            if visits:
                made = self._measured(f"{self._measures[name][0][0].name}_visits", ids, start, end)
                values = made + 0 * self._measured(name, ids, start, end)
            else:
                values = self.get(name, ids, start, end)
            barn = self.barns(ids[:, None], np.arange(start, end))
            known = ~np.isnan(values) & (barn != NOBODY)
            cell, size = (barn * count + np.arange(count))[known], len(self._herd.names[Subject.BARN]) * count
            animals = np.bincount(cell, minlength=size)
            mean = np.bincount(cell, values[known], size) / np.where(animals, animals, np.nan)
            return mean.reshape(1, -1, count)

        return self._by_barn.setdefault((name, visits), WindowCache(load, np.float64)).get(start, end)[0]

    def _load(self, kind: Kind, ids: Ints | None, start: int, end: int) -> Floats:
        everyone = np.arange(len(self._herd.names[self.subject]))
        wanted = everyone if ids is None else ids
        measures = self._of_kind[kind]
        names = [name for name in kind.number_names if f"{kind.name}.{name}" in self._columns]
        start_us, end_us = self.steps.start_us([start, end]).tolist()
        cells = np.empty((len(measures), len(wanted), end - start))
        per_load = max(1, _CELLS_PER_LOAD * min(Grid.HOUR.value, self.grid.value) // (end_us - start_us))
        for first in range(0, len(wanted), per_load):
            part = wanted[first : first + per_load]
            sources = self._herd.sources_of(self.subject, part)
            found = self._reader.numbers(kind, names, sources, start_us, end_us)
            source = found["source_id"].astype(np.int64)
            row_of = np.full(len(everyone) + 1, NOBODY)
            row_of[part] = np.arange(len(part))
            row = row_of[self._herd.subject_of(source, found["time_us"])]
            columns = {**dict.fromkeys(kind.number_names, np.full(len(source), np.nan)), **found}
            placed = place(columns, row, self._herd.source_rank[source], len(part), self.steps, start, end)
            for channel, measure in enumerate(measures):
                cells[channel, first : first + per_load] = reduce_cells(measure, placed)
        return cells


def _cut(table: np.ndarray, row: Ints, first_step: Ints, length: int) -> np.ndarray:
    values = np.ascontiguousarray(table, np.float32)
    return values[row[:, None], first_step[:, None] + np.arange(length)]
