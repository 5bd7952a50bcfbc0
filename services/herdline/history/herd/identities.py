"""Giving animals more ids, uniting an animal with the readings that came under one, and parting them again."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import polars as pl

from herdline.domain.errors import ConflictError
from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.herd.herd_tables import animal_ids, drop, put
from herdline.history.icar import records as icar_records
from herdline.history.schema import assignments, sources, subjects

_OF_ANIMALS = pl.col("subject") == Subject.ANIMAL.value
_TAG = "^[0-9]{15}$"


def check_free(herd: Herd, animal_id: int, ids: Sequence[str]) -> None:
    """Refuse an id that belongs to another animal, unless that one is no more than the id, or has replaced it."""
    names = herds.animal_names(herd)
    for text in ids:
        holder = names.ids.get(text, animal_id)
        if holder == animal_id or (names.texts[holder] == text and bare(herd)[holder]):
            continue
        if herd.stored[animal_ids.name].filter(name=text)["replaced_us"].max() is None:
            raise ConflictError(f"{text!r} is already an id of animal {names.texts[holder]!r}")


def add(tx: Tx, given: Mapping[str, int], replaced: bool = False) -> None:
    """Let each text name its animal. An animal that had the text for its name is joined to that one."""
    herd = herds.load(tx)
    names = herds.animal_names(herd)
    if not (new := {text: number for text, number in given.items() if names.texts[number] != text}):
        return
    holders = {text: names.ids.get(text, number) for text, number in new.items()}
    if moves := {old: new[text] for text, old in holders.items() if names.texts[old] == text}:
        for table in (sources, assignments):
            theirs = herd.stored[table.name].filter(_OF_ANIMALS, pl.col("subject_id").is_in(list(moves)))
            put(tx, table, theirs.with_columns(pl.col("subject_id").replace(moves)))
    rows = pl.DataFrame({"name": list(new), "animal_id": list(new.values())})
    put(tx, animal_ids, rows.with_columns(replaced_us=pl.lit(tx.now_us if replaced else None, pl.Int64)))


def remove(tx: Tx, animal_id: int, ids: Collection[str]) -> None:
    """Take ids away. Readings that came under them stay with the animal."""
    herd = herds.load(tx)
    own = herd.stored[animal_ids.name].filter(pl.col("name").is_in(list(ids)), animal_id=animal_id)
    if len(own):
        # The record that such an id once had by itself would come back, empty.
        joined = pl.col("name").is_in(own["name"].implode()) & (pl.col("id") != animal_id)
        put(
            tx, subjects, herd.stored[subjects.name].filter(_OF_ANIMALS, joined).with_columns(name=pl.lit(""))
        )
        drop(tx, animal_ids, own)


def unite_by_tag(tx: Tx, tags: Collection[str]) -> None:
    """Readings often come under a tag before the record that says whose it is."""
    herd = herds.load(tx)
    names = herds.animal_names(herd)
    astray = {eid: names.tags[eid] for eid in tags if eid in names.tags}
    # A tag that is another animal's extra id was moved to a new record, and only later readings follow it.
    moved = {eid: number for eid, number in astray.items() if eid in names.other_ids}
    if astray := {eid: number for eid, number in astray.items() if names.ids[eid] != number}:
        alone = bare(herd)
        moved |= {eid: number for eid, number in astray.items() if alone[names.ids[eid]]}
    add(tx, moved)


def part(tx: Tx, animal_id: int, text: str, also_sources: Collection[int] = ()) -> int:
    """Take an id from an animal, with the readings and assignments that came under it; return who has them now.

    That is the animal that the id then stands for, which is a new one unless another record has it.
    """
    herd = herds.load(tx)
    name = herds.animal_names(herd).texts[animal_id]
    drop(tx, animal_ids, herd.stored[animal_ids.name].filter(name=text, animal_id=animal_id))
    if herd.animals["eid"][animal_id] == text:
        tag = _take_replaced_tag(tx, animal_id)
        herds.put_subjects(tx, Subject.ANIMAL, pl.DataFrame({"id": animal_id, "name": name, "eid": tag}))
    hers, named = _OF_ANIMALS & (pl.col("subject_id") == animal_id), pl.col("named") == text
    moving = {
        sources: herd.stored[sources.name].filter(hers, named | pl.col("id").is_in(list(also_sources))),
        assignments: herd.stored[assignments.name].filter(hers, named),
    }
    if not any(map(len, moving.values())):
        return herds.animal_names(herds.load(tx)).ids.get(text, 0)
    other_id = herds.register_subjects(tx, Subject.ANIMAL, [text])[text]
    for table, rows in moving.items():
        put(tx, table, rows.with_columns(subject_id=other_id, named=pl.lit(text)))
    icar_records.move(tx, text, animal_id, other_id)
    return other_id


def _take_replaced_tag(tx: Tx, animal_id: int) -> str | None:
    """The tag that she had before her present one, which then is no longer among her other ids."""
    hers = herds.load(tx).stored[animal_ids.name].filter(animal_id=animal_id).drop_nulls("replaced_us")
    drop(tx, animal_ids, last := hers.filter(pl.col("name").str.contains(_TAG)).sort("replaced_us").tail(1))
    return last["name"][0] if len(last) else None


def bare(herd: Herd) -> np.ndarray:
    """For each animal, whether only readings and assignments have ever named it."""
    alone = herd.animals.select(pl.all_horizontal(pl.all().is_null())).to_series().to_numpy().copy()
    for rows in (herd.stay_rows, herd.stored[animal_ids.name], herd.former_ids):
        alone[rows["animal_id"].to_numpy()] = False
    return alone
