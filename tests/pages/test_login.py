import pytest

from herdline.domain.access import Scope
from herdline.gateway.pages.guard import PAGES
from herdline.gateway.pages.visit import COOKIE
from herdline.history.access import sessions
from herdline.service.core import Call
from tests.pages.visiting import csrf_in, raise_alert, words

FORMS = [page.path.format(farm="north") for page in PAGES if page.verb == "POST"]


def test_logging_in_leads_back_to_the_page_that_was_asked_for(site):
    visitor = site.stranger(farm := site.farm())
    asked = visitor.get("herd", 303, search="a b").headers["location"]
    assert 'name="next" value="/farms/north/herd?search=a+b"' in visitor.http.get(asked).text

    done = visitor.log_in(site.key(farm), next="/farms/north/herd?search=a+b")

    assert done.headers["location"] == "/farms/north/herd?search=a+b"
    assert {"HttpOnly", "SameSite=lax"} <= set(done.headers["set-cookie"].split("; "))
    assert visitor.key.split("_", 2)[2] not in done.headers["set-cookie"]
    assert visitor.http.get("/").headers["location"] == "/farms/north/today"


@pytest.mark.parametrize("elsewhere", ["https://other.example", "//other.example", "/\\other.example"])
def test_logging_in_never_leads_to_another_site(site, elsewhere):
    assert site.stranger().log_in(site.key(site.farm()), next=elsewhere).headers["location"] == "/"


def test_a_wrong_key_or_one_that_cannot_read_gets_no_session(site):
    visitor = site.stranger(farm := site.farm())
    assert "not valid" in words(visitor.log_in(site.key(farm)[:-2]))
    assert "cannot read" in words(visitor.log_in(site.key(farm, scopes=frozenset({Scope.INGEST}))))
    visitor.get("today", 303)


def test_a_cookie_from_before_the_login_is_no_session(site):
    visitor, other = site.stranger(farm := site.farm()), site.stranger(farm)
    other.http.cookies[COOKIE] = visitor.http.get("/login").cookies[COOKIE]
    visitor.log_in(site.key(farm))
    visitor.get("today")
    other.get("today", 303)


def test_a_session_ends_with_its_key(site, visitor):
    visitor.get("today")
    key_id = site.rig.service.authenticate(visitor.key).key_id
    Call(site.rig.service, visitor.farm.caller).ask("Keys.RevokeKey", id=key_id)
    visitor.get("today", 303)


def test_logging_out_ends_the_session_on_the_server(visitor):
    token = visitor.http.cookies[COOKIE]
    visitor.http.post("/logout", data={"csrf": csrf_in(visitor.get("today"))})
    visitor.http.cookies[COOKIE] = token
    visitor.get("today", 303)


def test_a_session_expires(site, visitor, monkeypatch):
    monkeypatch.setattr(site.rig.clock, "now_us", site.rig.clock() + sessions.LIFETIME_US)
    visitor.get("today", 303)


def test_the_session_is_no_key_for_the_api(visitor):
    assert visitor.http.get("/v1/farms").status_code == 401


@pytest.mark.parametrize("path", FORMS)
def test_every_form_needs_the_visitors_own_token_and_our_own_page(site, visitor, path):
    own, anothers = csrf_in(visitor.get("today")), csrf_in(site.stranger().http.get("/login"))
    for form, headers in [
        ({}, {}),
        ({"csrf": anothers}, {}),
        ({"csrf": own}, {"Sec-Fetch-Site": "same-site"}),
    ]:
        refused = visitor.http.post(path, data={"key": visitor.key, **form}, headers=headers)
        assert refused.status_code == 403 and "reload the page" in refused.text
    visitor.get("today")


def test_a_form_past_its_limit_is_refused(visitor):
    assert visitor.post("events", event="x" * 70_000).status_code == 413


def test_a_key_that_only_reads_is_offered_no_action_and_allowed_none(site):
    visitor = site.visitor(farm := site.farm(), scopes=frozenset({Scope.READ}))
    alert_id = raise_alert(farm, "bella")
    assert "Fever" in visitor.text("today") and "Acknowledge" not in visitor.text("today")
    assert "Log it" not in visitor.text("events")
    assert visitor.post("alerts", id=alert_id, state="closed").status_code == 403
    assert visitor.post("events", animal="bella", event="x", time="2026-06-15T10:00").status_code == 403
    assert farm.call("Alerts.GetAlert", id=alert_id).state == "open"


def test_pages_show_nothing_of_another_tenant_or_of_a_farm_beyond_the_key(site, stocked, visitor):
    assert "ewe-12" in stocked.text("herd")
    assert "ewe-12" not in visitor.text("herd")
    visitor.get("barn", 404, barn="east")
    site.rig.farm("south", tenant=visitor.farm.caller.tenant)
    assert "south" in words(visitor.http.get("/"))
    site.visitor(visitor.farm, farms=frozenset({"south"})).get("today", 404)
