"""All that is stored about a farm, as one zip file that is written as it is sent."""

import io
import tempfile
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl
from google.api.httpbody_pb2 import HttpBody
from google.protobuf import json_format

from herdline.domain.farm import Subject
from herdline.domain.kinds import KINDS
from herdline.domain.progress import Progress, silent
from herdline.domain.time import FOREVER_US
from herdline.history import herds, versions
from herdline.history.farm_history import FarmHistory
from herdline.importers import table_files
from herdline.models.family import all_families
from herdline.service import exports, farms
from herdline.service.core import Call, handles
from herdline.v1 import farms_pb2 as pb

_CHUNK_BYTES = 1 << 20

Member = tuple[str, bytes | Iterator[pl.DataFrame]]


@handles("Farms.ExportFarm")
def export_farm(call: Call, request: pb.ExportFarmRequest, progress: Progress = silent) -> Iterator[HttpBody]:
    farm = call.farm(request.farm)
    chunks = _zipped(_members(farm, progress), farm.farm.timezone)
    return (HttpBody(content_type="application/zip", data=chunk) for chunk in chunks if chunk)


def _members(farm: FarmHistory, progress: Progress) -> Iterator[Member]:
    def tables(name: str, parts: exports.Parts) -> Iterator[pl.DataFrame]:
        for table, done in parts:
            yield table
            progress(name, done, 1)

    described = json_format.MessageToJson(farms.describe(farm), preserving_proto_field_name=True)
    yield "farm.json", described.encode()
    for kind in KINDS.values():
        yield f"readings/{kind.name}.parquet", tables(kind.name, exports.readings(farm, kind))
    yield from _registers(farm)
    for family in all_families().values():
        yield f"predictions/{family.name}.parquet", tables(family.name, exports.answers(farm, family))
        with farm.read() as tx:
            stored = versions.every(tx, family.name)
        for model in stored:
            with farm.read() as tx:
                bundle = versions.bundle(tx, model.key)
            yield f"models/{family.name}-{model.key.version}.zip", bundle


def _registers(farm: FarmHistory) -> Iterator[Member]:
    with farm.read() as tx:
        herd = herds.load(tx)
    names = herds.animal_names(herd)
    holders = herd.assignments.select("subject", "subject_id").iter_rows()
    dated = herd.assignments.select(
        "device",
        "subject",
        pl.Series("name", [herd.names[Subject(subject)].texts[i] for subject, i in holders], pl.String),
        "start_us",
        pl.col("end_us").replace(FOREVER_US, None),
    )
    yield "assignments.parquet", iter([dated])
    other_ids = {"animal": [names.texts[i] for i in names.other_ids.values()], "id": list(names.other_ids)}
    yield "animal_ids.parquet", iter([pl.DataFrame(other_ids, dict.fromkeys(other_ids, pl.String))])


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
