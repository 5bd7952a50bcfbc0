"""Choosing, making, exporting and deleting farms."""

import re
import unicodedata

from fastapi import Response
from fastapi.responses import StreamingResponse

from herdline.domain.errors import ConflictError, InvalidError, LimitError, NotFoundError
from herdline.domain.farm import timezones
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.visit import Visit, redirect
from herdline.service.core import Call

REFUSALS = (InvalidError, NotFoundError, ConflictError, LimitError)
"""What a form shows above itself, with its fields as they were typed."""


def tenant_call(visit: Visit) -> Call:
    """For methods that are not about one farm."""
    return Call(visit.service, visit.caller)


@page("/")
def home(visit: Visit) -> Response:
    farms = visit.farms or []
    return redirect(f"/farms/{farms[0].name}/today") if len(farms) == 1 else _farms_page(visit)


@page("/farms")
def show_farms(visit: Visit) -> Response:
    return _farms_page(visit)


def _farms_page(visit: Visit, problem: str = "") -> Response:
    return visit.render("farms", 400 if problem else 200, problem=problem, zones=sorted(timezones()))


@page("/farms", "POST")
def create_farm(visit: Visit) -> Response:
    call = tenant_call(visit)
    try:
        farm = call.ask("Farms.CreateFarm", name=_slug(visit.text("name")), timezone=visit.text("timezone"))
    except REFUSALS as error:
        return _farms_page(visit, str(error))
    if visit.text("units") == "us":
        call.ask("Farms.UpdateFarm", farm=farm.name, settings={"units": "us"})
    return redirect(f"/farms/{farm.name}/setup")


@page("/farms/{farm}/export", "POST")
def export_farm(visit: Visit) -> Response:
    parts = visit.call("Farms.ExportFarm")
    headers = {"Content-Disposition": f'attachment; filename="{visit.farm.name}.zip"'}
    return StreamingResponse((part.data for part in parts if part), 200, headers, "application/zip")


@page("/farms/{farm}/delete", "POST")
def delete_farm(visit: Visit) -> Response:
    if visit.may("Farms.DeleteFarm") and visit.text("confirm") != visit.farm.name:
        raise InvalidError(f"to delete the farm, type its name: {visit.farm.name}")
    visit.call("Farms.DeleteFarm", confirm=visit.text("confirm"))
    return redirect("/farms")


def _slug(name: str) -> str:
    """ "Côte Verte" is cote-verte. A name with letters of another alphabet is left to be refused."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    return re.sub(r"[\W_]+", "-", re.sub("['\u2019]", "", plain)).strip("-")
