"""Evaluations and measures of importance over the API: queued for the worker, and read back."""

from collections.abc import Iterator
from dataclasses import replace

from google.api.httpbody_pb2 import HttpBody

from herdline.domain.errors import InvalidError, NotFoundError
from herdline.history.farm_history import Tx
from herdline.history.models import evaluations
from herdline.models.family import family_named
from herdline.service.core import Call, handles
from herdline.service.models.study import Study
from herdline.service.models.training import check_affordable
from herdline.v1 import models_pb2 as pb
from herdline.v1.analyses_pb2 import MeasureImportanceRequest
from herdline.wire.times import stamp

QUEUED, UNDER_WAY, DONE = "queued", "evaluating", "done"
_FARMS_MAX = 20
_CHUNK_BYTES = 1 << 20


@handles("Models.EvaluateModel")
def request_evaluation(call: Call, request: pb.EvaluateModelRequest) -> pb.Evaluation:
    if len(request.with_farms) > _FARMS_MAX:
        raise InvalidError(f"with_farms may name {_FARMS_MAX} farms at most")
    with call.service.throttle.loading_models(call.caller.tenant):
        return _queued(Study.of(request, call.farm))


@handles("Analyses.MeasureImportance")
def request_importance(call: Call, request: MeasureImportanceRequest) -> pb.Evaluation:
    with call.service.throttle.loading_models(call.caller.tenant):
        return _queued(importance_study(call, request))


def importance_study(call: Call, request: MeasureImportanceRequest) -> Study:
    fields = {field.name: value for field, value in request.ListFields()}
    return Study.of(pb.EvaluateModelRequest(**fields), call.farm, importance=True)


def _queued(study: Study) -> pb.Evaluation:
    check_affordable(replace(study.recipe, seed=study.seeds[-1]))
    with study.farms[0].write() as tx:
        queued = pb.Evaluation(
            request=study.request,
            time=stamp(tx.now_us),
            outcome=QUEUED,
            simulated=study.simulated,
            importance=study.importance,
        )
        evaluations.save(tx, queued, tx.now_us)
    return queued


@handles("Analyses.GetImportance")
def get_importance(call: Call, request: pb.EvaluationRequest) -> pb.Evaluation:
    with call.farm(request.farm).read() as tx:
        return _newest(call, tx, request.family, importance=True)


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


def _newest(call: Call, tx: Tx, family: str, importance: bool = False) -> pb.Evaluation:
    """One that draws on other farms is only for a key that reaches those too."""
    found = evaluations.newest(tx, family_named(family).name, importance)
    others = filter(None, (found.request.from_farm, *found.request.with_farms)) if found else ()
    if not found or not all(map(call.caller.reaches, others)):
        what = "measure of importance" if importance else "evaluation"
        raise NotFoundError(f"farm {tx.farm.name!r} has no {what} of {family}")
    return found
