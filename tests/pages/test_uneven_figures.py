"""The herd's and the sensors' figures, where kinds of reading come at their own pace."""

import json

import pytest

from herdline.domain.time import DAY_US, MINUTE_US
from herdline.wire.times import stamp
from tests.pages.visiting import collar, hourly, hours_ago, refresh_figures
from tests.rig import NOW_US, iso


def figures(farm):
    refresh_figures(farm)
    return {row.animal: dict(row.figures) for row in farm.call("Overview.SearchHerd").rows}


def weighing(animal, days_ago, weight_kg):
    return {"animal": animal, "time": hours_ago(24 * days_ago + 1), "weight_kg": weight_kg}


def test_a_sensor_that_sent_every_reading_covers_the_whole_day_whatever_its_pace(farm):
    midnights = (iso(NOW_US - DAY_US // 2 - days * DAY_US) for days in (1, 2))
    farm.send(
        climate=[
            {"barn": barn, "time": iso(NOW_US - step * 10 * MINUTE_US), "temp_c": 20}
            for barn, steps in (("whole", 150), ("half", 78))
            for step in range(1, steps + 1)
        ],
        activity=[
            *({"animal": "daily", "time": time, "period_s": 86_400, "steps": 9} for time in midnights),
            *(
                {"animal": "slow", "time": hours_ago(h), "period_s": 7200, "steps": 9}
                for h in range(3, 30, 2)
            ),
        ],
    )
    found = [
        s for kind in ("climate", "activity") for s in farm.call("Overview.ListSensors", kind=kind).sensors
    ]
    assert {s.subject: (s.coverage, s.quiet) for s in found} == {
        **dict.fromkeys(("whole", "daily", "slow"), (1, False)),
        "half": (0.5, False),
    }


def test_sensors_counts_the_quiet_ones_of_every_kind(visitor):
    visitor.farm.send(
        activity=hourly("bella", 2, 1, steps=1),
        climate=[{"barn": barn, "time": hours_ago(9), "temp_c": 20} for barn in ("east", "west")],
    )
    for query in ({}, {"kind": "climate", "search": "east"}):
        assert "1 reporting, 2 quiet" in visitor.text("sensors", **query)


def test_a_search_ignores_accents_and_the_spaces_in_a_tag(visitor):
    visitor.farm.send(animals=[{"animal": "Zoé", "eid": "982000123456700"}, {"animal": "Zora"}])
    for typed in ("zoe", "ZOÉ", "982 000123456700", "982-000", "0982000123456700"):
        assert [row["animal"] for row in visitor.rows("herd", download=1, search=typed)] == ["Zoé"]
    assert visitor.text("animal", animal="zoe").startswith("Zoé ")


def test_a_weight_is_the_newest_weighing_and_its_change_is_from_the_one_nearest_a_week_before(farm):
    farm.send(
        weights=[
            *(weighing("today", *pair) for pair in ((8, 590), (6, 600), (1, 570), (0, 560))),
            *(weighing("rarely", *pair) for pair in ((30, 400), (2, 420))),
            *(weighing("long ago", *pair) for pair in ((67, 300), (60, 280))),
            weighing("first", 0, 45),
        ]
    )
    assert figures(farm) == {
        "today": {"weight_kg": 560, "weight_change_kg": -40},
        "rarely": {"weight_kg": 420},
        "long ago": {"weight_kg": 280},
        "first": {"weight_kg": 45},
    }


def test_a_weighing_is_shown_and_sorted_by_before_the_worker_has_seen_it(farm):
    def heaviest_first():
        rows = farm.call("Overview.SearchHerd", sort="weight_kg", descending=True).rows
        return [(row.animal, dict(row.figures)) for row in rows]

    farm.send(weights=[weighing("bella", 6, 600), weighing("daisy", 1, 580)])
    refresh_figures(farm)
    farm.send(weights=[weighing("bella", 0, 560), weighing("new", 0, 45)], drain=False)
    expected = [
        ("daisy", {"weight_kg": 580}),
        ("bella", {"weight_kg": 560, "weight_change_kg": -40}),
        ("new", {"weight_kg": 45}),
    ]
    assert heaviest_first() == expected
    refresh_figures(farm)
    assert heaviest_first() == expected


def test_a_newer_weighing_leaves_the_other_figures_as_they_were(rig, farm):
    farm.send(
        activity=[row for name in ("bella", "daisy") for row in hourly(name, 204, 109, rumination_min=20)],
        water=[{"animal": "bella", "time": hours_ago(h), "water_l": 30} for h in (140, 120, 110)],
    )
    before = figures(farm)
    assert before["bella"] == {"rumination_min": 480, "rumination_change_pct": 0, "water_l": 60}
    farm.send(
        weights=[weighing("bella", 2, 600)], feed=[{"animal": "bella", "time": hours_ago(30), "feed_kg": 9}]
    )
    rig.clock.now_us += 2 * MINUTE_US
    before["bella"] |= {"weight_kg": 600, "feed_kg": 9}
    assert figures(farm) == before
    times = farm.call("Overview.SearchHerd").figure_times
    assert times["rumination_min"].ToJsonString() == "2026-06-10T23:00:00Z"


def test_the_download_has_the_pages_last_seen_for_an_animal_with_a_collar(visitor):
    visitor.farm.send(activity=hourly("bella", 9, 8, steps=1), acceleration=[collar("bella", 600, 60, [1])])
    assert "bella 9 min ago" in visitor.text("herd")
    assert visitor.rows("herd", download=1)[0]["last_seen"].startswith("2026-06-15T21:50:59")


@pytest.mark.parametrize(
    ("batch", "reason"),
    [
        ({"activity": [{"body_temp_c": 95}]}, "body_temp_c 95.0 is outside"),
        ({"acceleration": [{"rate_hz": 2, "x_g": [0], "y_g": [0], "z_g": [0]}]}, "rate_hz 2"),
    ],
)
def test_a_refused_reading_is_listed_with_its_animal_device_and_time(visitor, batch, reason):
    farm, ((kind, (values,)),) = visitor.farm, batch.items()
    farm.send(animals=[{"animal": "bella"}])
    farm.call(
        "Farms.AssignDevice",
        assignment={"device": "tag-7", "animal": "bella", "start": stamp(NOW_US - DAY_US)},
    )
    sent = {kind: [{"device": "tag-7", "time": hours_ago(2), **values}]}
    (told,) = farm.call("Readings.Ingest", encoded=json.dumps(sent).encode()).rejects
    assert told.device == "tag-7"
    listed = visitor.text("rejects")
    assert f"bella {reason}" in listed and "tag-7 today, 20:00" in listed
