"""Residual feed intake, on herds where each animal's true residual is known."""

import numpy as np
import pytest

from herdline.domain.errors import LimitError, NotEnoughDataError
from herdline.domain.time import DAY_US, from_us
from herdline.service.models.training import train_model
from herdline.training.recipe import Recipe
from tests.intake.herds import TODAY, send


def bulls(residual, noise=0.8, days=57, seed=0):
    """Weighed every two weeks. Also gives each one's gain and metabolic weight."""
    random, count = np.random.default_rng(seed), len(residual)
    gain, middle = random.uniform(0.8, 1.8, (count, 1)), random.uniform(350, 500, (count, 1))
    day = np.arange(days)
    weight = middle + gain * (day - day.mean()) + random.normal(0, 2 * noise, (count, days))
    dmi = 0.07 * middle**0.75 + 1.5 * gain + residual[:, None] + random.normal(0, noise, (count, days))
    return {"weight_kg": np.where(day % 14 == 0, weight, np.nan), "dmi_kg": dmi}, np.hstack(
        [gain, middle**0.75]
    )


def residuals(farm, **fields):
    return {row.animal: row for row in farm.call("Efficiency.ListResidualIntake", **fields).animals}


def test_it_is_the_residual_of_intake_on_gain_and_metabolic_weight(farm):
    days, needs = bulls(np.random.default_rng(1).normal(0, 0.5, 12), noise=0)
    send(farm, **days)
    design, intake = np.column_stack([np.ones(12), needs]), days["dmi_kg"][:, 0]
    expected = intake - design @ np.linalg.lstsq(design, intake)[0]
    found = residuals(farm)
    assert [found[f"a{number:02}"].residual_kg for number in range(12)] == pytest.approx(expected, abs=1e-3)
    assert next(iter(found)) == f"a{expected.argmin():02}"


def test_only_clear_extremes_are_flagged_and_the_intervals_hold_the_truth(farm):
    truth = np.array([-2, 2, *[0] * 58], float)
    send(farm, **bulls(truth)[0])
    found = residuals(farm)
    assert {name: row.flag for name, row in found.items() if row.flag} == {
        "a00": "efficient",
        "a01": "inefficient",
    }
    held = [found[f"a{n:02}"].lower_kg < true < found[f"a{n:02}"].upper_kg for n, true in enumerate(truth)]
    assert np.mean(held) >= 0.9 and max(row.upper_kg - row.lower_kg for row in found.values()) < 0.9


def test_animals_are_compared_only_with_their_own_barn(farm):
    barns = ["east"] * 8 + ["west"] * 8 + ["sick bay"]
    farm.send(animals=[{"animal": f"a{number:02}", "barn": barn} for number, barn in enumerate(barns)])
    send(farm, **bulls(3.0 * (np.array(barns) == "west"), noise=0.1)[0])
    found = residuals(farm)
    assert "too few animals" in found.pop("a16").not_enough_data
    assert max(abs(row.residual_kg) for row in found.values()) < 0.1


def test_an_animal_with_no_feeder_is_estimated_once_a_model_is_trained(farm):
    days, _ = bulls(np.random.default_rng(2).normal(0, 0.7, 20), days=29)
    days["dmi_kg"][0], days["weight_kg"][1, :-1] = np.nan, np.nan
    send(farm, **days)
    before = residuals(farm)
    assert "trained model" in before["a00"].not_enough_data and not before["a00"].HasField("residual_kg")
    assert "21 days apart" in before["a01"].not_enough_data
    assert train_model(farm.history, Recipe.of("intake", settings={"trees": 4})).live
    after = residuals(farm)
    guessed, fed = after["a00"], after["a02"]
    assert guessed.estimated and not fed.estimated and not guessed.flag
    assert guessed.upper_kg - guessed.lower_kg > 1.5 * (fed.upper_kg - fed.lower_kg)


def test_a_farm_or_a_period_that_cannot_give_it_is_told_why(farm):
    send(farm, weight_kg=[400, 401])
    with pytest.raises(NotEnoughDataError, match="measured feed"):
        residuals(farm)
    send(farm, dmi_kg=[8, 8])
    with pytest.raises(LimitError, match="366 days"):
        residuals(farm, start=from_us((TODAY - 400) * DAY_US))
    assert residuals(farm, end=from_us((TODAY - 100) * DAY_US)) == {}


def test_a_high_yielder_is_not_inefficient_and_a_cow_in_milk_needs_her_yield(farm):
    days, milk = bulls(np.zeros(20), noise=0)[0], np.linspace(20, 45, 20)[:, None].repeat(57, axis=1)
    days["dmi_kg"] += 0.37 * milk
    milk[0] = np.nan
    send(farm, milk_kg=milk, **days)
    calving = {"animal": "a00", "time": from_us((TODAY - 90) * DAY_US).isoformat(), "event": "calving"}
    farm.send(events=[calving])
    found = residuals(farm)
    assert "in milk" in found.pop("a00").not_enough_data
    assert [row.residual_kg for row in found.values()] == pytest.approx([0] * 19, abs=1e-2)
    baseline = farm.call("Predictions.Predict", family="intake").predictions
    assert all("a cow in milk gets no answer" in answer.not_enough_data for answer in baseline)
