"""Any edit of the herd, followed by what it makes due. That is found by comparing the herd before and after."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import polars as pl

from herdline.alerts import due
from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.herd_differences import differences
from herdline.domain.time import FOREVER_US, Ints
from herdline.feature_store.online import OnlineStore
from herdline.features.views import ANIMAL_DAILY, BARN_CLIMATE, View
from herdline.history import animal_records, herds, marks
from herdline.history.farm_history import Tx
from herdline.models.family import all_families
from herdline.pipeline import recount
from herdline.pipeline.schedule import Schedule
from herdline.pipeline.task import Surroundings

_EVERY_READING = {Subject.ANIMAL: ANIMAL_DAILY, Subject.BARN: BARN_CLIMATE}
"""The view whose marks take every reading of a subject, whatever its period."""


@contextmanager
def editing(tx: Tx, around: Surroundings) -> Iterator[None]:
    """For a block that changes the herd. Let it end the transaction: the online store cannot be rolled back."""
    before = herds.load(tx)
    yield
    follow(tx, around.schedule, before)
    _drop_online_rows(tx, around.online, before)


def save_animals(tx: Tx, schedule: Schedule, table: pl.DataFrame) -> None:
    """Store a table of the `animals` kind. That frees no name, so it needs no online store."""
    before = herds.load(tx)
    animal_records.save(tx, table)
    follow(tx, schedule, before)


def follow(tx: Tx, schedule: Schedule, before: Herd) -> None:
    """Make due whatever rests on the difference between an earlier herd and the present one."""
    if (herd := herds.load(tx)).revision == before.revision:
        return
    found, shows = differences(before, herd), False
    for subject, view in _EVERY_READING.items():
        if not len(ids := found.everyone(subject)):
            continue
        last_us = _last_us(tx, view, ids)
        if len(moved := np.union1d(found.owners(subject), found.renamed[subject])):
            recount.rebuild_marks(tx, schedule, subject, moved)
            recount.drop_marks(tx, subject, moved[herd.names[subject].texts[moved] == ""])
        last_us = np.maximum(last_us, _last_us(tx, view, ids))
        # Most assignments start now, and most new animals have no readings: that is nothing to anyone else.
        since_us = np.where(np.isin(ids, found.renamed[subject]), 0, FOREVER_US)
        if subject is Subject.ANIMAL:
            since_us[np.isin(ids, found.records)] = 0
            recount.reopen_animals(tx, found.records)
        for *pair, start_us in (
            found.moves.filter(subject=subject.value).select("old", "new", "start_us").rows()
        ):
            at = np.searchsorted(ids, [owner for owner in pair if owner > 0])
            since_us[at] = np.minimum(since_us[at], start_us)
        if (felt := (last_us > 0) & (last_us >= since_us)).any():
            recount.reopen_dependents(tx, subject, ids[felt], before)
        shows |= bool(felt.any() or (since_us == 0).any())
    if shows:
        due.record_changed(tx)


def _last_us(tx: Tx, view: View, ids: Ints) -> Ints:
    return marks.of(tx, view.name, ids).last_us


def _drop_online_rows(tx: Tx, online: OnlineStore, before: Herd) -> None:
    """Online rows go by name, so those of a name that is no more would be served to its next bearer."""
    herd, gone = herds.load(tx), {}
    for subject, names in before.names.items():
        texts = herd.names[subject].texts
        gone[subject] = [text for text in names.texts[names.texts != texts[: len(names)]] if text]
    if any(gone.values()):
        online.delete(tx.farm, gone, {family.name: family.subject for family in all_families().values()})
