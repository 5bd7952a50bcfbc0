"""What goes when a person is removed."""

import re

import pytest
from sqlalchemy import select

from herdline.domain.errors import NotFoundError, UnauthenticatedError
from herdline.history.alerts import recipients
from herdline.service.core import Call
from tests.pages.visiting import raise_alert, words
from tests.people.joining import as_person, post


def working(team):
    return {key.name for key in team.ask("Keys.ListKeys").keys if not key.HasField("revoked")} - {"test"}


def test_her_keys_and_those_made_with_them_end_unless_they_only_send_readings_or_are_kept(team):
    ann, ben, service = team.join("Ann", "owner"), team.join("Ben", "owner"), team.site.rig.service
    laptop = as_person(team, ben).ask("Keys.CreateKey", name="laptop")
    Call(service, service.authenticate(laptop.secret)).ask("Keys.CreateKey", name="copy", scopes=["read"])
    as_person(team, ben).ask("Keys.CreateKey", name="barn", scopes=["ingest"])
    office = as_person(team, ben).ask("Keys.CreateKey", name="office", scopes=["read"])
    as_person(team, ann).ask("Keys.CreateKey", name="anns")

    with pytest.raises(NotFoundError):
        team.ask("People.RemovePerson", id=ben.person.id, keep_keys=["office"])
    team.ask("People.RemovePerson", id=ben.person.id, keep_keys=[office.id])
    assert working(team) == {"barn", "office", "anns"}
    with pytest.raises(UnauthenticatedError):
        service.authenticate(laptop.secret)
    assert words(ann.http.get("/keys")).count("by Ben") == 4


def test_the_page_offers_each_of_her_keys(team):
    ann, ben = team.join("Ann", "owner"), team.join("Ben", "owner")
    barn, office, _ = (
        as_person(team, ben).ask("Keys.CreateKey", name=name, scopes=[scope]).id
        for name, scope in (("barn", "ingest"), ("office", "read"), ("made since the page", "manage"))
    )
    as_person(team, ann).ask("Keys.CreateKey", name="anns")
    page = ann.http.get("/people", params={"id": ben.person.id}).text
    ticks = dict(re.findall(r'name="revoke" value="(\w+)"( checked)?', page))
    assert (len(ticks), ticks[barn], ticks[office]) == (3, "", " checked")
    post(ann, "/people", action="remove", id=ben.person.id, offered=[barn, office], revoke=[barn])
    assert working(team) == {"office", "anns"}


def test_her_channels_are_deleted_on_every_farm(team):
    team.ask("Farms.CreateFarm", name="south", timezone="UTC")
    ann, ben = team.join("Ann").person.id, team.join("Ben").person.id
    for farm, person in (("north", ann), ("north", ben), ("south", ben)):
        team.ask(
            "Notifications.AddChannel", farm=farm, person=person, url="ntfy://127.0.0.1:9/a?mode=private"
        )
    team.ask("People.RemovePerson", id=ben)
    with team.site.rig.pipeline.history.connect() as connection:
        owners = connection.scalars(select(recipients.channels.c.person_id)).all()
    assert (owners.count(ann), owners.count(ben)) == (1, 0)


def test_alerts_do_not_stay_with_someone_who_can_no_longer_work_on_them(team):
    removed, viewer, vet = (team.join(name).person.id for name in ("Ann", "Ben", "Cy"))
    given = [(removed, "acknowledged"), (removed, "closed"), (viewer, "open"), (vet, "open")]
    ids = [raise_alert(team.farm, f"cow-{number}") for number in range(len(given))]
    for alert_id, (person, state) in zip(ids, given, strict=True):
        team.farm.call("Alerts.UpdateAlert", id=alert_id, assignee=person, state=state)
    team.ask("People.RemovePerson", id=removed)
    team.ask("People.UpdatePerson", id=viewer, role="viewer")
    team.ask("People.UpdatePerson", id=vet, role="vet")
    assert [team.farm.call("Alerts.GetAlert", id=one).assignee for one in ids] == ["", "Ann", "", "Cy"]
