"""Deleting animals and barns that have no readings left.

Arrays are indexed by id, so the row stays, with an empty name. Nothing else points at it afterwards.
"""

import numpy as np
import polars as pl
from sqlalchemy import exists, or_

from herdline.domain import kinds
from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.time import FOREVER_US, Ints
from herdline.history import schema
from herdline.history.alerts import alert_rows, alert_rules
from herdline.history.farm_history import Tx
from herdline.history.herd import herds, identities, reused_numbers
from herdline.history.herd.herd_tables import animal_ids, drop, former_ids, put
from herdline.history.icar import removals as icar_removals
from herdline.history.readings import reading_rows
from herdline.history.readings.tracks import ACCELERATION, BEHAVIOR
from herdline.history.schema import all_tables, assignments, sources, stays


def delete_unused(tx: Tx, subject: Subject, ids: Ints) -> Ints:
    """Delete those of these that have no reading, record, stay or assignment; return them."""
    herd = herds.load(tx)
    ids = without_records(herd, subject, ids)
    heard = extents(tx, subject, herd.sources_of(subject, ids))["source_id"]
    ids = np.setdiff1d(ids, herd.sources["subject_id"][heard]).astype(np.int64)
    if len(ids):
        delete(tx, subject, ids)
    return ids


def without_records(herd: Herd, subject: Subject, ids: Ints) -> Ints:
    """Those of these that exist, and have no record, stay or assignment."""
    ids = ids[herd.names[subject].exists[ids]]
    if subject is Subject.ANIMAL:
        ids = ids[identities.bare(herd)[ids]]
    else:
        ids = np.setdiff1d(ids, herd.stay_rows["barn_id"].drop_nulls())
    return np.setdiff1d(ids, herd.assignment_rows.filter(subject=subject.value)["subject_id"]).astype(
        np.int64
    )


def extents(tx: Tx, subject: Subject, of: Ints) -> pl.DataFrame:
    """source_id, first_us, last_us and kind, for each kind that each of these sources has sent."""
    found = [
        reading_rows.extents(tx, kind, of, 0, FOREVER_US).drop("count").with_columns(kind=pl.lit(kind.name))
        for kind in kinds.STORED.values()
        if subject in kind.subjects and kind not in (kinds.ACCELERATION, kinds.ANIMALS)
    ]
    for track in (ACCELERATION, BEHAVIOR) if subject is Subject.ANIMAL and len(of) else ():
        stretches = pl.DataFrame(vars(track.stretches(tx, of))).cast(pl.Int64).group_by(source_id="source")
        times = {"first_us": pl.col("start_us").min(), "last_us": pl.col("end_us").max()}
        found.append(stretches.agg(**times, kind=pl.lit(kinds.ACCELERATION.name)))
    return pl.concat(found)


def forget_devices(tx: Tx, of: Ints) -> None:
    """Take their device from those of these sources that have no reading left, so that it is no longer listed."""
    c = sources.c
    # This stops at a source's first row, where `extents` would count them all.
    has_rows = (
        exists().where(table.c.farm_id == tx.farm.id, table.c.source_id == c.id)
        for table in schema.readings.values()
    )
    query = tx.select(sources, "id").where(tx.among(c.id, of), c.device != "", ~or_(*has_rows))
    if len(ids := np.array(tx.tuples(query), np.int64).ravel()):
        ids = np.setdiff1d(ids, extents(tx, Subject.ANIMAL, ids)["source_id"])
        rows = herds.load(tx).stored[sources.name].filter(pl.col("id").is_in(ids.tolist()))
        put(tx, sources, rows.with_columns(device=pl.lit(""), subject_id=0, named=pl.lit("(deleted)")))


def drop_assignments(tx: Tx, subject: Subject, ids: Ints) -> None:
    drop(tx, assignments, herds.load(tx).stored[assignments.name].filter(_theirs(subject, ids)))


