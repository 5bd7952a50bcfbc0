import polars as pl
import pytest

from herdline.alerts.notify import delivery
from herdline.domain import kinds
from herdline.domain.access import Role
from herdline.domain.alerts import Severity
from herdline.domain.errors import BusyError, ForbiddenError, InvalidError
from herdline.domain.notifications import Choices
from herdline.domain.time import MINUTE_US
from herdline.history.access import people
from herdline.simulator.farm import checked
from tests.notifications.crew import join
from tests.pages.visiting import raise_alert
from tests.rig import us

BELLA = "[north] Urgent: bella: Fever"
PASSED_ON = "[north] Nobody has taken this. Urgent: bella: Fever"


def choose(who, **choices):
    who.call("Notifications.SetNotifications", choices=choices)
    return who


def test_each_person_gets_the_kinds_and_severity_that_she_chose(office):
    farm = office.farm
    farm.call("Farms.UpdateFarm", settings={"units": "us"})
    join(farm, "Ann"), join(farm, "Vi", Role.VIEWER), join(office.rig.farm(tenant="other"), "Sam")
    choose(join(farm, "Bo"), severity="warning")
    choose(join(farm, "Cy"), severity="notice", kinds=["air"])
    choose(join(farm, "Di"), email=False)
    raise_alert(farm, "daisy", severity=Severity.WARNING)
    assert office.subjects() == [("bo", "[north] Warning: daisy: Fever")]
    raise_alert(farm, "bella")
    ann, bo = office.after(1)
    assert (ann.recipients, bo.recipients, ann["Subject"]) == (["ann@farm.test"], ["bo@farm.test"], BELLA)
    assert ann.text.startswith(
        "Body temperature was 104.2 °F. Since Mon 15 Jun, 22:00.\n\nhttps://herd.test/farms/north/today#alert-2\n"
    )
    assert not office.after(5)


def test_a_real_alert_is_told_when_it_opens_and_when_it_grows_worse(office):
    def air(co2_ppm):
        time_us = [office.rig.clock.now_us + step * 10 * MINUTE_US for step in range(3)]
        office.rig.clock.now_us += 30 * MINUTE_US
        table = pl.DataFrame({"barn": "east", "time_us": time_us, "co2_ppm": float(co2_ppm)})
        office.farm.ingest(checked({kinds.CLIMATE: table}))
        return [subject for _, subject in office.subjects(0)]

    choose(join(office.farm, "Vi", Role.VIEWER), severity="warning")
    told = [air(co2_ppm) for co2_ppm in (2600, 2700, 6000)]
    assert told == [["[north] Warning: east: High CO2"], [], ["[north] Urgent: east: High CO2"]]


def test_quiet_hours_hold_all_but_the_urgent_and_drop_what_was_seen_to(office):
    ann = choose(join(office.farm, "Ann"), severity="notice", quiet_from="21:00", quiet_until="5:30")
    for animal in ("daisy", "clover"):
        raise_alert(office.farm, animal, severity=Severity.WARNING)
    raise_alert(office.farm, "bella")
    assert office.subjects() == [("ann", BELLA)]
    ann.call("Alerts.UpdateAlert", id=2, state="closed")
    assert not office.after(7 * 60 + 29)
    assert office.subjects(1) == [("ann", "[north] Warning: daisy: Fever")]


def test_quiet_hours_follow_the_farms_clock_when_it_changes():
    choices = Choices(quiet_from_min=22 * 60, quiet_until_min=6 * 60)
    for now, free in [
        ("2026-03-28T21:59+01:00", "2026-03-28T21:59+01:00"),
        ("2026-03-28T22:00+01:00", "2026-03-29T06:00+02:00"),
        ("2026-10-25T02:30+01:00", "2026-10-25T06:00+01:00"),
        ("2026-10-25T06:00+01:00", "2026-10-25T06:00+01:00"),
    ]:
        assert choices.free_us(Severity.WARNING, us(now), "Europe/Rome") == us(free)


def test_the_morning_list_comes_once_a_day_and_not_for_days_that_were_missed(office):
    ann = choose(
        join(office.farm, "Ann", Role.VIEWER), morning_at="05:00", quiet_from="21:00", quiet_until="07:00"
    )
    raise_alert(office.farm, "daisy", severity=Severity.NOTICE)
    raise_alert(office.farm, "bella")
    office.farm.call("Alerts.UpdateAlert", id=1, note="Vet at 9")
    assert not office.after(7 * 60 - 1)
    (mail,) = office.after(1)
    assert mail["Subject"] == "[north] Morning list: 2 alerts, 1 urgent"
    assert mail.text.startswith("Nothing is being watched")
    assert mail.text.index("bella") < mail.text.index("daisy") < mail.text.index("Note: Vet at 9")
    assert [len(office.after(hours * 60)) for hours in (1, 3 * 24, 24 + 12, 11)] == [0, 1, 0, 1]
    choose(ann)
    assert not office.after(24 * 60)


