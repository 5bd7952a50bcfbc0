"""The stress family on small made-up herds, through the real pipeline."""

from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest

from herdline.domain import kinds
from herdline.domain.time import HOUR_US, from_us
from herdline.models.families.stress import FAMILY, activity, rhythm
from herdline.models.families.stress.assessment import figure, level
from herdline.simulator.farm import checked
from herdline.training.evaluate import evaluate
from herdline.training.recipe import Recipe
from tests.rig import NOW_US, Rig, us

HOURS = 10 * 24


def budgets(clock, animals=4, noise=1.5):
    """`[animal, hour]` by name, for cows that feed by day and rest by night."""
    wave = np.cos(2 * np.pi * (np.asarray(clock) - 13) / 24)
    jitter = noise * np.random.default_rng(0).standard_normal((3, animals, len(wave)))
    return {
        "feeding_min": 17 + 9 * wave + jitter[0],
        "rumination_min": 18 - 3 * wave + jitter[1],
        "resting_min": 19 - 6 * wave + jitter[2],
    }


def send(farm, minutes, end_us=NOW_US, drain=True):
    animals, hours = next(iter(minutes.values())).shape
    columns = {
        "animal": np.repeat([f"cow-{number}" for number in range(animals)], hours),
        "time_us": np.tile(end_us + HOUR_US * np.arange(-hours, 0), animals),
        **{name: values.ravel().round(2) for name, values in minutes.items()},
    }
    farm.ingest(
        checked({kinds.ACTIVITY: pl.DataFrame(columns).drop_nans().with_columns(period_s=3600)}), drain
    )


