"""Features over time, in buckets."""

from collections import defaultdict

import pytest

from herdline.domain.time import HOUR_US
from tests.api.clients import refused
from tests.api.running import hours_ago, steps
from tests.rig import TestFarm, iso, us


def collect(api, farm="north", **fields):
    found = defaultdict(list)
    for page in api.pages("Features.ListFeatures", farm=farm, **fields):
        assert page.series or not page.next_page_token
        for series in page.series:
            found[series.subject, series.feature] += series.buckets
    return found


def test_buckets_follow_the_farms_clock_through_a_short_day(site, api):
    api.call("Farms.CreateFarm", name="rome", timezone="Europe/Rome")
    start_us = us("2026-03-28T00:00+01:00")
    hours = [{"animal": "bella", "time": iso(start_us + h * HOUR_US), "steps": h} for h in range(24 + 23 + 2)]
    site.feed(api, "rome", activity=hours)

    def summary(bucket):
        found = collect(api, "rome", view="animal_hourly", features=["steps"], bucket=bucket, page_size=1)
        return [
            (b.time.ToMicroseconds(), b.count, b.min, b.max, b.sum, b.mean) for b in found["bella", "steps"]
        ]

    assert summary("day") == [
        (start_us, 24, 0, 23, 276, 11.5),
        (us("2026-03-29T00:00+01:00"), 23, 24, 46, 805, 35),
        (us("2026-03-30T00:00+02:00"), 2, 47, 48, 95, 47.5),
    ]
    assert [row[:2] for row in summary("week")] == [
        (us("2026-03-23T00:00+01:00"), 47),
        (us("2026-03-30T00:00+02:00"), 2),
    ]
    assert [row[:2] for row in summary("month")] == [(us("2026-03-01T00:00+01:00"), 49)]


@pytest.mark.parametrize("view", ["animal_hourly", "animal_daily"])
def test_any_paging_of_some_animals_gives_what_the_whole_herds_export_gives(site, view):
    api = site.tenant()
    barns = {"a": "east", "b": "east", "c": "west", "d": "west"}
    api.call(
        "Farms.AssignDevice", farm="north", assignment={"device": "t", "animal": "c", "start": hours_ago(99)}
    )
    site.feed(
        api,
        animals=[{"animal": name, "barn": barn} for name, barn in barns.items()],
        activity=[
            *steps(range(60), animal="b"),
            *steps(range(5, 45), device="t"),
            *steps([1] * 50, animal="d"),
        ],
        water=[{"animal": "a", "time": hours_ago(hour + 0.5), "water_l": hour} for hour in range(0, 60, 3)],
    )
    names = ["steps", "water_l", "steps_mean_24h" if view == "animal_hourly" else "water_l_mean_3d"]
    export = TestFarm(site.rig, "north", api.tenant).features(view)
    # b never drank, so its zeros rest on its barn mate's visits; c's barn recorded none.
    assert export.filter(subject="b")["water_l"].min() == 0
    expected = {
        (subject, name): rows
        for subject in "bc"
        for name in names
        if (rows := export.filter(subject=subject).select("time_us", name).drop_nulls().rows())
    }
    for page_size in (0, 40):
        found = collect(api, view=view, subjects=["c", "b"], features=names, page_size=page_size)
        assert {key: [(b.time.ToMicroseconds(), b.mean) for b in found[key]] for key in found} == expected


def test_a_herd_comes_barn_by_barn_and_a_newcomer_between_pages_displaces_nobody(site, api):
    barns = {"a": "east", "b": "west", "c": "east", "d": "west"}
    animals = [{"animal": name, "barn": barn} for name, barn in barns.items()]
    site.feed(api, animals=animals, activity=[row for name in barns for row in steps([1], animal=name)])
    asked = {"farm": "north", "view": "animal_hourly", "features": ["steps"], "page_size": 1}
    subjects = []
    for page in api.pages("Features.ListFeatures", **asked):
        subjects += [series.subject for series in page.series]
        if subjects[-1:] == ["b"]:
            site.feed(api, animals=[{"animal": "new", "barn": "east"}])
    assert subjects == ["a", "c", "b", "d"]
    with refused("INVALID_ARGUMENT", "other subjects"):
        api.call("Features.ListFeatures", **asked, subjects=["a"], page_token="20000000")


def test_a_range_is_kept_to_and_an_open_step_is_left_out(site, api):
    site.feed(
        api, climate=[{"barn": "east", "time": hours_ago(m / 60), "temp_c": m} for m in range(0, 60, 10)]
    )
    everything = collect(api, view="barn_climate")
    assert [bucket.mean for bucket in everything["east", "temp_c"]] == [50, 40, 30, 20, 10]
    some = collect(api, view="barn_climate", start=hours_ago(40 / 60), end=hours_ago(20 / 60))
    assert [bucket.mean for bucket in some["east", "temp_c"]] == [40, 30]
    assert not collect(api, view="barn_climate", end=hours_ago(5))
    assert not collect(api, view="farm_weather")
    with refused("INVALID_ARGUMENT", "choose from day, week, month"):
        collect(api, view="animal_daily", bucket="hour")
