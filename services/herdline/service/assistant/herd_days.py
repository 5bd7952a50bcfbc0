"""Many animals' figures by day, for rankings and totals."""

from collections.abc import Iterator, Sequence

import numpy as np

from herdline.domain.farm import Subject
from herdline.domain.time import Grid, Ints
from herdline.features.measures import Floats
from herdline.service.assistant.query_arguments import Asked

_ANIMALS_AT_ONCE = 2000


def herd_days(
    asked: Asked, names: Sequence[str], ids: Ints, start_us: int, end_us: int, barn: str = ""
) -> Iterator[tuple[Ints, Floats]]:
    """Some animals at a time, with their `[animal, day, name]`. A barn keeps the days that ended in it."""
    for first in range(0, len(ids), _ANIMALS_AT_ONCE):
        some = ids[first : first + _ANIMALS_AT_ONCE]
        series = asked.data.on_demand().series(Subject.ANIMAL, Grid.DAY)
        start, end = series.steps.at([start_us, end_us]).tolist()
        values = np.full((len(some), end - start, len(names)), np.nan)
        if sent := [at for at, name in enumerate(names) if series.has(name)]:
            values[..., sent] = series.table([names[at] for at in sent], some, start, end)
        if barn:
            ends_us = np.minimum(series.steps.start_us(np.arange(start, end) + 1) - 1, asked.now_us)
            barns = asked.herd.barn_of(np.repeat(some, end - start), np.tile(ends_us, len(some)))
            values[barns.reshape(len(some), -1) != asked.herd.names[Subject.BARN].ids[barn]] = np.nan
        yield some, values


def animals_of(asked: Asked, barn: str, animal: str = "") -> Ints:
    """That animal, or all that have ever been in that barn, or all."""
    names = asked.herd.names
    if animal:
        return names[Subject.ANIMAL].find([animal])
    return asked.herd.ever_in(names[Subject.BARN].find([barn])) if barn else names[Subject.ANIMAL].all()


def known_mean(values: Floats) -> Floats:
    """Over the second axis, of the values that are not NaN."""
    count = (~np.isnan(values)).sum(axis=1)
    return np.nansum(values, axis=1) / np.where(count, count, np.nan)
