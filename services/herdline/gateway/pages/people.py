"""People, keys and the change log, which are for owners; and a person's own account."""

from typing import Any

from fastapi import Response

from herdline.domain.access import TENANT_SCOPES, Role
from herdline.domain.errors import HerdlineError, InvalidError, UnauthenticatedError
from herdline.gateway.pages.calendar import Calendar
from herdline.gateway.pages.farms import REFUSALS, tenant_call
from herdline.gateway.pages.guard import page
from herdline.gateway.pages.login import client_of, enter, new_password, reason, site_of, typed
from herdline.gateway.pages.visit import Visit, redirect
from herdline.history.access import people
from herdline.service.access import links, logins
from herdline.service.access.identity import PASSWORD_CHARS_MIN
from herdline.service.change_recording import TOPICS

_CHANGES_SHOWN = 50


@page("/people")
def show_people(visit: Visit) -> Response:
    return _people_page(visit)


def _people_page(visit: Visit, problem: str = "", linked: Any = None) -> Response:
    everyone = tenant_call(visit).ask_all("People.ListPeople")
    url = linked and site_of(visit) + links.PATH + linked.link.url.partition(links.PATH)[2]
    keys = tenant_call(visit).ask_all("Keys.ListKeys") if (chosen := visit.text("id")) else []
    hers = [key for key in keys if key.maker_id == chosen and not key.HasField("revoked")]
    return _render(
        visit, "people", problem, people=everyone, linked=linked, url=url, roles=list(Role), keys=hers
    )


@page("/people", "POST")
def change_people(visit: Visit) -> Response:
    """An answer with a link is shown at once, since nothing can show it again."""
    call, action, person_id = tenant_call(visit), visit.text("action"), visit.text("id")
    given = {name: visit.text(name) for name in ("name", "email", "role")}
    try:
        if action == "invite":
            return _people_page(visit, linked=call.ask("People.InvitePerson", **given, farms=_farms(visit)))
        if action == "link":
            return _people_page(visit, linked=call.ask("People.CreateLoginLink", id=person_id))
        if action == "save":
            call.ask("People.UpdatePerson", id=person_id, **_edited(visit, given))
        elif action == "remove":
            for key_id in _chosen(visit, "revoke"):
                call.ask("Keys.RevokeKey", id=key_id)
            kept = set(_chosen(visit, "offered")) - set(_chosen(visit, "revoke"))
            call.ask("People.RemovePerson", id=person_id, keep_keys=sorted(kept))
        else:
            raise InvalidError("choose what to change")
    except REFUSALS as error:
        return _people_page(visit, str(error))
    return redirect(f"/people?done={action}")


@page("/keys")
def show_keys(visit: Visit) -> Response:
    return _keys_page(visit)


def _keys_page(visit: Visit, problem: str = "", made: Any = None) -> Response:
    keys = tenant_call(visit).ask_all("Keys.ListKeys")
    return _render(
        visit, "keys", problem, keys=keys, made=made, scopes=sorted(TENANT_SCOPES), site=site_of(visit)
    )


@page("/keys", "POST")
def change_keys(visit: Visit) -> Response:
    call = tenant_call(visit)
    try:
        if key_id := visit.text("revoke"):
            call.ask("Keys.RevokeKey", id=key_id)
            return redirect("/keys")
        if not (scopes := _chosen(visit, "scope")):
            raise InvalidError("choose what the key may do")
        made = call.ask("Keys.CreateKey", name=visit.text("name"), scopes=scopes, farms=_farms(visit))
    except REFUSALS as error:
        return _keys_page(visit, str(error))
    return _keys_page(visit, made=made)


@page("/changes")
def show_changes(visit: Visit) -> Response:
    call, chosen = tenant_call(visit), {name: visit.text(name) for name in ("farm", "topic", "author_id")}
    log = call.ask("Changes.ListChanges", **chosen, page_size=_CHANGES_SHOWN, page_token=visit.text("after"))
    return _render(visit, "changes", "", log=log, topics=TOPICS, people=call.ask_all("People.ListPeople"))


@page("/account")
def show_account(visit: Visit) -> Response:
    return _account_page(visit)


def _account_page(visit: Visit, problem: str = "") -> Response:
    with visit.service.pipeline.history.connect() as connection:
        has_password = people.has_password(connection, visit.caller.person_id)
    return _render(visit, "account", problem, has_password=has_password, chars_min=PASSWORD_CHARS_MIN)


@page("/account", "POST")
def change_password(visit: Visit) -> Response:
    if not (person := visit.caller.person):
        raise InvalidError("a key has no password")
    history = visit.service.pipeline.history
    try:
        logins.change_password(history, person, typed(visit, "old"), new_password(visit), client_of(visit))
    except UnauthenticatedError:
        return _account_page(visit, "your present password is wrong")
    except HerdlineError as error:
        return _account_page(visit, reason(error))
    return enter(visit, person, "/account?done=password")


def _edited(visit: Visit, given: dict[str, str]) -> dict[str, Any]:
    """Only what she changed in the form, so that it does not undo what another owner has changed since."""
    edited: dict[str, Any] = {name: text for name, text in given.items() if text != visit.text(f"{name}_was")}
    if sorted(_chosen(visit, "farms")) != visit.text("farms_was").split():
        edited |= {"farms": (farms := _farms(visit)), "all_farms": not farms}
    return edited


def _farms(visit: Visit) -> list[str]:
    """Empty for all of them, which takes a tick of its own: a form with no tick must not give everything."""
    if not (farms := _chosen(visit, "farms")):
        raise InvalidError("choose at least one farm")
    if "*" in farms and len(farms) > 1:
        raise InvalidError("choose either all farms or some of them")
    return [] if "*" in farms else farms


def _chosen(visit: Visit, name: str) -> list[str]:
    return [value for value in visit.form.getlist(name) if isinstance(value, str)]


def _render(visit: Visit, template: str, problem: str, **values: object) -> Response:
    """Times are on the clock of the farm that is asked about, or else on that of the first."""
    zones = {farm.name: farm.timezone for farm in visit.farms or ()}
    zone = zones.get(visit.text("farm")) or next(iter(zones.values()), "UTC")
    visit.calendar = Calendar(zone, visit.service.pipeline.history.clock())
    return visit.render(template, 400 if problem else 200, problem=problem, zone=zone, **values)
