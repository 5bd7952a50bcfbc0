"""Judging a recipe without storing a model: at once for the command line, and by the worker for the API."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from google.api.httpbody_pb2 import HttpBody

from herdline.domain.errors import InvalidError, NotFoundError
from herdline.domain.progress import Progress, silent
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.models import evaluations
from herdline.history.readings import reader
from herdline.importers import table_files
from herdline.models.family import family_named
from herdline.service.core import Call, handles
from herdline.service.models.training import asked_recipe, check_affordable
from herdline.service.readings.exports import with_names
from herdline.training.domains import leave_one_domain_out
from herdline.training.evaluate import evaluate
from herdline.training.recipe import Recipe
from herdline.v1 import models_pb2 as pb
from herdline.wire.times import stamp, stamp_us

QUEUED, UNDER_WAY, DONE = "queued", "evaluating", "done"
_FARMS_MAX = 20
_CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class Result:
    tables: dict[str, pl.DataFrame]
    answers: pl.DataFrame | None
    """The held-out predictions with their truth, if they were asked for."""


@dataclass(frozen=True)
class Study:
    """A request that has been checked. The first farm is the one evaluated."""

    request: pb.EvaluateModelRequest
    farms: list[FarmHistory]
    recipe: Recipe

    @classmethod
    def of(cls, request: pb.EvaluateModelRequest, farm_named: Callable[[str], FarmHistory]) -> "Study":
        names = list(dict.fromkeys([request.farm, *request.with_farms]))
        if request.from_farm in names:
            raise InvalidError(
                f"the model of {request.from_farm!r} has seen that farm's test data; start from another farm's"
            )
        if request.with_farms and not request.leave_one_domain_out:
            raise InvalidError("naming other farms goes with leaving one domain out")
        if request.HasField("share") and not 0 < request.share <= 1:
            raise InvalidError("share must be above 0 and 1 at most")
        own_split = request.HasField("test_from") or 0 < request.share < 1 or request.keep_predictions
        if request.leave_one_domain_out and own_split:
            raise InvalidError(
                "leaving one domain out makes its own splits:"
                " it takes no time to test from and no share, and gives no predictions"
            )
        return cls(request, [farm_named(name) for name in names], asked_recipe(request, farm_named))

    @property
    def simulated(self) -> bool:
        return any(farm.farm.simulated for farm in self.farms)

    def run(self, progress: Progress = silent) -> Result:
        request, data = self.request, []
        for farm in self.farms:
            with farm.read() as tx:
                data.append(reader.farm_data(tx))
        if request.leave_one_domain_out:
            return Result(leave_one_domain_out(data, self.recipe, progress), None)
        test_from_us = stamp_us(request.test_from) if request.HasField("test_from") else None
        found = evaluate(data[0], self.recipe, test_from_us, progress, request.share or 1)
        if not request.keep_predictions:
            return Result(found.tables, None)
        return Result(found.tables, with_names(data[0].herd, self.recipe.family.subject, found.answers))


def write_predictions(path: Path, answers: pl.DataFrame, timezone: str) -> int:
    first = ["subject", "origin_us", "time_us", "target", "value"]
    public = answers.select(*first, pl.exclude(*first, "truth"))
    return table_files.write(path, public.iter_slices(1_000_000) if len(public) else [public], timezone)


def metric_tables(tables: dict[str, pl.DataFrame]) -> Iterator[pb.MetricTable]:
    for title, table in tables.items():
        message = pb.MetricTable(title=title, columns=table.columns)
        for row in table.fill_nan(None).iter_rows(named=True):
            known = {name: value for name, value in row.items() if value is not None}
            numbers = {name: value for name, value in known.items() if table.schema[name].is_numeric()}
            message.rows.add(numbers=numbers, texts={n: str(v) for n, v in known.items() if n not in numbers})
        yield message


@handles("Models.EvaluateModel")
def request_evaluation(call: Call, request: pb.EvaluateModelRequest) -> pb.Evaluation:
    if len(request.with_farms) > _FARMS_MAX:
        raise InvalidError(f"with_farms may name {_FARMS_MAX} farms at most")
    study = Study.of(request, call.farm)
    check_affordable(study.recipe)
    with study.farms[0].write() as tx:
        queued = pb.Evaluation(
            request=request, time=stamp(tx.now_us), outcome=QUEUED, simulated=study.simulated
        )
        evaluations.save(tx, queued, tx.now_us)
    return queued


@handles("Models.GetEvaluation")
def get_evaluation(call: Call, request: pb.EvaluationRequest) -> pb.Evaluation:
    with call.farm(request.farm).read() as tx:
        return _newest(call, tx, request.family)


@handles("Models.ExportEvaluation")
def export_evaluation(call: Call, request: pb.EvaluationRequest) -> Iterator[HttpBody]:
    with call.farm(request.farm).read() as tx:
        outcome = _newest(call, tx, request.family).outcome
        content = evaluations.predictions(tx, request.family)
    if content is None:
        why = "ask for one with keep_predictions" if outcome == DONE else outcome
        raise NotFoundError(f"the newest evaluation of {request.family} has no predictions: {why}")
    for first in range(0, len(content), _CHUNK_BYTES):
        yield HttpBody(
            content_type="application/vnd.apache.parquet", data=content[first : first + _CHUNK_BYTES]
        )


def _newest(call: Call, tx: Tx, family: str) -> pb.Evaluation:
    """One that draws on other farms is only for a key that reaches those too."""
    found = evaluations.newest(tx, family_named(family).name)
    others = filter(None, (found.request.from_farm, *found.request.with_farms)) if found else ()
    if not found or not all(map(call.caller.reaches, others)):
        raise NotFoundError(f"farm {tx.farm.name!r} has no evaluation of {family}")
    return found
