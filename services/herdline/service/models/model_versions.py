"""Listing, comparing, promoting and rolling back a farm's model versions."""

import json
import re

import numpy as np
import polars as pl

from herdline.domain.errors import ConflictError, InvalidError, LimitError, NotEnoughDataError, NotFoundError
from herdline.domain.predictions import ModelVersion
from herdline.history.farm_history import Tx
from herdline.history.models import model_records, versions
from herdline.history.readings import reader
from herdline.models.family import all_families, family_named
from herdline.service.core import Call, handles
from herdline.service.models import origins, training
from herdline.training import scoring
from herdline.training.recipe import settings_of
from herdline.v1 import models_pb2 as pb
from herdline.wire import encode
from herdline.wire.times import stamp

_DAYS_SHOWN = 30
_COMPARED_MAX = 5
_TRIALS_MAX = 100
_INT_MAX = 2**31 - 1


@handles("Models.ListModels")
def list_models(call: Call, request: pb.ListModelsRequest) -> pb.ListModelsResponse:
    farm, response = call.farm(request.farm), pb.ListModelsResponse()
    with farm.read() as tx:
        for family in [family_named(request.family)] if request.family else all_families().values():
            response.error_names[family.name] = family.error_name
            response.versions.extend(describe(call, tx, family.name, versions.every(tx, family.name)[::-1]))
            if training := _training(tx, family.name):
                response.trainings.append(training)
    return response


@handles("Models.TrainModel")
def request_training(call: Call, request: pb.TrainModelRequest) -> pb.Training | None:
    with call.service.throttle.loading_models(call.caller.tenant):
        recipe = training.asked_recipe(request, call.farm)
    training.check_affordable(recipe)
    if request.tune > _TRIALS_MAX:
        raise LimitError(f"tune may be {_TRIALS_MAX} at most")
    family, source_id = recipe.family.name, call.farm(request.from_farm).farm.id if recipe.start else None
    asked = recipe.architecture.name, recipe.options | recipe.hyper, request.seed, request.tune, source_id
    other_ids = [other.farm.id for other in training.other_farms(request, call.farm)]
    with call.farm(request.farm).write() as tx:
        model_records.save_request(tx, family, model_records.Request(tx.now_us, *asked, other_ids))
        return _training(tx, family)


def _training(tx: Tx, family: str) -> pb.Training | None:
    run, asked = model_records.newest_runs(tx).get(family), model_records.open_requests(tx).get(family)
    if asked and not (run and run.outcome == model_records.UNDER_WAY and run.time_us >= asked.time_us):
        return pb.Training(family=family, time=stamp(asked.time_us), outcome="queued")
    if run:
        stored = re.match(r"version (\d+) ", run.outcome)
        return pb.Training(
            family=family,
            time=stamp(run.time_us),
            outcome=run.outcome,
            next=stamp(run.next_us),
            version=int(stored[1]) if stored else 0,
        )
    return None


@handles("Models.CompareModels")
def compare_models(call: Call, request: pb.CompareModelsRequest) -> pb.CompareModelsResponse:
    farm, family, pipeline = call.farm(request.farm), family_named(request.family), call.service.pipeline
    if not 2 <= len(request.versions) <= _COMPARED_MAX:
        raise InvalidError(f"name 2 to {_COMPARED_MAX} versions to compare")
    with farm.read() as tx:
        chosen = [_find(tx, family.name, version) for version in request.versions]
        response = pb.CompareModelsResponse(versions=describe(call, tx, family.name, chosen))
        data, closed_us = reader.farm_data(tx), tx.now_us - pipeline.around.schedule.grace_us
    try:
        with call.service.throttle.loading_models(call.caller.tenant):
            errors, examples = scoring.compare(data, pipeline.runner, chosen, closed_us)
        response.scores.extend(pb.Accuracy(error=error, examples=examples) for error in errors)
    except NotEnoughDataError as error:
        response.not_scored = str(error)
    return response


@handles("Models.PromoteModel")
def promote_model(call: Call, request: pb.PromoteModelRequest) -> pb.LiveModel:
    farm, family = call.farm(request.farm), family_named(request.family).name
    with farm.write() as tx:
        training.promote(tx, _find(tx, family, request.version))
        return pb.LiveModel(family=family, version=tx.state.live.get(family, 0))


@handles("Models.RollBackModel")
def roll_back_model(call: Call, request: pb.RollBackModelRequest) -> pb.LiveModel:
    farm, family = call.farm(request.farm), family_named(request.family).name
    with farm.write() as tx:
        if request.from_version not in (0, tx.state.live.get(family)):
            raise ConflictError(
                f"version {request.from_version} no longer answers, so nothing was rolled back"
            )
        training.roll_back(tx, family)
        return pb.LiveModel(family=family, version=tx.state.live.get(family, 0))


def trained(tx: Tx, family: str, version: int) -> ModelVersion:
    """That version, or with 0 the live one. A baseline is refused."""
    model = _find(tx, family, version) if version else versions.live(tx, family)
    if not model:
        raise NotFoundError(
            f"farm {tx.farm.name!r} has no live trained model of {family}; train one, or name a version"
        )
    if not model.manifest.trained:
        raise InvalidError(f"version {version} of {family} is a baseline, which every farm has already")
    return model


def _find(tx: Tx, family: str, version: int) -> ModelVersion:
    if version > _INT_MAX:
        raise NotFoundError(f"farm {tx.farm.name!r} has no version {version} of {family}")
    return versions.get(tx, family, version)


def describe(call: Call, tx: Tx, family: str, chosen: list[ModelVersion]) -> list[pb.ModelVersion]:
    baselines = (model.key.version for model in versions.every(tx, family) if not model.manifest.trained)
    live = tx.state.live.get(family) or max(baselines, default=0)
    scores = model_records.scores(tx, family)
    return [
        _version(
            call, model, model.key.version == live, scores.filter(version=model.key.version).tail(_DAYS_SHOWN)
        )
        for model in chosen
    ]


def _version(call: Call, model: ModelVersion, live: bool, days: pl.DataFrame) -> pb.ModelVersion:
    metrics, origin = model.manifest.metrics, model.manifest.origin
    version = pb.ModelVersion(
        model=encode.model(model),
        created=stamp(model.created_us),
        live=live,
        settings={name: json.dumps(value) for name, value in settings_of(model.manifest).items()},
        examples=metrics.get("examples"),
        verdict=metrics.get("verdict"),
        origin=origins.described(origin, call.caller) if origin else None,
    )
    if metrics:
        held = pb.Accuracy(
            error=metrics["error"], baseline_error=metrics["baseline_error"], examples=metrics["held_out"]
        )
        version.held_out.CopyFrom(held)
    for day in days.drop("version").iter_rows(named=True):
        version.days.add(day=stamp(day.pop("day_us")), **day)
    if len(days):
        version.in_use.examples = int(days["examples"].sum())
        version.in_use.error = np.average(days["error"], weights=days["examples"])
        if not days["baseline_error"].has_nulls():
            version.in_use.baseline_error = np.average(days["baseline_error"], weights=days["examples"])
    return version
