"""The pages in a real Chromium, at desktop and phone size."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.pages.visiting import raise_alert

pytestmark = pytest.mark.browser

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
SIZES = {
    "desktop": {"viewport": {"width": 1360, "height": 800}},
    "phone": {"viewport": {"width": 375, "height": 740}, "is_mobile": True, "has_touch": True},
}
PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium")
    assert path, "these tests need chromium on PATH"
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture(scope="module")
def demo_link():
    """The link that `herdline demo` prints."""
    ours = {name: value for name, value in os.environ.items() if not name.startswith("HERDLINE_")}
    ours |= {"PYTHONPATH": str(Path(__file__).parents[2] / "services"), "PYTHONUNBUFFERED": "1"}
    command = [sys.executable, "-m", "herdline", "demo", "--port", "0"]
    with subprocess.Popen(command, env=ours, stdout=subprocess.PIPE, text=True) as demo:
        try:
            yield next(found[0] for line in demo.stdout if (found := re.search(r"http\S+#key=\S+", line)))
        finally:
            demo.terminate()


@pytest.fixture
def tab(browser, request):
    """A page that must raise no error and ask no other site for anything. Its clock is far from the farm's."""
    size = SIZES[getattr(request, "param", "desktop")]
    with browser.new_context(timezone_id="America/Lima", **size) as context:
        context.set_default_timeout(PATIENCE_MS)
        page, problems = context.new_page(), []
        page.on("pageerror", problems.append)
        page.on("dialog", lambda dialog: problems.append(dialog.dismiss() or dialog.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        page.on("request", lambda sent: "://127.0.0.1:" in sent.url or problems.append(sent.url))
        yield page
        assert not problems


def log_in(tab, link):
    tab.goto(link)
    tab.get_by_role("button", name="Log in").click()
    expect(tab.get_by_role("heading", name="Worklist")).to_be_visible()


def go_to(tab, name):
    link = tab.get_by_role("navigation", name="Pages").get_by_role("link", name=name, include_hidden=True)
    if not link.is_visible():
        tab.locator("[data-menu]").click()
    link.click()
    expect(tab.get_by_role("heading", level=1)).to_have_text(name)
    check_drawn(tab)


def check_drawn(tab):
    """Every chart has marks, and nothing sticks out to the side."""
    for name in tab.locator(".chart").evaluate_all("charts => charts.map(chart => chart.id)"):
        tab.evaluate("name => document.getElementById(name).scrollIntoView()", name)
        expect(tab.locator(f"#{name} .trace").first).to_be_attached()
    assert tab.evaluate("document.documentElement.scrollWidth") <= tab.viewport_size["width"], tab.url


@pytest.mark.parametrize("tab", SIZES, indirect=True)
def test_the_demo_from_login_to_acknowledging_an_alert(tab, demo_link):
    log_in(tab, demo_link)
    expect(tab.locator(".barn").first).to_contain_text("THI")
    go_to(tab, "Herd")
    tab.get_by_label("Search").press_sequentially("0001")
    expect(tab.locator("tbody tr")).to_have_count(1)
    tab.get_by_role("link", name="cow-0001").click()
    expect(tab.get_by_role("heading", name="Raw signal")).to_be_visible()
    check_drawn(tab)
    go_to(tab, "Barns")
    tab.get_by_role("link", name="barn-1").click()
    expect(tab.get_by_role("heading", name="Humidity", exact=True)).to_be_visible()
    check_drawn(tab)
    for name in ("Sensors", "Models", "Import", "Events", "Alerts", "Settings", "Ask"):
        go_to(tab, name)
    tab.get_by_label("Animal").fill("cow 1")
    tab.get_by_role("button", name="How much did this animal drink").click()
    expect(tab.locator("#answer")).to_contain_text("cow-0001 by day")

    go_to(tab, "Today")
    alert = tab.locator(f"#{tab.locator('.alert.is-open').first.get_attribute('id')}")
    alert.get_by_role("button", name="Acknowledge").click()
    expect(alert.locator(".meta")).to_contain_text("Acknowledged")
    # Undoing it leaves the demo as it was for the next walk.
    tab.get_by_role("button", name="Undo").click()
    expect(alert.get_by_role("button", name="Acknowledge")).to_be_visible()


def test_the_worklist_updates_by_itself_but_not_under_a_note_being_written(tab, site):
    raise_alert(farm := site.farm(), "bella")
    log_in(tab, f"{site.address}/login#key={site.key(farm)}")
    raise_alert(farm, "daisy")
    expect(tab.locator(".alert")).to_have_count(2)

    bella = tab.locator(".alert", has_text="bella")
    bella.get_by_label("More actions").click()
    bella.get_by_label("Note").fill("Vet called")
    raise_alert(farm, "clover")
    for _ in range(2):
        tab.wait_for_event("response", lambda response: response.url.endswith("/today"))
    bella.get_by_label("Note").press("Enter")
    expect(tab.locator(".alert.is-open")).to_have_count(3)
    expect(bella.locator(".note")).to_have_text("Vet called")

    tab.emulate_media(media="print")
    expect(bella).to_be_visible()
    expect(tab.get_by_role("button")).to_have_count(0)
    tab.context.set_offline(True)
    expect(tab.get_by_text("No connection to Herdline")).to_be_visible()


def test_a_click_on_the_timeline_shows_that_minute_and_filters_apply_in_place(tab, site, stocked):
    log_in(tab, f"{site.address}/login#key={stocked.key}")
    tab.goto(f"{site.address}/farms/north/animal?animal=ewe-12")
    check_drawn(tab)
    expect(tab.get_by_label("Minute", exact=True)).to_have_value("2026-06-15T21:59")
    tab.locator("#chart-timeline .trace").last.locator(".point").first.click(force=True)
    expect(tab.get_by_label("Minute", exact=True)).to_have_value("2026-06-15T21:57")

    tab.locator("select[name=behavior]").select_option("Feeding")
    expect(tab.locator("#budget .shares li")).to_have_text(["Feeding4 h"])
    with tab.expect_download() as saved:
        tab.locator("#budget").get_by_role("link", name="CSV").click()
    assert saved.value.path().read_text("utf-8-sig").startswith("animal,time,feeding_min\n")


def test_a_file_is_previewed_and_then_imported_without_choosing_it_again(tab, site):
    log_in(tab, f"{site.address}/login#key={site.key(site.farm())}")
    go_to(tab, "Import")
    rows = b"animal,time,weight_kg\n007,03/04/2026 08:00,512\n008,03/04/2026 08:00,-4\n"
    tab.locator("[type=file]").set_input_files(
        {"name": "weights.csv", "mimeType": "text/csv", "buffer": rows}
    )
    expect(tab.get_by_role("alert")).to_contain_text("--dates")
    tab.get_by_label("--dates").select_option("dmy")
    tab.get_by_role("button", name="Preview").click()
    expect(tab.locator("#result")).to_contain_text("1 refused")
    tab.get_by_role("button", name="Import 1 row").click()
    tab.get_by_role("link", name="See them").click()
    expect(tab.locator("tbody th")).to_have_text(["007"])
