"""Giving animals more ids, and uniting an animal with the readings that came under one of them."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from sqlalchemy import bindparam

from herdline.domain.errors import ConflictError
from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.time import Ints
from herdline.history import herds
from herdline.history.farm_history import Tx
from herdline.history.herds import animal_ids
from herdline.history.schema import assignments, sources


def check_free(herd: Herd, animal_id: int, ids: Sequence[str]) -> None:
    """Refuse an id that belongs to another animal, unless that one is no more than the id itself."""
    names, bare = herds.animal_names(herd), _bare(herd)
    for text in ids:
        holder = names.ids.get(text, animal_id)
        if holder != animal_id and not (bare[holder] and names.texts[holder] == text):
            raise ConflictError(f"{text!r} is already an id of animal {names.texts[holder]!r}")


def add(tx: Tx, given: Mapping[str, int]) -> Ints:
    """Let each text name its animal; return the animals that gained or lost readings by it."""
    names = herds.animal_names(herds.load(tx))
    new = {text: number for text, number in given.items() if names.texts[number] != text}
    holders = {text: names.ids.get(text, number) for text, number in new.items()}
    moves = [{"old": old, "new": new[text]} for text, old in holders.items() if names.texts[old] == text]
    if new and tx.upsert(animal_ids, {"name": list(new), "animal_id": list(new.values())}):
        for table in (sources, assignments) if moves else ():
            theirs = (table.c.subject == Subject.ANIMAL.value) & (table.c.subject_id == bindparam("old"))
            tx.connection.execute(tx.update(table).where(theirs).values(subject_id=bindparam("new")), moves)
        herds.changed(tx)
    return np.unique([number for move in moves for number in move.values()]).astype(np.int64)


def remove(tx: Tx, animal_id: int, ids: Sequence[str]) -> None:
    own = (animal_ids.c.animal_id == animal_id) & animal_ids.c.name.in_(ids)
    if ids and tx.run(tx.delete(animal_ids).where(own)).rowcount:
        herds.changed(tx)


def unite_by_tag(tx: Tx) -> Ints:
    """Readings often come under a tag before the record that says whose it is. Returns as `add` does."""
    herd = herds.load(tx)
    names, bare = herds.animal_names(herd), _bare(herd)
    astray = {eid: number for eid, number in names.tags.items() if names.ids[eid] != number}
    # A tag that is another animal's extra id was moved to a new record, and only later readings follow it.
    return add(tx, {eid: n for eid, n in astray.items() if bare[names.ids[eid]] or eid in names.other_ids})


def _bare(herd: Herd) -> np.ndarray:
    """For each animal, whether only readings and assignments have ever named it."""
    bare = herd.animals.select(pl.all_horizontal(pl.all().is_null())).to_series().to_numpy().copy()
    bare[[*herd.stay_rows["animal_id"], *herds.animal_names(herd).other_ids.values()]] = False
    return bare
