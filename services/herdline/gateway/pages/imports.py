"""Import: a file is previewed, with a menu for each column and its errors by row, and then stored."""

import hashlib
from typing import Any

import polars as pl
from fastapi import Response
from starlette.datastructures import UploadFile

from herdline.domain import kinds
from herdline.domain.errors import InvalidError, LimitError
from herdline.gateway.pages import import_menus
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.import_advice import CHOICES, OPTIONS, in_page_words
from herdline.gateway.pages.import_samples import SAMPLES
from herdline.gateway.pages.visit import Visit
from herdline.service.readings.imports import FILE_BYTES_MAX


@page("/farms/{farm}/import")
def import_form(visit: Visit) -> Response:
    return _render(visit)


@page("/farms/{farm}/import", "POST", form_bytes_max=FILE_BYTES_MAX + 64_000)
def import_file(visit: Visit) -> Response:
    upload = visit.form.get("file")
    if not isinstance(upload, UploadFile) or not upload.filename:
        return _render(visit, problem="choose a file first")
    file: dict[str, Any] = {"name": upload.filename, "encoded": upload.file.read()}
    # Choices that were made for one file, such as pounds, must not pass to the next.
    options = _options(visit) if visit.text("chosen_for") in ("", upload.filename) else {}
    previewed = hashlib.sha256(repr(options).encode() + file["encoded"]).hexdigest()
    wanted = visit.text("action") == "import"
    stored = wanted and visit.text("previewed") in ("", previewed)
    by_place = bool(options) and "place" in visit.form
    shown: dict[str, Any] = {"options": options, "name": upload.filename, "previewed": previewed}
    try:
        result = visit.call("Imports.ImportFile", validate_only=not stored, **file, **options)
    except (InvalidError, LimitError) as error:
        menus = _menus_after_failure(visit, file, options, by_place)
        problem = in_page_words(str(error).removeprefix(f"{upload.filename}: "))
        return _render(visit, problem=problem, menus=menus, **shown)
    # The menus say how each column is read.
    notes = [in_page_words(note) for note in result.notes if not note.startswith('read "')]
    for reject in result.rejects:
        reject.reason = in_page_words(reject.reason)
    outcome = {"result": result, "stored": stored, "notes": notes, "rows": _preview(visit, result)}
    if stored:
        return _render(visit, **outcome)
    problem = "the file or an option changed after the preview, so nothing is stored yet: check this one"
    menus = _menus(visit, result, options, by_place)
    return _render(visit, problem=problem * wanted, menus=menus, **shown, **outcome)


def _options(visit: Visit) -> dict[str, Any]:
    """Those that are set. A file with no headings has a menu called `place` for each column, and others `map`."""
    options: dict[str, Any] = {name: visit.text(name) for name in OPTIONS}
    options["map"] = [line for text in visit.form.getlist("map") for line in str(text).splitlines() if line]
    if any(places := list(map(str, visit.form.getlist("place")))):
        options["columns"] = ",".join(places)
    return {name: value for name, value in options.items() if value}


def _menus_after_failure(
    visit: Visit, file: dict[str, Any], options: dict[str, Any], by_place: bool
) -> list[import_menus.Menu]:
    try:
        found = visit.call("Imports.ImportFile", validate_only=True, columns_only=True, **file, **options)
    except (InvalidError, LimitError):
        return []
    return _menus(visit, found, options, by_place or found.no_headings)


def _menus(visit: Visit, found: Any, options: dict[str, Any], by_place: bool) -> list[import_menus.Menu]:
    return import_menus.of(found, options, by_place, visit.call("Declarations.ListDeclarations").variables)


def _preview(visit: Visit, result: Any) -> pl.DataFrame:
    """The first rows, in the farm's units."""
    columns = dict.fromkeys(result.preview_columns, pl.String)
    table = pl.DataFrame([list(row.cells) for row in result.preview], columns, orient="row")
    converted = {name: pl.Float64 for name in columns if visit.units.column(name) != name}
    return visit.units.table(table.cast(converted, strict=False)).cast(pl.String).fill_null("")


def _render(visit: Visit, problem: str = "", **shown: Any) -> Response:
    blank: dict[str, Any] = {
        "options": {},
        "name": "",
        "previewed": "",
        "menus": [],
        "result": None,
        "stored": False,
    }
    always: dict[str, Any] = {"kinds": kinds.KINDS, "samples": SAMPLES, "bytes_max": FILE_BYTES_MAX}
    always |= {"labels": OPTIONS, "choices": CHOICES}
    return visit.render("import", 400 if problem else 200, problem=problem, **always, **blank | shown)
