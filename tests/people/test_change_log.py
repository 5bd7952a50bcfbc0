import io
import json
import zipfile
from functools import partial

import pytest
from sqlalchemy import text

from herdline.domain.errors import InvalidError, UnavailableError
from herdline.history import migrate
from herdline.history.access import change_log
from herdline.history.database import History
from herdline.service import core
from herdline.service.core import Call
from tests.api.running import stored
from tests.pages.visiting import hours_ago, raise_alert, words
from tests.people.joining import as_person, is_in, post, token_in


def test_owners_read_who_changed_records_rules_and_access(team):
    ann, ben = team.join("Ann", "owner"), team.join("Ben")
    ben.post("setup/animal", name="bella", species="cattle")
    ben.post("events", animal="bella", event="hoof trim", time="2026-06-15T10:00")
    ben.post("animal/edit", animal="bella", action="record", breed="Jersey")
    ben.post("animal/edit", animal="bella", action="record", breed="Angus", confirmed="1")
    ann.post("settings/rule", rule="body_temp", enabled="off")
    post(ann, "/people", action="remove", id=ben.person.id)

    (corrected,) = team.farm.call("Corrections.ListCorrections").corrections
    assert (corrected.author, "Angus" in corrected.what) == ("Ben", True)
    assert team.changes()[:5] == [
        ("Ann", f"remove person: id {ben.person.id}, name Ben, email {ben.person.email}"),
        ("Ann", "set alert rule: name body_temp, enabled no"),
        ("Ben", corrected.what),
        ("Ben", "ingest: animal bella, time 2026-06-15 00:00 UTC, event hoof trim"),
        ("Ben", "save animal: name bella, species cattle"),
    ]
    assert len(team.changes(author_id=ben.person.id)) == 3
    shown = words(ann.http.get("/changes", params={"topic": "rules", "farm": "north"}))
    assert (
        "Set alert rule: name body_temp, enabled no. Ann today, 22:00 north" in shown and "bella" not in shown
    )


def test_refusals_reads_and_the_readings_of_machines_leave_no_entry(team):
    with pytest.raises(InvalidError):
        team.farm.call("Herds.SaveAnimal", name="bella", birth_date="soon")
    team.farm.send(weights=[{"animal": "bella", "time": hours_ago(1), "weight_kg": 500}], drain=False)
    team.farm.call("Herds.ListAnimals")
    assert not team.farm.call("Corrections.RemoveReadings", kind="water").what
    assert team.changes() == []


def test_no_secret_reaches_the_log(team):
    hook = team.farm.call("Alerts.CreateWebhook", url=f"{team.site.address}/hook?token=hidden")
    key, link = team.ask("Keys.CreateKey", name="barn").secret, team.invite("Ann").link.url
    logged = str(team.changes())
    assert len(team.changes()) == 3
    assert not [secret for secret in ("hidden", hook.secret, key[16:], token_in(link)) if secret in logged]


def test_a_call_that_breaks_off_after_its_change_is_in_the_log_as_unfinished(team, monkeypatch):
    save = core._handlers["Herds.SaveBarn"]

    def save_and_fail(call, request):
        save(call, request)
        raise UnavailableError("the server went away")

    monkeypatch.setitem(core._handlers, "Herds.SaveBarn", save_and_fail)
    with pytest.raises(UnavailableError):
        team.farm.call("Herds.SaveBarn", name="east")
    (change,) = team.ask("Changes.ListChanges").changes
    assert (change.what, change.finished) == ("save barn: name east", False)


def test_pages_of_the_log_join_up(team):
    for number in range(5):
        team.farm.call("Herds.SaveBarn", name=f"barn-{number}")
    listed = Call(team.site.rig.service, team.farm.caller).ask_all("Changes.ListChanges", page_size=2)
    assert [change.what[-1] for change in listed] == list("43210")


