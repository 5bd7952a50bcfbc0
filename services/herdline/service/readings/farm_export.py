"""All that is stored about a farm, as one zip file that is written as it is sent."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, dropwhile

from google.api.httpbody_pb2 import HttpBody
from google.protobuf.message import Message

from herdline.domain import kinds
from herdline.domain.access import Scope
from herdline.domain.errors import ForbiddenError
from herdline.domain.progress import Progress, silent
from herdline.history.farm_history import FarmHistory
from herdline.history.models import versions
from herdline.importers import table_files
from herdline.models.family import all_families
from herdline.models.step_family import StepFamily
from herdline.service.access import farms
from herdline.service.core import Call, handles
from herdline.service.readings import exports
from herdline.v1 import farms_pb2 as pb
from herdline.wire.json_form import to_json

_CHUNK_BYTES = 1 << 20
_PAGED_LISTS = {
    "animals": "Herds.ListAnimals",
    "barns": "Herds.ListBarns",
    "assignments": "Farms.ListAssignments",
    "rejects": "Readings.ListRejects",
    "imports": "Corrections.ListImports",
    "corrections": "Corrections.ListCorrections",
    "alerts": "Alerts.ListAlerts",
    "people": "People.ListPeople",
    "changes": "Changes.ListChanges",
}


@handles("Farms.ExportFarm")
def export_farm(call: Call, request: pb.ExportFarmRequest, progress: Progress = silent) -> Iterator[HttpBody]:
    farm = call.farm(request.farm)
    if Scope.READ not in call.caller.scopes:
        raise ForbiddenError("this needs a key with the read scope as well")
    # One export is one call, however many pages it reads.
    unmetered = Call(call.service, replace(call.caller, key_id="", person=None))
    with call.service.throttle.export(call.caller.tenant):
        for chunk in _zipped(unmetered, farm, progress):
            yield HttpBody(content_type="application/zip", data=chunk)


class Pipe(io.BytesIO):
    """Cannot seek, so zipfile never goes back to what was already sent."""

    def tell(self) -> int:
        raise OSError("a pipe has no position")

    def take(self) -> list[bytes]:
        """What was written since the last time, in pieces that fit in a gRPC message."""
        data = self.getvalue()
        self.truncate(self.seek(0))
        return [data[first : first + _CHUNK_BYTES] for first in range(0, len(data), _CHUNK_BYTES)]


def _zipped(call: Call, farm: FarmHistory, progress: Progress) -> Iterator[bytes]:
    pipe = Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, pieces in chain(_lists(call, farm), _bundles(farm)):
            with archive.open(name, "w", force_zip64=True) as member:
                for piece in pieces:
                    member.write(piece)
                    yield from pipe.take()
        for name, parts in _tables(farm):
            tables = dropwhile(lambda table: table.is_empty(), exports.reporting(parts, name, progress))
            if (first := next(tables, None)) is None:
                continue
            with archive.open(f"{name}.parquet", "w", force_zip64=True) as member:
                for _ in table_files.write_parquet(member, chain([first], tables), farm.farm.timezone):
                    yield from pipe.take()
    yield from pipe.take()


def _lists(call: Call, farm: FarmHistory) -> Iterator[tuple[str, Iterable[bytes]]]:
    """What is not a table of numbers, as the API gives it."""

    def lines(items: Iterable[Message]) -> bytes:
        return "".join(f"{to_json(item)}\n" for item in items).encode()

    name = farm.farm.name
    yield "farm.json", [lines([farms.describe(farm)])]
    yield "declarations.json", [lines([call.ask("Declarations.ListDeclarations", farm=name)])]
    yield "alert_rules.jsonl", [lines(call.ask("Alerts.ListAlertRules", farm=name).rules)]
    yield "device_types.jsonl", [lines(call.ask("Uplinks.ListDeviceTypes", farm=name).device_types)]
    yield "webhooks.jsonl", [lines(call.ask("Alerts.ListWebhooks", farm=name).webhooks)]
    yield "models.jsonl", [lines(call.ask("Models.ListModels", farm=name).versions)]
    for listed, method in _PAGED_LISTS.items():
        yield f"{listed}.jsonl", map(lines, call.ask_pages(method, farm=name, page_size=10_000))


def _bundles(farm: FarmHistory) -> Iterator[tuple[str, Iterable[bytes]]]:
    with farm.read() as tx:
        for family in all_families():
            for model in versions.every(tx, family):
                yield f"models/{family}-{model.key.version}.zip", [versions.as_stored(tx, model.key)]


def _tables(farm: FarmHistory) -> Iterator[tuple[str, exports.Parts]]:
    for kind in kinds.STORED.values():
        parts = exports.readings(farm, kind)
        if kind is kinds.ACCELERATION:
            # The labels have a file of their own, and importing both would store them twice.
            parts = ((table.drop("behavior"), done) for table, done in parts)
        yield f"readings/{kind.name}", parts
    for family in all_families().values():
        yield f"predictions/{family.name}", exports.answers(farm, family)
        if isinstance(family, StepFamily):
            yield f"first_issued/{family.name}", exports.step_answers(farm, family, replaced=True)
