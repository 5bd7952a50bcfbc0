"""Intake on days after a model's training, and the gate that judges it there."""

from dataclasses import replace

import numpy as np
import pytest

from herdline.domain.time import DAY_US
from herdline.models.families.intake import FAMILY
from herdline.models.model import Model
from herdline.training.recipe import Recipe
from herdline.training.train import train
from tests.intake.herds import TODAY, send, steers

QUICK = Recipe.of("intake", settings={"trees": 40, "learning_rate": 0.3})


def trained_until(farm, days_ago):
    """A model, the examples that it learned from, and the later ones."""
    data = farm.data()
    params = QUICK.params(data)
    examples = FAMILY.examples(data, params)
    past = examples.origin_us < (TODAY - days_ago) * DAY_US
    return QUICK.fit(examples[past], params), examples[past], examples[~past]


def error(model, examples):
    return FAMILY.error(examples, model.predict_all(examples), model.params)


def test_one_years_changes_of_ration_are_not_replayed_the_next_year_or_on_another_farm(farm):
    first, second = steers(10, 40), steers(10, 40, seed=1)
    first["dmi_kg"] += np.where((np.arange(40) // 5 % 2 == 1) & (np.arange(40) < 30), 2, 0) - 0.5
    between = np.full((10, 325), np.nan)
    send(farm, **{name: np.hstack([first[name], between, second[name]]) for name in first})
    model, same_days, next_year = trained_until(farm, days_ago=100)
    assert error(model, same_days) < 0.4
    by_day = next_year.origin_us.argsort(kind="stable")
    misses = (
        (model.predict_all(next_year)[:, 0, 0] - next_year.truth[:, 0])[by_day].reshape(40, 10).mean(axis=1)
    )
    assert misses.std() < 0.45  # The ration's own is 0.97.
    lent = Model(model.architecture.for_other_farms(model.bundle))
    assert error(lent, same_days) > 1.5 * error(model, same_days) and list(lent.bundle.graphs) == [
        "later_trees"
    ]


def test_later_days_keep_the_last_ration_until_the_barn_drinks_otherwise(farm):
    days = steers(20, 70)
    water = np.tile(days["water_l"][:, :1], 70)
    water[:, 60:] *= 1.3
    ration = np.where((np.arange(70) >= 38) & (np.arange(70) < 60), 2, 0)
    noise = np.random.default_rng(0).normal(0, 0.2, water.shape)
    send(farm, water_l=water, dmi_kg=10 + ration + noise)
    model, _, later = trained_until(farm, days_ago=20)
    value, lower, upper = model.predict_all(later)[:, 0].T
    same, moved = later.origin_us < (TODAY - 10) * DAY_US, later.origin_us >= (TODAY - 3) * DAY_US
    assert value[same].mean() == pytest.approx(12, abs=0.25)
    assert value[moved].mean() < 11.5
    assert ((upper - lower) / value)[moved].min() > 1.2 * ((upper - lower) / value)[same].max()


@pytest.mark.parametrize(("flipped", "wins"), [(False, True), (True, False)])
def test_a_model_goes_live_only_if_it_also_beats_the_herds_mean_on_later_days(farm, flipped, wins):
    water = steers(10, 40)["water_l"]
    sign = np.where(flipped & (np.arange(40) >= 30), -1, 1)
    send(farm, water_l=water, dmi_kg=10 + 0.2 * sign * (water - 35))
    candidate = train(farm.data(), replace(QUICK, hyper=QUICK.hyper | {"trees": 8}))
    verdict = candidate.bundle.manifest.metrics["verdict"]
    assert verdict.startswith("it beat the baseline on held-out data")
    assert (
        candidate.wins == wins
        and f"it {'beat' if wins else 'did not beat'} herd_mean on later days" in verdict
    )
