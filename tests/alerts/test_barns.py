import numpy as np
import pytest

from herdline.domain.predictions import Predictions
from herdline.domain.time import HOUR_US, MINUTE_US
from herdline.history.models import predictions
from tests.rig import NOW_US, iso


@pytest.mark.parametrize(("species", "alerted"), [("cattle", True), ("sheep", False), ("pig", True)])
def test_heat_load_depends_on_the_species(yard, species, alerted):
    yard.farm.send(animals=[{"animal": "a", "barn": "barn-1", "species": species}])
    # (1.8 * 27 + 32) - (0.55 - 0.0055 * 60) * (1.8 * 27 - 26.8) = 75.8
    yard.air(temp_c=27, rh_pct=60)
    assert [alert.reason[:9] for alert in yard.alerts()] == ["THI is 76"] * alerted


def test_foul_air_is_one_alert_that_outlasts_a_dip_and_ignores_a_spike(yard):
    yard.air(co2_ppm=[900, 900, 6000], nh3_ppm=5)
    assert not yard.alerts()
    yard.air(co2_ppm=2900, nh3_ppm=5)
    yard.air(co2_ppm=1000, nh3_ppm=5)
    yard.air(co2_ppm=2900, nh3_ppm=35)
    (alert,) = yard.worklist()
    assert (alert.barn, alert.title, alert.severity) == ("barn-1", "High ammonia, high CO2", "urgent")
    yard.air(7, co2_ppm=900, nh3_ppm=5)
    assert [event.type for event in yard.events()] == ["alert.opened", "alert.updated", "alert.cleared"]


def test_a_forecast_over_the_limit_is_a_notice_until_it_comes_true(yard):
    yard.air(12, co2_ppm=np.linspace(1500, 2000, 12))
    with yard.farm.history.write() as tx:
        (made,) = predictions.read(tx, "barn_climate", np.array([1]))
        rising = np.linspace(2050, 2700, made.values.shape[1], dtype="f")[None, :, None].repeat(3, axis=2)
        new = Predictions(made.model, np.array([1]), made.origin_us[-1:], rising)
        predictions.save(tx, predictions.differing(tx, new), new.subject_id)
    yard.farm.call("Alerts.SetAlertRule", name="co2")
    yard.farm.drain()
    (alert,) = yard.worklist()
    assert (alert.title, alert.severity) == ("High CO2 forecast", "notice")
    assert "is 2,000 ppm at 14:00 on 15 Jun and is forecast to reach 2,700 by 16:00" in alert.reason
    yard.air(co2_ppm=2700)
    assert [(a.id, a.title, a.severity) for a in yard.alerts()] == [(alert.id, "High CO2", "warning")]


def test_a_barn_sensor_is_stuck_then_silent_in_one_alert(yard):
    yard.air(35, temp_c=15.2, rh_pct=61)
    assert not yard.alerts()
    yard.air(1, temp_c=15.2, rh_pct=61)
    assert [alert.title for alert in yard.alerts()] == ["Stuck climate sensor"]
    for hours in (2, 48):
        yard.clock.now_us += hours * HOUR_US
        yard.farm.drain()
    (alert,) = yard.worklist()
    assert "has sent nothing since 18:00 on 15 Jun" in alert.reason
    yard.air(2, temp_c=[14, 15], rh_pct=61)
    assert [alert.state for alert in yard.alerts()] == ["cleared"]


def test_climate_from_a_file_of_the_past_raises_nothing(yard):
    times = [iso(NOW_US - ago * MINUTE_US) for ago in range(150, 300, 10)]
    yard.farm.send(climate=[{"barn": "barn-1", "time": time, "co2_ppm": 5000} for time in times])
    assert not yard.alerts()


def test_a_farm_with_no_barn_sensors_is_warned_by_its_weather(yard):
    hours = [
        {"time": iso(NOW_US - ago * HOUR_US), "period_s": 3600, "temp_c": 30, "rh_pct": 60} for ago in (1, 24)
    ]
    yard.farm.send(weather=hours)
    (alert,) = yard.alerts()
    assert (alert.kind, alert.barn, alert.reason[:19]) == ("heat", "", "THI outdoors was 80")
