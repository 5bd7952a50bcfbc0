"""Files into history."""

import dataclasses
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from herdline.domain.access import Caller
from herdline.domain.errors import InvalidError, LimitError, PartlyDoneError
from herdline.domain.farm import Subject
from herdline.domain.kinds import Kind
from herdline.domain.own_values import OwnVariable, own_variables
from herdline.domain.progress import Progress, silent
from herdline.domain.readings import Readings
from herdline.domain.validation import admit
from herdline.history.access import change_log
from herdline.history.corrections import imports
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.herd import herds
from herdline.history.operations.retention import reject_expired
from herdline.history.readings.own_values import reject_undeclared
from herdline.history.readings.periods import nearest_period
from herdline.history.readings.reading_rows import save_rejects
from herdline.importers.files import File
from herdline.importers.options import Options
from herdline.pipeline.pipeline import Pipeline
from herdline.service.core import Call, handles
from herdline.service.readings.import_report import ImportReport, columns_only
from herdline.service.readings.reimports import as_first_sent
from herdline.v1 import imports_pb2 as pb

FILE_BYTES_MAX = 64_000_000
"""Over the API. The command line has no limit."""
_SAMPLES_PER_DRAIN = 3_000_000
"""Acceleration waits in the track log until it has its behavior, and every read of a track reads that log."""


@handles("Imports.ImportFile")
def import_upload(call: Call, request: pb.ImportFileRequest) -> pb.ImportFileResponse:
    farm, content = call.farm(request.farm), request.encoded
    if len(content) > FILE_BYTES_MAX:
        raise LimitError(f"a file may have {FILE_BYTES_MAX:,} bytes at most here; use `herdline import`")
    given = {field.name: getattr(request, field.name) for field in dataclasses.fields(Options)}
    given["map"] = tuple(request.map)
    options = Options(**given)
    if call.caller.metered:
        call.service.throttle.ingest(call.caller.tenant, call.limits, len(content))
    # A farm's files wait for each other, and its live readings do not wait for them.
    with call.service.throttle.turn(("files", farm.farm.id)), TemporaryDirectory() as folder:
        path = Path(folder, plain_name(request.name))
        path.write_bytes(content)
        if request.columns_only:
            return columns_only(path, options, farm.farm.timezone, _variables(farm))
        return import_file(
            call.service.pipeline, farm, path, options, request.validate_only, caller=call.caller
        )


def plain_name(name: str) -> str:
    """An uploaded file's name, without its folders or anything odd."""
    return re.sub(r"[^\w .()-]", "_", re.split(r"[/\\]", name)[-1])[-60:].lstrip(".") or "file"


def import_file(
    pipeline: Pipeline,
    farm: FarmHistory,
    path: Path,
    options: Options = Options(),  # noqa: B008
    validate_only: bool = False,
    progress: Progress = silent,
    caller: Caller | None = None,
) -> pb.ImportFileResponse:
    """Store a file's good rows, as an import that can be undone. With no `caller`, it is the command line's.

    What they make due is left to `Pipeline.drain` or a running server.
    """

    def stored_period(kind: Kind, time_us: int, columns: list[str]) -> tuple[int, int] | None:
        with farm.read() as tx:
            return nearest_period(tx, kind, time_us, columns)

    def is_known(animal: str) -> bool:
        with farm.read() as tx:
            return bool(herds.load(tx).names[Subject.ANIMAL].ids.get(animal))

    report, waiting, number = ImportReport(farm), 0, 0
    progress(path.name, 0, 1)
    try:
        file = File(path, options, farm.farm.timezone, stored_period, is_known, _variables(farm))
        for rows, done in file.parts():
            readings = Readings()
            with farm.read() as tx:
                admit(readings, file.kind, as_first_sent(tx, file.kind, rows), tx.now_us)
            reject_expired(farm, reject_undeclared(farm, readings))
            report.add(file.kind, rows, readings)
            if not validate_only:
                with farm.write() as tx:
                    if readings.accepted:
                        number = number or _begin(tx, caller, path, file)
                        with imports.writing(tx, number, readings, file.used_farm_clock):
                            pipeline.store(tx, readings)
                    save_rejects(tx, [(path.name, reject) for reject in readings.rejects])
                waiting += sum(len(signal.time_us) for signal in readings.signals)
                if waiting >= _SAMPLES_PER_DRAIN:
                    pipeline.drain(farm)
                    waiting = 0
            progress(path.name, done, 1)
    except InvalidError as error:
        tail = f" ({report.accepted:,} earlier rows were stored, as import {number}; undo it, or import them again)"
        refusal = PartlyDoneError if number else InvalidError
        raise refusal(f"{path.name}: {error}{tail if number else ''}") from None
    finally:
        progress(path.name, 1, 1)
    if number:
        with farm.write() as tx:
            imports.finish(tx, number)
    return report.finish(file, number)


def _variables(farm: FarmHistory) -> dict[str, OwnVariable]:
    with farm.read() as tx:
        return own_variables(tx.state.settings)


def _begin(tx: Tx, caller: Caller | None, path: Path, file: File) -> int:
    name = path.name.encode(errors="replace").decode()
    return imports.begin(tx, change_log.author(tx.connection, caller), name, file.kind.name)
