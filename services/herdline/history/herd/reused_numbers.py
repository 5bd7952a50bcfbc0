"""Passing a number from an animal that has left to a new one, and back. The rule is in `domain.reused_numbers`."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import count
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl

from herdline.domain.farm import Subject
from herdline.domain.herd import Herd
from herdline.domain.ids import TEXT_CHARS_MAX
from herdline.domain.reused_numbers import Bearer, bearer_of
from herdline.domain.time import FOREVER_US, from_us
from herdline.history.farm_history import Tx
from herdline.history.herd import herds, identities
from herdline.history.herd.herd_tables import animal_ids, drop, former_ids, put
from herdline.history.schema import sources


def with_animal_ids(tx: Tx, table: pl.DataFrame) -> pl.DataFrame:
    """A table of the `animals` kind with each row's `animal_id`, after registering the animals that are new."""
    ids = herds.register_subjects(tx, Subject.ANIMAL, table["animal"])
    herd, animal_id = herds.load(tx), [ids[name] for name in table["animal"]]
    table = table.with_columns(animal_id=pl.Series(animal_id, dtype=pl.Int64))
    if not len(rows := _may_be_reused(herd, table.with_row_index("place"))):
        return table
    bearers, first_new = _bearers(herd, rows["animal"].unique()), len(herd.animals)
    new_ids = count(first_new)
    for row in rows.sort(pl.coalesce("left_us", "time_us", FOREVER_US), "place").iter_rows(named=True):
        bearer = bearer_of(row, bearers[row["animal"]], tx.now_us, new_ids.__next__)
        bearer.learn(row)
        animal_id[row["place"]] = bearer.animal_id
    herds.check_room(next(new_ids), "animals")
    _pass_on(tx, {n: each for n, each in bearers.items() if max(b.animal_id for b in each) >= first_new})
    return table.with_columns(animal_id=pl.Series(animal_id))


def _may_be_reused(herd: Herd, table: pl.DataFrame) -> pl.DataFrame:
    """The rows of each number that has been passed on, or that comes with a tag which its animal does not have."""
    stored_tag = herd.animals["eid"][table["animal_id"]]
    retagged = (pl.col("eid") != stored_tag).fill_null(pl.col("eid").is_not_null())
    leaves = pl.col("left_us").is_not_null() | pl.col("animal_id").is_in(
        herd.departures["animal_id"].implode()
    )
    passed_on = pl.col("animal").is_in(herd.former_ids["name"].implode())
    flags = table.with_columns(retagged=retagged, leaves=leaves, is_tag=stored_tag == table["animal"])
    new_bearer = pl.col("retagged").any().over("animal") & pl.col("leaves").any().over("animal")
    return flags.filter(passed_on | (new_bearer & ~pl.col("is_tag").fill_null(False)))


def _bearers(herd: Herd, numbers: pl.Series) -> dict[str, list[Bearer]]:
    names = herds.animal_names(herd)
    present = pl.DataFrame({"name": numbers, "until_us": FOREVER_US, "animal_id": names.find(list(numbers))})
    former = herd.former_ids.filter(pl.col("name").is_in(numbers.implode()))
    rows = pl.concat([former, present], how="vertical_relaxed").sort("until_us")
    theirs, start_us = pl.col("animal_id").is_in(rows["animal_id"].implode()), pl.col("start_us")
    stays = herd.stay_rows.filter(theirs).group_by("animal_id").agg(first=start_us.min(), last=start_us.max())
    others = herd.stored[animal_ids.name].filter(theirs).group_by("animal_id").agg(others="name")
    rows = rows.hstack(herd.animals.select("eid", "birth_date")[rows["animal_id"]])
    for more in (stays, herd.departures, others):
        rows = rows.join(more, on="animal_id", how="left", maintain_order="left")
    bearers = defaultdict(list)
    for number, until_us, animal_id, eid, born, first_us, last_us, left_us, other_ids in rows.iter_rows():
        tags = {eid, *(other_ids or ())} - {None, number}
        bearers[number].append(Bearer(animal_id, tags, born, first_us or 0, last_us or 0, left_us, until_us))
    return bearers


