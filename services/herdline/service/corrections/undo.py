"""The list of imports, and undoing one."""

import time

from herdline.domain.errors import ConflictError, NotFoundError
from herdline.domain.farm import Subject
from herdline.domain.kinds import ACCELERATION, ANIMALS, KINDS
from herdline.history.corrections import imports
from herdline.history.corrections.imports import Import
from herdline.history.farm_history import Tx
from herdline.pipeline.corrections import undo
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.service.corrections.removal import correcting, counted, listed, verb
from herdline.v1 import corrections_pb2 as pb
from herdline.wire.times import stamp

_ROOM_S = 0.1
"""Between transactions, so that another process's write finds SQLite free."""
_HERD_NOUNS = {"subjects": "animal record", "stays": "stay", "assignments": "assignment"}


@handles("Corrections.ListImports")
def list_imports(call: Call, request: pb.ListImportsRequest) -> pb.ListImportsResponse:
    size = paging.page_size(request, 100, 1000)
    with call.farm(request.farm).read() as tx:
        found = imports.newest(tx, size + 1, paging.token(request))
    next_page_token = str(found[size - 1].number) if len(found) > size else ""
    return pb.ListImportsResponse(imports=map(_message, found[:size]), next_page_token=next_page_token)


def _message(one: Import) -> pb.Import:
    first, last, undone = (
        None if us is None else stamp(us) for us in (one.first_us, one.last_us, one.undone_us)
    )
    return pb.Import(
        number=one.number,
        time=stamp(one.started_us),
        author=one.author,
        file_name=one.file_name,
        kind=one.kind,
        rows=one.rows,
        first=first,
        last=last,
        finished=one.finished,
        undone=undone,
    )


@handles("Corrections.UndoImport")
def undo_import(call: Call, request: pb.UndoImportRequest) -> pb.CorrectionResult:
    number, tally = request.number, undo.Tally()
    while True:
        with correcting(call, request.farm, request.validate_only) as (tx, result):
            chosen = _chosen(tx, number)
            if request.validate_only:
                return _describe(request, result, chosen, undo.preview(tx, chosen))
            if undo.step(tx, call.service.pipeline.around, chosen, tally):
                return _describe(request, result, chosen, tally)
        number = chosen.number
        time.sleep(_ROOM_S)


def _chosen(tx: Tx, number: int) -> Import:
    if not number:
        for newest in imports.standing(tx, 1):
            return newest
        raise NotFoundError("this farm has no import to undo")
    if (chosen := imports.get(tx, number)).undone_us is not None:
        raise ConflictError(f"{chosen} has been undone already")
    return chosen


def _describe(
    request: pb.UndoImportRequest, result: pb.CorrectionResult, chosen: Import, tally: undo.Tally
) -> pb.CorrectionResult:
    undo_, remove, put_back, delete = (
        verb(request, word) for word in ("undo", "remove", "put back", "delete")
    )
    unsure = request.validate_only and chosen.kind in (ANIMALS.name, ACCELERATION.name)
    unless = ", unless something else refers to them" if unsure else ""
    result.import_number = chosen.number
    result.removed, result.restored = tally.removed.total(), tally.restored.total()
    result.animals.extend(tally.subjects.get(Subject.ANIMAL, ()))
    result.barns.extend(tally.subjects.get(Subject.BARN, ()))
    parts = [f"{remove} {_amount(name, count)}" for name, count in tally.removed.items() if count]
    parts += [
        f"{put_back} {_amount(name, count)} as before" for name, count in tally.restored.items() if count
    ]
    parts += [
        f"{delete} {counted(len(names), subject)} ({listed(names)}){unless}"
        for subject, names in tally.subjects.items()
        if names
    ]
    result.what = f"{undo_} {chosen}: {'; '.join(parts) or 'no stored value rests on it alone'}"
    return result


def _amount(name: str, count: int) -> str:
    if name in KINDS:
        return f"{counted(count, 'sample' if name == ACCELERATION.name else 'row')} of {name}"
    return counted(count, _HERD_NOUNS.get(name, "id"))
