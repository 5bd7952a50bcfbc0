"""A real dairy pen on a phone. Its readings ended years ago, and its cows came and went."""

import io
from datetime import UTC, date, datetime

import polars as pl
import pytest
from playwright.sync_api import expect

from tests.pages.test_browser import check_drawn, go_to, log_in
from tests.pages.visiting import refresh_figures

pytestmark = [pytest.mark.browser, pytest.mark.parametrize("tab", ["phone"], indirect=True)]
COW, LONG_NAME = "9012", "Meadowbrook Lady Arabella Josephine the Third of Upper Greenacres"


@pytest.fixture(scope="module")
def pen(real_data, site):
    """The pen's last week, with the feed two days behind the rest, and a weighing three weeks later."""
    farm, folder = site.rig.farm("north", "UTC", "dairy-pen"), real_data / "data" / "dairy-pen"
    files = {
        "animals.csv": (folder / "animals.csv").read_bytes(),
        "events.parquet": (folder / "events.parquet").read_bytes(),
    }
    for kind, end_day in (("activity", 19), ("water", 19), ("feed", 17)):
        week = pl.col("time").is_between(
            *(datetime(2021, 5, day, tzinfo=UTC) for day in (12, end_day)), "left"
        )
        pl.scan_parquet(folder / f"{kind}.parquet").filter(week).collect().write_parquet(
            saved := io.BytesIO()
        )
        files[f"{kind}.parquet"] = saved.getvalue()
    files["weights.csv"] = (
        f"animal,date,weight_kg\n{COW},2021-06-09,702\n{LONG_NAME},2021-06-09,650\n".encode()
    )
    for name, encoded in files.items():
        assert farm.call("Imports.ImportFile", name=name, encoded=encoded).accepted
    farm.drain()
    refresh_figures(farm)
    return farm


def day_total(real_data, kind, column, day):
    rows = pl.scan_parquet(real_data / "data" / "dairy-pen" / f"{kind}.parquet")
    return rows.filter(pl.col("time").dt.date() == date(2021, 5, day), animal=COW).collect()[column].sum()


def test_an_old_uneven_farm_shows_each_kinds_newest_figures_and_takes_todays_event(tab, site, pen, real_data):
    log_in(tab, f"{site.address}/login#key={site.key(pen)}")
    go_to(tab, "Herd")
    assert tab.locator("tbody th").first.bounding_box()["width"] < 375 / 2
    tab.get_by_label("Search").fill(COW)
    expect(tab.locator("tbody tr")).to_have_count(1)
    shown = dict(
        zip(
            tab.locator("thead th").all_inner_texts(),
            tab.locator("tbody tr > *").all_inner_texts(),
            strict=True,
        )
    )
    shown = {" ".join(heading.split()): cell for heading, cell in shown.items()}
    assert (
        shown["Feeding min Tue 18 May 2021"] == f"{day_total(real_data, 'activity', 'feeding_min', 18):.0f}"
    )
    assert shown["Water L Tue 18 May 2021"] == f"{day_total(real_data, 'water', 'water_l', 18):.1f}"
    assert shown["Feed, as fed kg Sun 16 May 2021"] == f"{day_total(real_data, 'feed', 'feed_kg', 16):.1f}"
    assert shown["Weight kg Wed 9 Jun 2021"] == "702.0"

    tab.get_by_role("link", name=COW).click()
    expect(tab.locator("#budget")).to_contain_text("Sun 16 May 2021 to Tue 18 May 2021")
    expect(tab.locator("#chart-weight_kg")).to_be_attached()
    check_drawn(tab)
    tab.get_by_role("link", name="Log an event").click()
    tab.get_by_label("Event", exact=True).fill("vaccin")
    tab.reload()
    expect(tab.get_by_label("Event", exact=True)).to_have_value("vaccin")
    tab.get_by_label("Event", exact=True).fill("vaccination")
    tab.get_by_role("button", name="Log it").click()
    tab.locator("#list").get_by_role("link", name=COW).click()
    tab.locator("select[name=behavior]").select_option("Feeding")
    expect(tab.locator("#budget .shares li")).to_have_count(1)
    expect(tab.locator("#events tr").first).to_contain_text("vaccination")

    tab.goto(f"{site.address}/farms/north/barn?barn=pen")
    first, last = tab.get_by_label("From"), tab.locator("[name=to]")
    last.fill("2021-01-31")
    expect(first).to_have_value("2021-01-30")
    first.fill("2020-09-01")
    expect(last).to_have_value("2020-12-01")
    expect(tab.locator("#events tr").first).to_contain_text("Dec 2020")
    for name in ("Sensors", "Models"):
        go_to(tab, name)
        assert tab.locator(".versions").evaluate_all(
            "tables => tables.every(table => table.offsetWidth <= 375)"
        )
