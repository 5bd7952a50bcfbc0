"""Everything that a feature or a model may know about one farm."""

from collections.abc import Callable, Collection, Hashable, Mapping
from functools import partial
from typing import Any, Protocol, TypeVar

import numpy as np
import polars as pl

from herdline.domain.farm import Farm, Subject
from herdline.domain.herd import Herd
from herdline.domain.herd_differences import Differences, differences
from herdline.domain.kinds import EVENTS, Kind
from herdline.domain.own_values import own_variables
from herdline.domain.records import Records, Spans
from herdline.domain.time import DAY_US, Grid, Ints
from herdline.features.hours import Hours, HoursReader
from herdline.features.life_index import LifeIndex
from herdline.features.life_log import LifeLog
from herdline.features.on_demand import OnDemandCache
from herdline.features.own_series import OwnSeries
from herdline.features.own_views import farm_view
from herdline.features.packed_days import Packable
from herdline.features.series import Series
from herdline.features.views import VIEWS, View
from herdline.features.window_cache import WindowCache

T = TypeVar("T")

SILENCE_US = 30 * DAY_US
"""Readings this far apart are worked on apart, so that the time between them costs nothing."""


class Reader(HoursReader, Protocol):
    """A farm's history, as far as features need it."""

    def table(self, kind: Kind, sources: Ints, start_us: int, end_us: int) -> pl.DataFrame:
        """source_id, time_us and the kind's values, sorted by source and time."""

    def samples(self, spans: Spans) -> Records:
        """Acceleration, in thousandths of g."""

    def extent_us(self, kinds: Collection[Kind]) -> tuple[int, int] | None:
        """The times of the first and last reading of these kinds."""

    def days_us(self, kinds: Collection[Kind]) -> Ints:
        """`[day, 2]`, in order: for each kind and day that has readings, when the first starts and the last ends."""

    def reporting(self, kinds: Collection[Kind]) -> Ints:
        """The sources that have any reading of these kinds."""


