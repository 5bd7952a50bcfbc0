"""From an empty installation to a second person at her phone, with no command but `herdline serve`."""

import os
import re
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from tests.browsing import PATIENCE_MS, SIZES
from tests.people.joining import PASSWORD

pytestmark = pytest.mark.browser


@pytest.fixture
def first_link(tmp_path):
    ours = {name: value for name, value in os.environ.items() if not name.startswith("HERDLINE_")}
    ours |= {"PYTHONPATH": str(Path(__file__).parents[2] / "services"), "HERDLINE_DATA_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "herdline", "serve", "--port", "0"]
    with subprocess.Popen(command, env=ours, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(line.strip() for line in server.stdout if "/login/link" in line)
        finally:
            server.terminate()


def send(page, button, **fields):
    """Fill in the form that has this button, and press it."""
    pressed = page.get_by_role("button", name=button, exact=True)
    form = page.locator("form", has=pressed)
    for name, value in fields.items():
        field = form.locator(f"[name={name}]")
        field.select_option(value) if field.evaluate("field => field.matches('select')") else field.fill(
            value
        )
    pressed.click()


def test_from_the_first_link_to_a_second_person_logging_in(browser, tab, first_link):
    site, password = first_link.partition("/login")[0], {"password": PASSWORD, "again": PASSWORD}
    tab.goto(first_link)
    send(tab, "Save and log in", name="Ann", email="ann@farm.test", **password)
    send(tab, "Add the farm", name="Green Acres", timezone="America/Chicago", units="us")
    send(tab, "Add the barn", name="east")
    send(tab, "Add the animal", name="bella", barn="east")
    expect(tab.locator("#animals")).to_contain_text("1 so far")
    expect(tab.get_by_label("Name or number")).to_be_empty()
    send(tab, "Add the device", device="scale-tag-1", animal="bella")
    expect(tab.locator("#devices table")).to_contain_text("bella")

    tab.get_by_role("link", name="Make a key for a machine").click()
    send(tab, "Make the key", name="scale")
    weighing = {"device": "scale-tag-1", "time": datetime.now(UTC).isoformat(), "weight_kg": 500}
    key = {"Authorization": f"Bearer {tab.locator('.secret').inner_text()}"}
    sent = httpx.post(f"{site}/v1/farms/green-acres/readings", json={"weights": [weighing]}, headers=key)
    assert sent.json()["accepted"] == 1

    tab.get_by_role("link", name="People", exact=True).first.click()
    send(tab, "Invite", name="Ben", email="ben@farm.test", role="vet")
    with browser.new_context(**SIZES["phone"]) as context:
        context.set_default_timeout(PATIENCE_MS)
        phone = context.new_page()
        phone.goto(tab.locator(".secret").inner_text())
        send(phone, "Save and log in", **password)
        expect(phone).to_have_url(re.compile("/today$"))
        context.clear_cookies()
        phone.goto(f"{site}/farms/green-acres/herd")
        send(phone, "Log in", email="ben@farm.test", password=PASSWORD)
        expect(phone.locator("tbody tr")).to_contain_text(re.compile(r"bella.*1,?102", re.DOTALL))
        assert phone.goto(f"{site}/people").status == 403

    tab.get_by_role("link", name="Changes", exact=True).click()
    tab.get_by_label("Topic").select_option("records")
    expect(tab.locator("#changes .rule")).to_contain_text(["Assign device", "Save animal", "Save barn"])
    expect(tab.locator("#changes .rule")).to_have_count(3)
    tab.set_viewport_size({"width": 375, "height": 740})
    for path in ("people", "keys", "changes", "account", "farms", "farms/green-acres/setup"):
        tab.goto(f"{site}/{path}")
        assert tab.evaluate("document.documentElement.scrollWidth") <= 375, path