def test_a_farms_export_has_its_people_and_changes_and_its_deletion_takes_them_away(team):
    team.ask("Farms.CreateFarm", name="south", timezone="UTC")
    ann, ben = team.join("Ann", "owner"), team.join("Ben", farms=["north"])
    team.invite("Cy", farms=["south"]), team.invite("Di", farms=["north", "south"])
    ben.post("setup/barn", name="east")

    archive = zipfile.ZipFile(io.BytesIO(ann.post("export").content))
    people, changes = (list(map(json.loads, archive.open(f"{n}.jsonl"))) for n in ("people", "changes"))
    assert [person["name"] for person in people] == ["Ann", "Ben", "Di"] and "argon2" not in str(people)
    assert [(change["author"], change["what"]) for change in changes] == [("Ben", "save barn: name east")]

    assert ann.post("delete", confirm="south").status_code == 400
    assert ann.post("delete", confirm="north").status_code == 303
    team.ask("Farms.CreateFarm", name="north", timezone="UTC")
    assert not is_in(ben) and team.changes(farm="north") == []
    assert ("Ann", "delete farm: farm north") in team.changes()
    left = {person.name: person.farms for person in team.ask("People.ListPeople").people}
    assert left == {"Ann": [], "Cy": ["south"], "Di": ["south"]}


def test_a_deleted_tenant_leaves_no_person_link_or_change(team):
    ann, _ = team.join("Ann", "owner"), team.invite("Ben")
    team.ask("Farms.DeleteFarm", farm="north", confirm="north")
    team.operator("Tenants.DeleteTenant", tenant=team.tenant)
    assert not is_in(ann)
    assert not any(stored(team.site.rig.pipeline.history, team.tenant).values())


@pytest.fixture
def empty_database(tmp_path):
    return f"sqlite:///{tmp_path}/history.db"


def test_corrections_from_before_the_log_move_into_it(empty_database):
    history = History(empty_database)
    with history.connect(write=True) as connection:
        migrate.upgrade(connection, "0007")
        for statement in (
            "INSERT INTO farms VALUES (1, 'acme', 'north', 'UTC', false, '{}', false),"
            " (2, 'acme', 'south', 'UTC', false, '{}', false)",
            "INSERT INTO corrections VALUES (1, 7, 30, 'key a', 'third'), (1, 2, 10, 'key a', 'first'),"
            " (2, 2, 20, 'key b', 'second'), (3, 1, 5, 'key c', 'of a deleted farm')",
        ):
            connection.execute(text(statement))
        migrate.upgrade(connection)
        moved = [(c.farm, c.author, c.what) for c in change_log.newest(connection, "acme", 9, 0).values()]
    history.close()
    assert moved == [("north", "key a", "third"), ("south", "key b", "second"), ("north", "key a", "first")]


def test_a_change_to_someone_elses_notifications_is_logged_without_its_url(team):
    ann, ben = team.join("Ann", "owner"), team.join("Ben")
    before = team.changes()
    for who, named in ((ben, ""), (ann, ann.person.email.upper()), (ann, ben.person.email)):
        ask = partial(as_person(team, who).ask, farm="north", person=named)
        ask("Notifications.SetNotifications", choices={"severity": "none"})
        channel = ask("Notifications.AddChannel", url="ntfy://127.0.0.1:9/hidden?mode=private")
    ask("Notifications.DeleteChannel", id=channel.id)
    assert team.changes() == [
        ("Ann", f"delete channel: person {ben.person.email}, id {channel.id}"),
        ("Ann", f"add channel: person {ben.person.email}"),
        ("Ann", f"set notifications: person {ben.person.email}, severity none"),
        *before,
    ]


def test_work_on_an_alert_is_logged_by_name_and_without_the_forms_unused_fields(team):
    ann, ben = team.join("Ann", "owner"), team.join("Ben")
    form = {"id": raise_alert(team.farm, "bella"), "snooze_h": 12, "assignee": ben.person.id}
    for revision, state in enumerate(("assigned", "snoozed", "closed")):
        ann.post("alerts", **form, state=state, revision=revision)
    assert [what for _, what in team.changes(topic="alerts")] == [
        "update alert: id 1, state closed",
        "update alert: id 1, state snoozed, snooze h 12",
        "update alert: id 1, assignee Ben",
    ]
