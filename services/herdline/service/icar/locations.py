"""Which farm an ICAR location stands for."""

from herdline.domain.errors import ConflictError, InvalidError, LimitError, NotFoundError
from herdline.domain.ids import TEXT_CHARS_MAX
from herdline.history.farm_history import Tx
from herdline.history.icar import locations
from herdline.history.icar.locations import Location
from herdline.service.core import Call, handles
from herdline.v1 import icar_pb2 as pb

OWN_SCHEME = "herdline.farm"
"""In this scheme a farm's id is its name."""
LOCATIONS_MAX = 20


@handles("Icar.ListIcarLocations")
def list_locations(call: Call, request: pb.ListIcarLocationsRequest) -> pb.ListIcarLocationsResponse:
    response = pb.ListIcarLocationsResponse()
    for farm in call.tenant.farms():
        if call.caller.reaches(farm.farm.name):
            with farm.read() as tx:
                response.farms.append(_describe(tx))
    return response


@handles("Icar.SetIcarLocations")
def set_locations(call: Call, request: pb.SetIcarLocationsRequest) -> pb.IcarFarm:
    farm = call.farm(request.farm)
    given = {(one.scheme.strip(), one.id.strip()) for one in request.locations} - {(OWN_SCHEME, request.farm)}
    if len(given) > LOCATIONS_MAX:
        raise LimitError(f"a farm may have {LOCATIONS_MAX} locations at most")
    with farm.write() as tx:
        for location in given:
            _check(location)
            if set(locations.farms_at(tx.connection, tx.farm.tenant, location)) - {request.farm}:
                raise ConflictError(
                    f"another farm has the location {'/'.join(location)}; take it from that one"
                )
        locations.replace(tx, given)
        return _describe(tx)


def of_farm(tx: Tx) -> list[Location]:
    return [*locations.of_farm(tx), (OWN_SCHEME, tx.farm.name)]


def farm_at(call: Call, location: Location) -> str:
    """The name of the caller's farm. A location that the key does not reach looks like one that does not exist."""
    if location[0] == OWN_SCHEME:
        return location[1]
    found = []
    if "".join(location).isprintable():
        with call.service.pipeline.history.connect() as connection:
            found = locations.farms_at(connection, call.caller.tenant, location)
    if not (found := [name for name in found if call.caller.reaches(name)]):
        raise NotFoundError(
            f"no farm has the location {'/'.join(location)!a}; give it to one with `herdline icar locations`"
        )
    if len(found) > 1:  # Two owners gave it out at the same moment.
        raise ConflictError(f"the farms {' and '.join(found)} have this location; take it from one")
    return found[0]


def _check(location: Location) -> None:
    if not all(0 < len(text) <= TEXT_CHARS_MAX and text.isprintable() for text in location):
        raise InvalidError(
            f"a location needs a scheme and an id, as in uk.cph/34/123/1234, of up to {TEXT_CHARS_MAX} characters each"
        )
    if "/" in location[0]:
        raise InvalidError("a location's id may hold slashes, but its scheme may not")
    if location[0] == OWN_SCHEME:
        raise InvalidError(f"in the scheme {OWN_SCHEME}, a farm's id is always its name")


def _describe(tx: Tx) -> pb.IcarFarm:
    found = (pb.IcarIdentifier(scheme=scheme, id=text) for scheme, text in of_farm(tx))
    return pb.IcarFarm(farm=tx.farm.name, timezone=tx.farm.timezone, locations=found)
