"""The `Series` of a farm that has declared variables. Other farms never come here."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import polars as pl

from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.kinds import OWN_KINDS, Kind
from herdline.domain.own_values import OwnVariable, Type
from herdline.domain.time import Grid, Ints
from herdline.features.cells import place, reduce_cells
from herdline.features.measures import Floats, Measure, Reduce
from herdline.features.series import Series
from herdline.features.window_cache import Part, WindowCache

_CELLS_PER_LOAD = 300_000


class TableReader(Protocol):
    def table(self, kind: Kind, sources: Ints, start_us: int, end_us: int) -> pl.DataFrame:
        """source_id, time_us and the kind's values."""


class OwnSeries(Series):
    """Declared variables become steps by the same rules as Herdline's own, and take the same transforms."""

    def __init__(
        self, variables: Mapping[str, OwnVariable], rows: TableReader, cache: type[WindowCache], *series: Any
    ) -> None:
        super().__init__(*series)
        self._kind, self._rows = OWN_KINDS[self.subject], rows
        self._measures = [_measure(self._kind, variable) for variable in variables.values()]
        self._channel = {name: channel for channel, name in enumerate(variables)}
        self._cells = cache(self._load, len(self._herd.names[self.subject]), np.full(len(variables), np.nan))

    def has(self, name: str) -> bool:
        variable = self._features[name].variable if name in self._features else name
        return variable in self._channel or super().has(name)

    @cached_property
    def measured_names(self) -> list[str]:
        return [*super().measured_names, *self._channel]

    def changed(self, kind: Kind, ids: Ints, time_us: Ints) -> None:
        super().changed(kind, ids, time_us)
        if kind is self._kind and len(ids):
            first, last = self.steps.at([time_us.min(), time_us.max()]).tolist()
            self._cells.invalidate(np.unique(ids), first, last + 1)

    def follow(self, herd: Herd, ids: Ints) -> None:
        super().follow(herd, ids)
        self._cells.reload(ids, len(herd.names[self.subject]))

    def _variable(self, variable: str, ids: Ints, start: int, end: int) -> Floats:
        if variable in self._channel:
            return self._cells.get(self._channel[variable], ids, start, end)  # type: ignore[return-value]
        return super()._variable(variable, ids, start, end)

    def _load(self, ids: Ints | None, start: int, end: int) -> Iterator[Part]:
        herd, (start_us, end_us) = self._herd, self.steps.start_us([start, end]).tolist()
        wanted = herd.names[self.subject].all() if ids is None else ids
        cells = len(self._measures) * (end_us - start_us) // min(Grid.HOUR.value, self.grid.value)
        per_load = max(1, _CELLS_PER_LOAD // max(cells, 1))
        for first in range(0, len(wanted), per_load):
            some = wanted[first : first + per_load]
            table = self._rows.table(self._kind, herd.sources_of(self.subject, some), start_us, end_us)
            owner = herd.subject_of(table["source_id"].to_numpy(), table["time_us"].to_numpy())
            if len(table := table.with_columns(owner=owner).filter(np.isin(owner, some))):
                yield self._part(table)

    def _part(self, table: pl.DataFrame) -> Part:
        rows, time_us = np.unique(table["owner"].to_numpy()), table["time_us"].to_numpy()
        start, last = self.steps.at([time_us.min(), time_us.max()]).tolist()
        values = np.full((len(self._measures), len(rows), last + 1 - start), np.nan)
        for (name,), own in table.partition_by("variable", as_dict=True, include_key=False).items():
            if (channel := self._channel.get(str(name))) is None:
                continue  # Declared since this farm was read.
            columns = {"period_s": np.zeros(len(own)), **{column.name: column.to_numpy() for column in own}}
            measure, sensor = self._measures[channel], self._herd.source_rank[columns["source_id"]]
            if self.subject is Subject.BARN and measure.reduce is Reduce.SUM:
                sensor = 0 * sensor  # A barn's sensors are averaged, but its meters add up.
            row = np.searchsorted(rows, columns["owner"])
            placed = place(columns, row, sensor, len(rows), self.steps, start, last + 1)
            values[channel] = reduce_cells(measure, placed)
        return Part(rows, start, values)


def _measure(kind: Kind, variable: OwnVariable) -> Measure:
    """An animal's amounts from several devices add up, as her water from several troughs does."""
    is_amount = variable.type is Type.AMOUNT
    kind = replace(kind, stations=is_amount and variable.subject is Subject.ANIMAL)
    return Measure(variable.name, kind, Reduce.SUM if is_amount else Reduce.MEAN, (), lambda c: c["value"])
