"""Setting, listing and deleting a farm's device types."""

from collections import defaultdict

import pydantic_core

from herdline.domain.errors import InvalidError, LimitError, NotFoundError
from herdline.domain.ids import clean_id
from herdline.domain.uplinks import Uplink
from herdline.history.uplinks import device_types, waiting
from herdline.service.core import Call, handles
from herdline.service.uplinks import columns
from herdline.service.uplinks.receive import Arrivals, take
from herdline.v1 import uplinks_pb2 as pb

TYPES_MAX = 100


@handles("Uplinks.SetDeviceType")
def set_device_type(call: Call, request: pb.SetDeviceTypeRequest) -> pb.UplinkResult:
    farm, given = call.farm(request.farm), request.device_type
    if not (name := clean_id("device type", given.name)):
        raise InvalidError("a device type needs a name")
    with farm.write() as tx:
        columns.check(given, tx.state.settings)
        if len({*device_types.every(tx), name}) > TYPES_MAX:
            raise LimitError(f"a farm may have {TYPES_MAX} device types at most")
        device_types.save(tx, name, pb.DeviceType(name=name, readings=given.readings).SerializeToString())
    with farm.read() as tx:
        own = {sequence: uplink for sequence, uplink in waiting.every(tx).items() if name in uplink.types}
    return take(call, farm, Arrivals([*own.values()], waited=[*own]))


@handles("Uplinks.ListDeviceTypes")
def list_device_types(call: Call, request: pb.ListDeviceTypesRequest) -> pb.ListDeviceTypesResponse:
    by_type: dict[str, list[Uplink]] = defaultdict(list)
    with call.farm(request.farm).read() as tx:
        stored = device_types.every(tx)
        for uplink in waiting.every(tx).values():
            by_type[next((name for name in uplink.types if name in stored), uplink.types[0])].append(uplink)
    response = pb.ListDeviceTypesResponse(
        device_types=(pb.DeviceType.FromString(stored[name]) for name in sorted(stored))
    )
    for name, uplinks in sorted(by_type.items())[:TYPES_MAX]:
        example = next((uplink.decoded for uplink in reversed(uplinks) if uplink.decoded), {})
        response.waiting.add(
            name=name,
            uplinks=len(uplinks),
            devices=len({uplink.eui for uplink in uplinks}),
            example=pydantic_core.to_json(example).decode(),
        )
    return response


@handles("Uplinks.DeleteDeviceType")
def delete_device_type(call: Call, request: pb.DeleteDeviceTypeRequest) -> pb.DeviceType:
    with call.farm(request.farm).write() as tx:
        name = clean_id("device type", request.name)
        if not (mapping := device_types.every(tx).get(name)):
            raise NotFoundError(f"there is no device type {name!r}")
        device_types.delete(tx, name)
    return pb.DeviceType.FromString(mapping)
