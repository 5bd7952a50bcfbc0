from tests.pages.visiting import hours_ago


def test_the_animal_page_charts_milk_and_a_two_hourly_tag_and_sensors_show_their_batteries(visitor):
    tag = {"animal": "a", "device": "tag", "period_s": 7200, "activity_index": 5, "lying_min": 60}
    visitor.farm.send(
        activity=[{**tag, "time": hours_ago(ago), "battery_pct": ago - 12} for ago in range(46, 23, -2)]
        + [{"animal": "a", "device": "bolus", "time": hours_ago(30), "rumen_ph": 6.2, "battery_pct": 80}],
        milk=[{"animal": "a", "time": hours_ago(ago), "milk_kg": 15, "fat_pct": 4} for ago in (40, 28)],
    )
    expected = {
        "milk_kg": 30,
        "fat_pct": 4,
        "activity_index": 60,
        "lying_min": 720,
        "rumen_ph": 6.2,
        "battery_pct": 12,
    }
    (day,) = visitor.rows("animal", animal="a", download="amounts")
    assert {name: float(day[name]) for name in expected} == expected
    assert visitor.chart("animal", "milk_kg", animal="a")["data"][0]["y"] == [30]
    features = visitor.farm.features("animal_daily").row(0, named=True)
    assert {name: features[f"{name}_mean_7d"] for name in expected} == expected

    sensors = visitor.text("sensors")
    assert all(words in sensors for words in ("Milk meters", "Battery", "12%", "80%"))
