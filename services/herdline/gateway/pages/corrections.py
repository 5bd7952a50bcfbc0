"""Corrections: undoing imports, removing readings, changing the time zone, and who did what.

Each form is first sent for a preview, which the person then confirms.
"""

from typing import Any

from fastapi import Response

from herdline.domain import kinds
from herdline.domain.errors import ConflictError, InvalidError, NotFoundError
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.visit import Visit, redirect
from herdline.wire.times import stamp

_ROWS = 20
_KINDS = [name for name in kinds.KINDS if name != kinds.ANIMALS.name]


@page("/farms/{farm}/corrections")
def corrections(visit: Visit) -> Response:
    return _page(visit)


@page("/farms/{farm}/corrections/undo", "POST")
def undo_import(visit: Visit) -> Response:
    if not (number := visit.number("number")):
        raise InvalidError("choose an import")
    return _correct(visit, "Corrections.UndoImport", number=number)


@page("/farms/{farm}/corrections/remove", "POST")
def remove_readings(visit: Visit) -> Response:
    names = {name: visit.text(name) for name in ("kind", "animal", "barn", "device")}
    times = {
        name: stamp(visit.calendar.parse(text)) for name in ("start", "end") if (text := visit.text(name))
    }
    return _correct(visit, "Corrections.RemoveReadings", **names, **times)


@page("/farms/{farm}/corrections/timezone", "POST")
def change_timezone(visit: Visit) -> Response:
    return _correct(
        visit,
        "Corrections.ChangeTimezone",
        timezone=visit.text("timezone"),
        keep_imports=bool(visit.text("keep_imports")),
    )


def _correct(visit: Visit, method: str, **fields: Any) -> Response:
    confirmed = bool(visit.text("confirmed"))
    try:
        result = visit.call(method, validate_only=not confirmed, **fields)
    except (InvalidError, NotFoundError, ConflictError) as error:
        return _page(visit, problem=str(error))
    if confirmed and result.what:
        return redirect(visit.to("corrections", done="corrected"))
    return _page(visit, preview=result)


def _page(visit: Visit, problem: str = "", preview: Any = None) -> Response:
    return visit.render(
        "corrections",
        400 if problem else 200,
        problem=problem,
        preview=preview,
        kinds=_KINDS,
        barns=visit.call("Herds.ListBarns").barns,
        imports=visit.call("Corrections.ListImports", page_size=_ROWS, page_token=visit.text("imports")),
        record=visit.call("Corrections.ListCorrections", page_size=_ROWS, page_token=visit.text("after")),
    )