def _pass_on(tx: Tx, bearers: dict[str, list[Bearer]]) -> None:
    """Each number becomes the name of its last bearer. An earlier one is named for the day on which she left."""
    if not bearers:
        return
    names = herds.animal_names(herds.load(tx))
    records, former, taken = list[tuple[int, str, str | None]](), [], set(names.ids)
    for number, (*earlier, last) in bearers.items():
        if last.animal_id >= len(names):
            identities.remove(tx, names.ids[number], [number])
            records.append((last.animal_id, number, min(last.tags)))
        for bearer in earlier:
            former.append((number, bearer.until_us, bearer.animal_id))
            is_new = bearer.animal_id >= len(names)
            if is_new or names.texts[bearer.animal_id] == number:
                taken.add(name := _name_after_leaving(number, bearer, tx.farm.timezone, taken))
                records.append((bearer.animal_id, name, min(bearer.tags) if is_new else None))
    columns = {"id": pl.Int64, "name": pl.String, "eid": pl.String}
    herds.put_subjects(tx, Subject.ANIMAL, pl.DataFrame(records, columns, orient="row"), keep=True)
    put(tx, former_ids, pl.DataFrame(former, ["name", "until_us", "animal_id"], orient="row"))
    _point_sources(tx, {number: each[-1].animal_id for number, each in bearers.items()})


def redate(tx: Tx, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    """A stay was corrected. If a number changed hands at its start or its end, that moves with it."""
    herd = herds.load(tx)
    name = herd.names[Subject.ANIMAL].texts[old["animal_id"]]
    for edge, whose in (("left_us", {"animal_id": old["animal_id"]}), ("start_us", {"name": name})):
        if old[edge] and new[edge] and old[edge] != new[edge]:
            drop(tx, former_ids, rows := herd.former_ids.filter(until_us=old[edge], **whose))
            put(tx, former_ids, rows.with_columns(until_us=pl.lit(new[edge], pl.Int64)))


def return_readings(tx: Tx, animal_id: int) -> None:
    """An animal is about to be deleted. Readings that give a number which she took over are her predecessor's."""
    herd = herds.load(tx)
    earlier, ids = dict(herd.former_ids.select("name", "animal_id").rows()), herds.animal_names(herd).ids
    if hers := {number: holder for number, holder in earlier.items() if ids.get(number) == animal_id}:
        _point_sources(tx, hers)


def give_back(tx: Tx, number: str) -> None:
    """The animal that had this number last was deleted, so it is her predecessor's again."""
    herd = herds.load(tx)
    if len(last := herd.former_ids.filter(name=number).tail(1)):
        earlier_id = last["animal_id"][0]
        if herd.names[Subject.ANIMAL].texts[earlier_id].startswith(f"{_shortened(number)} (left "):
            herds.put_subjects(tx, Subject.ANIMAL, pl.DataFrame({"id": earlier_id, "name": number}))
        identities.add(tx, {number: earlier_id})
        drop(tx, former_ids, last)
        _point_sources(tx, {number: earlier_id})


def _point_sources(tx: Tx, holders: dict[str, int]) -> None:
    rows = herds.load(tx).stored[sources.name].filter(pl.col("named").is_in(list(holders)))
    put(
        tx,
        sources,
        rows.with_columns(subject_id=pl.col("named").replace_strict(holders, return_dtype=pl.Int64)),
    )


def _name_after_leaving(number: str, bearer: Bearer, timezone: str, taken: set[str]) -> str:
    day = from_us(bearer.left_us or bearer.until_us).astimezone(ZoneInfo(timezone)).date()
    name = f"{_shortened(number)} (left {day})"
    return next(free for n in count(1) if (free := name if n == 1 else f"{name} {n}") not in taken)


def _shortened(number: str) -> str:
    """Short enough for the day to fit after it."""
    return number[: TEXT_CHARS_MAX - 24]
