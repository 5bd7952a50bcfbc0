"""Today with two people at once, and the Notifications page, in a real Chromium."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from herdline.domain.access import Role
from herdline.gateway.pages.visit import COOKIE
from herdline.history.access import sessions
from tests.browsing import PATIENCE_MS, SIZES
from tests.notifications.crew import join
from tests.notifications.test_channels import listening
from tests.pages.visiting import raise_alert

pytestmark = pytest.mark.browser


@pytest.fixture
def open_as(browser, site):
    """A person's own tab. Its long timers stand still, so it refreshes only when she does something."""

    def open_tab(who, size, name):
        context = stack.enter_context(browser.new_context(**SIZES[size]))
        context.set_default_timeout(PATIENCE_MS)
        token = sessions.begin(site.rig.pipeline.history, person_id=who.person.id)
        context.add_cookies([{"name": COOKIE, "value": token, "url": site.address}])
        context.add_init_script(
            "const later = setTimeout; setTimeout = (f, ms, ...a) => ms < 1000 && later(f, ms, ...a)"
        )
        tab = context.new_page()
        tab.goto(f"{site.address}/farms/north/{name}")
        return tab

    with ExitStack() as stack:
        yield open_tab


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def test_two_people_work_on_one_alert_without_undoing_each_other(site, open_as):
    farm = site.farm()
    for number in range(3):
        raise_alert(farm, f"cow-{number}")
    ann, bo = (
        open_as(join(farm, "Ann"), "desktop", "today?show=2"),
        open_as(join(farm, "Bo"), "phone", "today"),
    )
    anns, bos = ann.locator("#alert-3"), bo.locator("#alert-3")

    anns.get_by_label("More actions").click()
    anns.get_by_label("Note").fill("Treated")
    press(anns, "Close")
    expect(anns).to_have_count(0)
    press(bos, "Acknowledge")
    expect(bo.get_by_role("alert")).to_contain_text("Ann closed it in the meantime")
    expect(bos).to_have_count(0)
    closed = farm.call("Alerts.GetAlert", id=3)
    assert (closed.state, closed.note) == ("closed", "Treated")

    press(ann, "Undo")
    anns.get_by_label("More actions").click()
    anns.get_by_label("To whom").select_option(label="Bo")
    press(anns, "Assign")
    expect(anns).to_contain_text("For Bo")
    bo.get_by_label("Whose alerts").select_option("me")
    expect(bo.locator(".alert")).to_have_count(1)
    press(bos, "Acknowledge")
    expect(bos).to_contain_text("Acknowledged")
    press(bos, "Close")
    expect(bos).to_have_count(0)
    press(bo, "Undo")
    expect(bos.locator(".tag")).to_have_text(["Urgent", "Acknowledged", "For you"])
    bos.get_by_text("Bo undid the last change, today").click()
    expect(bos.locator(".timeline li").first).to_have_text("Today, 22:00: Ann closed it: Treated")
    expect(bos.locator(".timeline li")).to_have_count(6)

    expect(ann.locator(".alert")).to_have_count(2)
    ann.evaluate("() => { print = () => (document.title = document.querySelectorAll('.alert').length) }")
    press(ann, "Print")
    expect(ann).to_have_title("3")
    expect(ann.locator(".alert:visible")).to_have_count(2)
    ann.emulate_media(media="print")
    expect(ann.locator(".alert:visible")).to_have_count(3)
    expect(ann.locator("main header").first.get_by_text("north")).to_be_visible()
    ann.evaluate("dispatchEvent(new Event('afterprint')); refresh()")
    expect(ann.get_by_text("Not listed: 1 more")).to_be_visible()
    expect(ann.locator(".alert")).to_have_count(2)


def test_a_person_chooses_her_notifications_and_tests_a_channel_on_her_phone(site, open_as):
    ann = join(site.farm(), "Ann", Role.OWNER)
    tab = open_as(ann, "phone", "notifications")
    with listening() as ntfy:
        tab.get_by_label("URL").fill(f"ntfy://{ntfy.at}/barn?mode=private")
        press(tab, "Add")
        press(tab, "Send a test")
        expect(tab.get_by_text("The test is sent")).to_be_visible()
    assert [post["title"] for post in ntfy.posts] == ["[north] A test from Herdline"]
    tab.get_by_label("Mating").uncheck()
    tab.get_by_label("Morning list at").fill("05:30")
    press(tab, "Save")
    expect(tab.get_by_text("Your choices are saved")).to_be_visible()
    chosen = ann.call("Notifications.GetNotifications").choices
    assert (chosen.morning_at, len(chosen.kinds), "mating" in chosen.kinds) == ("05:30", 7, False)
    tab.get_by_label("Person 1").select_option(label="Ann")
    press(tab, "Save the order")
    expect(tab.locator("#escalation p")).to_contain_text("acknowledges it: Ann.")
    assert tab.evaluate("document.documentElement.scrollWidth") <= tab.viewport_size["width"]
    press(tab, "Remove")
    expect(tab.get_by_role("button", name="Send a test")).to_have_count(0)
