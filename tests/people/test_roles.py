import re
from dataclasses import replace

import pytest
from google.protobuf.message_factory import GetMessageClass

from herdline.domain.access import Person, Role, Scope
from herdline.domain.errors import ConflictError, ForbiddenError, HerdlineError, NotFoundError
from herdline.service.core import Call, methods
from herdline.service.rights import scope_of
from tests.pages.visiting import raise_alert, words
from tests.people.joining import is_in, log_in, post
from tests.rig import NOW_US

# What each role adds to the one before it. A viewer has the methods of the read scope.
VET = {
    "Alerts": "UpdateAlert UndoAlert",
    "Readings": "Ingest",
    "Corrections": "UpdateEvent DeleteEvent",
}
STAFF = {
    "Readings": "IngestStream",
    "Imports": "ImportFile",
    "Icar": "SendIcarResources",
    "Uplinks": "ReceiveUplink ReceiveUplinks SetDeviceType DeleteDeviceType",
    "Corrections": "UndoImport",
    "Farms": "AssignDevice DeleteAssignment",
    "Herds": "SaveAnimal SaveBarn",
    "HerdEdits": "UpdateAnimal PartAnimal UpdateStay DeleteStay RenameBarn",
}
NOBODY = {"Tenants": "CreateTenant ListTenants UpdateTenant DeleteTenant"}


def named(table):
    return {f"{service}.{name}" for service, names in table.items() for name in names.split()}


def rights_of(role):
    reading = {name for name, method in methods().items() if scope_of(method) is Scope.READ}
    return {
        Role.VIEWER: reading,
        Role.VET: reading | named(VET),
        Role.STAFF: reading | named(VET) | named(STAFF),
        Role.OWNER: methods().keys() - named(NOBODY),
    }[role]


@pytest.mark.parametrize("role", Role)
def test_each_role_may_call_exactly_its_methods(team, role):
    caller, allowed = Person("1", team.tenant, "Ann", "ann@farm.test", role).as_caller(), set(methods())
    for name, method in methods().items():
        request = iter(()) if method.client_streaming else GetMessageClass(method.input_type)()
        try:
            team.site.rig.service.call(caller, name, request)
        except ForbiddenError:
            allowed.remove(name)
        except HerdlineError:
            pass  # It got past the check, to a handler that refused the empty request.
    assert allowed == rights_of(role)


