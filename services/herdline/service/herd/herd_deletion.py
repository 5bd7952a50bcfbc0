"""Deleting an animal or a barn, and parting two animals whose ids were joined."""

from typing import Any

import numpy as np
import polars as pl

from herdline.domain import kinds
from herdline.domain.errors import InvalidError, NotFoundError
from herdline.domain.farm import Subject
from herdline.domain.ids import clean_id
from herdline.domain.selection import Selection
from herdline.history.corrections import removed
from herdline.history.farm_history import Tx
from herdline.history.herd import herd_deletion, herds, identities, reused_numbers
from herdline.pipeline.corrections import removal
from herdline.service.core import Call, handles
from herdline.service.corrections.removal import counted, verb
from herdline.service.herd.herd_corrections import correcting_herd, find
from herdline.v1 import herd_edits_pb2 as pb
from herdline.v1.corrections_pb2 import CorrectionResult
from herdline.wire.times import stamp


@handles("HerdEdits.DeleteAnimal")
def delete_animal(call: Call, request: pb.DeleteAnimalRequest) -> CorrectionResult:
    with correcting_herd(call, request) as (tx, result):
        animal_id, name = find(tx, Subject.ANIMAL, request.name)
        before = herds.load(tx)
        stays = len(before.stay_rows.filter(animal_id=animal_id))
        ids = herds.animal_names(before).ids
        removed.note_animal(tx, [text for text, number in ids.items() if number == animal_id])
        reused_numbers.return_readings(tx, animal_id)
        _delete(call, tx, request, result, Subject.ANIMAL, animal_id, stays)
        result.animals.append(name)
        if heir := herds.animal_names(herds.load(tx)).ids.get(name):
            result.notes.append(
                f"animal {before.names[Subject.ANIMAL].texts[heir]} has the number {name} again"
            )
    return result


@handles("HerdEdits.DeleteBarn")
def delete_barn(call: Call, request: pb.DeleteBarnRequest) -> CorrectionResult:
    with correcting_herd(call, request) as (tx, result):
        barn_id, name = find(tx, Subject.BARN, request.name)
        stays = len(herds.load(tx).stay_rows.filter(barn_id=barn_id))
        result.barns.append(name)
        if request.into:
            into_id, into = find(tx, Subject.BARN, request.into)
            if into_id == barn_id:
                raise InvalidError("a barn cannot be merged into itself")
            herd_deletion.merge_barn(tx, barn_id, into_id)
            herd_deletion.delete(tx, Subject.BARN, np.array([barn_id]))
            result.what = f"{verb(request, 'merge')} barn {name} into {into}, with {counted(stays, 'stay')}"
        else:
            _delete(call, tx, request, result, Subject.BARN, barn_id, stays)
            if stays:
                result.notes.append("its animals are in the barn that they had before, or in none")
    return result


def _delete(
    call: Call, tx: Tx, request: Any, result: CorrectionResult, subject: Subject, number: int, stays: int
) -> None:
    herd, ids = herds.load(tx), np.array([number])
    held = len(herd.assignment_rows.filter(subject=subject.value, subject_id=number))
    going = [counted(count, noun) for count, noun in ((stays, "stay"), (held, "assignment")) if count]
    # These go first, since what a device read is not lost with the one that it was assigned to.
    herd_deletion.drop_assignments(tx, subject, ids)
    for kind in kinds.KINDS.values():
        if subject in kind.subjects and kind is not kinds.ANIMALS:
            selection, around = Selection(kind, subject, number), call.service.pipeline.around
            spans, count = (
                removal.find(tx, selection)
                if request.validate_only
                else removal.remove(tx, around, selection)
            )
            result.removed += count
            if len(spans):
                going.append(
                    kind.name if kind is kinds.ACCELERATION else f"{counted(count, 'row')} of {kind.name}"
                )
    herd_deletion.delete(tx, subject, ids)
    result.what = f"{verb(request, 'delete')} {subject} {herd.names[subject].texts[number]}"
    result.what += f", with {', '.join(going)}" if going else ""
    result.notes.append("its answers and alerts go too, and none of this can be brought back")


@handles("HerdEdits.PartAnimal")
def part_animal(call: Call, request: pb.PartAnimalRequest) -> CorrectionResult:
    with correcting_herd(call, request) as (tx, result):
        (animal_id, name), text = find(tx, Subject.ANIMAL, request.name), clean_id("id", request.id)
        herd = herds.load(tx)
        hers = _sources(tx, animal_id)
        if text == name:
            raise InvalidError(f"{name!r} is this animal's name; part its other id, or rename it")
        is_hers = herds.animal_names(herd).ids.get(text) == animal_id or text in hers["named"]
        if not (text and (is_hers or request.sources)):
            raise NotFoundError(f"{text!r} is not an id of animal {name!r}")
        for number in set(request.sources) - set(hers["source_id"]):
            raise NotFoundError(f"animal {name!r} has no source {number}")
        was_joined = text in herds.animal_names(herd).texts
        other_id = identities.part(tx, animal_id, text, request.sources)
        result.what = f"{verb(request, 'part')} the id {text} from animal {name}"
        if other_id:
            other = herds.load(tx).names[Subject.ANIMAL].texts[other_id]
            result.notes.append(
                f"it stands for animal {other}" if other != text else "it is an animal of its own"
            )
        if was_joined and text not in hers["named"] and not request.sources and len(hers):
            result.notes.append(
                "no reading is stored under that id; if release 0.1.0 joined the two,"
                " choose the sources that go with it"
            )
    return result


@handles("HerdEdits.ListSources")
def list_sources(call: Call, request: pb.ListSourcesRequest) -> pb.ListSourcesResponse:
    with call.farm(request.farm).read() as tx:
        hers = _sources(tx, find(tx, Subject.ANIMAL, request.animal)[0])
        sent = herd_deletion.extents(tx, Subject.ANIMAL, hers["source_id"].to_numpy())
    sent = sent.group_by("source_id").agg(
        pl.col("kind").unique().sort(), pl.col("first_us").min(), pl.col("last_us").max()
    )
    return pb.ListSourcesResponse(
        sources=[
            pb.Source(
                number=number, id=named, device=device, kinds=names, first=stamp(first), last=stamp(last)
            )
            for number, named, device, names, first, last in hers.join(sent, on="source_id")
            .sort("source_id")
            .rows()
        ]
    )


def _sources(tx: Tx, animal_id: int) -> pl.DataFrame:
    rows = herds.load(tx).stored["sources"].filter(subject=Subject.ANIMAL.value, subject_id=animal_id)
    return rows.select(pl.col("id").alias("source_id"), "named", "device")