def assessed(farm, hours, end_us=NOW_US, animal="cow-0"):
    """One animal's inputs for each of the last hours."""
    data = farm.data()
    ids = data.herd.names[FAMILY.subject].find([animal] * hours)
    return FAMILY.inputs(data, FAMILY.baseline_params(data), ids, end_us // HOUR_US + np.arange(-hours, 0))


def answers(farm):
    return {
        answer.subject: answer for answer in farm.call("Predictions.Predict", family="stress").predictions
    }


def now(answer):
    return {
        estimate.target: estimate.value for estimate in answer.estimates if estimate.time == answer.origin
    }


def test_the_distance_is_that_between_two_rebuilt_curves_at_the_same_clock_hours():
    window = np.random.default_rng(1).normal(size=36)

    def rebuilt(day):
        return np.fft.irfft(np.fft.rfft(day)[:2], 24)

    expected = np.linalg.norm(rebuilt(window[:24]) - np.roll(rebuilt(window[12:]), 12))
    assert rhythm.distance(window[24:] - window[:12]) == pytest.approx(expected)


def test_the_weights_are_the_first_principal_component_with_activity_upward():
    minutes = budgets(np.arange(HOURS))
    hours = np.stack(list(minutes.values()), axis=2).reshape(-1, 3)
    component = np.linalg.svd(hours - hours.mean(axis=0), full_matrices=False).Vh[0]
    weight = activity.principal_weights(hours, list(minutes)).weight
    assert weight == pytest.approx(component * np.sign(component[0]))


def test_a_day_that_repeats_exactly_has_no_distance(farm):
    send(farm, budgets(np.arange(HOURS), noise=0), drain=False)
    inputs = assessed(farm, 48)
    assert figure(inputs, "distance") == pytest.approx(0, abs=1e-4)
    assert not level(inputs).any()


def test_thresholds_are_one_and_two_deviations_above_the_animals_own_mean(farm):
    send(farm, budgets(np.arange(30 * 24)), drain=False)
    inputs = assessed(farm, 15 * 24)
    # Today began 12 hours ago; its reference is the 14 days that ended 12 hours before that.
    past = figure(inputs, "distance")[34:-24]
    assert figure(inputs, "threshold_mild")[-1] == pytest.approx(past.mean() + past.std(), rel=0.01)
    assert figure(inputs, "threshold_high")[-1] == pytest.approx(past.mean() + 2 * past.std(), rel=0.01)


def test_a_cow_that_goes_off_feed_is_high_and_the_answer_says_why(farm):
    minutes = budgets(np.arange(HOURS) + 12)
    minutes["feeding_min"][0, -8:] -= 5
    minutes["rumination_min"][0, -8:] -= 7
    minutes["resting_min"][0, -8:] += 12
    send(farm, minutes)
    hour = {"time": from_us(NOW_US - HOUR_US).isoformat(), "period_s": 3600}
    farm.send(weather=[{**hour, "temp_c": 30, "rh_pct": 60}])
    farm.rig.clock.now_us += 60_000_000
    farm.drain()
    found = answers(farm)
    sick = now(found["cow-0"])
    assert sick["level"] == 2 and sick["distance"] > sick["threshold_high"] and found["cow-0"].model.baseline
    assert sick["score"] > 3 + max(now(found[f"cow-{number}"])["score"] for number in (1, 2, 3))
    assert sick["rumination_change_min"] == pytest.approx(-56, abs=12)
    assert sick["thi"] == pytest.approx(80.02, abs=0.01)
    assert found["cow-0"].explanation.startswith("High now") and "THI 80" in found["cow-0"].explanation


def test_a_later_rhythm_shows_as_a_phase_shift(farm):
    clock = np.arange(HOURS)
    clock[-24:] -= 3
    send(farm, budgets(clock, noise=0.2), drain=False)
    assert figure(assessed(farm, 1), "phase_shift_h") == pytest.approx(3, abs=0.2)


def test_a_newcomer_has_the_herds_thresholds_until_it_has_its_own(farm):
    minutes = budgets(np.arange(HOURS))
    for values in minutes.values():
        values[0, :-48] = values[1, :-20] = np.nan
    send(farm, minutes)
    found = answers(farm)
    new, old = now(found["cow-0"]), now(found["cow-2"])
    assert (new["own_thresholds"], old["own_thresholds"]) == (0, 1)
    assert new["threshold_high"] == pytest.approx(old["threshold_high"], rel=0.3)
    assert "the herd's thresholds" in found["cow-0"].explanation
    assert "yesterday" in found["cow-1"].not_enough_data


@pytest.mark.parametrize("night", ["2026-03-29T01:00", "2025-10-26T01:00"])
@pytest.mark.parametrize("follows", ["Europe/Rome", "UTC"])
def test_a_clock_change_is_not_stress_whether_cows_follow_the_clock_or_the_sun(tmp_path, night, follows):
    end_us = us(night) + 60 * HOUR_US
    clock = [from_us(end_us + hour * HOUR_US).astimezone(ZoneInfo(follows)).hour for hour in range(-HOURS, 0)]
    with Rig(tmp_path, end_us) as rig:
        farm = rig.farm(timezone="Europe/Rome")
        send(farm, budgets(clock, animals=1, noise=0), end_us, drain=False)
        inputs = assessed(farm, 72, end_us)
    assert not level(inputs).any() and figure(inputs, "score").max() < 1


def test_a_stuck_or_silent_tag_gets_no_level_and_leaves_no_echo(farm):
    minutes = budgets(np.arange(HOURS), noise=0)
    for name, values in minutes.items():
        values[0, -40:-26] = values[1, -6:] = 60 * (name == "resting_min")
        values[2, -9:-1] = np.nan
    send(farm, minutes)
    found = answers(farm)
    assert "check the tag" in found["cow-1"].not_enough_data
    assert "9 of the last 12 hours" in found["cow-2"].not_enough_data
    assert np.nanmax(level(assessed(farm, 48))) == 0


def test_an_hours_figures_do_not_depend_on_what_came_later(rig):
    minutes = budgets(np.arange(HOURS))
    for values in minutes.values():
        values[0, -32:-20] = 20
        values[1, :-70] = np.nan
    whole, cut, end_us = rig.farm("whole"), rig.farm("cut"), NOW_US - 30 * HOUR_US
    send(whole, minutes, drain=False)
    send(cut, {name: values[:, :-30] for name, values in minutes.items()}, end_us, drain=False)
    for animal in ("cow-0", "cow-1"):
        early, late = assessed(cut, 150, end_us, animal), assessed(whole, 180, animal=animal)
        for name, values in early.items():
            np.testing.assert_allclose(values, late[name][:150], atol=1e-4)


def test_steps_alone_will_do(farm):
    send(farm, {"steps": 10 * budgets(np.arange(HOURS))["feeding_min"]})
    assert now(answers(farm)["cow-0"])["level"] in (0, 1, 2)


def test_an_hour_of_nothing_but_rest_counts_once_the_tag_shows_life_again(farm):
    minutes = budgets(np.arange(HOURS), noise=0)
    for name, values in minutes.items():
        values[0, -3:-1] = 60 * (name == "resting_min")
    send(farm, minutes, drain=False)
    assert level(assessed(farm, 3)).tolist() == [0, 0, 2]


@pytest.mark.parametrize(
    ("architecture", "settings"),
    [(None, {}), ("fft_lstm", {"epochs": 12, "learning_rate": 0.01, "rows_max": 1500})],
)
def test_a_trained_forecast_beats_the_same_level_as_this_hour(farm, architecture, settings):
    send(farm, budgets(np.arange(16 * 24), animals=16), drain=False)
    result = evaluate(farm.data(), Recipe.of("stress", architecture, settings))
    ours, same_level, logistic = result.errors.values()
    assert ours < min(same_level, logistic)
    chances = result.answers.filter(pl.col("target").str.starts_with("p_"))
    totals = chances.group_by("subject_id", "origin_us", "time_us").agg(pl.col("value").sum())
    assert totals["value"].to_numpy() == pytest.approx(1, abs=1e-5)
