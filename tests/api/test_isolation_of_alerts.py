"""The walk of `test_isolation` names no person, so this repeats it for the methods that take one."""

import re

from tests.api import walk
from tests.api.clients import ROUTES
from tests.api.running import stored
from tests.notifications.crew import join
from tests.pages.visiting import raise_alert
from tests.rig import TestFarm


def test_a_tenant_reaches_none_of_anothers_assignees_timelines_or_notifications(site, api):
    first = site.tenant()
    theirs, own = (TestFarm(site.rig, tenant=client.tenant) for client in (first, api))
    person = join(theirs, "Ann731").person.id
    for farm in (theirs, own):
        raise_alert(farm, "bella")
    theirs.call("Alerts.UpdateAlert", id=1, state="acknowledged", assignee=person, note="note-731")
    theirs.call("Notifications.SetNotifications", person=person, choices={"morning_at": "07:31"})
    theirs.call("Notifications.SetEscalation", people=[person], after_min=731)
    rows = stored(site.history, first.tenant)

    outcomes = {}
    for method in (method for method in ROUTES if method.startswith(("Alerts.", "Notifications."))):
        request = next(walk.requests(method, person=person, assignee=person, people=[person], id=1))
        outcomes[method] = walk.outcome(api, method, request)
    assert not re.search("Ann731|note-731|07:31|: 731", str(outcomes))
    named = [method for method in outcomes if "person" in ROUTES[method].method.input_type.fields_by_name]
    for method in (*named, "Alerts.UpdateAlert", "Notifications.SetEscalation"):
        assert "someone who works on this farm" in str(outcomes[method]), method
    assert "no change" in str(outcomes["Alerts.UndoAlert"])
    assert stored(site.history, first.tenant) == rows
