import pytest

from tests.pages.visiting import hours_ago


def test_the_animal_page_forecasts_a_two_hourly_tag_and_says_that_its_values_are_mean_hours(visitor):
    rows = [
        {"animal": "a", "time": hours_ago(ago), "period_s": 7200, "activity_index": 20 + ago % 24}
        for ago in range(72, 1, -2)
    ]
    visitor.farm.send(activity=rows[:-4])
    visitor.farm.send(activity=rows[-4:])
    assert "The tag reports every 2 hours" in visitor.text("animal", animal="a")
    hours = visitor.rows("animal", animal="a", download="forecast")
    compared = [row for row in hours if row["activity_index"] and row["forecast"]]
    assert [float(row["activity_index"]) for row in compared] == [14, 14, 13, 13, 12, 12, 11, 11]
    assert [float(row["forecast"]) for row in compared] == pytest.approx([14, 14, 13, 13, 12, 12, 11, 11])
    assert len(visitor.rows("animal", animal="a", download="rhythm")) == 24