def delete(tx: Tx, subject: Subject, ids: Ints) -> None:
    """Their assignments and readings must have gone already."""
    herd = herds.load(tx)
    names = herd.names[subject].texts[ids]
    _drop_alerts(tx, subject, ids)
    if subject is Subject.ANIMAL:
        _delete_animals(tx, ids)
    else:
        _leave_barns(tx, ids)
        herds.put_subjects(tx, subject, pl.DataFrame({"id": ids, "name": ""}))
    # A source that has readings left is of a device that others have held. The rest speak for nobody again.
    herd, old_name = herds.load(tx), pl.col("subject_id").replace_strict(ids, names.tolist())
    lent = pl.col("id").is_in(herd.assigned["source"].cast(pl.Int64).implode())
    rows = herd.stored[sources.name].filter(_theirs(subject, ids))
    put(
        tx,
        sources,
        rows.with_columns(
            device=pl.when(lent).then("device").otherwise(pl.lit("")),
            subject_id=0,
            named=old_name + " (deleted)",
        ),
    )


def _drop_alerts(tx: Tx, subject: Subject, ids: Ints) -> None:
    c = alert_rows.table.c
    if subject is Subject.ANIMAL:
        alert_rows.forget(tx, tx.among(c.animal_id, ids))
    else:
        alert_rows.touch(tx, tx.among(c.barn_id, ids))
        tx.run(tx.update(alert_rows.table).where(tx.among(c.barn_id, ids), c.animal_id > 0).values(barn_id=0))
        alert_rows.forget(tx, tx.among(c.barn_id, ids))
        tx.run(tx.delete(alert_rules.scoped).where(tx.among(alert_rules.scoped.c.barn_id, ids)))


def _delete_animals(tx: Tx, ids: Ints) -> None:
    herd, theirs = herds.load(tx), pl.col("animal_id").is_in(ids.tolist())
    names = herds.animal_names(herd)
    numbers = [(names.ids.get(number), number) for number in herd.former_ids["name"].unique()]
    for table in (stays, animal_ids, former_ids):
        drop(tx, table, herd.stored[table.name].filter(theirs))
    joined = [number for number, animal_id in names.joined.items() if animal_id in ids]
    icar_removals.of_animals(tx, [*ids.tolist(), *joined])
    blank = dict.fromkeys(herd.animals.columns)
    herds.put_subjects(tx, Subject.ANIMAL, pl.DataFrame({"id": [*ids, *joined], "name": "", **blank}))
    for animal_id, number in numbers:
        if animal_id in ids:
            reused_numbers.give_back(tx, number)
    for name, table in all_tables().items():
        if name.startswith("figures_"):
            tx.run(tx.delete(table).where(tx.among(table.c.subject_id, ids)))


def _leave_barns(tx: Tx, ids: Ints) -> None:
    """A move into such a barn never happened. A stay that also tells of an arrival or a leaving loses only its barn."""
    herd = herds.load(tx)
    rows = herd.stay_rows.filter(pl.col("barn_id").is_in(ids.tolist()))
    # She was on the farm already if a stay ends as this one starts, and not by a leaving.
    ends = herd.stays.select("animal_id", start_us="end_us").join(
        herd.stay_rows.select("animal_id", start_us="left_us"), on=["animal_id", "start_us"], how="anti"
    )
    moves = pl.concat([rows.join(ends, on=["animal_id", "start_us"], how="semi"), rows.filter(start_us=0)])
    put(tx, stays, rows.with_columns(barn_id=pl.lit(None, pl.Int64)))
    drop(tx, stays, moves.filter(pl.col("left_us").is_null(), pl.col("production_system").is_null()))


def merge_barn(tx: Tx, barn_id: int, into_id: int) -> None:
    """Give a barn's stays, assignments and sources to another."""
    herd = herds.load(tx)
    put(tx, stays, herd.stay_rows.filter(barn_id=barn_id).with_columns(barn_id=into_id))
    for table in (assignments, sources):
        rows = herd.stored[table.name].filter(subject=Subject.BARN.value, subject_id=barn_id)
        put(tx, table, rows.with_columns(subject_id=into_id))


def _theirs(subject: Subject, ids: Ints) -> pl.Expr:
    return (pl.col("subject") == subject.value) & pl.col("subject_id").is_in(ids.tolist())
