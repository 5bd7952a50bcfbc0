"""Cutting a long, sparse backlog of a track into slices of a bounded size."""

import numpy as np

from herdline.domain.records import Spans, runs
from herdline.domain.time import FOREVER_US, Ints, Steps, pair_key
from herdline.history.farm_history import Tx
from herdline.history.marks import Marks
from herdline.history.readings.tracks import Track


def take_stretches(
    tx: Tx, track: Track, taken: Marks, end_us: Ints, count_max: int, steps: Steps | None = None
) -> tuple[Spans, Ints]:
    """The first stretches with records from each source's `due_us` to its end, and where each then goes on.

    With `steps`, they are whole steps; else ten minutes long.
    """
    start_us = steps.start_us(steps.at(taken.due_us)) if steps else taken.due_us
    found = track.stretches(
        tx, taken.subject_id, int(start_us.min(initial=FOREVER_US)), int(end_us.max(initial=0))
    )
    if steps:
        # Ten minutes of UTC can straddle two hours of a farm in Nepal.
        step = steps.at(np.append(found.start_us, found.end_us - 1))
        source = np.tile(found.source, 2)
        first = np.unique(pair_key(source, steps.start_us(step)), return_index=True)[1]
        found = Spans(source[first], steps.start_us(step[first]), steps.start_us(step[first] + 1))
    which = np.searchsorted(taken.subject_id, found.source)
    inside = (found.end_us > start_us[which]) & (found.start_us < end_us[which])
    found, which = found[inside], which[inside]
    more_us = np.full(len(taken), FOREVER_US)
    first = count_max + runs(which[count_max:])[0]
    more_us[which[first]] = found.start_us[first]
    return found[np.arange(min(count_max, len(found)))], more_us
