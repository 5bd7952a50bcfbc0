"""All that is stored about a farm, as one zip file that is written as it is sent."""

import io
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import polars as pl
from google.api.httpbody_pb2 import HttpBody
from google.protobuf.message import Message

from herdline.domain.access import Scope
from herdline.domain.errors import ForbiddenError
from herdline.domain.kinds import KINDS
from herdline.domain.progress import Progress, silent
from herdline.history import versions
from herdline.history.farm_history import FarmHistory
from herdline.importers import table_files
from herdline.models.family import all_families
from herdline.service import exports, farms
from herdline.service.core import Call, handles
from herdline.v1 import farms_pb2 as pb
from herdline.wire.json_form import to_json

_CHUNK_BYTES = 1 << 20
_LISTS = {
    "animals": "Herds.ListAnimals",
    "barns": "Herds.ListBarns",
    "assignments": "Farms.ListAssignments",
    "alerts": "Alerts.ListAlerts",
    "rejects": "Readings.ListRejects",
}

Member = tuple[str, bytes | Iterator[pl.DataFrame]]


@handles("Farms.ExportFarm")
def export_farm(call: Call, request: pb.ExportFarmRequest, progress: Progress = silent) -> Iterator[HttpBody]:
    farm = call.farm(request.farm)
    if Scope.READ not in call.caller.scopes:
        raise ForbiddenError("this needs a key with the read scope as well")
    # One export is one call, however many pages it reads.
    unmetered = Call(call.service, replace(call.caller, key_id=""))
    chunks = _zipped(chain(_lists(unmetered, farm), _members(farm, progress)), farm.farm.timezone)
    with call.service.throttle.export(call.caller.tenant):
        yield from (HttpBody(content_type="application/zip", data=chunk) for chunk in chunks if chunk)


def _members(farm: FarmHistory, progress: Progress) -> Iterator[Member]:
    def tables(name: str, parts: exports.Parts) -> Iterator[pl.DataFrame]:
        for table, done in parts:
            yield table
            progress(name, done, 1)

    for kind in KINDS.values():
        yield f"readings/{kind.name}.parquet", tables(kind.name, exports.readings(farm, kind))
    for family in all_families().values():
        yield f"predictions/{family.name}.parquet", tables(family.name, exports.answers(farm, family))
        with farm.read() as tx:
            stored = versions.every(tx, family.name)
        for model in stored:
            with farm.read() as tx:
                bundle = versions.as_stored(tx, model.key)
            yield f"models/{family.name}-{model.key.version}.zip", bundle


def _lists(call: Call, farm: FarmHistory) -> Iterator[Member]:
    """What is not a table of numbers, as the API gives it."""

    def lines(items: Iterable[Message]) -> bytes:
        return "".join(f"{to_json(item)}\n" for item in items).encode()

    yield "farm.json", lines([farms.describe(farm)])
    yield "alert_rules.jsonl", lines(call.ask("Alerts.ListAlertRules", farm=farm.farm.name).rules)
    for name, method in _LISTS.items():
        yield f"{name}.jsonl", lines(call.ask_all(method, farm=farm.farm.name, page_size=10_000))


class _Pipe(io.BytesIO):
    """Cannot seek, so zipfile never goes back to what was already sent."""

    def tell(self) -> int:
        raise OSError("a pipe has no position")

    def take(self) -> bytes:
        data = self.getvalue()
        self.truncate(self.seek(0))
        return data


def _zipped(members: Iterator[Member], timezone: str) -> Iterator[bytes]:
    pipe = _Pipe()
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(pipe, "w") as archive:
        path = Path(folder, "member.parquet")
        for name, content in members:
            if isinstance(content, bytes):
                path.write_bytes(content)
            elif not table_files.write(path, content, timezone):
                continue
            with path.open("rb") as source, archive.open(name, "w", force_zip64=True) as member:
                for chunk in iter(partial(source.read, _CHUNK_BYTES), b""):
                    member.write(chunk)
                    yield pipe.take()
    yield pipe.take()
