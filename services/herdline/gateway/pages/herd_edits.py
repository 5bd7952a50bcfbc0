"""Editing an animal or a barn. A correction is first sent for a preview, which the person then confirms."""

from collections.abc import Callable
from typing import Any

from fastapi import Response
from google.protobuf.timestamp_pb2 import Timestamp

from herdline.domain.errors import ConflictError, InvalidError, NotFoundError
from herdline.domain.time import FOREVER_US
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.visit import Visit, redirect
from herdline.wire.times import stamp

_TRAITS = ("eid", "species", "breed", "sex", "birth_date", "due_date", "parity", "left_reason")
_REFUSALS = (InvalidError, NotFoundError, ConflictError)


@page("/farms/{farm}/animal/edit")
def show_animal(visit: Visit) -> Response:
    return _animal_form(visit)


@page("/farms/{farm}/barn/edit")
def show_barn(visit: Visit) -> Response:
    return _barn_form(visit)


def _animal_form(visit: Visit, problem: str = "", preview: Any = None) -> Response:
    (record,) = visit.call("Herds.ListAnimals", subjects=[visit.text("animal")]).animals
    rows = visit.call("Readings.ListReadings", kind="animals", subjects=[record.name]).batch.animals
    return visit.render(
        "animal_edit",
        400 if problem else 200,
        problem=problem,
        preview=preview,
        record=record,
        stays=[s for s in rows if s.barn or s.production_system or s.HasField("time") or s.HasField("left")],
        barns=visit.call("Herds.ListBarns").barns,
        assignments=visit.call("Farms.ListAssignments", animal=record.name).assignments,
        sources=visit.call("HerdEdits.ListSources", animal=record.name).sources,
    )


def _barn_form(visit: Visit, problem: str = "", preview: Any = None) -> Response:
    (record,) = visit.call("Herds.ListBarns", subjects=[visit.text("barn")]).barns
    others = [barn for barn in visit.call("Herds.ListBarns").barns if barn.name != record.name]
    values = {"problem": problem, "preview": preview, "record": record, "barns": others}
    return visit.render("barn_edit", 400 if problem else 200, **values)


@page("/farms/{farm}/animal/edit", "POST")
def edit_animal(visit: Visit) -> Response:
    name, action = visit.text("animal"), visit.text("action")
    after = visit.to("animal/edit", animal=visit.text("new_name") or name, done="corrected")
    if action == "delete":
        after = visit.to("herd", done="corrected")
    if action in _ENTRIES:
        try:
            _ENTRIES[action](visit, name)
        except _REFUSALS as error:
            return _animal_form(visit, str(error))
        return redirect(visit.to("animal/edit", animal=name, done="corrected"))
    if action == "unassign":
        held = {"device": visit.text("device"), "start": _start(visit)}
        return _correct(visit, _animal_form, after, "Farms.DeleteAssignment", lambda: held)
    if action not in _CORRECTIONS:
        raise InvalidError("choose what to change")
    method, fields = _CORRECTIONS[action]
    return _correct(
        visit, _animal_form, after, f"HerdEdits.{method}", lambda: {"name": name, **fields(visit)}
    )


@page("/farms/{farm}/barn/edit", "POST")
def edit_barn(visit: Visit) -> Response:
    name, new_name = visit.text("barn"), visit.text("new_name")
    if visit.text("action") == "delete":
        after, fields = visit.to("barns", done="corrected"), {"name": name, "into": visit.text("into")}
        return _correct(visit, _barn_form, after, "HerdEdits.DeleteBarn", lambda: fields)
    after = visit.to("barn/edit", barn=new_name, done="corrected")
    return _correct(
        visit, _barn_form, after, "HerdEdits.RenameBarn", lambda: {"name": name, "new_name": new_name}
    )


def _correct(
    visit: Visit, form: Callable[..., Response], after: str, method: str, fields: Callable[[], dict[str, Any]]
) -> Response:
    confirmed = bool(visit.text("confirmed"))
    try:
        result = visit.call(method, validate_only=not confirmed, **fields())
    except _REFUSALS as error:
        return form(visit, str(error))
    return redirect(after) if confirmed and result.what else form(visit, preview=result)


def _record(visit: Visit) -> dict[str, Any]:
    """A field that she emptied is cleared."""
    edited = [trait for trait in _TRAITS if _is_edited(visit, trait)]
    given: dict[str, Any] = {trait: visit.text(trait) for trait in edited if visit.text(trait)}
    if "parity" in given:
        given["parity"] = visit.number("parity", most=1000)
    new_name = visit.text("new_name") if _is_edited(visit, "new_name") else ""
    return {**given, "new_name": new_name, "clear": [trait for trait in edited if trait not in given]}


def _is_edited(visit: Visit, name: str) -> bool:
    """Other fields are not sent on: someone else may have changed them since, and a time would lose its seconds."""
    was = f"{name}_was"
    return name in visit.form and (was not in visit.form or visit.text(name) != visit.text(was))


def _stay(visit: Visit) -> dict[str, Any]:
    given: dict[str, Any] = {
        name: _time(visit, name) for name in ("since", "left") if _is_edited(visit, name)
    }
    given |= {name: visit.text(name) for name in ("barn", "production_system") if _is_edited(visit, name)}
    return {**given, "start": _start(visit), "clear": [name for name, value in given.items() if not value]}


def _part(visit: Visit) -> dict[str, Any]:
    numbers = [str(text) for text in visit.form.getlist("source")]
    if not all(text.isascii() and text.isdigit() and len(text) < 10 for text in numbers):
        raise InvalidError("a source is a number")
    return {"id": visit.text("id"), "sources": map(int, numbers)}


def _time(visit: Visit, name: str) -> Timestamp | None:
    return stamp(visit.calendar.parse(visit.text(name))) if visit.text(name) else None


def _start(visit: Visit) -> Timestamp:
    """Of the stay or assignment that a form is about, to the microsecond."""
    text = visit.text("start_us") or "0"
    if not (text.isascii() and text.isdigit() and len(text) < 20 and int(text) < FOREVER_US):
        raise InvalidError("start_us must be a time in microseconds")
    return stamp(int(text))


def _add_stay(visit: Visit, name: str) -> None:
    (record,) = visit.call("Herds.ListAnimals", subjects=[name]).animals
    given = {field: visit.text(field) for field in ("barn", "production_system", "left_reason")}
    visit.call(
        "Herds.SaveAnimal", name=record.name, since=_time(visit, "since"), left=_time(visit, "left"), **given
    )


def _assign(visit: Visit, name: str) -> None:
    (record,) = visit.call("Herds.ListAnimals", subjects=[name]).animals
    times = {"start": _time(visit, "start"), "end": _time(visit, "end")}
    visit.call(
        "Farms.AssignDevice", assignment={"device": visit.text("device"), "animal": record.name, **times}
    )


_ENTRIES = {"add stay": _add_stay, "assign": _assign}
"""What loses nothing, and so needs no preview."""
_CORRECTIONS: dict[str, tuple[str, Callable[[Visit], dict[str, Any]]]] = {
    "record": ("UpdateAnimal", _record),
    "return": ("UpdateAnimal", lambda visit: {"clear": ["left"]}),
    "stay": ("UpdateStay", _stay),
    "delete stay": ("DeleteStay", lambda visit: {"start": _start(visit)}),
    "part": ("PartAnimal", _part),
    "delete": ("DeleteAnimal", lambda visit: {}),
}