def test_a_vet_works_on_alerts_and_logs_events_but_sends_no_other_reading(team):
    vet, viewer, alert_id = (
        team.join("Val", "vet"),
        team.join("Vi", "viewer"),
        raise_alert(team.farm, "bella"),
    )
    event = {"animal": "bella", "event": "hoof trim", "time": "2026-06-15T10:00"}
    assert "needs the role vet or staff or owner" in words(viewer.post("events", **event))
    assert viewer.post("alerts", id=alert_id, state="closed").status_code == 403
    assert vet.post("events", **event).status_code == 303
    assert vet.post("alerts", id=alert_id, state="closed").status_code == 303
    assert [vet.http.get(path).status_code for path in ("/people", "/keys", "/changes")] == [403] * 3

    call = Call(team.site.rig.service, Person("1", team.tenant, "Val", "", Role.VET).as_caller())
    with pytest.raises(ForbiddenError, match="only events"):
        weights = [{"animal": "bella", "time": {"seconds": NOW_US // 1_000_000}, "weight_kg": 500}]
        call.ask("Readings.Ingest", farm="north", batch={"weights": weights})


def test_a_change_of_role_or_farms_holds_from_her_next_page(team):
    ann = team.join("Ann", "owner")
    team.ask("Farms.CreateFarm", name="south", timezone="UTC")
    team.ask("People.UpdatePerson", id=team.email("Ann"), role="staff", farms=["south"])
    assert ann.http.get("/people").status_code == 403
    ann.get("today", 404)
    team.ask("People.UpdatePerson", id=ann.person.id, all_farms=True)
    ann.get("today")


def test_someone_who_was_removed_stays_out_even_when_she_is_invited_again(team):
    owner, ben = team.join("Ann", "owner"), team.join("Ben")
    assert post(owner, "/people", action="remove", id=ben.person.id).status_code == 303
    assert not is_in(ben)
    assert team.invite("Ben").id == ben.person.id
    assert not is_in(ben)
    assert log_in(ben, team.email("Ben")).status_code == 401


def test_an_owner_cannot_shut_herself_out(team):
    ann = team.join("Ann", "owner")
    assert "cannot remove yourself" in words(post(ann, "/people", action="remove", id=ann.person.id))
    assert "your own role" in words(
        post(ann, "/people", action="save", id=ann.person.id, role="vet", farms="*")
    )
    post(ann, "/people", action="save", id=ann.person.id, name="Anne", role="owner", farms="*")
    assert "Anne" in words(ann.http.get("/account"))


def test_a_form_that_was_opened_before_another_owners_change_does_not_take_it_back(team):
    ann, ben = team.join("Ann", "owner"), team.invite("Ben", "owner")
    team.farm.call("Herds.SaveAnimal", name="bella", breed="Jersey")
    person = fields_of(ann.http.get("/people", params={"id": ben.id}), "change")
    animal = fields_of(ann.get("animal/edit", animal="bella"), "record")
    team.ask("People.UpdatePerson", id=ben.id, role="viewer", farms=["north"])
    team.farm.call("HerdEdits.UpdateAnimal", name="bella", breed="Angus", eid="982000123456700")

    post(ann, "/people", **person | {"action": "save", "name": "Benno", "role": "owner", "farms": "*"})
    ann.post("animal/edit", **animal | {"action": "record", "sex": "female", "confirmed": "1"})

    now, (bella,) = team.ask("People.ListPeople").people[1], team.farm.call("Herds.ListAnimals").animals
    assert (now.name, now.role, now.farms) == ("Benno", "viewer", ["north"])
    assert (bella.sex, bella.breed, bella.eid) == ("female", "Angus", "982000123456700")


def fields_of(response, form_id):
    form = re.search(f'id="{form_id}">.*?</form>', response.text, re.DOTALL)[0]
    return dict(re.findall(r'<input[^>]* name="(\w+)" value="(.*?)"', form))


def test_nobody_gives_or_takes_over_rights_that_they_lack(team):
    team.ask("Farms.CreateFarm", name="south", timezone="UTC")
    boss, hand = team.invite("Boss", "owner"), team.invite("Hand", farms=["south"])
    of_south = Person("1", team.tenant, "Sue", "", Role.OWNER, frozenset({"south"})).as_caller()
    sue = Call(team.site.rig.service, of_south)
    assert [person.name for person in sue.ask_all("People.ListPeople")] == ["Hand"]
    assert sue.ask("People.InvitePerson", name="Cy", email=team.email("Cy"), role="owner").farms == ["south"]
    for method in ("CreateLoginLink", "UpdatePerson", "RemovePerson"):
        with pytest.raises(NotFoundError):
            sue.ask(f"People.{method}", id=boss.id)
    with pytest.raises(ForbiddenError):
        sue.ask("People.UpdatePerson", id=hand.id, all_farms=True)
    manager = Call(sue.service, replace(team.farm.caller, scopes=frozenset({Scope.MANAGE})))
    with pytest.raises(ForbiddenError):
        manager.ask("People.InvitePerson", name="Di", email=team.email("Di"), role="viewer")


def test_an_email_belongs_to_one_present_person(team):
    ann, ben = team.invite("Ann"), team.invite("Ben")
    with pytest.raises(ConflictError):
        team.invite("ANN")
    with pytest.raises(ConflictError):
        team.ask("People.UpdatePerson", id=ben.id, email=ann.email)
    team.ask("People.RemovePerson", id=ann.id)
    assert team.ask("People.UpdatePerson", id=ben.id, email=ann.email).email == ann.email
    assert team.browser().http.get("/login/link", params=ben.link.url.partition("?")[2]).status_code == 404
