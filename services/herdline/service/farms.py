"""Farms, their settings, and device assignments."""

from google.protobuf import json_format

from herdline.domain.errors import ForbiddenError, InvalidError
from herdline.domain.farm import Subject
from herdline.domain.ids import clean_id
from herdline.domain.kinds import MINUTES
from herdline.domain.time import FOREVER_US
from herdline.history.farm_history import FarmHistory
from herdline.pipeline import changes
from herdline.service.core import Call, handles
from herdline.v1 import farms_pb2 as pb
from herdline.wire.times import field_us


@handles("Farms.CreateFarm")
def create_farm(call: Call, request: pb.CreateFarmRequest) -> pb.Farm:
    if not call.caller.reaches(request.name):
        raise ForbiddenError("this key is for other farms")
    return _describe(call.tenant.create_farm(request.name, request.timezone, prepare=call.service.inlet.open))


@handles("Farms.ListFarms")
def list_farms(call: Call, request: pb.ListFarmsRequest) -> pb.ListFarmsResponse:
    return pb.ListFarmsResponse(
        farms=[_describe(f) for f in call.tenant.farms() if call.caller.reaches(f.farm.name)]
    )


@handles("Farms.UpdateFarm")
def update_farm(call: Call, request: pb.UpdateFarmRequest) -> pb.Farm:
    farm, given = call.farm(request.farm), request.settings
    for label, indicator in given.behavior_map.items():
        if indicator and indicator not in MINUTES:
            raise InvalidError(
                f"{label!r} cannot count towards {indicator!r}: choose from {', '.join(MINUTES)}"
            )
    if given.HasField("ration_nem_mcal_kg") and not 0.5 <= given.ration_nem_mcal_kg <= 3:
        raise InvalidError("ration_nem_mcal_kg must be between 0.5 and 3")
    with farm.write() as tx:
        settings = json_format.ParseDict(tx.state.settings, pb.FarmSettings())
        settings.MergeFrom(given)
        changes.configure(tx, json_format.MessageToDict(settings, preserving_proto_field_name=True))
    return _describe(farm)


@handles("Farms.AssignDevice")
def assign_device(call: Call, request: pb.AssignDeviceRequest) -> pb.Assignment:
    farm, given = call.farm(request.farm), request.assignment
    subject = Subject.BARN if given.barn else Subject.ANIMAL
    device, name = clean_id("device", given.device), clean_id(subject, given.barn or given.animal)
    if not (device and name and given.HasField("start")):
        raise InvalidError("an assignment needs a device, an animal or a barn, and a start")
    start_us, end_us = field_us(given, "start", 0), field_us(given, "end", FOREVER_US)
    with farm.write() as tx:
        changes.assign(tx, call.service.pipeline.around.schedule, device, subject, name, start_us, end_us)
    return given


def _describe(history: FarmHistory) -> pb.Farm:
    with history.read() as tx:
        settings = json_format.ParseDict(tx.state.settings, pb.FarmSettings())
    farm = history.farm
    return pb.Farm(name=farm.name, timezone=farm.timezone, simulated=farm.simulated, settings=settings)
