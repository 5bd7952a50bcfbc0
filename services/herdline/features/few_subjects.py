"""Features of a few subjects, at a cost that does not grow with the herd.

A `Series` loads every subject of its herd, so this hands it a herd that holds only those who matter.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import polars as pl

from herdline.domain.farm import Subject
from herdline.domain.kinds import Kind
from herdline.domain.time import Grid, Ints
from herdline.features.derived import FORMULAS
from herdline.features.farm_data import FarmData, Reader
from herdline.features.hours import Hours
from herdline.features.measures import MEASURES, VISIT_KINDS, VISITS, Columns, Floats
from herdline.features.series import Series
from herdline.features.views import View

_OF_VISITS = {measure.name for measure in MEASURES if measure.kind in VISIT_KINDS} | set(
    FORMULAS[Subject.ANIMAL]
)


def series_of(data: FarmData, subject: Subject, ids: Ints, grid: Grid) -> Series:
    """The series of these sorted, distinct subjects, numbered from 1.

    It cannot see that the rest of a barn was drinking or eating, so a step with no visit may be a gap, not 0.
    """
    return _only(data, subject, ids, data.reader).series(subject, grid)


def hours_of(data: FarmData, ids: Ints) -> Hours:
    """The hours of these sorted, distinct animals, numbered from 1."""
    return _only(data, Subject.ANIMAL, ids, data.reader).hours


def table(data: FarmData, view: View, names: Sequence[str], ids: Ints, start: int, end: int) -> Floats:
    """As `Series.table`, for sorted, distinct ids."""
    if view.subject is not Subject.ANIMAL:
        return data.view(view).table(names, ids, start, end)
    # Whether a step with no visit is a zero or a gap depends on the rest of the barn.
    has_visits = any(f"{kind.name}.{VISITS}" in data.columns for kind in VISIT_KINDS)
    shared = np.array([has_visits and view.by_name[name].variable in _OF_VISITS for name in names])
    values = np.empty((len(ids), end - start, len(names)))
    for chosen, with_mates in ((~shared, False), (shared, True)):
        if chosen.any():
            kept = np.union1d(ids, data.herd.ever_in(data.herd.barns_ever(ids))) if with_mates else ids
            reader = cast(Reader, _MatesVisits(data.reader, data.herd.sources_of(Subject.ANIMAL, ids)))
            few = _only(data, Subject.ANIMAL, kept, reader)
            some = np.array(names)[chosen].tolist()
            values[..., chosen] = few.view(view).table(some, np.searchsorted(kept, ids) + 1, start, end)
    return values


@dataclass(frozen=True)
class _MatesVisits:
    """Reads all of some animals' readings, and of the other animals only their visits."""

    reader: Reader
    own: Ints

    def numbers(self, kind: Kind, names: Sequence[str], sources: Ints, start_us: int, end_us: int) -> Columns:
        if Subject.ANIMAL in kind.subjects and kind not in VISIT_KINDS:
            sources = np.intersect1d(sources, self.own)
        return self.reader.numbers(kind, names, sources, start_us, end_us)

    def table(self, kind: Kind, sources: Ints, start_us: int, end_us: int) -> pl.DataFrame:
        return self.reader.table(kind, sources, start_us, end_us)


def _only(data: FarmData, subject: Subject, kept: Ints, reader: Reader) -> FarmData:
    return FarmData(data.farm, data.herd.only(subject, kept), data.columns, data.settings, reader)
