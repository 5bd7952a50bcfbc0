"""Animals' alerts as ICAR's attention events and heats. A barn's alerts have no resource in the standard."""

import json
import uuid
from datetime import date

from sqlalchemy import Table
from sqlalchemy.sql import ColumnElement

from herdline.domain.alerts import AlertKind
from herdline.domain.errors import InvalidError, NotFoundError
from herdline.domain.time import EPOCH, FOREVER_US, Grid, Steps
from herdline.history.alerts import alert_changes
from herdline.history.farm_history import Tx
from herdline.history.herd import herds
from herdline.history.icar import identifiers
from herdline.service import paging
from herdline.service.core import Call, handles
from herdline.service.icar import locations, naming
from herdline.v1 import icar_pb2 as pb
from herdline.wire.icar.alerts import resource
from herdline.wire.times import field_us

PAGE_SIZE, PAGE_SIZE_MAX = 100, 1000
_KINDS = {
    "attention-events": [kind.value for kind in AlertKind if kind is not AlertKind.ESTRUS],
    "heats": [AlertKind.ESTRUS.value],
}


@handles("Icar.ListIcarResources")
def list_resources(call: Call, request: pb.ListIcarResourcesRequest) -> pb.ListIcarResourcesResponse:
    farm, size = call.farm(request.farm), paging.page_size(request, PAGE_SIZE, PAGE_SIZE_MAX)
    if request.collection not in _KINDS:
        raise NotFoundError(f"{request.collection[:40]!r} cannot be fetched: choose from {', '.join(_KINDS)}")
    start_us = _midnight_us(request.date_from, 0, farm.farm.timezone) if request.date_from else 0
    end_us = _midnight_us(request.date_to, 1, farm.farm.timezone) if request.date_to else FOREVER_US

    def wanted(tx: Tx, table: Table) -> list[ColumnElement[bool]]:
        c = table.c
        found = [c.kind.in_(_KINDS[request.collection]), c.animal_id > 0]
        if request.animal_id:
            whose = request.animal_scheme, request.animal_id
            (animal_id,) = herds.animal_names(herds.load(tx)).find([naming.names_of(tx, [whose])[whose]])
            found.append(c.animal_id == int(animal_id))
        return [*found, c.opened_us >= start_us, c.opened_us < end_us]

    since_us, before_us = field_us(request, "modified_from", 0), field_us(request, "modified_to", FOREVER_US)
    page = alert_changes.page(farm, wanted, since_us, before_us, request.page_token, size)
    with farm.read() as tx:
        herd, own = herds.load(tx), locations.of_farm(tx)
        known = identifiers.preferred(tx, {change.alert.animal_id for change in page.items})
    location = asked if (asked := (request.location_scheme, request.location_id)) in own else own[0]
    response = pb.ListIcarResourcesResponse(next_page_token=page.next_token)
    for change in page.items:
        alert, deleted = change.alert, change.names_when_deleted
        animal = known.get(alert.animal_id) or naming.own_identifier(
            herd, alert.animal_id, deleted and deleted[0]
        )
        id = uuid.uuid5(
            uuid.NAMESPACE_URL, f"herdline:{tx.farm.tenant}/{tx.farm.name}/{tx.farm.id}/{alert.id}"
        )
        response.resources.append(json.dumps(resource(alert, str(id), change.changed_us, animal, location)))
    return response


def _midnight_us(text: str, days_later: int, timezone: str) -> int:
    try:
        day = (date.fromisoformat(text) - EPOCH.date()).days
    except ValueError:
        raise InvalidError(f"{text[:40]!r} is not a date: write it as 2026-03-31") from None
    days = Steps(Grid.DAY, timezone)
    return int(days.start_us(min(max(day + days_later, 0), FOREVER_US // Grid.DAY.value)))
