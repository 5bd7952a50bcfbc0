"""Setting a farm up: adding barns, animals and devices one by one."""

from contextlib import suppress

from fastapi import Response

from herdline.domain.errors import ConflictError, InvalidError, NotFoundError
from herdline.domain.species import SPECIES
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.visit import Visit, redirect
from herdline.wire.times import stamp

_LISTED = 50
_TRAITS = ("eid", "species", "breed", "sex", "birth_date", "barn")


@page("/farms/{farm}/setup")
def show_setup(visit: Visit) -> Response:
    return visit.render(
        "setup",
        barns=visit.call("Herds.ListBarns").barns,
        animals=visit.call("Herds.ListAnimals", page_size=1).total,
        devices=visit.call("Herds.ListDevices", page_size=_LISTED),
        waiting=visit.call("Herds.ListDevices", unassigned=True, page_size=_LISTED).devices,
        species=SPECIES,
    )


@page("/farms/{farm}/setup/barn", "POST")
def add_barn(visit: Visit) -> Response:
    visit.call("Herds.SaveBarn", name=visit.text("name"))
    return redirect(visit.to("setup", done="barn"))


@page("/farms/{farm}/setup/animal", "POST")
def add_animal(visit: Visit) -> Response:
    name = visit.text("name")
    # SaveAnimal would change the animal that has this id.
    with suppress(NotFoundError):
        if known := name and _animal(visit, name):
            raise ConflictError(f"this farm has {known} already; edit that animal, or choose another name")
    visit.call("Herds.SaveAnimal", name=name, **{trait: visit.text(trait) for trait in _TRAITS})
    # The next animal is likely to share these.
    return redirect(
        visit.to("setup", done="animal", **{t: visit.text(t) for t in ("species", "breed", "sex", "barn")})
    )


@page("/farms/{farm}/setup/device", "POST")
def add_device(visit: Visit) -> Response:
    animal, barn = visit.text("animal"), visit.text("barn")
    if bool(animal) == bool(barn):
        raise InvalidError("name either the animal that wears the device or the barn that it is in")
    # AssignDevice would register an animal whose name was mistyped.
    holder = {"animal": _animal(visit, animal)} if animal else {"barn": barn}
    start_us = (
        visit.calendar.parse(visit.text("start"))
        if visit.text("start")
        else visit.service.pipeline.history.clock()
    )
    visit.call(
        "Farms.AssignDevice", assignment={"device": visit.text("device"), "start": stamp(start_us), **holder}
    )
    return redirect(visit.to("setup", done="device"))


def _animal(visit: Visit, any_id: str) -> str:
    return visit.call("Herds.ListAnimals", subjects=[any_id]).animals[0].name
