"""What the animals' tags and collars report, by the hour, whatever their period.

The published hourly view leaves out a reading that is longer than an hour. Alerts and models need it, so here it
is shared among its hours, and each hour says how long its reading was. Hourly readings are served from the view's
own arrays: only animals that send other periods take more memory.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.kinds import ACTIVITY, BUDGETS, PERIOD_S_MAX, Kind
from herdline.domain.time import HOUR_US, SECOND_US, Ints
from herdline.features import spreading
from herdline.features.barn_means import Averaged
from herdline.features.measured import NumberReader
from herdline.features.measures import MEASURES, Reduce
from herdline.features.packed_days import Packable
from herdline.features.series import Series
from herdline.features.window_cache import Part, WindowCache

Singles = NDArray[np.float32]

REACH = PERIOD_S_MAX // 3600 + 1
"""No reading touches an hour that is more steps than this after the one in which it starts."""
_CELLS_PER_LOAD = 200_000
_PER_WAIT, _PER_MINUTE = 2, 64
"""A shared hour's note is one number: 1 if it replaces the view's value, plus its wait and its period in minutes."""


class HoursReader(NumberReader, Protocol):
    def crossing(self, kind: Kind, sources: Ints, start_us: int, end_us: int) -> Ints:
        """Those sources with a reading that reaches into the range, which starts on the hour, and fits in no hour."""


@dataclass(frozen=True)
class Timed:
    """`[animal, hour]` of everything in history, with when each value became known."""

    values: NDArray[Any]
    period_h: Singles
    """The length of the reading behind each value: 1 for an hour or less, NaN in a gap."""
    wait: NDArray[np.int8]
    """Hour `h` is known once hour `h + wait` is over."""

    @classmethod
    def hourly(cls, values: NDArray[np.floating]) -> "Timed":
        """Values that are each known when their own step is over."""
        return cls(
            values,
            np.where(np.isnan(values), np.float32("nan"), np.float32(1)),
            np.zeros(values.shape, np.int8),
        )


class Hours:
    def __init__(
        self,
        hourly: Series,
        herd: Herd,
        columns: Collection[str],
        reader: HoursReader,
        cache: type[WindowCache],
    ) -> None:
        self.steps = hourly.steps
        self._hourly, self._herd, self._reader = hourly, herd, reader
        self._columns = [name for name in ACTIVITY.number_names if f"{ACTIVITY.name}.{name}" in columns]
        measures = [m for m in MEASURES if m.kind in (ACTIVITY, BUDGETS) and m.is_in(columns)]
        self._names = {measure.name for measure in measures}
        # Collars' budgets are made by the hour, so only tags' readings are ever shared.
        self._measures = [
            m for m in measures if m.kind is ACTIVITY and m.reduce not in (Reduce.COUNT, Reduce.COVERAGE)
        ]
        self._channel = {measure.name: 2 * index for index, measure in enumerate(self._measures)}
        blank = np.tile(np.array([np.nan, 0], np.float32), len(self._measures))
        name = " ".join(["shared hours", *self._channel])
        self.packable = Packable(
            name, self.steps, blank, self._load, lambda *asked: reader.packed(self._herd, *asked)
        )
        self._shared = cache(self.packable.load, len(herd.names[Subject.ANIMAL]), blank)

    def has(self, name: str) -> bool:
        """Whether any tag or collar of the farm has sent this variable."""
        return name in self._names

    def read(self, name: str, ids: Ints, start: int, end: int) -> tuple[Singles, Singles]:
        """Values and `Timed.period_h`, both `[animal, hour]`, from the readings that had ended when `end` began."""
        timed = self.timed(name, ids, start, end)
        newest = slice(max(end - start - REACH, 0), None)
        running = timed.wait[:, newest] >= np.arange(end - start, 0, -1)[newest]
        timed.values[:, newest][running] = timed.period_h[:, newest][running] = np.nan
        return timed.values, timed.period_h

    def timed(self, name: str, ids: Ints, start: int, end: int) -> Timed:
        """Amounts are shared among their hours by time, and levels are repeated. The finest reading wins."""
        found = self.table([name], ids, start, end)
        return Timed(found.values[:, 0], found.period_h[:, 0], found.wait[:, 0])

    def table(self, names: Sequence[str], ids: Ints, start: int, end: int) -> Timed:
        """As `timed`, with arrays of `[animal, variable, hour]`."""
        values = np.empty((len(ids), len(names), end - start), np.float32)
        for index, name in enumerate(names):
            values[:, index] = self._hourly.measured.stored(name, ids, start, end)
        period_h, wait = values * 0, np.zeros(values.shape, np.int8)
        period_h += 1
        channels = [(index, self._channel[name]) for index, name in enumerate(names) if name in self._channel]
        if channels and len(rows := np.flatnonzero(self._shared.holds(ids, start, end))):
            for index, channel in channels:
                shared, note = (self._shared.get(channel + at, ids[rows], start, end) for at in (0, 1))
                minutes, rest = np.divmod(note.astype(np.int32), _PER_MINUTE)
                own = rows, index
                taken = np.isnan(values[own]) | (rest % _PER_WAIT == 1)
                values[own] = np.where(taken, shared, values[own])
                period_h[own] = np.where(taken, minutes.astype(np.float32) / 60 + shared * 0, period_h[own])
                wait[own] = taken * (rest // _PER_WAIT)
        return Timed(values, period_h, wait)

    def any_shared(self, ids: Ints, start: int, end: int) -> bool:
        """False if these hours hold nothing but what the hourly view has."""
        return bool(self._measures) and bool(self._shared.holds(ids, start, end).any())

    def barn_mean(self, name: str, barns: Ints, start: int, end: int, wait_max: int) -> NDArray[np.floating]:
        """`[barn, hour]`: the mean of those of its animals whose hour has a `Timed.wait` no longer than this."""

        def values(ids: Ints, start: int, end: int) -> Singles:
            timed = self.timed(name, ids, start, end)
            return np.where(timed.wait <= wait_max, timed.values, np.nan)

        averaged = Averaged((name, wait_max), values, (ACTIVITY, BUDGETS), REACH)
        return self._hourly.barn_means.get(averaged, barns, start, end)

    def changed(self, kind: Kind, ids: Ints, time_us: Ints) -> None:
        if kind is ACTIVITY and len(ids):
            first, last = self.steps.at([time_us.min(), time_us.max()]).tolist()
            self._shared.invalidate(np.unique(ids), first, last + REACH + 1)

    def follow(self, herd: Herd, ids: Ints) -> None:
        """As `Series.follow`."""
        self._herd = herd
        self._shared.reload(ids, len(herd.names[Subject.ANIMAL]))

    def _load(self, ids: Ints | None, start: int, end: int) -> Iterator[Part]:
        herd, (start_us, end_us) = self._herd, self.steps.start_us([start, end]).tolist()
        crossing = self._reader.crossing(ACTIVITY, herd.sources_of(Subject.ANIMAL, ids), start_us, end_us)
        if not len(crossing):
            return
        named = herd.sources["subject_id"].to_numpy()[crossing]
        assigned = herd.assigned["subject_id"].to_numpy()[np.isin(herd.assigned["source"], crossing)]
        everyone = herd.names[Subject.ANIMAL].all() if ids is None else ids
        wanted = np.intersect1d(np.append(named, assigned), everyone)
        at_once = max(1, _CELLS_PER_LOAD // (end - start + REACH))
        for first in range(0, len(wanted), at_once):
            some = wanted[first : first + at_once]
            yield Part(some, start, self._share_out(some, start, end))

    def _share_out(self, ids: Ints, start: int, end: int) -> Singles:
        """`[channel, animal, hour]`: each measure's values, then its notes."""
        herd, (start_us, end_us) = self._herd, self.steps.start_us([start, end]).tolist()
        sources = herd.sources_of(Subject.ANIMAL, ids)
        found = self._reader.numbers(
            herd, ACTIVITY, self._columns, sources, start_us - REACH * HOUR_US, end_us
        )
        source, time_us, period_s = (found[n].astype(np.int64) for n in ("source_id", "time_us", "period_s"))
        columns = {**dict.fromkeys(ACTIVITY.number_names, np.full(len(source), np.nan)), **found}
        owner = herd.subject_of(source, time_us)
        # Where summer time moves the clock by half an hour, steps are not all an hour apart.
        step = self.steps.at(time_us)
        since_us = (step - start) * HOUR_US + time_us - self.steps.start_us(step)
        pieces = spreading.cut(since_us, period_s * SECOND_US)
        pieces = pieces[
            np.isin(owner, ids)[pieces.reading] & (pieces.hour >= 0) & (pieces.hour < end - start)
        ]
        cells = np.searchsorted(ids, owner)[pieces.reading] * (end - start) + pieces.hour
        channels = np.zeros((len(self._measures), 2, len(ids) * (end - start)), np.float32)
        channels[:, 0] = np.nan
        for (values, notes), measure in zip(channels, self._measures, strict=True):
            sent = measure.value(columns)[pieces.reading]
            hourly = sent / pieces.period_h if measure.reduce is Reduce.SUM else sent
            touched = np.zeros(len(values), bool)
            touched[cells[pieces.crosses & ~np.isnan(sent)]] = True
            if len(kept := np.flatnonzero(touched[cells] & ~np.isnan(sent))):
                own, cell = pieces[kept], cells[kept]
                # The view counts a reading of up to an hour wholly in the hour in which it starts.
                notes[cell[own.crosses & (own.period_h <= 1)]] = 1
                shared = spreading.share_out(own, cell, herd.source_rank[source[own.reading]], hourly[kept])
                values[shared.cell] = shared.value
                notes[shared.cell] += _PER_WAIT * shared.wait + _PER_MINUTE * np.rint(60 * shared.period_h)
        return channels.reshape(-1, len(ids), end - start)
