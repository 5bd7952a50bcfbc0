"""What was made of each ICAR resource, so that a later version of it can replace or remove exactly that."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pydantic_core
from sqlalchemy import BigInteger, Index, Integer, Text

from herdline.domain.kinds import KINDS
from herdline.history.dialect import among
from herdline.history.farm_history import Tx
from herdline.history.schema import farm_table, key, required

table = farm_table(
    "icar_records",
    key("id", Text),
    required("modified_us", BigInteger),
    required("kind", Text),
    required("animal_id", Integer),
    required("last_us", BigInteger),
    required("entries", Text),
    required("removed_us", BigInteger),
    Index("icar_records_animal", "farm_id", "kind", "animal_id", "last_us"),
    blobs=True,
)
_NAMES = table.c.keys()[1:]


@dataclass(frozen=True)
class Record:
    """The newest version of one resource. A deleted one stays, with no entries, so that no older version returns."""

    id: str
    modified_us: int
    kind: str
    """A kind of reading, or `devices` or `movements`."""
    animal_id: int
    last_us: int
    """The time of its last entry."""
    stored: str
    removed_us: int = 0
    """When some of what it gave was last removed in Herdline, or 0."""

    @cached_property
    def entries(self) -> list[dict[str, Any]]:
        return pydantic_core.from_json(self.stored)


def new(id: str, modified_us: int, kind: str, animal_id: int, entries: Sequence[dict[str, Any]]) -> Record:
    last_us = max((entry.get("time_us", 0) for entry in entries), default=modified_us)
    return Record(id, modified_us, kind, animal_id, last_us, pydantic_core.to_json(entries).decode())


def by_id(tx: Tx, ids: Collection[str]) -> dict[str, Record]:
    return {record.id: record for record in _find(tx, among(table.c.id, list(ids)))}


def of_animals(tx: Tx, kind: str, animal_ids: Collection[int], from_us: int = 0) -> list[Record]:
    """Those with an entry at or after a time, the least recently modified first."""
    c = table.c
    found = _find(tx, c.kind == kind, tx.among(c.animal_id, list(animal_ids)), c.last_us >= from_us)
    return sorted(found, key=lambda record: (record.modified_us, record.id))


def save(tx: Tx, records: Sequence[Record]) -> None:
    if records:
        fields = {name: "stored" if name == "entries" else name for name in _NAMES}
        tx.upsert(table, {name: [getattr(one, field) for one in records] for name, field in fields.items()})


def move(tx: Tx, named: str, animal_id: int, to_id: int) -> None:
    """For the readings that were stored under an id, when that id is parted from its animal."""
    hers = (record for kind in KINDS for record in of_animals(tx, kind, [animal_id]))
    moving = (one for one in hers if any(entry.get("animal") == named for entry in one.entries))
    save(tx, [replace(one, animal_id=to_id) for one in moving])


def forget(tx: Tx, kind: str, before_us: int) -> None:
    """For readings that have expired."""
    tx.run(tx.delete(table).where(table.c.kind == kind, table.c.last_us < before_us))


def _find(tx: Tx, *conditions: Any) -> list[Record]:
    return [Record(*row) for row in tx.tuples(tx.select(table, *_NAMES).where(*conditions))]
