"""A farm's life index, kept between calls. The farm's state lists the last changes to its events."""

import threading
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np

from herdline.domain.time import Grid, Ints, Steps
from herdline.features.life_index import LifeIndex
from herdline.features.life_log import LifeLog, read_events
from herdline.features.views import ANIMAL_DAILY
from herdline.history import marks
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.herd import herds
from herdline.history.readings import reader

_CHANGES_KEPT = 8


@dataclass
class _Kept:
    log: LifeLog = field(default_factory=LifeLog)
    seen: int = 0
    """The number of the last change that the log knows of."""
    lock: threading.Lock = field(default_factory=threading.Lock)


_kept: WeakKeyDictionary[FarmHistory, _Kept] = WeakKeyDictionary()


def events_changed(tx: Tx, ids: Ints, from_us: int) -> None:
    """These subjects' events at or after a time were added, corrected or removed."""
    changes = tx.state.event_changes
    number = changes[-1][0] + 1 if changes else 1
    tx.state.event_changes = [*changes, [number, from_us]][-_CHANGES_KEPT:]
    _redo_features(tx, ids, from_us)


def _redo_features(tx: Tx, ids: Ints, from_us: int) -> None:
    # An id may be an animal's or a barn's, so both are redone.
    stays, days = herds.load(tx).stays, Steps(Grid.DAY, tx.farm.timezone)
    animals = np.union1d(ids, stays["animal_id"].to_numpy()[np.isin(stays["barn_id"], ids)])
    mark = marks.of(tx, ANIMAL_DAILY.name, animals)
    stale = mark.published_us >= days.start_us(days.at(from_us))
    redone = replace(
        mark,
        due_us=np.where(stale, np.minimum(mark.due_us, mark.published_us), mark.due_us),
        ready_us=np.where(stale, np.minimum(mark.ready_us, tx.now_us), mark.ready_us),
        stamp=mark.stamp + 1,
    )
    # Work on a mark that is ready may have begun with the old events, and the new stamp has it done again.
    marks.save(tx, ANIMAL_DAILY.name, redone[redone.ready_us <= tx.now_us])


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
