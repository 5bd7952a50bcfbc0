import pytest
from typer.testing import CliRunner

from herdline.cli.main import create_app
from herdline.domain.access import Role
from herdline.domain.errors import ConflictError, ForbiddenError, InvalidError
from herdline.domain.time import HOUR_US
from tests.notifications.crew import join
from tests.pages.visiting import raise_alert


@pytest.fixture
def pair(yard):
    raise_alert(yard.farm, "bella")
    return join(yard.farm, "Ann"), join(yard.farm, "Bo", Role.VET)


def update(who, **fields):
    return who.call("Alerts.UpdateAlert", id=1, **fields)


def told(yard):
    return [event.type.removeprefix("alert.") for event in yard.events()]


@pytest.mark.parametrize("seen", [{"revision": 0}, {}])
def test_a_stale_acknowledgement_is_told_so_and_erases_nothing(yard, pair, seen):
    ann, bo = pair
    closed = update(ann, state="closed", note="Treated")
    with pytest.raises(ConflictError, match="Ann closed it"):
        update(bo, state="acknowledged", note="", **seen)
    assert bo.call("Alerts.GetAlert", id=1) == closed
    assert told(yard) == ["opened", "closed"]


def test_a_note_changes_no_state_and_is_never_stale(yard, pair):
    ann, bo = pair
    update(ann, state="open", note="Seen")
    snoozed = update(ann, state="snoozed", snooze_h=4, revision=0)
    yard.clock.now_us += HOUR_US
    for _ in range(2):
        noted = update(bo, note="Limping", revision=0)
    assert (noted.state, noted.snoozed_until, noted.revision) == ("snoozed", snoozed.snoozed_until, 1)
    assert told(yard) == ["opened", "noted", "snoozed", "noted"]
    assert [(done.description, done.wrote and done.note) for done in yard.alerts()[0].actions] == [
        ("Ann wrote a note", "Seen"),
        ("Ann snoozed it", False),
        ("Bo wrote a note", "Limping"),
    ]


def test_undo_goes_back_one_change_at_a_time_and_keeps_the_notes(yard, pair):
    def undo(who, **seen):
        alert = who.call("Alerts.UndoAlert", id=1, **seen)
        return alert.state, alert.assignee, alert.note

    ann, bo = pair
    update(ann, state="acknowledged")
    closed = update(ann, state="closed", note="Treated")
    with pytest.raises(ConflictError, match="Ann closed it"):
        undo(bo)
    assert undo(bo, revision=closed.revision) == ("acknowledged", "Ann", "Treated")
    with pytest.raises(ConflictError, match="Bo undid"):
        undo(ann, revision=closed.revision)
    assert undo(ann) == ("open", "", "Treated")
    with pytest.raises(ConflictError, match="no change"):
        undo(ann)
    assert told(yard)[1:] == ["acknowledged", "closed", "acknowledged", "reopened"]


def test_an_alert_that_has_grown_worse_is_not_closed_or_undone_unseen(yard):
    yard.air(co2_ppm=2600)
    seen = update(yard.farm, state="acknowledged")
    yard.air(co2_ppm=6000)
    with pytest.raises(ConflictError, match="has changed"):
        update(yard.farm, state="closed", revision=seen.revision)
    with pytest.raises(ConflictError, match="no change"):
        yard.farm.call("Alerts.UndoAlert", id=1)
    assert [(alert.severity, alert.state) for alert in yard.worklist()] == [("urgent", "open")]


def test_an_alert_is_assigned_only_to_someone_who_may_work_on_it(yard, pair):
    ann, bo = pair
    viewer, stranger = join(yard.farm, "Vi", Role.VIEWER), join(yard.farm.rig.farm(tenant="other"), "Sam")
    assert [one.name for one in viewer.call("Alerts.ListAssignees").assignees] == ["Ann", "Bo"]
    for nobody in (viewer, stranger):
        with pytest.raises(InvalidError):
            update(ann, assignee=nobody.person.id)
    with pytest.raises(ForbiddenError):
        update(viewer, note="Hello")
    assert update(ann, assignee="BO@farm.test").state == "open"
    assert update(ann, state="acknowledged").assignee == "Bo"
    assert [bo.call("Alerts.GetWorklist", assignee=one.person.id).total for one in pair] == [0, 1]
    assert update(bo, assignee="").actions[-1].description == "Bo assigned it to nobody"


def test_the_commands_assign_undo_and_show_the_timeline(yard, pair):
    def run(*arguments):
        environment = {"HERDLINE_DATA_DIR": str(yard.farm.rig.settings.data_dir)}
        done = CliRunner().invoke(
            create_app(), ["alert", *arguments, "1", "--farm", "north"], env=environment
        )
        assert done.exit_code == 0, done.exception
        return done.output

    assert "open, for Bo" in run("update", "--assignee", "bo@farm.test", "--note", "[red] leg")
    assert "Urgent, open (revision 2)" in run("undo")
    assert "assigned it to Bo  " in run("show") and "[red] leg" in run("show")
