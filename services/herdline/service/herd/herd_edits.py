"""Correcting an animal's record, its stays, and a barn's name."""

from collections.abc import Collection
from typing import Any

import polars as pl

from herdline.domain.errors import InvalidError
from herdline.domain.farm import Subject
from herdline.domain.ids import clean_id
from herdline.domain.time import local_text
from herdline.history.farm_history import Tx
from herdline.history.herd import animal_records, herds, identities
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.service.corrections.removal import verb
from herdline.service.herd.herd_corrections import correcting_herd, find
from herdline.service.herd.herd_records import as_animal, checked
from herdline.v1 import herd_edits_pb2 as pb
from herdline.v1.corrections_pb2 import CorrectionResult
from herdline.v1.readings_pb2 import Animal
from herdline.wire.times import field_us

_STAY_COLUMNS = {
    "since": "start_us",
    "barn": "barn_id",
    "production_system": "production_system",
    "left": "left_us",
}
"""By the request's field."""


@handles("HerdEdits.UpdateAnimal")
def update_animal(call: Call, request: pb.UpdateAnimalRequest) -> CorrectionResult:
    _check_cleared(request, (*herds.TRAITS, "left"))
    with correcting_herd(call, request) as (tx, result):
        animal_id, name = find(tx, Subject.ANIMAL, request.name)
        before, traits = _record(tx, animal_id), checked(tx, as_animal(name, request))
        identities.check_free(herds.load(tx), animal_id, traits["eid"].drop_nulls().to_list())
        animal_records.save_traits(tx, traits.with_columns(animal_id=pl.lit(animal_id, pl.Int64)))
        animal_records.clear_traits(tx, animal_id, [trait for trait in request.clear if trait != "left"])
        if "left" in request.clear:
            animal_records.take_back_leaving(tx, animal_id)
        if request.new_name:
            animal_records.rename(tx, Subject.ANIMAL, animal_id, _new_name(Subject.ANIMAL, request.new_name))
        after = _record(tx, animal_id)
        _say_changes(request, result, f"animal {name}", before, after)
        other_ids = herds.animal_names(herds.load(tx)).other_ids
        for old in (before[field] for field in ("name", "eid") if before[field] != after[field]):
            if other_ids.get(old) == animal_id:
                result.notes.append(f"readings that give {old} still reach this animal")
    return result


def _record(tx: Tx, animal_id: int) -> dict[str, Any]:
    herd = herds.load(tx)
    left_us = herd.departures.filter(animal_id=animal_id)["left_us"]
    return {
        "name": herd.names[Subject.ANIMAL].texts[animal_id],
        **herd.animals.select(herds.TRAITS).row(animal_id, named=True),
        "left": local_text(left_us[0], tx.farm.timezone) if len(left_us) else None,
    }


@handles("HerdEdits.UpdateStay")
def update_stay(call: Call, request: pb.UpdateStayRequest) -> CorrectionResult:
    _check_cleared(request, _STAY_COLUMNS)
    with correcting_herd(call, request) as (tx, result):
        (animal_id, name), start_us = find(tx, Subject.ANIMAL, request.name), field_us(request, "start", 0)
        before = animal_records.stay(tx, animal_id, start_us)
        after = before | _given(tx, name, request) | {_STAY_COLUMNS[field]: None for field in request.clear}
        after["start_us"] = after["start_us"] or 0
        animal_records.replace_stay(tx, before, after)
        _say_changes(request, result, _stay_name(tx, name, start_us), _shown(tx, before), _shown(tx, after))
    return result


def _given(tx: Tx, name: str, request: pb.UpdateStayRequest) -> dict[str, Any]:
    times = {"time": "since", "left": "left"}
    stamps = {field: getattr(request, given) for field, given in times.items() if request.HasField(given)}
    row = checked(tx, Animal(animal=name, production_system=request.production_system, **stamps)).row(
        0, named=True
    )
    row["start_us"] = row["time_us"]
    row["barn_id"] = paging.subject_id(herds.load(tx), Subject.BARN, request.barn) if request.barn else None
    return {column: row[column] for column in _STAY_COLUMNS.values() if row[column] is not None}


def _shown(tx: Tx, stay: dict[str, Any]) -> dict[str, Any]:
    shown = {field: stay[column] or None for field, column in _STAY_COLUMNS.items()}
    zone = tx.farm.timezone
    times = {field: local_text(us, zone) for field in ("since", "left") if (us := shown[field])}
    return shown | times | {"barn": shown["barn"] and herds.load(tx).names[Subject.BARN].texts[shown["barn"]]}


@handles("HerdEdits.DeleteStay")
def delete_stay(call: Call, request: pb.DeleteStayRequest) -> CorrectionResult:
    with correcting_herd(call, request) as (tx, result):
        (animal_id, name), start_us = find(tx, Subject.ANIMAL, request.name), field_us(request, "start", 0)
        stay = animal_records.stay(tx, animal_id, start_us)
        animal_records.replace_stay(tx, stay, None)
        said = [
            f"{_label(field)} {value}"
            for field, value in _shown(tx, stay).items()
            if value and field != "since"
        ]
        details = f" ({', '.join(said)})" if said else ""
        result.what = f"{verb(request, 'delete')} {_stay_name(tx, name, start_us)}{details}"
    return result


def _stay_name(tx: Tx, animal: str, start_us: int) -> str:
    if start_us:
        return f"the stay of {animal} from {local_text(start_us, tx.farm.timezone)}"
    return f"the first stay of {animal}"


@handles("HerdEdits.RenameBarn")
def rename_barn(call: Call, request: pb.RenameBarnRequest) -> CorrectionResult:
    with correcting_herd(call, request) as (tx, result):
        (barn_id, name), new = find(tx, Subject.BARN, request.name), _new_name(Subject.BARN, request.new_name)
        animal_records.rename(tx, Subject.BARN, barn_id, new)
        _say_changes(request, result, f"barn {name}", {"name": name}, {"name": new})
        if result.what and len(herds.load(tx).sources.filter(subject=Subject.BARN.value, subject_id=barn_id)):
            result.notes.append(
                f"a later reading that names {name} registers a new barn, unless its device is assigned to {new}"
            )
    return result


def _new_name(subject: Subject, text: str) -> str:
    if not (name := clean_id(subject, text)):
        raise InvalidError(f"the {subject} needs a new name")
    return name


def _check_cleared(request: Any, fields: Collection[str]) -> None:
    given = {field.name for field, _ in request.ListFields()}
    for name in request.clear:
        if name not in fields:
            raise InvalidError(f"{name!r} cannot be cleared: choose from {', '.join(fields)}")
        if name in given:
            raise InvalidError(f"{name} is both given and cleared")


def _say_changes(
    request: Any, result: CorrectionResult, whose: str, before: dict[str, Any], after: dict[str, Any]
) -> None:
    """The old values go into the record too, so that a correction can itself be corrected."""
    changes = [
        f"{_label(field)} from {'none' if old is None else old} to {'none' if after[field] is None else after[field]}"
        for field, old in before.items()
        if old != after[field]
    ]
    if changes:
        result.what = f"{verb(request, 'change')} {whose}: {', '.join(changes)}"
    else:
        result.notes.append(f"that changes nothing about {whose}")


def _label(field: str) -> str:
    return field.replace("_", " ")
