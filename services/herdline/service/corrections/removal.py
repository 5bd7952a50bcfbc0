"""Removing readings, and what all corrections share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from herdline.domain import kinds
from herdline.domain.errors import InvalidError, NotFoundError
from herdline.domain.farm import Subject
from herdline.domain.ids import clean_id
from herdline.domain.own_values import own_variables
from herdline.domain.records import Spans
from herdline.domain.selection import Selection, by_holder
from herdline.domain.time import local_text
from herdline.domain.variables import duration
from herdline.history.farm_history import Tx
from herdline.history.herd import herd_deletion, herds
from herdline.pipeline.corrections import removal, variable_removal
from herdline.pipeline.corrections.herd_edits import editing
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.v1 import corrections_pb2 as pb

_NAMES_LISTED_MAX = 5
_IRREGULAR_PAST = {"undo": "undid", "put back": "put back"}


@contextmanager
def correcting(call: Call, farm: str, validate_only: bool) -> Iterator[tuple[Tx, pb.CorrectionResult]]:
    """A transaction for a correction, and its result. A preview gets one that only reads."""
    history, result = call.farm(farm), pb.CorrectionResult()
    with history.read() if validate_only else history.write() as tx:
        yield tx, result


def verb(request: Any, word: str) -> str:
    """A preview's words follow "This will"; those of a correction that was made are in the past tense."""
    return word if request.validate_only else _IRREGULAR_PAST.get(word, f"{word.removesuffix('e')}ed")


def listed(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_LISTED_MAX
    return ", ".join(names[:_NAMES_LISTED_MAX]) + (f" and {more:,} more" if more > 0 else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@handles("Corrections.RemoveReadings")
def remove_readings(call: Call, request: pb.RemoveReadingsRequest) -> pb.CorrectionResult:
    with correcting(call, request.farm, request.validate_only) as (tx, result):
        selection = _selection(tx, request)
        if request.variable:
            spans, result.removed = variable_removal.remove(
                tx, call.service.pipeline.around, selection, request.variable, request.validate_only
            )
        elif request.validate_only:
            spans, result.removed = removal.find(tx, selection)
        else:
            spans, result.removed = removal.remove(tx, call.service.pipeline.around, selection)
        if not len(spans):
            result.notes.append(f"no readings of {request.variable or selection.kind.name} fit that choice")
            return result
        amount = f"{counted(result.removed, 'row')} of {request.variable or selection.kind.name}"
        if selection.kind is kinds.ACCELERATION:
            amount = (
                f"up to {duration(600 * result.removed)} of acceleration"
                if result.removed
                else "acceleration"
            )
            result.notes.append("the behavior and time budgets that came from it go too; labels stay")
        first, last = (
            local_text(int(us), tx.farm.timezone) for us in (spans.start_us.min(), spans.end_us.max() - 1)
        )
        result.what = f"{verb(request, 'remove')} {amount} ({_whose(tx, spans)}), from {first} to {last}"
        if not request.validate_only:
            with editing(tx, call.service.pipeline.around):
                herd_deletion.forget_devices(tx, np.unique(spans.source).astype(np.int64))
    return result


def _selection(tx: Tx, request: pb.RemoveReadingsRequest) -> Selection:
    kind, herd = kinds.kind_named(request.kind), herds.load(tx)
    if kind is kinds.ANIMALS:
        raise InvalidError(
            "animals are records, not readings: delete an animal or a stay, or undo their import"
        )
    if request.variable:
        if not (variable := own_variables(tx.state.settings).get(request.variable)):
            raise NotFoundError(f"this farm has declared no variable {request.variable[:60]!r}")
        if kind is not (own := kinds.OWN_KINDS[variable.subject]):
            raise InvalidError(f"the values of {variable.name} are of the kind {own.name}")
    if request.animal and request.barn:
        raise InvalidError("name either an animal or a barn")
    subject, subject_id = None, 0
    if name := request.animal or request.barn:
        subject = Subject.ANIMAL if request.animal else Subject.BARN
        if subject not in kind.subjects:
            raise InvalidError(f"readings of {kind.name} do not belong to {subject}s")
        subject_id = int(herd.names[subject].find([clean_id(subject, name)])[0])
    device = clean_id("device", request.device)
    if request.device and not (
        device and any(device in rows["device"] for rows in (herd.sources, herd.assignment_rows))
    ):
        raise NotFoundError(f"this farm has no device {request.device!r}")
    return Selection(kind, subject, subject_id, device, *paging.asked_range(request))


def _whose(tx: Tx, spans: Spans) -> str:
    herd = herds.load(tx)
    pieces, holder = by_holder(herd, spans)
    of = herd.sources[pieces.source].select("subject", "device").iter_rows()
    names = [
        herd.names[Subject(subject)].texts[number] if number > 0 else device or "the farm"
        for (subject, device), number in zip(of, holder.tolist(), strict=True)
    ]
    return listed(np.unique(names).tolist())
