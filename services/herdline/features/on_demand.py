"""A cache for a question about a few subjects, whose cost must not grow with the herd."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from herdline.domain.time import Ints
from herdline.features.window_cache import Cells, Load, WindowCache


class OnDemandCache(WindowCache):
    """It gives the same answers as a `WindowCache`, but loads a row only once that row has been asked for."""

    def __init__(self, load: Load, rows: int, blank: NDArray[np.floating]) -> None:
        self._asked = np.zeros(rows, bool)

        def load_asked(some: Ints | None, start: int, end: int) -> Iterable[Cells]:
            wanted = np.flatnonzero(self._asked) if some is None else some[self._asked[some]]
            return load(wanted, start, end) if len(wanted) else ()

        super().__init__(load_asked, rows, blank)

    def get(self, channel: int, rows: Ints, start: int, end: int) -> NDArray[np.floating]:
        self._ask(rows)
        return super().get(channel, rows, start, end)

    def holds(self, rows: Ints, start: int, end: int) -> NDArray[np.bool_]:
        self._ask(rows)
        return super().holds(rows, start, end)

    def reload(self, rows: Ints, count: int) -> None:
        self._asked = np.pad(self._asked, (0, count - len(self._asked)))
        super().reload(rows, count)

    def _ask(self, rows: Ints) -> None:
        if len(new := rows[~self._asked[rows]]):
            self._asked[new] = True
            super().reload(np.unique(new), len(self._asked))
