"""Import: a file is previewed, with its errors by row, and then stored."""

from fastapi import Response
from starlette.datastructures import UploadFile

from herdline.domain import kinds
from herdline.domain.errors import InvalidError, LimitError
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.visit import Visit
from herdline.service.readings.imports import FILE_BYTES_MAX

_OPTIONS = (
    "kind",
    "animal",
    "barn",
    "device",
    "timezone",
    "dates",
    "decimal",
    "repeated_hour",
    "period",
    "sheet",
    "encoding",
    "columns",
    "date",
)
_ALWAYS = {"kinds": kinds.KINDS, "bytes_max": FILE_BYTES_MAX}


@page("/farms/{farm}/import")
def import_form(visit: Visit) -> Response:
    return visit.render("import", result=None, problem="", **_ALWAYS)


@page("/farms/{farm}/import", "POST", form_bytes_max=FILE_BYTES_MAX + 64_000)
def import_file(visit: Visit) -> Response:
    upload, stored = visit.form.get("file"), visit.text("action") == "import"
    try:
        if not isinstance(upload, UploadFile) or not upload.filename:
            raise InvalidError("choose a file first")
        result = visit.call(
            "Imports.ImportFile",
            name=upload.filename,
            encoded=upload.file.read(),
            validate_only=not stored,
            map=[line.strip() for line in visit.text("map").splitlines() if line.strip()],
            **{name: visit.text(name) for name in _OPTIONS},
        )
    except (InvalidError, LimitError) as error:
        return visit.render("import", 400, result=None, problem=str(error), **_ALWAYS)
    return visit.render("import", result=result, stored=stored, problem="", **_ALWAYS)
