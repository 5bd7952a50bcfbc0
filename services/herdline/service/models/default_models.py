"""A tenant's default models. Each farm gets a copy, as one of its own versions, so serving knows nothing of them."""

from google.protobuf.empty_pb2 import Empty

from herdline.domain.errors import ForbiddenError, NotFoundError
from herdline.domain.predictions import Origin
from herdline.history.access import tenants
from herdline.history.farm_history import FarmHistory
from herdline.history.models import defaults, versions
from herdline.history.models.defaults import Default
from herdline.models.bundle import Bundle
from herdline.models.family import all_families, family_named
from herdline.service.core import Call, handles
from herdline.service.models import model_versions, origins, training
from herdline.v1 import models_pb2 as pb
from herdline.wire.times import stamp


@handles("Models.SetDefaultModel")
def set_default_model(call: Call, request: pb.SetDefaultModelRequest) -> pb.SetDefaultModelResponse:
    source, family = call.farm(request.farm), family_named(request.family).name
    _check_reach(call)
    with call.service.throttle.loading_models(call.caller.tenant), source.read() as tx:
        model = model_versions.trained(tx, family, request.version)
        training.check_can_serve(tx, model)
        bundle = Bundle.from_bytes(versions.bundle(tx, model.key))
    bundle, history = origins.leaving(bundle, source.farm.name, default=True), call.service.pipeline.history
    default, content = Default(bundle.manifest, history.clock()), bundle.to_bytes()
    with history.connect(write=True) as connection:
        tenants.hold(connection, call.caller.tenant)
        defaults.save(connection, call.caller.tenant, default, content)
    # The farms are listed after that, so one that is made meanwhile gets it either here or when it is made.
    given = [farm.farm.name for farm in call.tenant.farms() if _give(farm, family)]
    return pb.SetDefaultModelResponse(model=_described(call, default), farms=given)


@handles("Models.ListDefaultModels")
def list_default_models(call: Call, request: pb.ListDefaultModelsRequest) -> pb.ListDefaultModelsResponse:
    with call.service.pipeline.history.connect() as connection:
        found = defaults.every(connection, call.caller.tenant)
    return pb.ListDefaultModelsResponse(models=[_described(call, default) for default in found])


@handles("Models.ClearDefaultModel")
def clear_default_model(call: Call, request: pb.ClearDefaultModelRequest) -> Empty:
    _check_reach(call)
    with call.service.pipeline.history.connect(write=True) as connection:
        if not defaults.clear(connection, call.caller.tenant, family_named(request.family).name):
            raise NotFoundError(f"there is no default model for {request.family}")
    return Empty()


def give_defaults(farm: FarmHistory) -> None:
    """For a farm that has just been made."""
    for family in all_families():
        _give(farm, family)


def _give(farm: FarmHistory, family: str) -> bool:
    """Say whether the default now answers. It replaces only the baseline, or an earlier default used as it is."""
    with farm.write() as tx:
        # Read under the farm's lock, so that of two defaults set at once the later one stays.
        if not (found := defaults.with_bundle(tx.connection, tx.farm.tenant, family)):
            return False
        (manifest, content), live = found, versions.live(tx, family)
        if live and not (live.manifest.borrowed and live.manifest.origin and live.manifest.origin.default):
            return False
        if manifest.simulated and not tx.farm.simulated:
            return False
        if manifest.origin and tx.farm.name in manifest.origin.farms:
            bundle = origins.arriving(Bundle.from_bytes(content), tx.farm.name)
            manifest, content = bundle.manifest, bundle.to_bytes()
        training.promote(tx, versions.add(tx, manifest, content), redo_past=not live)
    return True


def _check_reach(call: Call) -> None:
    if call.caller.farms:
        raise ForbiddenError("only an owner or a key that reaches all farms can change their default model")


def _described(call: Call, default: Default) -> pb.DefaultModel:
    manifest = default.manifest
    return pb.DefaultModel(
        family=manifest.family,
        architecture=manifest.architecture,
        created=stamp(default.created_us),
        origin=origins.described(manifest.origin or Origin(), call.caller),
    )
