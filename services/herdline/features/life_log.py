"""Reading a farm's events with a meaning, and keeping them until they change."""

from typing import Protocol

import numpy as np
import polars as pl

from herdline.domain.events import FOUND_PREGNANT, MEANING, WITHHOLDS, Event
from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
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
        if index is None or not _same_owners(index.herd, herd):
            self._stale_from_us = 0
        events = before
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


def _same_owners(old: Herd, new: Herd) -> bool:
    """Whether every stored event is still the same subject's, as after a new animal or a move."""
    return old is new or (
        old.assignments.equals(new.assignments) and old.sources.equals(new.sources.head(len(old.sources)))
    )
