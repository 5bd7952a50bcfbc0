"""A farm's feature rows as the Parquet files that Feast's file store reads, in one zip file."""

import zipfile
from collections.abc import Iterator

from google.api.httpbody_pb2 import HttpBody

from herdline.features.views import VIEWS, view_named
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.service.readings import exports
from herdline.service.readings.farm_export import Pipe
from herdline.v1 import features_pb2 as pb


@handles("Features.ExportFeatures")
def export_features(call: Call, request: pb.ExportFeaturesRequest) -> Iterator[HttpBody]:
    farm, range_us = call.farm(request.farm), paging.asked_range(request)
    views = [view_named(name) for name in dict.fromkeys(request.views or VIEWS)]
    pipe, schedule = Pipe(), call.service.pipeline.around.schedule

    def sent() -> Iterator[HttpBody]:
        return (HttpBody(content_type="application/zip", data=chunk) for chunk in pipe.take())

    with call.service.throttle.export(call.caller.tenant):
        with zipfile.ZipFile(pipe, "w") as archive:
            for view in views:
                for name, table in exports.offline_files(farm, view, schedule, *range_us):
                    with archive.open(f"{view.name}/{name}", "w", force_zip64=True) as member:
                        table.write_parquet(member)
                    yield from sent()
        yield from sent()
