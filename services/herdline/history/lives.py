"""A farm's life index, kept between calls. The farm's state lists the last changes to its events."""

import threading
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from herdline.domain.time import DAY_US, HOUR_US, Ints
from herdline.features.life_index import LifeIndex
from herdline.features.life_log import LifeLog, read_events
from herdline.features.views import ANIMAL_DAILY
from herdline.history import marks, reader
from herdline.history.farm_history import FarmHistory, Tx

_CHANGES_KEPT = 8


@dataclass
class _Kept:
    log: LifeLog = field(default_factory=LifeLog)
    seen: int = 0
    """The number of the last change that the log knows of."""
    lock: threading.Lock = field(default_factory=threading.Lock)


_kept: WeakKeyDictionary[FarmHistory, _Kept] = WeakKeyDictionary()


def events_changed(tx: Tx, from_us: int, ready_us: int) -> None:
    """Events at or after a time were added, corrected or removed: tell every process, and redo the features."""
    marks.reopen(tx, ANIMAL_DAILY.name, ready_us, from_us - DAY_US - HOUR_US)
    changes = tx.state.event_changes
    number = changes[-1][0] + 1 if changes else 1
    tx.state.event_changes = [*changes, [number, from_us]][-_CHANGES_KEPT:]


def of_farm(tx: Tx) -> LifeIndex:
    data, kept = reader.farm_data(tx), _kept.setdefault(tx.history, _Kept())
    with kept.lock:
        if new := [change for change in tx.state.event_changes if change[0] > kept.seen]:
            missed_some = new[0][0] > kept.seen + 1
            kept.log.changed(np.array([0 if missed_some else from_us for _, from_us in new]))
            kept.seen = new[-1][0]
        return kept.log.index(data.herd, data.farm.timezone, data.reader)


def of_animals(tx: Tx, ids: Ints) -> LifeIndex:
    """Right for these animals alone, since the others' events are not read."""
    data = reader.farm_data(tx)
    return LifeIndex(data.herd, data.farm.timezone, read_events(data.herd, data.reader, ids))
