"""Readings, features and predictions of some subjects and times, as a Parquet file that is written as it is sent."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import polars as pl
from google.api.httpbody_pb2 import HttpBody

from herdline.domain.farm import Subject
from herdline.domain.kinds import kind_named
from herdline.domain.time import Ints, Steps
from herdline.features.views import view_named
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.herd import herds
from herdline.history.models import predictions, versions
from herdline.history.readings.tracks import BEHAVIOR
from herdline.importers import table_files
from herdline.models.family import family_named
from herdline.models.step_family import StepFamily
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.service.readings import exports, stored_readings
from herdline.service.readings.farm_export import Pipe
from herdline.v1 import tables_pb2 as pb

Tables = Iterator[pl.DataFrame]


@handles("Tables.GetReadingsTable")
def readings_table(call: Call, request: pb.ReadingsTableRequest) -> Iterator[HttpBody]:
    farm, kind = call.farm(request.farm), kind_named(request.kind)
    with call.service.throttle.export(call.caller.tenant), farm.read() as tx:
        yield from _parquet(farm, stored_readings.asked_for(tx, kind, request, exports.ROWS_PER_PART))


@handles("Tables.GetFeaturesTable")
def features_table(call: Call, request: pb.FeaturesTableRequest) -> Iterator[HttpBody]:
    farm, view, (start_us, end_us) = (
        call.farm(request.farm),
        view_named(request.view),
        paging.asked_range(request),
    )
    with farm.read() as tx:
        ids = paging.named_subjects(request, herds.load(tx).names[view.subject])
    parts = exports.features(farm, view, call.service.pipeline.around.schedule, start_us, end_us, ids)
    within = pl.col("time_us").is_between(start_us, end_us, "left")
    with call.service.throttle.export(call.caller.tenant):
        yield from _parquet(farm, (exports.by_subject(table.filter(within), view) for table, _ in parts))


@handles("Tables.GetPredictionsTable")
def predictions_table(call: Call, request: pb.PredictionsTableRequest) -> Iterator[HttpBody]:
    farm, family = call.farm(request.farm), family_named(request.family)
    with call.service.throttle.export(call.caller.tenant), farm.read() as tx:
        ids = np.unique(paging.chosen_subjects(request, herds.load(tx).names[family.subject]))
        if isinstance(family, StepFamily):
            yield from _parquet(farm, _step_answers(tx, family, ids, *paging.asked_range(request)))
        else:
            yield from _parquet(farm, _seconds(tx, ids, *paging.asked_range(request)))


def _step_answers(tx: Tx, family: StepFamily, ids: Ints, start_us: int, end_us: int) -> Tables:
    herd, steps = herds.load(tx), Steps(family.view.grid, tx.farm.timezone)
    outputs_max = max((len(model.manifest.outputs) for model in versions.every(tx, family.name)), default=1)
    size = 1 + exports.ROWS_PER_PART // outputs_max
    yield exports.NO_STEP_ANSWERS
    while start_us < end_us:
        origins_us = predictions.origins(tx, family.name, ids, start_us, end_us, size + 1)
        stop_us = paging.page_end(origins_us, size, end_us)
        for part in predictions.read(tx, family.name, ids, start_us, stop_us):
            yield exports.step_table(herd, family, steps, part)
        start_us = stop_us


def _seconds(tx: Tx, ids: Ints, start_us: int, end_us: int) -> Tables:
    herd = herds.load(tx)
    collars = paging.recorded(tx, BEHAVIOR, herd.sources_of(Subject.ANIMAL, ids))
    for page in paging.track_pages(tx, BEHAVIOR, collars, start_us, end_us, exports.ROWS_PER_PART):
        yield exports.behavior_table(herd, predictions.behavior(tx, ids, *page))


def _parquet(farm: FarmHistory, tables: Tables) -> Iterator[HttpBody]:
    pipe = Pipe()
    # The last turn, after the last table, takes the file's footer.
    for _ in chain(table_files.write_parquet(pipe, tables, farm.farm.timezone), [0]):
        for data in pipe.take():
            yield HttpBody(content_type="application/vnd.apache.parquet", data=data)
