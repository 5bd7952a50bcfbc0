"""Lag correlations between the air and the animals."""

import numpy as np
import polars as pl
import pytest

from herdline.domain import kinds
from herdline.domain.errors import InvalidError, LimitError, NotEnoughDataError
from herdline.domain.time import HOUR_US
from herdline.models.families.animal_state.lags import cross_correlation
from herdline.service.models import lags
from herdline.v1.analyses_pb2 import CorrelateLagsRequest
from tests.forecasting.farms import load
from tests.rig import NOW_US, iso

HOURS = 240


def pearson(first, second, lag):
    """Of `first[..., t]` and `second[..., t + lag]`."""
    if lag < 0:
        return pearson(second, first, -lag)
    x, y = first[..., : first.shape[-1] - lag].ravel(), second[..., lag:].ravel()
    both = ~np.isnan(x + y)
    return both.sum(), np.corrcoef(x[both], y[both])[0, 1]


def test_each_lag_is_numpys_correlation_of_the_pairs_that_are_known():
    random = np.random.default_rng(0)
    first, second = np.where(random.random((2, 3, 50)) < 0.2, np.nan, random.normal(1, 2, (2, 3, 50)))
    expected = [pearson(first, second, lag) for lag in range(-9, 10)]
    np.testing.assert_allclose(np.transpose(cross_correlation(first, second, 9)), expected)
    pairs, correlation = cross_correlation(first, second, 70)
    assert pairs[:21].sum() == 0 and np.isnan(correlation[pairs < 24]).all()
    assert np.isnan(cross_correlation(0 * first + 3, second, 2)[1]).all()


@pytest.fixture
def sent(farm):
    """Both have a strong daily cycle. Beyond it, two cows are less active 30 hours after a warm hour."""
    random, time_us = np.random.default_rng(1), NOW_US + HOUR_US * np.arange(-HOURS, 0)
    wave, warmth = np.sin(np.arange(HOURS) * np.pi / 12), random.normal(0, 1, HOURS + 30)
    air = {"temp_c": (20 + 6 * wave + warmth[30:]).round(2), "rh_pct": random.uniform(50, 70, HOURS).round(1)}
    active = (25 + 10 * wave - warmth[:HOURS] + random.normal(0, 0.3, (2, HOURS))).round(2)
    farm.send(
        drain=False, animals=[{"animal": a, "barn": "east", "time": iso(int(time_us[0]))} for a in "ab"]
    )
    activity = {
        "animal": np.repeat(["a", "b"], HOURS),
        "time_us": np.tile(time_us, 2),
        "active_min": active.ravel(),
    }
    climate = pl.DataFrame({"barn": "east", "time_us": time_us, **air})
    load(farm, {kinds.ACTIVITY: pl.DataFrame(activity).with_columns(period_s=3600), kinds.CLIMATE: climate})
    return air, active.mean(axis=0)


def test_a_planted_lag_shows_once_the_daily_routine_is_taken_out(farm, sent, run, tmp_path):
    (air, active), out = sent, tmp_path / "lags.csv"
    printed = run("lags --farm north --hours 48 --out", out)
    table = pl.read_csv(out)
    assert len(table) == 3 * 97 and "active_min after the air" in printed
    assert printed.split("Without the daily routine")[1].split("temp_c")[1].split()[0] == "30"

    def unusual(series):
        return (series.reshape(-1, 24) - series.reshape(-1, 24).mean(axis=0)).ravel()

    variation = np.mean([np.abs(x - x.mean()) / x.std() for x in air.values()], axis=0)
    for name, series in {**air, "variation": variation}.items():
        for lag in (-5, 30):
            expected = *pearson(series, active, lag), pearson(unusual(series), unusual(active), lag)[1]
            assert table.filter(air=name, lag_h=lag).row(0)[2:] == pytest.approx(expected, abs=1e-4)


def test_what_cannot_be_correlated_is_refused_with_the_reason(rig, farm, sent):
    with pytest.raises(InvalidError, match="choose from active_min"):
        farm.call("Analyses.CorrelateLags", variable="steps")
    with pytest.raises(LimitError, match="336"):
        farm.call("Analyses.CorrelateLags", lag_h_max=337)
    with pytest.raises(NotEnoughDataError, match="no activity in that period"):
        farm.call("Analyses.CorrelateLags", end={"seconds": 1000})
    with pytest.raises(NotEnoughDataError, match="has none"):
        rig.farm("empty").call("Analyses.CorrelateLags")
    with pytest.raises(LimitError, match="3 days"):
        lags.lags_of(farm.history, CorrelateLagsRequest(start={"seconds": 1000}), animal_days_max=6)
    found = lags.lags_of(farm.history, CorrelateLagsRequest(), animal_days_max=6)
    assert found.end.seconds - found.start.seconds == pytest.approx(3 * 86_400, abs=3600)
