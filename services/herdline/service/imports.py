"""Files into history."""

import dataclasses
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from herdline.domain.errors import InvalidError, LimitError
from herdline.domain.ids import clean_id
from herdline.domain.kinds import Kind
from herdline.domain.progress import Progress, silent
from herdline.domain.readings import schema
from herdline.history.farm_history import FarmHistory
from herdline.history.periods import nearest_period_s
from herdline.history.readings import save_rejects
from herdline.importers.files import File, Part
from herdline.importers.options import Options
from herdline.importers.table_files import with_times
from herdline.pipeline.pipeline import Pipeline
from herdline.service.core import Call, handles
from herdline.v1 import imports_pb2 as pb

FILE_BYTES_MAX = 64_000_000
"""Over the API. The command line has no limit."""
_REJECTS_LISTED_MAX = 1000
_PREVIEW_ROWS = 10
_SAMPLES_PER_DRAIN = 3_000_000
"""Acceleration waits in the track log until it has its behavior, and every read of a track reads that log."""


@handles("Imports.ImportFile")
def import_upload(call: Call, request: pb.ImportFileRequest) -> pb.ImportFileResponse:
    farm, content = call.farm(request.farm), request.encoded
    if len(content) > FILE_BYTES_MAX:
        raise LimitError(f"a file may have {FILE_BYTES_MAX:,} bytes at most here; use `herdline import`")
    texts = {field.name: getattr(request, field.name) for field in dataclasses.fields(Options)}
    options = Options(**texts | {"map": tuple(request.map)})
    name = re.sub(r"[^\w .()-]", "_", re.split(r"[/\\]", request.name)[-1])[-60:].lstrip(".") or "file"
    with TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(content)
        return import_file(call.service.pipeline, farm, path, options, request.validate_only)


def import_file(
    pipeline: Pipeline,
    farm: FarmHistory,
    path: Path,
    options: Options = Options(),  # noqa: B008
    validate_only: bool = False,
    progress: Progress = silent,
) -> pb.ImportFileResponse:
    """Store a file's good rows. What they make due is left to `Pipeline.drain` or a running server."""

    def stored_period_s(kind: Kind, time_us: int) -> int | None:
        with farm.read() as tx:
            return nearest_period_s(tx, kind, time_us)

    response, waiting = pb.ImportFileResponse(), 0
    progress(path.name, 0, 1)
    try:
        file = File(path, options, farm.farm.timezone, stored_period_s)
        for part in file.parts(farm.clock()):
            if not validate_only:
                with farm.write() as tx:
                    pipeline.store(tx, part.readings)
                    save_rejects(tx, [(path.name, reject) for reject in part.readings.rejects])
                pipeline.wake.set()
                waiting += sum(len(signal.time_us) for signal in part.readings.signals)
                if waiting >= _SAMPLES_PER_DRAIN:
                    pipeline.drain(farm)
                    waiting = 0
            _count(response, file.kind, part, farm.farm.timezone)
            progress(path.name, part.done, 1)
    except InvalidError as error:
        kept = response.accepted and not validate_only
        tail = f" ({response.accepted:,} earlier rows were stored; importing them again does no harm)"
        raise InvalidError(f"{path.name}: {error}{tail if kept else ''}") from None
    finally:
        progress(path.name, 1, 1)
    _describe(response, file)
    return response


def _count(response: pb.ImportFileResponse, kind: Kind, part: Part, timezone: str) -> None:
    rejects = part.readings.rejects
    if not response.preview and part.readings.accepted:
        good = part.rows.filter(~pl.col("row").is_in([reject.row for reject in rejects])).head(_PREVIEW_ROWS)
        good = good.select(
            pl.Series(name, [clean_id(name, text or "") for text in good[name]])
            if name in (*kind.id_columns, "barn", "eid")
            else pl.col(name).cast(dtype)
            for name, dtype in schema(kind).items()
            if name in good
        )
        good = with_times(good, timezone).with_columns(pl.selectors.datetime().dt.to_string("%F %T%.f%:z"))
        response.preview_columns.extend(good.columns)
        for cells in good.cast(pl.String).fill_null("").iter_rows():
            response.preview.add(cells=[cell.strip() for cell in cells])
    response.accepted += part.readings.accepted
    response.rejected += len(rejects)
    for reject in rejects[: _REJECTS_LISTED_MAX - len(response.rejects)]:
        response.rejects.add(row=reject.row, reason=reject.reason)


def _describe(response: pb.ImportFileResponse, file: File) -> None:
    response.kind = file.kind.name
    response.notes.extend(file.notes)
    for heading in file.table.headings:
        response.columns.add(heading=heading.strip())
    for name, column in file.layout.columns.items():
        described, unit = response.columns[int(column.place)], column.meaning.unit
        described.column, described.unit = name, unit.name if unit and unit.converts else ""
