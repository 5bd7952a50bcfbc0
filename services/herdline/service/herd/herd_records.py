"""A farm's animals, barns and devices as they stand now."""

from collections import defaultdict
from typing import Any

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY, Herd
from herdline.domain.ids import clean_id
from herdline.domain.time import Ints
from herdline.history.farm_history import Tx
from herdline.history.herd import animal_records, herds, identities, reused_numbers
from herdline.history.herd.herd_tables import animal_ids
from herdline.pipeline.corrections.herd_edits import editing
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.service.herd import roster
from herdline.v1 import herds_pb2 as pb
from herdline.v1.readings_pb2 import Animal, ReadingBatch
from herdline.wire.decode import decode
from herdline.wire.times import stamp

OTHER_IDS_MAX = 20


@handles("Herds.ListAnimals")
def list_animals(call: Call, request: pb.ListAnimalsRequest) -> pb.ListAnimalsResponse:
    with call.farm(request.farm).read() as tx:
        herd = herds.load(tx)
    names = herds.animal_names(herd)
    ids = paging.chosen_subjects(request, names)
    if request.barn:
        ids = ids[herd.barn_of(ids, tx.now_us) == paging.subject_id(herd, Subject.BARN, request.barn)]
    if request.search.strip():
        ids = ids[np.isin(ids, roster.matching(herd, request.search))]
    rows, next_page_token = paging.row_page(request, len(ids))
    animals = _animals(herd, ids[rows], tx.now_us)
    return pb.ListAnimalsResponse(animals=animals, next_page_token=next_page_token, total=len(ids))


@handles("Herds.SaveAnimal")
def save_animal(call: Call, request: pb.SaveAnimalRequest) -> pb.AnimalRecord:
    farm, pipeline, name = call.farm(request.farm), call.service.pipeline, clean_id("name", request.name)
    added, removed = ([clean_id("id", text) for text in ids] for ids in (request.add_ids, request.remove_ids))
    if not (name and all(added)):
        raise InvalidError("an animal needs a name, and no id may be empty")
    with farm.write() as tx, editing(tx, pipeline.around):
        whose = Animal(animal=name, eid=request.eid, birth_date=request.birth_date)
        for field, given in (("time", "since"), ("left", "left")):
            if request.HasField(given):
                getattr(whose, field).CopyFrom(getattr(request, given))
        (animal_id,) = reused_numbers.with_animal_ids(tx, checked(tx, whose))["animal_id"]
        identities.remove(tx, animal_id, removed)
        eid = clean_id("eid", request.eid)
        identities.check_free(herds.load(tx), animal_id, [*added, eid] if eid else added)
        animal_records.save(tx, checked(tx, _as_reading(tx, animal_id, request)))
        identities.add(tx, dict.fromkeys(added, animal_id))
        herd = herds.load(tx)
        (record,) = _animals(herd, np.array([animal_id]), tx.now_us)
        given_ids = herd.stored[animal_ids.name].filter(pl.col("replaced_us").is_null(), animal_id=animal_id)
        if len(set(given_ids["name"]) - {record.eid}) > OTHER_IDS_MAX:
            raise InvalidError(f"an animal may have {OTHER_IDS_MAX} other ids at most")
    return record


def checked(tx: Tx, reading: Animal) -> pl.DataFrame:
    """As a table of the `animals` kind, if it passes the checks of any other reading."""
    readings = decode([ReadingBatch(animals=[reading])], tx.now_us)
    if readings.rejects:
        raise InvalidError(readings.rejects[0].reason)
    return readings.tables[kinds.ANIMALS]


def as_animal(name: str, request: Any) -> Animal:
    """With the traits that a request gives."""
    return Animal(
        animal=name,
        **{field.name: value for field, value in request.ListFields() if field.name in herds.TRAITS},
    )


def _as_reading(tx: Tx, animal_id: int, request: pb.SaveAnimalRequest) -> Animal:
    herd = herds.load(tx)
    reading = as_animal(herd.names[Subject.ANIMAL].texts[animal_id], request)
    reading.barn, reading.production_system = request.barn, request.production_system
    (now,) = _animals(herd, np.array([animal_id]), tx.now_us)
    given = [(getattr(request, name), getattr(now, name)) for name in ("barn", "production_system")]
    starts_us = herd.stay_rows.filter(pl.col("animal_id") == animal_id, pl.col("start_us") <= tx.now_us)[
        "start_us"
    ]
    if request.HasField("since"):
        reading.time.CopyFrom(request.since)
    elif len(starts_us):
        # A move is a new stay, so that the past keeps its barn. Anything else belongs to the last stay.
        moved = any(new and new != old for new, old in given)
        if start_us := tx.now_us if moved else int(starts_us.to_numpy().max()):
            reading.time.CopyFrom(stamp(start_us))
    if request.HasField("left"):
        reading.left.CopyFrom(request.left)
    return reading


