"""Making, changing and deleting farms."""

from google.protobuf import json_format
from google.protobuf.empty_pb2 import Empty

from herdline.domain.errors import ForbiddenError, InvalidError, LimitError
from herdline.domain.ids import clean_id
from herdline.domain.kinds import MINUTES
from herdline.domain.own_values import DECLARED
from herdline.domain.units import Units
from herdline.feature_store import offline
from herdline.history.farm_history import FarmHistory, Tx
from herdline.history.herd import herds
from herdline.history.operations import deletion
from herdline.models.family import all_families
from herdline.pipeline.corrections import changes
from herdline.service.core import Call, Service, handles
from herdline.service.models.default_models import give_defaults
from herdline.v1 import farms_pb2 as pb

_LABELS_MAX = 1000


@handles("Farms.CreateFarm")
def create_farm(call: Call, request: pb.CreateFarmRequest) -> pb.Farm:
    if not call.caller.reaches(request.name):
        raise ForbiddenError("only an owner or a key that reaches all farms can add one")
    if len(call.tenant.farms()) >= call.limits.farms_max:
        raise LimitError(f"a tenant may have {call.limits.farms_max:,} farms; the operator can raise that")
    farm = call.tenant.create_farm(request.name, request.timezone, prepare=call.service.inlet.open)
    give_defaults(farm)
    return describe(farm)


@handles("Farms.ListFarms")
def list_farms(call: Call, request: pb.ListFarmsRequest) -> pb.ListFarmsResponse:
    return pb.ListFarmsResponse(
        farms=[describe(f) for f in call.tenant.farms() if call.caller.reaches(f.farm.name)]
    )


@handles("Farms.GetFarm")
def get_farm(call: Call, request: pb.GetFarmRequest) -> pb.Farm:
    return describe(call.farm(request.farm))


@handles("Farms.UpdateFarm")
def update_farm(call: Call, request: pb.UpdateFarmRequest) -> pb.Farm:
    farm, given = call.farm(request.farm), request.settings
    for label, indicator in given.behavior_map.items():
        if not label or clean_id("label", label) != label:
            raise InvalidError(f"{label!r} is not a label: it is empty, or has spaces around it")
        if indicator and indicator not in MINUTES:
            raise InvalidError(
                f"{label!r} cannot count towards {indicator!r}: choose from {', '.join(MINUTES)}"
            )
    if given.HasField("ration_nem_mcal_kg") and not 0.5 <= given.ration_nem_mcal_kg <= 3:
        raise InvalidError("ration_nem_mcal_kg must be between 0.5 and 3")
    if given.HasField("units") and given.units not in list(Units):
        raise InvalidError(f"units must be {' or '.join(Units)}")
    with farm.write() as tx:
        settings = _settings(tx)
        settings.MergeFrom(given)
        if len(settings.behavior_map) > _LABELS_MAX:
            raise LimitError(f"a farm may map {_LABELS_MAX:,} labels at most")
        changed = json_format.MessageToDict(settings, preserving_proto_field_name=True)
        changes.configure(tx, tx.state.settings | changed)
    return describe(farm)


@handles("Farms.DeleteFarm")
def delete_farm(call: Call, request: pb.DeleteFarmRequest) -> Empty:
    farm, service = call.farm(request.farm), call.service
    if request.confirm != request.farm:
        raise InvalidError("this deletes the farm for good; give its name again as `confirm`")
    online = service.pipeline.around.online
    online.open()
    # Features are written only under the farm's lock, so none can come back. After a failure here the farm
    # is still there to delete again.
    with farm.write() as tx:
        subjects = {subject: list(names.texts) for subject, names in herds.load(tx).names.items()}
        online.delete(farm.farm, subjects, {f.name: f.subject for f in all_families().values()})
        offline.delete(service.settings.data_dir, farm.farm)
        service.inlet.close(farm.farm)
        deletion.delete_farm(tx)
    clear_deleted(service)
    return Empty()


def clear_deleted(service: Service) -> None:
    service.pipeline.keep_only(service.pipeline.history.forget_deleted())
    deletion.sweep(service.pipeline.history)


def _settings(tx: Tx) -> pb.FarmSettings:
    """Without the farm's declarations, which have methods of their own."""
    stored = {name: value for name, value in tx.state.settings.items() if name != DECLARED}
    return json_format.ParseDict(stored, pb.FarmSettings())


def describe(history: FarmHistory) -> pb.Farm:
    with history.read() as tx:
        settings = _settings(tx)
    farm = history.farm
    return pb.Farm(name=farm.name, timezone=farm.timezone, simulated=farm.simulated, settings=settings)
