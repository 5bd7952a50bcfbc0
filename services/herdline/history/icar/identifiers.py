"""Which animal each ICAR identifier stands for. An identifier is an id with its scheme, which Herdline's ids lack."""

from collections.abc import Collection, Mapping
from enum import IntEnum
from typing import Any, NamedTuple

import polars as pl
from sqlalchemy import Index, Integer, Text

from herdline.history.alerts import alert_rows
from herdline.history.dialect import among
from herdline.history.farm_history import Tx
from herdline.history.schema import farm_table, key, required

Identifier = tuple[str, str]
"""A scheme, and an id in it as it was sent."""


class Standing(IntEnum):
    """How an identifier came to be hers. Answers use the one that stands highest."""

    ALTERNATIVE = 0
    SEEN = 1
    """Only events have given it, so she is whoever has that id in Herdline."""
    PRIMARY = 2


class Holder(NamedTuple):
    animal_id: int
    standing: int


table = farm_table(
    "icar_identifiers",
    key("id", Text),
    key("scheme", Text),
    required("animal_id", Integer),
    required("standing", Integer),
    Index("icar_identifiers_animal", "farm_id", "animal_id"),
)


def holders(tx: Tx, identifiers: Collection[Identifier]) -> dict[Identifier, Holder]:
    found = _find(tx, among(table.c.id, [text for _, text in identifiers]))
    return {one: found[one] for one in identifiers if one in found}


def preferred(
    tx: Tx, animal_ids: Collection[int], least: Standing = Standing.ALTERNATIVE
) -> dict[int, Identifier]:
    """For each of these animals that has any, the identifier that stands highest."""
    found = _find(tx, tx.among(table.c.animal_id, list(animal_ids)), table.c.standing >= least.value)
    ranked = sorted(found, key=lambda one: (found[one].standing, one))
    return {found[one].animal_id: one for one in ranked}


def save(tx: Tx, given: Mapping[Identifier, Holder]) -> None:
    """Her alerts count as changed when she has a new identifier, since they may now be given under it."""
    known = holders(tx, given)
    if not (new := {one: holder for one, holder in given.items() if known.get(one) != holder}):
        return
    rows = pl.DataFrame(
        [(*one, *map(int, new[one])) for one in new], ["scheme", "id", *Holder._fields], orient="row"
    )
    tx.upsert(table, rows)
    alert_rows.touch(tx, tx.among(alert_rows.table.c.animal_id, rows["animal_id"].unique()))


def remove(tx: Tx, gone: Collection[tuple[str, str, int]]) -> None:
    """Each is a scheme, an id, and the animal that loses it."""
    tx.delete_rows(table, pl.DataFrame(list(gone), ["scheme", "id", "animal_id"], orient="row"))


def forget(tx: Tx, animal_ids: Collection[int]) -> None:
    """Of deleted animals. One that had alerts keeps hers, since their deletion is told under it."""
    had_alerts = tx.select(alert_rows.deleted, "animal_id")
    theirs = tx.among(table.c.animal_id, list(animal_ids))
    tx.run(tx.delete(table).where(theirs, table.c.animal_id.not_in(had_alerts)))


def _find(tx: Tx, *conditions: Any) -> dict[Identifier, Holder]:
    rows = tx.tuples(tx.select(table, "scheme", "id", *Holder._fields).where(*conditions))
    return {(scheme, text): Holder(*holder) for scheme, text, *holder in rows}