def test_an_urgent_alert_goes_from_one_person_to_the_next_until_someone_takes_it(office):
    crew = {
        name: choose(join(office.farm, name), severity="none") for name in ("Ann", "Bo", "Cy", "Di", "Ed")
    }
    choose(crew["Bo"], severity="none", quiet_from="21:00", quiet_until="05:00", urgent_when_quiet=False)
    order = [f"{name}@farm.test" for name in ("cy", "bo", "ann", "di", "ed")]
    office.farm.call("Notifications.SetEscalation", people=order, after_min=10)
    raise_alert(office.farm, "bella")
    assert [office.subjects(minutes) for minutes in (0, 9, 1)] == [[("cy", BELLA)], [], [("ann", PASSED_ON)]]
    # However long the worker was stopped, it goes on by one person.
    assert office.subjects(120) == [("di", PASSED_ON)]
    taken = crew["Di"].call("Alerts.UpdateAlert", id=1, state="acknowledged")
    assert not office.after(60)
    assert [done.description for done in taken.actions] == [
        "Herdline passed it on to Ann, as nobody had taken it",
        "Herdline passed it on to Di, as nobody had taken it",
        "Di acknowledged it",
    ]
    crew["Di"].call("Alerts.UpdateAlert", id=1, state="snoozed", snooze_h=1)
    assert [office.subjects(minutes) for minutes in (59, 1, 10)] == [[], [("di", BELLA)], [("cy", PASSED_ON)]]


def test_with_no_order_set_it_goes_to_staff_then_vets_then_owners(office):
    for name, role in (("Al", Role.OWNER), ("Bo", Role.VET), ("Cy", Role.STAFF), ("Di", Role.VIEWER)):
        choose(join(office.farm, name, role), severity="none")
    raise_alert(office.farm, "bella")
    assert [[who for who, _ in office.subjects(15)] for _ in range(4)] == [["cy"], ["bo"], ["al"], []]


def test_an_assignee_is_told_unless_she_took_it_herself(office):
    ann, bo = join(office.farm, "Ann"), join(office.farm, "Bo")
    raise_alert(office.farm, "daisy", severity=Severity.NOTICE)
    ann.call("Alerts.UpdateAlert", id=1, state="acknowledged")
    assert not office.after()
    ann.call("Alerts.UpdateAlert", id=1, assignee=bo.person.id, note="Please look")
    (mail,) = office.after()
    assert (mail.recipients, mail["Subject"]) == (
        ["bo@farm.test"],
        "[north] Assigned to you. Notice: daisy: Fever",
    )
    assert "Note: Please look" in mail.text


def test_an_outage_of_the_mail_server_loses_nothing_and_ends_in_one_message(office):
    ann = choose(join(office.farm, "Ann"), severity="warning")
    office.mailbox.answer = "451 Try later"
    for number in range(60):
        raise_alert(office.farm, f"cow-{number}", severity=Severity.WARNING)
        assert number % 20 or not office.after(30)
    assert not office.after()
    (email,) = ann.call("Notifications.GetNotifications").channels
    assert email.waiting == 60 and "451" in email.last_error
    office.mailbox.answer = "250 OK"
    (mail,) = office.after(10)
    assert (mail["Subject"], mail.text.count("Warning: cow-")) == ("[north] 60 alerts", 50)
    assert "And 10 more" in mail.text
    for animal in ("daisy", "clover"):
        raise_alert(office.farm, animal, severity=Severity.WARNING)
        assert not office.after(4)
    assert office.subjects(2) == [("ann", "[north] 2 alerts")]


def test_what_a_dead_worker_held_is_sent_by_another_but_not_to_someone_who_was_removed(office, monkeypatch):
    _, bo = join(office.farm, "Ann"), join(office.farm, "Bo")
    raise_alert(office.farm, "bella")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(delivery, "send", lambda *_: 1 / 0)
        office.after()
    with office.rig.pipeline.history.connect(write=True) as connection:
        people.change(connection, bo.person.id, removed_us=1)
    assert [office.subjects(minutes) for minutes in (1, 2)] == [[], [("ann", BELLA)]]


def test_a_test_says_why_it_failed_and_cannot_flood(office):
    ann = join(office.farm, "Ann")
    assert not ann.call("Notifications.TestChannel").last_error
    with pytest.raises(BusyError):
        ann.call("Notifications.TestChannel")
    assert office.subjects(1) == [("ann", "[north] A test from Herdline")]
    office.mailbox.answer = "550 No"
    assert "550" in ann.call("Notifications.TestChannel").last_error


def test_only_she_and_owners_see_to_her_notifications_and_bad_choices_change_nothing(office):
    ann, bo = choose(join(office.farm, "Ann"), morning_at="06:00"), join(office.farm, "Bo")
    stranger = join(office.rig.farm(tenant="other"), "Sam", Role.OWNER)
    for method in ("GetNotifications", "SetNotifications", "AddChannel", "DeleteChannel", "TestChannel"):
        for who, error in ((bo, ForbiddenError), (stranger, InvalidError)):
            with pytest.raises(error, match=r"an owner|someone who works"):
                who.call(f"Notifications.{method}", person=ann.person.id)
    for bad in ({"kinds": ["milk"]}, {"severity": "high"}, {"quiet_from": "22:00"}, {"morning_at": "24:00"}):
        with pytest.raises(InvalidError):
            choose(ann, **bad)
    owner = join(office.farm, "Ola", Role.OWNER)
    assert owner.call("Notifications.GetNotifications", person="ann@farm.test").choices.morning_at == "06:00"