def _animals(herd: Herd, ids: Ints, now_us: int) -> list[pb.AnimalRecord]:
    names, devices = herd.names[Subject.ANIMAL], _devices(herd, Subject.ANIMAL, ids, now_us)
    theirs, other_ids = pl.col("animal_id").is_in(ids.tolist()), defaultdict(list)
    for text, number in herd.stored[animal_ids.name].filter(theirs).select("name", "animal_id").rows():
        other_ids[number].append(text)
    barn_ids = herd.barn_of(ids, now_us)
    systems = herd.stays["production_system"].extend_constant(None, 1)[herd.stay_of(ids, now_us)]
    ended = herd.stays.filter(
        pl.col("end_us") <= now_us, pl.col("animal_id").is_in(ids[barn_ids == NOBODY].tolist())
    )
    left_us = dict(ended.group_by("animal_id").agg(pl.col("end_us").max()).iter_rows())
    barns = herd.names[Subject.BARN].texts[barn_ids.clip(0)]
    return [
        pb.AnimalRecord(
            name=names.texts[number],
            other_ids=[text for text in other_ids[number] if text != traits["eid"]],
            barn=barn,
            production_system=system,
            left=stamp(left_us[number]) if number in left_us else None,
            devices=devices[number],
            **traits,
        )
        for number, barn, system, traits in zip(
            ids.tolist(),
            barns,
            systems,
            herd.animals[ids].select(herds.TRAITS).iter_rows(named=True),
            strict=True,
        )
    ]


@handles("Herds.ListBarns")
def list_barns(call: Call, request: pb.ListBarnsRequest) -> pb.ListBarnsResponse:
    with call.farm(request.farm).read() as tx:
        herd = herds.load(tx)
    names = herd.names[Subject.BARN]
    ids, next_page_token = paging.subject_page(request, names)
    devices = _devices(herd, Subject.BARN, ids, tx.now_us)
    counts = np.bincount(herd.barn_of(herd.names[Subject.ANIMAL].all(), tx.now_us).clip(0), None, len(names))
    barns = (pb.BarnRecord(name=names.texts[i], animals=counts[i], devices=devices[i]) for i in ids.tolist())
    return pb.ListBarnsResponse(barns=barns, next_page_token=next_page_token)


@handles("Herds.SaveBarn")
def save_barn(call: Call, request: pb.SaveBarnRequest) -> pb.BarnRecord:
    farm, name = call.farm(request.farm), clean_id("name", request.name)
    if not name:
        raise InvalidError("a barn needs a name")
    with farm.write() as tx:
        herds.register_subjects(tx, Subject.BARN, [name])
    return list_barns(call, pb.ListBarnsRequest(farm=request.farm, subjects=[name])).barns[0]


@handles("Herds.ListDevices")
def list_devices(call: Call, request: pb.ListDevicesRequest) -> pb.ListDevicesResponse:
    with call.farm(request.farm).read() as tx:
        herd = herds.load(tx)
    holders = _holders(herd, tx.now_us, pl.col("device") != "")
    if request.unassigned:
        holders = holders.filter(subject_id=0)
    rows, next_page_token = paging.row_page(request, len(holders))
    devices = (
        pb.DeviceRecord(
            name=device, **({subject: herd.names[Subject(subject)].texts[number]} if number else {})
        )
        for device, subject, number in holders[rows].iter_rows()
    )
    return pb.ListDevicesResponse(devices=devices, next_page_token=next_page_token)


def _holders(herd: Herd, now_us: int, chosen: pl.Expr) -> pl.DataFrame:
    """device, subject, subject_id (0 for nobody), sorted. A scale that names many animals has no holder."""
    columns, subject_id = ["device", "subject", "subject_id"], pl.col("subject_id")
    heard = herd.sources.with_row_index().filter(chosen, pl.col("subject") != Subject.FARM.value)
    # What a device read under a number that has since been passed on says nothing of who has it now.
    passed_on = pl.col("named").is_in(herd.former_ids["name"].implode())
    gone = herd.departures.filter(pl.col("left_us") <= now_us)["animal_id"].implode()
    left = (pl.col("subject") == Subject.ANIMAL.value) & subject_id.is_in(gone)
    named = heard.group_by("device").agg(
        pl.col("subject").first(),
        pl.when((subject_id.n_unique() == 1) & ~(left | passed_on).any())
        .then(subject_id.first())
        .otherwise(0)
        .alias("subject_id"),
    )
    current = herd.assignments.filter(chosen, pl.col("start_us") <= now_us, pl.col("end_us") > now_us)
    known = [current, named, herd.assignment_rows.filter(chosen).with_columns(subject_id * 0)]
    return pl.concat(table.select(columns) for table in known).unique("device", keep="first").sort("device")


def _devices(herd: Herd, subject: Subject, ids: Ints, now_us: int) -> dict[int, list[str]]:
    theirs = (pl.col("subject") == subject.value) & pl.col("subject_id").is_in(ids.tolist())
    ever = pl.concat(rows.filter(theirs)["device"] for rows in (herd.sources, herd.assignment_rows))
    held = _holders(herd, now_us, pl.col("device").is_in(ever.filter(ever != "").implode())).filter(theirs)
    return defaultdict(list, held.group_by("subject_id").agg("device").iter_rows())
