"""Storing animals' traits and stays."""

from typing import Any

import polars as pl

from herdline.domain.errors import ConflictError, InvalidError, NotFoundError
from herdline.domain.farm import Subject
from herdline.domain.time import SECOND_US, local_text
from herdline.history.farm_history import Tx
from herdline.history.herd import herds, identities, reused_numbers
from herdline.history.herd.herd_tables import drop, put
from herdline.history.herd.herds import TRAITS
from herdline.history.schema import stays

Stay = dict[str, Any]
"""A row of `Herd.stay_rows`."""
STAY_VALUES = ("left_us", "barn_id", "production_system")


def save(tx: Tx, table: pl.DataFrame) -> None:
    """Store a table of the `animals` kind. What a row leaves out keeps its value."""
    table = reused_numbers.with_animal_ids(tx, table)
    barn_ids = herds.register_subjects(tx, Subject.BARN, table["barn"].drop_nulls())
    table = table.with_columns(
        barn_id=pl.Series([barn_ids.get(name) for name in table["barn"]], dtype=pl.Int64),
        start_us=pl.col("time_us").fill_null(0),
    )
    save_traits(tx, table)
    stay_rows = (
        table.filter(pl.any_horizontal(pl.col(*STAY_VALUES, "time_us").is_not_null()))
        .group_by("animal_id", "start_us")
        .agg(pl.col(STAY_VALUES).drop_nulls().last())
    )
    put(tx, stays, stay_rows, keep=True)


def save_traits(tx: Tx, table: pl.DataFrame) -> None:
    """Store the last value that each animal_id has for each trait. A tag that is replaced still reaches her."""
    herd = herds.load(tx)
    traits = table.group_by(id="animal_id").agg(pl.col(TRAITS).drop_nulls().last())
    stored = herd.animals[traits["id"]]
    traits = traits.with_columns(
        pl.col("parity").cast(pl.Int64),
        name=pl.Series(herds.animal_names(herd).texts[traits["id"]], dtype=pl.String),
        parity_us=pl.when(
            pl.col("parity").is_not_null() & pl.col("parity").ne_missing(stored["parity"])
        ).then(pl.lit(tx.now_us)),
    )
    herds.put_subjects(tx, Subject.ANIMAL, traits, keep=True)
    worn = [*zip(stored["eid"], traits["id"], strict=True), *table.select("eid", "animal_id").rows()]
    if not (worn := [(tag, number) for tag, number in worn if tag]):
        return
    identities.unite_by_tag(tx, traits["eid"].drop_nulls())
    herd = herds.load(tx)
    names, tags = herds.animal_names(herd), herd.animals["eid"]
    # A tag that another record has, or that is another animal's id, does not stay with her.
    replaced = {t: n for t, n in worn if t not in names.tags and names.ids.get(t, n) == n and t not in tags}
    identities.add(tx, replaced, replaced=True)


def clear_traits(tx: Tx, animal_id: int, traits: list[str]) -> None:
    herd = herds.load(tx)
    if "eid" in traits and (tag := herd.animals["eid"][animal_id]):
        identities.remove(tx, animal_id, [tag])
    blank = dict.fromkeys([*traits, *(["parity_us"] if "parity" in traits else [])])
    name = herd.names[Subject.ANIMAL].texts[animal_id]
    herds.put_subjects(tx, Subject.ANIMAL, pl.DataFrame({"id": animal_id, "name": name, **blank}))


def take_back_leaving(tx: Tx, animal_id: int) -> None:
    herd = herds.load(tx)
    for left_us in herd.departures.filter(animal_id=animal_id)["left_us"]:
        for row in herd.stay_rows.filter(pl.col("left_us") >= left_us, animal_id=animal_id).to_dicts():
            replace_stay(tx, row, row | {"left_us": None})


def stay(tx: Tx, animal_id: int, start_us: int) -> Stay:
    """A start also matches to the second, which is as much as lists show."""
    herd = herds.load(tx)
    hers = herd.stay_rows.filter(
        pl.col("start_us") // SECOND_US == start_us // SECOND_US, animal_id=animal_id
    )
    if not len(hers):
        when = f"from {local_text(start_us, tx.farm.timezone)}" if start_us else "without a start"
        raise NotFoundError(f"animal {herd.names[Subject.ANIMAL].texts[animal_id]!r} has no stay {when}")
    return hers.sort((pl.col("start_us") - start_us).abs()).row(0, named=True)


def replace_stay(tx: Tx, old: Stay, new: Stay | None) -> None:
    """With None, or with a stay that says nothing, the old one is deleted."""
    herd, animal_id = herds.load(tx), old["animal_id"]
    drop(tx, stays, pl.DataFrame([old]))
    if new and (new["start_us"] or any(new[name] is not None for name in STAY_VALUES)):
        if new["left_us"] is not None and new["left_us"] < new["start_us"]:
            raise InvalidError("left must be after the stay's start")
        if len(herds.load(tx).stay_rows.filter(animal_id=animal_id, start_us=new["start_us"])):
            raise ConflictError(
                "another of this animal's stays starts at that time; change or delete that one"
            )
        put(tx, stays, pl.DataFrame([new], herd.stay_rows.schema))
        reused_numbers.redate(tx, old, new)
    if animal_id in herd.departures["animal_id"] and animal_id not in herds.load(tx).departures["animal_id"]:
        clear_traits(tx, animal_id, ["left_reason"])


def rename(tx: Tx, subject: Subject, number: int, name: str) -> None:
    """An animal keeps its old name as another id if readings have used it, since more may come."""
    herd = herds.load(tx)
    old, holder = herd.names[subject].texts[number], herd.names[subject].ids.get(name, number)
    if name == old:
        return
    if holder != number:
        if subject is Subject.BARN:
            raise ConflictError(f"there is a barn {name!r} already; to merge the two, delete {old!r} into it")
        raise ConflictError(f"{name!r} already stands for animal {herd.names[subject].texts[holder]!r}")
    if subject is Subject.ANIMAL:
        identities.remove(tx, number, [name])
    herds.put_subjects(tx, subject, pl.DataFrame({"id": number, "name": name}))
    if subject is Subject.ANIMAL and len(herd.sources.filter(named=old, subject_id=number)):
        identities.add(tx, {old: number}, replaced=True)
