import numpy as np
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


def test_a_cow_that_is_as_ill_as_yesterday_is_not_called_normal(visitor):
    noise = np.random.default_rng(0)
    visitor.farm.send(
        activity=[
            {
                "animal": "a",
                "time": hours_ago(ago),
                "period_s": 7200,
                "rumination_min": (30 + ago % 24 + noise.normal(0, 3)) * (0.3 if ago <= 48 else 1),
            }
            for ago in range(240, 1, -2)
        ]
    )
    said = visitor.text("animal", animal="a")
    assert "Stress: far from usual" in said
    assert "Far from its usual day. The level, which compares only with yesterday, is normal now" in said
