"""A whole herd's cells of one day as one compressed array.

A process that starts needs every animal's last weeks. From the readings that takes minutes, and from these seconds.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import zstandard
from numpy.typing import NDArray

from herdline.domain.time import Ints, Steps
from herdline.features.window_cache import Cells, Load


@dataclass(frozen=True)
class PackedDay:
    start_us: int
    end_us: int
    rows: bytes
    data: bytes
    """`[row, channel, step]`"""


@dataclass(frozen=True)
class _Unpacked:
    """Some steps of a day. They stay compressed until they are asked for, so that weeks of them take little memory."""

    rows: Ints
    start: int
    end: int
    day: range
    data: bytes
    blank: NDArray[np.floating]

    @property
    def values(self) -> NDArray[np.floating]:
        whole = np.frombuffer(zstandard.decompress(self.data), self.blank.dtype)
        whole = whole.reshape(len(self.rows), len(self.blank), len(self.day))
        return whole[..., self.start - self.day.start : self.end - self.day.start].swapaxes(0, 1)


@dataclass(frozen=True)
class Packable:
    """The cells behind one `WindowCache`."""

    name: str
    """It names their grid and their channels, so that other cells never have the same name."""
    steps: Steps
    blank: NDArray[np.floating]
    from_readings: Load
    packed: Callable[[str, int, int], Iterable[PackedDay]]
    """In order, the days of this name that meet a range of time and are still true."""

    def load(self, ids: Ints | None, start: int, end: int) -> Iterator[Cells]:
        """A `Load`. A few subjects are quicker to read from their readings."""
        days = self.packed(self.name, *self.steps.start_us([start, end]).tolist()) if ids is None else ()
        for packed in days:
            day = range(*self.steps.at([packed.start_us, packed.end_us]).tolist())
            if start < day.start:
                yield from self.from_readings(None, start, day.start)
            first, start = max(start, day.start), min(end, day.stop)
            if len(rows := np.frombuffer(zstandard.decompress(packed.rows), "<i8").cumsum()):
                yield _Unpacked(rows, first, start, day, packed.data, self.blank)
        if start < end:
            yield from self.from_readings(ids, start, end)

    def pack(self, start_us: int, end_us: int) -> PackedDay:
        start, end = self.steps.at([start_us, end_us]).tolist()
        parts = list(self.from_readings(None, start, end))
        rows = np.unique(np.concatenate([np.zeros(0, np.int64), *(part.rows for part in parts)]))
        values = np.tile(self.blank[:, None], (len(rows), 1, end - start))
        for part in parts:
            within = slice(part.start - start, part.end - start)
            values[np.searchsorted(rows, part.rows), :, within] = part.values.swapaxes(0, 1)
        arrays = np.diff(rows, prepend=0).astype("<i8"), values
        return PackedDay(start_us, end_us, *(zstandard.compress(array.tobytes(), 1) for array in arrays))
