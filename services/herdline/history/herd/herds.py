"""Loading a farm's herd, and registering the animals, barns and sources that readings name."""

from collections.abc import Iterable, Sequence
from typing import Any, cast

import numpy as np
import polars as pl

from herdline.domain.errors import LimitError
from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.names import AnimalNames, Names
from herdline.domain.time import Ints
from herdline.history.farm_history import Tx
from herdline.history.herd import herd_tables
from herdline.history.herd.herd_tables import Stored, put
from herdline.history.schema import sources, subjects

IDS_MAX = 2_000_000
"""Animals, barns or sources on one farm; `pair_key` has 21 bits for an id."""
TRAITS = ("species", "breed", "sex", "birth_date", "eid", "due_date", "parity", "left_reason")


def animal_names(herd: Herd) -> AnimalNames:
    return cast(AnimalNames, herd.names[Subject.ANIMAL])


def load(tx: Tx) -> Herd:
    older, revision = tx.history.herd, tx.state.herd_revision
    if older and older.revision == revision:
        return older
    stored = (older and herd_tables.caught_up(tx, older.stored, older.revision)) or herd_tables.read(tx)
    herd = tx.history.herd = _build(revision, stored, older)
    return herd


def changed(tx: Tx) -> None:
    """Call this after writing to the herd's tables other than through `herd_tables`."""
    herd_tables.new_revision(tx)


def _build(revision: int, stored: Stored, older: Herd | None) -> Herd:
    """Whatever comes from tables that have not changed is shared with the older herd."""
    fields: dict[str, Any] = {}
    for name, (tables, make) in _FIELDS.items():
        same = older and all(stored[table] is older.stored[table] for table in tables)
        fields[name] = getattr(older, name) if same else make(*(stored[table] for table in tables))
    herd = Herd(revision, stored=stored, **fields)
    if older:
        herd.inherit(older)
    return herd


def _names(everyone: pl.DataFrame, other_ids: pl.DataFrame) -> dict[Subject, Names]:
    animals, barns = (everyone.filter(subject=of.value) for of in (Subject.ANIMAL, Subject.BARN))
    others = dict(other_ids.select("name", "animal_id").rows())
    return {
        Subject.ANIMAL: AnimalNames(animals["name"].to_list(), animals["eid"].to_list(), others),
        Subject.BARN: Names(Subject.BARN, barns["name"]),
        Subject.FARM: Names(Subject.FARM, ()),
    }


def _animals(everyone: pl.DataFrame) -> pl.DataFrame:
    animals = everyone.filter(subject=Subject.ANIMAL.value).select(*TRAITS, "parity_us")
    return pl.concat([animals.clear(1), animals])


_FIELDS: dict[str, tuple[tuple[str, ...], Any]] = {
    "names": (("subjects", "animal_ids"), _names),
    "animals": (("subjects",), _animals),
    "sources": (("sources",), lambda rows: rows.drop("id")),
    "assignment_rows": (
        ("assignments",),
        lambda rows: rows.select("device", "subject", "subject_id", "start_us", "end_us"),
    ),
    "stay_rows": (("stays",), lambda rows: rows),
    "former_ids": (("former_ids",), lambda rows: rows),
}
"""Each field of `Herd`: the tables that it is made from, and how."""


def check_room(count: int, what: str) -> None:
    if count > IDS_MAX:
        raise LimitError(f"a farm may have {IDS_MAX:,} {what} at most")


def put_subjects(tx: Tx, subject: Subject, rows: pl.DataFrame, keep: bool = False) -> bool:
    """Store rows that have an `id` and a `name`. Columns that are left out keep their values."""
    return put(tx, subjects, rows.with_columns(subject=pl.lit(subject.value)), keep)


def register_subjects(tx: Tx, subject: Subject, names: Iterable[str]) -> dict[str, int]:
    """The id of every name on the farm, after giving one to each of these that is new."""
    known = load(tx).names[subject]
    new = [name for name in dict.fromkeys(names) if name not in known.ids]
    if not new:
        return known.ids
    check_room(len(known) + len(new), f"{subject}s")
    put_subjects(tx, subject, pl.DataFrame({"id": np.arange(len(new)) + len(known), "name": new}))
    return load(tx).names[subject].ids


def register_sources(tx: Tx, subject: Subject, named: Sequence[tuple[str, str]]) -> Ints:
    """The source of each (subject's name, device), either of which may be empty.

    Each id of an animal has sources of its own, so that ids that were joined by mistake can be parted.
    """
    ids = register_subjects(tx, subject, (name for name, _ in named))
    of_animals, of = subject is Subject.ANIMAL, subject.value
    wanted = [(of, device, ids[name], name if of_animals else "") for name, device in named]
    herd = load(tx)
    if new := [source for source in dict.fromkeys(wanted) if source not in herd.exact_source_ids]:
        count = len(herd.sources)
        check_room(count + len(new), "sources")
        rows = pl.DataFrame(new, herd.sources.schema, orient="row")
        put(tx, sources, rows.with_columns(id=np.arange(len(new)) + count))
        herd = load(tx)
    return np.array([herd.exact_source_ids[source] for source in wanted], np.int64)
