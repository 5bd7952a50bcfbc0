"""Reading a farm's events with a meaning, and keeping them until they change."""

from typing import Protocol

import numpy as np
import polars as pl

from herdline.domain.events import FOUND_PREGNANT, MEANING, WITHHOLDS, Event
from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.herd_differences import differences
from herdline.domain.kinds import EVENTS, Kind
from herdline.domain.time import FOREVER_US, Ints
from herdline.features.life_index import LifeIndex


class TableReader(Protocol):
    def table(self, kind: Kind, sources: Ints, start_us: int, end_us: int) -> pl.DataFrame:
        """source_id, time_us and the kind's values, sorted by source and time."""


def read_events(herd: Herd, reader: TableReader, animals: Ints, start_us: int = 0) -> pl.DataFrame:
    """Those of these animals and of all barns that have a meaning or a withholding period, in order of time."""
    of_barns = herd.sources_of(Subject.BARN)
    sources = np.append(herd.sources_of(Subject.ANIMAL, animals), of_barns)
    rows = reader.table(EVENTS, sources, start_us, FOREVER_US)
    source = rows["source_id"].to_numpy()
    rows = rows.with_columns(
        subject_id=herd.subject_of(source, rows["time_us"].to_numpy()),
        of_barn=np.isin(source, of_barns),
        meaning=MEANING.cast(pl.Enum(Event)),
        found_pregnant=FOUND_PREGNANT,
    )
    matters = pl.col("meaning").is_not_null() | WITHHOLDS
    return rows.filter(matters, pl.col("subject_id") > 0).sort("time_us", maintain_order=True)


class LifeLog:
    """A whole farm's index, read when first asked for. After a change it reads only from that time on."""

    def __init__(self) -> None:
        self._known: tuple[pl.DataFrame, LifeIndex] | None = None
        self._stale_from_us = 0

    def changed(self, time_us: Ints) -> None:
        """Events at these times were added, corrected or removed."""
        self._stale_from_us = int(time_us.min(initial=self._stale_from_us))

    def index(self, herd: Herd, timezone: str, reader: TableReader) -> LifeIndex:
        before, index = self._known or (None, None)
        events = before
        if index and before is not None and index.herd is not herd:
            events = before = self._with_new_owners(before, index.herd, herd, reader)
        if events is None or self._stale_from_us < FOREVER_US:
            events = read_events(herd, reader, herd.names[Subject.ANIMAL].all(), self._stale_from_us)
            if before is not None:
                events = pl.concat([before.filter(pl.col("time_us") < self._stale_from_us), events])
                # Most new events are feedings and fans, which leave the index as it is.
                events = before if events.equals(before) else events
        if not index or events is not before or index.herd is not herd or index.days.timezone != timezone:
            index = LifeIndex(herd, timezone, events)
        self._known, self._stale_from_us = (events, index), FOREVER_US
        return index

    def _with_new_owners(
        self, events: pl.DataFrame, old: Herd, new: Herd, reader: TableReader
    ) -> pl.DataFrame:
        """After an edit of the herd, read again the events of those whose sources have changed hands."""
        moved = differences(old, new)
        if len(moved.owners(Subject.BARN)):
            self._stale_from_us = 0
        if not len(animals := moved.owners(Subject.ANIMAL)):
            return events
        theirs = ~pl.col("of_barn") & pl.col("subject_id").is_in(animals.tolist())
        both = [events.filter(~theirs), read_events(new, reader, animals).filter(theirs)]
        return pl.concat(both).sort("time_us", maintain_order=True)
