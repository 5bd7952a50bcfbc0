"""Any edit of the herd, followed by what it makes due. That is found by comparing the herd before and after."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import polars as pl

from herdline.alerts import due
from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.herd_differences import differences
from herdline.domain.time import FOREVER_US
from herdline.feature_store.online import OnlineStore
from herdline.features.views import ANIMAL_DAILY, BARN_CLIMATE
from herdline.history import marks, schema
from herdline.history.alerts import alert_rows
from herdline.history.farm_history import Tx
from herdline.history.herd import animal_records, herds
from herdline.history.readings import reading_rows
from herdline.models.family import all_families
from herdline.pipeline.corrections import recount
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
    found = differences(before, herd)
    found = replace(found, moves=_with_readings(tx, found.moves))
    for subject, view in _EVERY_READING.items():
        if len(renamed := found.renamed[subject]):
            alert_rows.touch(tx, tx.among(alert_rows.table.c[f"{subject}_id"], renamed))
        if not len(ids := found.everyone(subject)):
            continue
        had_readings = marks.of(tx, view.name, ids).last_us > 0
        if len(moved := np.union1d(found.owners(subject), found.renamed[subject])):
            since_us = int(found.moves["start_us"].to_numpy().min(initial=tx.now_us))
            recount.rebuild_marks(tx, schedule, subject, moved, since_us)
            recount.drop_marks(tx, subject, moved[herd.names[subject].texts[moved] == ""])
        if subject is Subject.ANIMAL:
            recount.reopen_animals(tx, found.records)
        if len(felt := ids[had_readings | np.isin(ids, moved)]):
            recount.reopen_dependents(tx, subject, felt, before)
        due.record_changed(tx)


def _with_readings(tx: Tx, moves: pl.DataFrame) -> pl.DataFrame:
    """Without the periods that start after their source's last reading, as most assignments and sales do."""
    if not len(moves):
        return moves
    sources, start_us = moves["source"].unique().to_numpy(), int(moves["start_us"].to_numpy().min())
    heard = pl.concat(
        reading_rows.extents(tx, kind, sources, start_us, FOREVER_US) for kind in schema.readings
    )
    last = heard.group_by(source="source_id").agg(pl.col("last_us").max())
    return moves.join(last, on="source").filter(pl.col("start_us") <= pl.col("last_us")).drop("last_us")


def _drop_online_rows(tx: Tx, online: OnlineStore, before: Herd) -> None:
    """Online rows go by name, so those of a name that is no more would be served to its next bearer."""
    herd, gone = herds.load(tx), {}
    for subject, names in before.names.items():
        texts = herd.names[subject].texts
        gone[subject] = [text for text in names.texts[names.texts != texts[: len(names)]] if text]
    if any(gone.values()):
        online.delete(tx.farm, gone, {family.name: family.subject for family in all_families().values()})
