"""History as the feature engine reads it."""

from collections.abc import Collection, Sequence

import polars as pl

from herdline.domain.herd import Herd
from herdline.domain.kinds import Kind
from herdline.domain.records import Records, Spans
from herdline.domain.time import Ints
from herdline.features.farm_data import FarmData
from herdline.features.measures import Columns
from herdline.features.packed_days import PackedDay
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.herd import herds
from herdline.history.readings import packed_days, reading_rows, reading_times, twin_sources
from herdline.history.readings.tracks import ACCELERATION


def farm_data(tx: Tx) -> FarmData:
    """The farm as it stands. It reads on connections of its own, so it outlives `tx`."""
    return FarmData(tx.farm, herds.load(tx), tx.state.columns, tx.state.settings, _Reader(tx.history))


class _Reader:
    def __init__(self, history: FarmHistory) -> None:
        self._history = history

    def numbers(
        self, herd: Herd, kind: Kind, names: Sequence[str], sources: Ints, start_us: int, end_us: int
    ) -> Columns:
        with self._history.read() as tx:
            return twin_sources.numbers(tx, herd, kind, names, sources, start_us, end_us)

    def packed(self, herd: Herd, name: str, start_us: int, end_us: int) -> list[PackedDay]:
        with self._history.read() as tx:
            return packed_days.read(tx, herd, name, start_us, end_us)

    def crossing(self, kind: Kind, sources: Ints, start_us: int, end_us: int) -> Ints:
        with self._history.read() as tx:
            return reading_times.crossing(tx, kind, sources, start_us, end_us)

    def table(self, kind: Kind, sources: Ints, start_us: int, end_us: int) -> pl.DataFrame:
        with self._history.read() as tx:
            return twin_sources.table(tx, kind, sources, start_us, end_us)

    def samples(self, spans: Spans) -> Records:
        with self._history.read() as tx:
            return ACCELERATION.read(tx, spans)

    def extent_us(self, kinds: Collection[Kind]) -> tuple[int, int] | None:
        with self._history.read() as tx:
            return reading_rows.extent_us(tx, kinds)

    def days_us(self, kinds: Collection[Kind]) -> Ints:
        with self._history.read() as tx:
            return reading_times.days_us(tx, kinds)

    def reporting(self, kinds: Collection[Kind]) -> Ints:
        with self._history.read() as tx:
            return reading_times.reporting(tx, kinds)
