"""A farm's animals, barns, sources, stays and assignments."""

from collections.abc import Iterable, Sequence
from typing import cast

import numpy as np
import polars as pl
from sqlalchemy import Integer, Text

from herdline.domain.animal_names import AnimalNames
from herdline.domain.errors import ConflictError, InvalidError, LimitError, NotFoundError
from herdline.domain.farm import Subject
from herdline.domain.herd import Herd, Names
from herdline.domain.time import FOREVER_US, Ints, from_us
from herdline.history.farm_history import Tx
from herdline.history.schema import assignments, farm_table, key, required, sources, stays, subjects

IDS_MAX = 2_000_000
"""Animals, barns or sources on one farm; `pair_key` has 21 bits for an id."""
TRAITS = ("species", "breed", "sex", "birth_date", "eid", "due_date", "parity", "left_reason")

animal_ids = farm_table("animal_ids", key("name", Text), required("animal_id", Integer))
"""Animals' ids beside their name and their tag."""


def animal_names(herd: Herd) -> AnimalNames:
    return cast(AnimalNames, herd.names[Subject.ANIMAL])


def load(tx: Tx) -> Herd:
    herd = tx.history.herd
    if herd is None or herd.revision != tx.state.herd_revision:
        herd = tx.history.herd = _read(tx)
    return herd


def _read(tx: Tx) -> Herd:
    # Ids only grow, so reading what points at them first keeps this whole without a snapshot.
    revision = tx.state.herd_revision
    dated = tx.frame(tx.select(assignments, "device", "subject", "subject_id", "start_us", "end_us"))
    stay_rows = tx.frame(tx.select(stays, "animal_id", "start_us", "left_us", "barn_id", "production_system"))
    source_rows = tx.frame(tx.select(sources, "subject", "device", "subject_id").order_by("id"))
    other_ids = tx.tuples(tx.select(animal_ids, "name", "animal_id"))
    everyone = tx.frame(tx.select(subjects, "subject", "name", *TRAITS).order_by("subject", "id"))
    of = {subject: everyone.filter(pl.col("subject") == subject.value) for subject in Subject}
    animals = of[Subject.ANIMAL].select(TRAITS)
    names = {subject: Names(subject, rows["name"]) for subject, rows in of.items()}
    names[Subject.ANIMAL] = AnimalNames(of[Subject.ANIMAL]["name"], animals["eid"], dict(other_ids))
    return Herd(revision, names, pl.concat([animals.clear(1), animals]), source_rows, dated, stay_rows)


def changed(tx: Tx) -> None:
    # A random part keeps a herd that was read in a rolled-back transaction from ever matching again.
    tx.state.herd_revision = int(np.random.default_rng().integers(1, 2**53))
    tx.revise()


def _check_room(count: int, what: str) -> None:
    if count > IDS_MAX:
        raise LimitError(f"a farm may have {IDS_MAX:,} {what} at most")


def register_subjects(tx: Tx, subject: Subject, names: Iterable[str]) -> dict[str, int]:
    """The id of every name on the farm, after giving one to each of these that is new."""
    known = load(tx).names[subject]
    new = [name for name in dict.fromkeys(names) if name not in known.ids]
    if not new:
        return known.ids
    _check_room(len(known) + len(new), f"{subject}s")
    tx.upsert(subjects, {"id": np.arange(len(new)) + len(known), "name": new}, subject=subject.value)
    changed(tx)
    return load(tx).names[subject].ids


def register_sources(tx: Tx, subject: Subject, named: Sequence[tuple[str, str]]) -> Ints:
    """The source of each (subject's name, device), either of which may be empty."""
    ids = register_subjects(tx, subject, (name for name, _ in named))
    wanted = [(subject.value, device, ids[name]) for name, device in named]
    known = load(tx).source_ids
    if new := [source for source in dict.fromkeys(wanted) if source not in known]:
        count = len(load(tx).sources)
        _check_room(count + len(new), "sources")
        _, devices, subject_ids = zip(*new, strict=True)
        rows = {"id": np.arange(len(new)) + count, "device": devices, "subject_id": subject_ids}
        tx.upsert(sources, rows, subject=subject.value)
        changed(tx)
        known = load(tx).source_ids
    return np.array([known[source] for source in wanted], np.int64)


def save_animals(tx: Tx, table: pl.DataFrame) -> Ints:
    """Store a table of the `animals` kind; return the ids of its animals if anything changed."""
    ids = register_subjects(tx, Subject.ANIMAL, table["animal"])
    barn_ids = register_subjects(tx, Subject.BARN, table["barn"].drop_nulls())
    table = table.with_columns(
        animal_id=pl.Series([ids[name] for name in table["animal"]]),
        barn_id=pl.Series([barn_ids.get(name) for name in table["barn"]], dtype=pl.Int64),
        start_us=pl.col("time_us").fill_null(0),
        parity=pl.col("parity").cast(pl.Int64),
    )
    traits = table.group_by(id="animal_id").agg(pl.col(TRAITS).drop_nulls().last())
    traits = traits.with_columns(name=pl.Series(animal_names(load(tx)).texts[traits["id"]], dtype=pl.String))
    membership = pl.col("left_us", "barn_id", "production_system")
    stay_rows = (
        table.filter(pl.any_horizontal(membership.is_not_null(), pl.col("time_us").is_not_null()))
        .group_by("animal_id", "start_us")
        .agg(membership.drop_nulls().last())
    )
    if not tx.upsert(subjects, traits, True, subject=Subject.ANIMAL.value) + tx.upsert(
        stays, stay_rows, True
    ):
        return np.empty(0, np.int64)
    changed(tx)
    return traits["id"].to_numpy()


def assign(tx: Tx, device: str, subject: Subject, name: str, start_us: int, end_us: int = FOREVER_US) -> None:
    """Give a device to an animal or barn. The same start again corrects that assignment.

    An earlier assignment with no end is ended where this one starts; any other overlap is refused.
    """
    if end_us <= start_us:
        raise InvalidError("an assignment must end after it starts")
    own = assignments.c.device == device
    still_open = (assignments.c.end_us == FOREVER_US) & (assignments.c.start_us < start_us)
    tx.run(tx.update(assignments).where(own, still_open).values(end_us=start_us))
    overlaps = (assignments.c.start_us < end_us) & (assignments.c.end_us > start_us)
    clash = tx.run(
        tx.select(assignments, "start_us").where(own, overlaps, assignments.c.start_us != start_us)
    )
    if (other_us := clash.scalar()) is not None:
        raise ConflictError(
            f"device {device!r} has another assignment from {from_us(other_us).isoformat()} that overlaps"
            " this one; end or correct that one first"
        )
    subject_id = register_subjects(tx, subject, [name])[name]
    row = {"start_us": [start_us], "end_us": [end_us], "subject": [subject.value], "subject_id": [subject_id]}
    tx.upsert(assignments, row, device=device)
    changed(tx)


def unassign(tx: Tx, device: str, start_us: int) -> tuple[Subject, int]:
    """Take an assignment back; return whose it was."""
    c = assignments.c
    statement = tx.delete(assignments).where(c.device == device, c.start_us == start_us)
    found = tx.run(statement.returning(c.subject, c.subject_id)).all()
    if not found:
        raise NotFoundError(f"device {device!r} has no assignment from {from_us(start_us).isoformat()}")
    changed(tx)
    return Subject(found[0].subject), found[0].subject_id
