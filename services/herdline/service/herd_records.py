"""A farm's animals, barns and devices as they stand now."""

from collections import defaultdict

import numpy as np
import polars as pl

from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.herd import NOBODY, Herd
from herdline.domain.ids import clean_id
from herdline.domain.time import Ints
from herdline.history import herds, identities
from herdline.history.farm_history import Tx
from herdline.pipeline.identities import add_ids
from herdline.service import paging
from herdline.service.core import Call, handles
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
    if part := request.search.strip().casefold():
        ids = ids[np.isin(ids, [number for text, number in names.ids.items() if part in text.casefold()])]
    rows, next_page_token = paging.row_page(request, len(ids))
    animals = _animals(herd, ids[rows], tx.now_us)
    return pb.ListAnimalsResponse(animals=animals, next_page_token=next_page_token, total=len(ids))


@handles("Herds.SaveAnimal")
def save_animal(call: Call, request: pb.SaveAnimalRequest) -> pb.AnimalRecord:
    farm, pipeline, name = call.farm(request.farm), call.service.pipeline, clean_id("name", request.name)
    added, removed = ([clean_id("id", text) for text in ids] for ids in (request.add_ids, request.remove_ids))
    if not (name and all(added)):
        raise InvalidError("an animal needs a name, and no id may be empty")
    with farm.write() as tx:
        animal_id = herds.register_subjects(tx, Subject.ANIMAL, [name])[name]
        identities.remove(tx, animal_id, removed)
        eid = clean_id("eid", request.eid)
        identities.check_free(herds.load(tx), animal_id, [*added, eid] if eid else added)
        readings = decode([ReadingBatch(animals=_as_readings(tx, animal_id, request))], tx.now_us)
        if readings.rejects:
            raise InvalidError(readings.rejects[0].reason)
        pipeline.store(tx, readings)
        add_ids(tx, pipeline.around.schedule, animal_id, added)
        (record,) = _animals(herds.load(tx), np.array([animal_id]), tx.now_us)
        if len(record.other_ids) > OTHER_IDS_MAX:
            raise InvalidError(f"an animal may have {OTHER_IDS_MAX} other ids at most")
    pipeline.wake()
    return record


def _as_readings(tx: Tx, animal_id: int, request: pb.SaveAnimalRequest) -> list[Animal]:
    reading = Animal(animal=request.name, barn=request.barn, production_system=request.production_system)
    for trait in herds.TRAITS:
        if trait != "parity" or request.HasField(trait):
            setattr(reading, trait, getattr(request, trait))
    herd = herds.load(tx)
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
    return [reading]


def _animals(herd: Herd, ids: Ints, now_us: int) -> list[pb.AnimalRecord]:
    names, devices, other_ids = (
        herds.animal_names(herd),
        _devices(herd, Subject.ANIMAL, now_us),
        defaultdict(list),
    )
    for text, number in sorted(names.other_ids.items()):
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
            ids.tolist(), barns, systems, herd.animals[ids].iter_rows(named=True), strict=True
        )
    ]


@handles("Herds.ListBarns")
def list_barns(call: Call, request: pb.ListBarnsRequest) -> pb.ListBarnsResponse:
    with call.farm(request.farm).read() as tx:
        herd = herds.load(tx)
    names, devices = herd.names[Subject.BARN], _devices(herd, Subject.BARN, tx.now_us)
    ids, next_page_token = paging.subject_page(request, names)
    counts = np.bincount(herd.barn_of(herds.animal_names(herd).distinct, tx.now_us).clip(0), None, len(names))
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
    holders = _holders(herd, tx.now_us)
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


def _holders(herd: Herd, now_us: int) -> pl.DataFrame:
    """device, subject, subject_id (0 for nobody), sorted. A scale that names many animals has no holder."""
    columns, subject_id = ["device", "subject", "subject_id"], pl.col("subject_id")
    heard = herd.sources.filter(pl.col("device") != "", pl.col("subject") != Subject.FARM.value)
    named = heard.group_by("device").agg(
        pl.col("subject").first(),
        pl.when(subject_id.n_unique() == 1).then(subject_id.first()).otherwise(0).alias("subject_id"),
    )
    current = (pl.col("start_us") <= now_us) & (pl.col("end_us") > now_us)
    known = [herd.assignments.filter(current), named, herd.assignments.with_columns(subject_id * 0)]
    return pl.concat(table.select(columns) for table in known).unique("device", keep="first").sort("device")


def _devices(herd: Herd, subject: Subject, now_us: int) -> dict[int, list[str]]:
    held = _holders(herd, now_us).filter(subject=subject.value).group_by("subject_id").agg("device")
    return defaultdict(list, held.iter_rows())
