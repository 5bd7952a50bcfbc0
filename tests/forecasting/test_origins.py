import polars as pl
import pytest

from herdline.domain import kinds
from herdline.domain.time import HOUR_US
from herdline.training.evaluate import evaluate
from herdline.training.recipe import Recipe
from tests.forecasting import farms
from tests.rig import NOW_US


@pytest.mark.parametrize(
    ("name", "kind", "subject"),
    [("barn_climate", kinds.CLIMATE, "barn"), ("animal_state", kinds.ACTIVITY, "animal")],
)
def test_evaluate_asks_only_from_steps_that_have_a_reading(farm, name, kind, subject):
    outage = pl.col("time_us").is_between(NOW_US - 10 * HOUR_US, NOW_US - 7 * HOUR_US)
    sent, recipe = farms.tables(4, animals=2)[kind].filter(~outage), Recipe.of(name, "persistence")
    data, step_us = farms.load(farm, {kind: sent}).data(), recipe.family.view.grid.value
    names = data.herd.names[recipe.family.subject].texts
    answers = evaluate(data, recipe, NOW_US - 20 * HOUR_US).answers
    asked = {(names[one], origin_us) for one, origin_us in answers.select("subject_id", "origin_us").rows()}
    read = set(sent.select(subject, pl.col("time_us") // step_us * step_us).rows())
    assert asked <= read
    assert asked >= {row for row in read if -20 * HOUR_US <= row[1] - NOW_US < -11 * HOUR_US}