class FarmData:
    """A farm at one revision. It keeps what it has read, until told what changed."""

    def __init__(
        self,
        farm: Farm,
        herd: Herd,
        columns: Collection[str],
        settings: Mapping[str, Any],
        reader: Reader,
        cache: type[WindowCache] = WindowCache,
    ) -> None:
        self.farm = farm
        self.herd = herd
        self.columns = frozenset(columns)
        """Every `KIND.COLUMN` in which the farm has ever sent a value."""
        self.settings = settings
        self.reader = reader
        self._cache = cache
        self._series: dict[tuple[Subject, Grid], Series] = {}
        self._hours: Hours | None = None
        self._events: dict[Subject, tuple[tuple[int, int], dict[str, pl.DataFrame]]] = {}
        self._remembered: dict[Hashable, tuple[Any, int]] = {}
        self._life_log = LifeLog()

    def on_demand(self) -> "FarmData":
        """The same farm, for a question about a few subjects: it reads only those that the answer depends on."""
        return FarmData(self.farm, self.herd, self.columns, self.settings, self.reader, OnDemandCache)

    def remembered(self, key: Hashable, work_out: Callable[[], tuple[T, int]]) -> T:
        """A fact about the farm's past, kept until a reading changes before the time that comes with it."""
        if key not in self._remembered:
            self._remembered[key] = work_out()
        return self._remembered[key][0]

    def events(self, subject: Subject, start_us: int, end_us: int) -> dict[str, pl.DataFrame]:
        """By name, in lower case: subject_id, time_us and state of those in the whole days around a range."""
        days = start_us // DAY_US * DAY_US, (end_us // DAY_US + 1) * DAY_US
        if self._events.get(subject, (None,))[0] != days:
            table = self.reader.table(EVENTS, self.herd.sources_of(subject), *days)
            owner = self.herd.subject_of(table["source_id"].to_numpy(), table["time_us"].to_numpy())
            table = table.with_columns(pl.col("event", "state").str.to_lowercase(), subject_id=owner)
            self._events[subject] = days, {name: rows for (name,), rows in table.group_by("event")}
        return self._events[subject][1]

    def lives(self) -> LifeIndex:
        """The events that give each animal her stage."""
        return self._life_log.index(self.herd, self.farm.timezone, self.reader)

    def series(self, subject: Subject, grid: Grid) -> Series:
        if (subject, grid) not in self._series:
            weather = None if subject is Subject.FARM else self.series(Subject.FARM, grid)
            view = next((v for v in VIEWS.values() if (v.subject, v.grid) == (subject, grid)), None)
            own = own_variables(self.settings, subject)
            make: Callable[..., Series] = partial(OwnSeries, own, self.reader, self._cache) if own else Series
            self._series[subject, grid] = make(
                subject,
                grid,
                self.farm.timezone,
                self.herd,
                self.columns,
                self.reader,
                weather,
                self.lives,
                self._cache,
                view and farm_view(view, self.settings),
            )
        return self._series[subject, grid]

    @property
    def hours(self) -> Hours:
        """The tags' and collars' readings by the hour, whatever their period."""
        if self._hours is None:
            self._hours = Hours(
                self.series(Subject.ANIMAL, Grid.HOUR), self.herd, self.columns, self.reader, self._cache
            )
        return self._hours

    def packables(self) -> list[Packable]:
        """The cells that the features, the models and the alert rules read of the whole herd."""
        grids = [(Subject.ANIMAL, Grid.HOUR), (Subject.ANIMAL, Grid.DAY), *((Subject.BARN, g) for g in Grid)]
        measured = [one for grid in grids for one in self.series(*grid).measured.packables.values()]
        return measured + [self.hours.packable] * bool(len(self.hours.packable.blank))

    def view(self, view: View) -> Series:
        return self.series(view.subject, view.grid)

    def extent(self, view: View) -> tuple[int, int]:
        """The first step with a reading, and the step after the last; equal if there is none.

        One misdated row can put decades between them. To go through the readings, use `reading_ranges`.
        """
        extent_us = self.reader.extent_us(view.kinds)
        if extent_us is None:
            return 0, 0
        first, last = self.view(view).steps.at(extent_us).tolist()
        return first, last + 1

    def reading_ranges(self, view: View, kinds: Collection[Kind] = ()) -> list[tuple[int, int]]:
        """Ranges of steps, in order, that hold every reading of the view, or of these kinds, and no long silence."""
        days_us = self.reader.days_us(kinds or view.kinds)
        reached_us = np.maximum.accumulate(days_us[:, 1])
        breaks = np.flatnonzero(days_us[1:, 0] > reached_us[:-1] + SILENCE_US) + 1
        steps = self.view(view).steps
        return [
            (int(steps.at(days[0, 0])), int(steps.at(days[:, 1].max())) + 1)
            for days in np.split(days_us, breaks)
            if len(days)
        ]

    def follow(self, herd: Herd) -> Differences:
        """Go on with an edited herd, forgetting only what the edit touched."""
        found = differences(self.herd, herd)
        ids = {subject: found.everyone(subject) for subject in Subject}
        self.herd = herd
        for series in self._series.values():
            series.follow(herd, ids[series.subject])
        if self._hours:
            self._hours.follow(herd, ids[Subject.ANIMAL])
        if any(map(len, ids.values())):
            self._events.clear()
            self._remembered.clear()
        return found

    def changed(self, kind: Kind, ids: Ints, time_us: Ints) -> None:
        """Note that each of these subjects has a new or corrected reading at its time."""
        if kind is EVENTS:
            self._events.clear()
            self._life_log.changed(time_us)
        if len(time_us):
            self._remembered = {
                key: kept for key, kept in self._remembered.items() if kept[1] <= time_us.min()
            }
        for series in self._series.values():
            if series.subject in kind.subjects:
                series.changed(kind, ids, time_us)
        if self._hours:
            self._hours.changed(kind, ids, time_us)
