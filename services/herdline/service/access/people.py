"""Inviting, changing and removing people."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from herdline.domain.access import Person, Role
from herdline.domain.errors import ConflictError, ForbiddenError, InvalidError, LimitError, NotFoundError
from herdline.history.access import keys, leaving, login_links, people, tenants
from herdline.service import paging
from herdline.service.access import links
from herdline.service.access.identity import clean_email, clean_name
from herdline.service.alerts.actions import release_alerts
from herdline.service.core import Call, handles
from herdline.v1 import people_pb2 as pb

PEOPLE_MAX = 5000


@handles("People.InvitePerson")
def invite_person(call: Call, request: pb.InvitePersonRequest) -> pb.Person:
    history, tenant = call.service.pipeline.history, call.caller.tenant
    name, email, role = clean_name(request.name), clean_email(request.email), _role(request.role)
    farms = _farms(call, request.farms) or call.caller.farms
    _check_rights(call, Person("", tenant, name, email, role, farms))
    with history.connect(write=True) as connection:
        tenants.hold(connection, tenant)
        if people.count(connection, tenant) >= PEOPLE_MAX:
            raise LimitError(f"a tenant may have {PEOPLE_MAX:,} people; remove those who have left")
        person = people.add(connection, tenant, name, email, role, farms, history.clock())
    return _describe(person, links.issue(call.service, person))


@handles("People.ListPeople")
def list_people(call: Call, request: pb.ListPeopleRequest) -> pb.ListPeopleResponse:
    farm = request.farm and call.farm(request.farm).farm.name
    with call.service.pipeline.history.connect() as connection:
        everyone = people.of_tenant(connection, call.caller.tenant)
    found = [
        person
        for person in everyone
        if call.caller.covers(rights := person.as_caller()) and (not farm or rights.reaches(farm))
    ]
    rows, next_page_token = paging.row_page(request, len(found), most=1000)
    return pb.ListPeopleResponse(people=map(_describe, found[rows]), next_page_token=next_page_token)


@handles("People.UpdatePerson")
def update_person(call: Call, request: pb.UpdatePersonRequest) -> pb.Person:
    if request.all_farms and request.farms:
        raise InvalidError("give either farms or all_farms")
    farms = _farms(call, request.farms)
    with call.service.pipeline.history.connect(write=True) as connection:
        old = _find(call, connection, request.id)
        new = replace(
            old,
            name=clean_name(request.name) if request.name else old.name,
            email=clean_email(request.email) if request.email else old.email,
            role=_role(request.role) if request.role else old.role,
            farms=farms if farms or request.all_farms else old.farms,
        )
        _check_rights(call, new)
        if old.id == call.caller.person_id and (new.role, new.farms) != (old.role, old.farms):
            raise ConflictError("you cannot change your own role or farms; ask another owner")
        if new.email != old.email:
            people.free_email(connection, old.tenant, new.email)
            login_links.cancel(connection, old.tenant, old.id)
        people.change(
            connection, old.id, name=new.name, email=new.email, role=new.role, farms=sorted(new.farms)
        )
    if (new.role, new.farms) != (old.role, old.farms):
        release_alerts(call, old)
    return _describe(new)


@handles("People.CreateLoginLink")
def create_login_link(call: Call, request: pb.CreateLoginLinkRequest) -> pb.Person:
    with call.service.pipeline.history.connect(write=True) as connection:
        person = _find(call, connection, request.id)
        login_links.cancel(connection, person.tenant, person.id)
    return _describe(person, links.issue(call.service, person))


@handles("People.RemovePerson")
def remove_person(call: Call, request: pb.RemovePersonRequest) -> pb.Person:
    history = call.service.pipeline.history
    known = {
        key.rights.key_id
        for key in keys.of_tenant(history, call.caller.tenant)
        if call.caller.covers(key.rights)
    }
    if not known.issuperset(request.keep_keys):
        raise NotFoundError("there is no key with the id that is to be kept")
    with history.connect(write=True) as connection:
        person = _find(call, connection, request.id)
        if person.id == call.caller.person_id:
            raise ConflictError("you cannot remove yourself; ask another owner")
        leaving.remove(connection, person.tenant, person.id, history.clock())
        keys.revoke_made_by(connection, person.id, request.keep_keys, history.clock())
    release_alerts(call, person)
    return _describe(person)


def _find(call: Call, connection: Connection, id_or_email: str) -> Person:
    """Someone with rights that the caller lacks looks like nobody."""
    person = people.find(connection, call.caller.tenant, id_or_email.strip().lower())
    if not (person and call.caller.covers(person.as_caller())):
        raise NotFoundError(f"there is no person {id_or_email!r}")
    return person


def _check_rights(call: Call, person: Person) -> None:
    if not call.caller.covers(person.as_caller()):
        raise ForbiddenError("nobody can give a person a scope or a farm that they lack themselves")


def _role(text: str) -> Role:
    if text not in list(Role):
        raise InvalidError(f"{text!r} is not a role: choose from {', '.join(Role)}")
    return Role(text)


def _farms(call: Call, names: Sequence[str]) -> frozenset[str]:
    return frozenset(call.farm(name).farm.name for name in set(names))


def _describe(person: Person, link: pb.LoginLink | None = None) -> pb.Person:
    return pb.Person(
        id=person.id,
        name=person.name,
        email=person.email,
        role=person.role,
        farms=sorted(person.farms),
        joined=person.joined,
        link=link,
    )
