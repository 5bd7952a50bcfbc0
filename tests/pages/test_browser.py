"""The pages in a real Chromium, at desktop and phone size."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browsing import SIZES
from tests.pages.visiting import raise_alert

pytestmark = pytest.mark.browser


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


@pytest.mark.parametrize("tab", ["phone"], indirect=True)
def test_a_note_outlasts_a_refresh_and_a_new_login_and_saving_it_does_not_move_the_page(tab, site):
    farm = site.farm()
    for name in ("bella", "b", "c", "d", "e", "f"):
        raise_alert(farm, name)
    log_in(tab, f"{site.address}/login#key={(key := site.key(farm))}")
    bella = tab.locator("#alert-1")
    bella.get_by_label("More actions").click()
    bar = tab.get_by_role("navigation", name="Pages").bounding_box()
    tab.wait_for_function(
        "top => document.querySelector('.menu[open] > div').getBoundingClientRect().bottom <= top",
        arg=bar["y"],
    )
    bella.get_by_label("Note").fill("Vet ca")
    raise_alert(farm, "clover")
    expect(tab.locator(".alert")).to_have_count(7)
    expect(bella.get_by_label("Note")).to_be_focused()

    tab.context.clear_cookies()
    bella.get_by_label("Note").press("Enter")
    tab.wait_for_url("**/login?*")
    tab.locator("[name=key]").evaluate("field => field.closest('details')?.setAttribute('open', '')")
    tab.locator("[name=key]").fill(key)
    tab.locator("[name=key]").press("Enter")
    expect(bella.get_by_label("Note")).to_have_value("Vet ca")
    bella.get_by_label("Note").fill("Vet called")
    bella.get_by_label("Note").press("Enter")
    expect(bella.locator(".note")).to_have_text("Vet called")
    expect(bella.get_by_label("Note")).to_have_value("")
    expect(bella).to_be_in_viewport()
    assert tab.evaluate("scrollY") > 300

    tab.emulate_media(media="print")
    expect(bella).to_be_visible()
    expect(tab.get_by_role("button")).to_have_count(0)
    tab.context.set_offline(True)
    tab.evaluate("refresh()")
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


def test_a_file_is_mapped_with_menus_mended_and_imported_and_the_next_starts_afresh(tab, site, tmp_path):
    log_in(tab, f"{site.address}/login#key={site.key(farm := site.farm())}")
    go_to(tab, "Import")
    file, rows = (
        tmp_path / "weights.csv",
        "animal,time,Live Wt\n007,03/04/2026 18:00,1000\n008,03/04/2026 18:00,{}\n",
    )
    file.write_text(rows.format(-4))
    tab.locator("[type=file]").set_input_files(file)
    tab.get_by_label("Live Wt").select_option(label="Weight, lb")
    expect(tab.locator(".problem")).to_contain_text("Date order")
    tab.get_by_label("Date order").select_option("dmy")
    expect(tab.locator("#result")).to_contain_text("1 refused")

    file.write_text(rows.format(1100))
    tab.get_by_role("button", name="Preview").click()
    expect(tab.locator(".toast")).to_contain_text("Choose it again")
    tab.locator("[type=file]").set_input_files(file)
    tab.get_by_role("button", name="Import 2 rows").dblclick()
    expect(tab.get_by_role("link", name="Undo import 1")).to_be_visible()
    stored = farm.call("Readings.ListReadings", kind="weights").batch.weights
    assert [(one.time.ToJsonString()[:10], round(one.weight_kg)) for one in stored] == [
        ("2026-04-03", 454),
        ("2026-04-03", 499),
    ]
    expect(tab.get_by_label("Date order")).to_have_value("")
    tab.locator("[type=file]").set_input_files(file)
    expect(tab.get_by_label("Live Wt")).to_have_value("")

    go_to(tab, "Settings")
    rule = tab.locator("#rule-co2")
    rule.get_by_text("Change", exact=True).click()
    rule.get_by_label("Threshold").first.fill("7")
    rule.get_by_role("button", name="Save").click()
    expect(rule).to_contain_text("between 600 and 20000")
    tab.evaluate("refresh()")
    expect(rule).to_contain_text("between 600 and 20000")
    expect(tab.locator(".offline")).to_be_hidden()
